/* Buffers that share host memory, as views of one array do, must do so for the guest too. For the length of a launch
 * each such group is replaced by one buffer that spans it. */
#pragma once

#include "emu/runtime/guest.h"

/* Start from {0}. */
struct overlaps {
    hexwave_argument *arguments;
    hexwave_global *globals;
    hexwave_buffer **joined;
    size_t joined_count;
};

/* Points the launch at new arguments and globals, if it needs them. Call overlaps_free whether or not this succeeds. */
bool overlaps_join(struct overlaps *overlaps, const hexwave_module *module, hexwave_launch *launch,
                   hexwave_error *error);
void overlaps_free(struct overlaps *overlaps);
