/* Loading the lanes of one host register from wherever they lie. */
#pragma once

#include "emu/amdgpu/interpreter/memory/access.h"

enum { MAX_DWORDS = MAX_LANE_BYTES / 4 };

ALWAYS_INLINE unsigned dwords_in(unsigned bytes) { return (bytes + 3) / 4; }
ALWAYS_INLINE unsigned element_in(unsigned bytes) { return bytes < 4 ? bytes : 4; }

/* Loads that insert into registers beat the gather instructions, which many processors run in microcode. */
ALWAYS_INLINE vec gather_elements(const uint8_t *origin, const int32_t offsets[VEC_LANES], unsigned bytes)
{
    quad quads[VEC_QUADS];
    UNROLLED
    for (unsigned i = 0; i < VEC_QUADS; i++, offsets += 4)
        quads[i] = (quad){load_element(origin + offsets[0], bytes), load_element(origin + offsets[1], bytes),
                          load_element(origin + offsets[2], bytes), load_element(origin + offsets[3], bytes)};
    return join_quads(quads);
}

/* Sixteen bytes from the first of every four offsets, or their first word four times. */
ALWAYS_INLINE vec gather_quads(const uint8_t *origin, const int32_t *offsets, bool repeats_word)
{
    quad quads[VEC_QUADS];
    UNROLLED
    for (unsigned i = 0; i < VEC_QUADS; i++) {
        const uint8_t *from = origin + offsets[4 * i];
        quads[i] = repeats_word ? (quad){0} + load_element(from, 4) : load_quad(from);
    }
    return join_quads(quads);
}

/* Eight bytes from each of the first two of every four offsets. */
ALWAYS_INLINE vec gather_pairs(const uint8_t *origin, const int32_t *offsets)
{
    typedef uint64_t two_pairs __attribute__((vector_size(sizeof(quad))));
    quad quads[VEC_QUADS];
    UNROLLED
    for (unsigned i = 0; i < VEC_QUADS; i++) {
        uint64_t first, second;
        memcpy(&first, origin + offsets[4 * i], sizeof first);
        memcpy(&second, origin + offsets[4 * i + 1], sizeof second);
        quads[i] = (quad)(two_pairs){first, second};
    }
    return join_quads(quads);
}

ALWAYS_INLINE void load_anywhere(vec values[MAX_DWORDS], const uint8_t *origin, const int32_t *offsets, unsigned bytes)
{
    if (bytes == 16) {
        vec a = gather_quads(origin, offsets, false), b = gather_quads(origin, offsets + 1, false);
        vec c = gather_quads(origin, offsets + 2, false), d = gather_quads(origin, offsets + 3, false);
        values[0] = zip_lower_i32(zip_lower_i32(a, c), zip_lower_i32(b, d));
        values[1] = zip_upper_i32(zip_lower_i32(a, c), zip_lower_i32(b, d));
        values[2] = zip_lower_i32(zip_upper_i32(a, c), zip_upper_i32(b, d));
        values[3] = zip_upper_i32(zip_upper_i32(a, c), zip_upper_i32(b, d));
        return;
    }
    if (bytes >= 8) {
        vec a = gather_pairs(origin, offsets), b = gather_pairs(origin, offsets + 2);
        values[0] = unzip_even_i32(a, b);
        values[1] = unzip_odd_i32(a, b);
    }
    if (bytes != 8)
        values[bytes == 12 ? 2 : 0] = gather_elements(origin + (bytes == 12 ? 8 : 0), offsets, element_in(bytes));
}
