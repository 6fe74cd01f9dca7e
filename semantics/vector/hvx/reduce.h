/* Sums over neighbouring elements. */
#pragma once

#include "semantics/vector/hvx/multiply.h"

ALWAYS_INLINE vec vec_dot2(enum element a_type, enum element b_type, vec a, vec b)
{
    if (a_type == I16 && b_type == I16)
        return madd_i16(a, b);
    struct vec_pair products = vec_widening_mul(a_type, b_type, a, b);
    return vec_add(wider_element(a_type), products.lo, products.hi);
}

/* With unsigned halves the products' sum needs 33 bits. So `acc` is clamped to the range from which adding that sum
 * cannot overflow, and both steps may wrap. */
ALWAYS_INLINE vec vec_dot2_sat(enum element b_type, vec acc, vec a, vec b)
{
    if (b_type == I16)
        return dot2_sat_i16(acc, a, b);
    vec even = even_i16(a) * even_u16(b), minus_odd = odd_i16(a) * -odd_u16(b), sum = even - minus_odd;
    return select_i32(gt_i32(minus_odd, even), max_i32(acc, sign_bits(I32) - sum), min_i32(acc, INT32_MAX - sum)) + sum;
}

/* Unsigned bytes go in swapped, since the host may spend a second product on its first source alone, and a scalar's
 * then serves the whole register. */
ALWAYS_INLINE vec vec_dot4(enum element a_type, enum element b_type, vec acc, vec a, vec b)
{
    if (a_type == U8)
        return b_type == I8 ? dot4_u8_i8(acc, a, b) : dot4_u8_u8(acc, b, a);
    return b_type == I8 ? dot4_i8_i8(acc, a, b) : dot4_u8_i8(acc, b, a);
}

/* Of bytes of one type, for a host that multiplies only unsigned by signed ones. Flipping the top bits of `a` adds an
 * excess that depends on `b` alone. Gives the new sum and the new excess, whose difference is the result. */
ALWAYS_INLINE struct vec_pair vec_dot4_with_excess(enum element type, vec sum, vec excess, vec a, vec b)
{
    const vec top = sign_bits(I8);
    if (type == U8)
        return (struct vec_pair){dot4_u8_i8(sum, b, a ^ top), dot4_u8_i8(excess, b, top)};
    return (struct vec_pair){dot4_u8_i8(sum, a ^ top, b), dot4_u8_i8(excess, top, b)};
}

ALWAYS_INLINE struct vec_pair vec_dot4_twice(enum element a_type, vec a, uint64_t weights)
{
    return (struct vec_pair){vec_dot4(a_type, U8, vec_zero(), a, splat_i32((uint32_t)weights)),
                             vec_dot4(a_type, U8, vec_zero(), a, splat_i32(weights >> 32))};
}

ALWAYS_INLINE vec vec_slide(enum element type, struct vec_pair a)
{
    return element_bits(type) == 8 ? odd_u8(a.lo) | shl_i16(a.hi, 8) : odd_u16(a.lo) | a.hi << 16;
}

ALWAYS_INLINE struct vec_pair vec_sliding_dot2(enum element a_type, enum element b_type, struct vec_pair a, vec b)
{
    return (struct vec_pair){vec_dot2(a_type, b_type, a.lo, b), vec_dot2(a_type, b_type, vec_slide(a_type, a), b)};
}

ALWAYS_INLINE struct vec_pair vec_three_taps(enum element a_type, enum element b_type, struct vec_pair a, vec b)
{
    return vec_add_pairs(wider_element(a_type), vec_sliding_dot2(a_type, b_type, a, b), vec_widen(a_type, a.hi));
}

ALWAYS_INLINE vec sum_halves(vec a) { return even_u16(a) + odd_u16(a); }
ALWAYS_INLINE vec sum_bytes(vec a) { return dot4_u8_i8(vec_zero(), a, splat_i8(1)); }

ALWAYS_INLINE struct vec_pair vec_sliding_distance2(struct vec_pair a, vec b)
{
    return (struct vec_pair){sum_halves(vec_distance(U16, a.lo, b)),
                             sum_halves(vec_distance(U16, vec_slide(U16, a), b))};
}

ALWAYS_INLINE struct vec_pair byte_windows(struct vec_pair a, uint32_t offset)
{
    uint32_t bits = (offset & 1) * 8;
    return (struct vec_pair){a.lo >> bits | a.hi << 16 << (16 - bits), a.lo >> (16 + bits) | a.hi << (16 - bits)};
}

ALWAYS_INLINE struct vec_pair vec_sliding_dot4(enum element b_type, struct vec_pair a, vec b, uint32_t offset)
{
    struct vec_pair windows = byte_windows(a, offset);
    return (struct vec_pair){vec_dot4(U8, b_type, vec_zero(), windows.lo, b),
                             vec_dot4(U8, b_type, vec_zero(), windows.hi, b)};
}

ALWAYS_INLINE struct vec_pair vec_sliding_distance4(struct vec_pair a, vec b, uint32_t offset)
{
    struct vec_pair windows = byte_windows(a, offset);
    return (struct vec_pair){sum_bytes(vec_distance(U8, windows.lo, b)), sum_bytes(vec_distance(U8, windows.hi, b))};
}

/* A 10-bit weight is split into a signed low byte and what is left, a small multiple of 256. The fourth pixel is zero.
 */
ALWAYS_INLINE vec dot3_with_10_bits(vec pixels, vec weights)
{
    vec top_bits = (weights >> 24 & 0x3) | (weights >> 18 & 0x300) | (weights >> 12 & 0x30000);
    vec tops = add_i8(sub_i8(top_bits ^ splat_i8(2), splat_i8(2)), weights >> 7 & splat_i8(1));
    return dot4_u8_i8(dot4_u8_i8(vec_zero(), pixels, tops) << 8, pixels, weights);
}

ALWAYS_INLINE struct vec_pair vec_six_taps(enum filter_direction direction, struct vec_pair a, struct vec_pair weights,
                                           uint32_t phase)
{
    vec order = splat_i32(0x01030002);
    struct vec_pair lines = direction == VERTICAL
                                ? vec_interleave(U16, a.hi, a.lo)
                                : vec_interleave(U16, pick_in_lanes(a.lo, order), pick_in_lanes(a.hi, order));
    uint32_t skipped = (direction == VERTICAL ? ~phase : phase) & 2 ? 8 : 0;
    vec first = lines.lo >> skipped & 0xffffff, second = lines.hi >> skipped & 0xffffff;
    vec both = dot3_with_10_bits(first, weights.lo) + dot3_with_10_bits(second, weights.hi);
    if (phase & 1)
        return (struct vec_pair){both, dot3_with_10_bits(second, weights.lo)};
    return (struct vec_pair){dot3_with_10_bits(first, weights.hi), both};
}
