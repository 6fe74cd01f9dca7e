/* Circular and bit-reversed addresses, frames, and the start of a hardware loop. */
#pragma once

#include "semantics/reference/hexagon/bit_fields.h"

static inline uint32_t scalar_reverse_address(uint32_t address)
{
    return (address & 0xffff0000) | (uint32_t)(scalar_reverse_bits(address) >> 48);
}

/* The signed count of elements that a modifier register holds in bits 31:28 and 23:17. */
static inline uint32_t scalar_modifier_increment(uint32_t modifier)
{
    return (uint32_t)sign_extend(bit_field(modifier, 28, 4) << 7 | bit_field(modifier, 17, 7), 11);
}

/* The buffer begins at `start`, unless the modifier's K field asks for the older rule: at a multiple of 2^(K+2). */
static inline uint32_t scalar_advance_circular(uint32_t address, uint32_t step, uint32_t modifier, uint32_t start)
{
    uint32_t length = bit_field(modifier, 0, 17), k = bit_field(modifier, 24, 4), end = start + length;
    if (k != 0 || length < 4) {
        start = address & UINT32_MAX << (k + 2);
        end = start | length;
    }
    uint32_t next = address + step;
    return next >= end ? next - length : next < start ? next + length : next;
}

/* A frame is its saved FP and LR, and `size` bytes below them. */
static inline uint32_t scalar_frame_bottom(uint32_t stack, uint32_t size) { return stack - sizeof(uint64_t) - size; }
static inline uint32_t scalar_scramble_link(uint32_t link, uint32_t key) { return link ^ key; }

/* Gives the pair LC0:SA0. */
static inline uint64_t scalar_start_loop(uint32_t start, uint32_t count, uint32_t stages, uint32_t *usr)
{
    *usr = (*usr & ~(uint32_t)USR_PIPELINE) | stages << USR_PIPELINE_SHIFT;
    return scalar_pair(count, start);
}
