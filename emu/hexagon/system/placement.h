/* Where a called function sees the launch's buffers. */
#pragma once

#include "emu/hexagon/system/loader/module.h"

struct placed_buffer {
    const hexwave_buffer *buffer;
    uint32_t address; /* 0 until it is mapped */
    bool is_small;    /* an import that GP reaches */
};

struct placement {
    struct placed_buffer *buffers;
    size_t count;
};

/* Maps the buffers of the arguments and of the undefined symbols, and links the latter. Start from {0}, and call
 * hexagon_remove_buffers afterwards even if this fails. */
bool hexagon_place_buffers(struct hexagon_module *module, const hexwave_launch *launch, struct placement *placement,
                           hexwave_error *error);
void hexagon_remove_buffers(struct hexagon_module *module, struct placement *placement);

/* Of one of the arguments' buffers. */
uint32_t placement_address(const struct placement *placement, const hexwave_buffer *buffer);
