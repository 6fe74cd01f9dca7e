/* Loading the lanes of one host register that lie in a known pattern. */
#pragma once

#include "emu/amdgpu/interpreter/memory/gather.h"

/* How the lanes of one host register lie in memory. */
enum shape {
    SAME_ADDRESS,
    ADJACENT,
    IN_WINDOW,
    IN_TWO_WINDOWS,
    QUADS_SAME_ADDRESS,
    QUADS_ADJACENT,
    IN_HALFWORD_WINDOWS,
    IN_QUAD_WINDOW,
    IN_TWO_QUAD_WINDOWS,
    ANYWHERE
};

ALWAYS_INLINE void load_adjacent(vec values[MAX_DWORDS], const uint8_t *from, unsigned bytes)
{
    if (bytes <= 4) {
        values[0] = bytes == 1 ? load_lanes_u8(from) : bytes == 2 ? load_lanes_u16(from) : load_vec(from);
        return;
    }
    vec a = load_vec(from), b = load_vec(from + VEC_BYTES);
    vec even = split_even_i32(a, b), odd = split_odd_i32(a, b);
    if (bytes == 8) {
        values[0] = even;
        values[1] = odd;
        return;
    }
    vec c = load_vec(from + 2 * VEC_BYTES), d = load_vec(from + 3 * VEC_BYTES);
    vec later_even = split_even_i32(c, d), later_odd = split_odd_i32(c, d);
    values[0] = split_even_i32(even, later_even);
    values[1] = split_even_i32(odd, later_odd);
    values[2] = split_odd_i32(even, later_even);
    values[3] = split_odd_i32(odd, later_odd);
}

ALWAYS_INLINE vec load_from_windows(const uint8_t *from, const struct pattern *pattern, int part, bool has_two)
{
    vec index = load_part(&pattern->window_index, part),
        first = load_window_i32(from, pattern->window_used[part][0], index);
    if (!has_two)
        return first;
    vec second = load_window_i32(from + WINDOW_DWORDS * sizeof(uint32_t), pattern->window_used[part][1], index);
    return select_i32(overlap_i32(index, splat_i32(WINDOW_DWORDS)), second, first);
}

ALWAYS_INLINE vec load_from_quad_windows(const uint8_t *from, const struct quad_windows *windows, int part,
                                         unsigned count)
{
    vec value = {0};
    UNROLLED
    for (unsigned window = 0; window < count; window++) {
        quad quads[VEC_QUADS];
        UNROLLED
        for (int i = 0; i < VEC_QUADS; i++)
            quads[i] = load_quad(from + windows->starts[window][part * VEC_QUADS + i]);
        value |=
            shuffle_bytes(join_quads(quads), load_part(&windows->picks, part) ^ splat_i8(window * IN_SECOND_WINDOW));
    }
    return value;
}

ALWAYS_INLINE vec load_from_halfword_windows(const uint8_t *from, const struct halfword_windows *windows, int part)
{
    enum { WINDOW_HALFWORDS = VEC_BYTES / sizeof(uint16_t) };
    const vec picks = load_part(&windows->picks, part);
    vec value = look_up_i16((const uint16_t *)(from + windows->starts[part][0]), picks);
    UNROLLED
    for (int window = 1; window < HALFWORD_WINDOWS; window++)
        value = select_i16(gt_u16(picks, splat_i16(window * WINDOW_HALFWORDS - 1)),
                           look_up_i16((const uint16_t *)(from + windows->starts[part][window]), picks), value);
    return value;
}

/* `start` is the part's lowest offset. */
ALWAYS_INLINE void load_shaped(vec values[MAX_DWORDS], const uint8_t *origin, const struct pattern *pattern,
                               const struct halfword_windows *windows, int part, ptrdiff_t start, enum shape shape,
                               unsigned bytes)
{
    const int32_t *offsets = &pattern->offsets.i32[part * VEC_LANES];
    if (shape == ADJACENT) {
        load_adjacent(values, origin + start, bytes);
    } else if (shape == ANYWHERE) {
        load_anywhere(values, origin, offsets, bytes);
    } else if (shape == IN_HALFWORD_WINDOWS) {
        UNROLLED
        for (unsigned dword = 0; dword < dwords_in(bytes); dword++)
            values[dword] = load_from_halfword_windows(origin + 4 * dword, windows, part);
    } else if (shape == IN_QUAD_WINDOW || shape == IN_TWO_QUAD_WINDOWS) {
        values[0] = load_from_quad_windows(origin, &pattern->quad_windows, part, shape == IN_QUAD_WINDOW ? 1 : 2);
    } else if (shape == QUADS_ADJACENT && bytes == 8) {
        const vec lower = gather_quads(origin, offsets, false),
                  upper = gather_quads(origin + sizeof(quad), offsets, false);
        values[0] = unzip_even_i32(lower, upper);
        values[1] = unzip_odd_i32(lower, upper);
    } else if (shape == QUADS_SAME_ADDRESS || shape == QUADS_ADJACENT) {
        values[0] = gather_quads(origin, offsets, shape == QUADS_SAME_ADDRESS);
    } else {
        UNROLLED
        for (unsigned dword = 0; dword < dwords_in(bytes); dword++) {
            const uint8_t *from = origin + start + 4 * dword;
            values[dword] = shape == SAME_ADDRESS ? splat_i32(load_element(from, element_in(bytes)))
                                                  : load_from_windows(from, pattern, part, shape == IN_TWO_WINDOWS);
        }
    }
}

/* For lanes that are neither adjacent nor all alike. With `may_pick`, the guard has checked `picked_bytes` of each. */
ALWAYS_INLINE enum shape irregular_shape(const struct pattern *pattern, unsigned bytes, bool may_pick)
{
    const unsigned quad_windows = may_pick && bytes <= 4 ? pattern->quad_windows.count : 0;
    if (bytes >= 4 && pattern->window_count == 1 && (HAS_MASK_REGISTERS || !quad_windows))
        return IN_WINDOW;
    if (HAS_HALFWORD_WINDOWS && bytes < 16 && may_pick && pattern->has_halfword_windows)
        return IN_HALFWORD_WINDOWS;
    if (VEC_BYTES == 64 && bytes >= 4 && bytes < 16 && pattern->window_count == 2) /* narrower hosts gather faster */
        return IN_TWO_WINDOWS;
    if ((bytes == 4 || bytes == 8) && pattern->quad_stride == (int32_t)bytes)
        return QUADS_ADJACENT;
    if (bytes == 4 && pattern->quad_stride == 0)
        return QUADS_SAME_ADDRESS;
    return quad_windows == 1 ? IN_QUAD_WINDOW : quad_windows == 2 ? IN_TWO_QUAD_WINDOWS : ANYWHERE;
}
