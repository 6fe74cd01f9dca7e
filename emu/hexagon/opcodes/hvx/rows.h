/* The tables generated from opcodes/rows/hvx. Loads and stores have scalar rows. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

enum { SHORT_VECTOR_BYTES = VREG_BYTES / 2 };

struct hvx_row {
    bool exists, has_kernel, is_approximate;
    uint8_t family, index; /* its file, and its place there */
    uint16_t effects;
};

/* An operation that keeps to its lanes has one handler for both lengths, which fills all 128 bytes. */
struct hvx_handlers {
    uop_handler *run, *run_short;
};

extern const struct hvx_row hvx_rows[HEX_OPCODE_COUNT];
extern const struct hvx_handlers *const hvx_reference_families[];

static inline uop_handler *hvx_handler_for(const struct machine *machine, const struct hvx_handlers *handlers)
{
    return machine->vector_bytes == VREG_BYTES ? handlers->run : handlers->run_short;
}
