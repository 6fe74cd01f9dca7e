/* Moving elements between lanes. `length` is always a constant, and parts past it are left at zero. */
#pragma once

#include "semantics/vector/hvx/arithmetic.h"

ALWAYS_INLINE uint32_t vec_extract(const vreg *a, uint32_t offset, unsigned length)
{
    return a->u32[(offset & (length - 1)) >> 2];
}

/* Whole parts are skipped by address. Loading them as they were stored keeps store forwarding, which one unaligned load
 * would lose. Compiled code has its vectors in registers, and there a choice between two parts is quicker. */
ALWAYS_INLINE struct vec_register window_of(const vreg *high, const vreg *low, size_t skipped, unsigned start,
                                            unsigned length)
{
    vec from[VREG_PARTS + 1];
    UNROLLED
    for (int i = 0; i <= parts_in(length); i++) {
#ifdef VECTORS_ARE_IN_LOCALS
        if (parts_in(length) == 2) {
            from[i] = select_bits(splat_i32(skipped ? UINT32_MAX : 0), load_part(i < 1 ? low : high, (i + 1) % 2),
                                  load_part(i < 2 ? low : high, i % 2));
            continue;
        }
#endif
        size_t place = skipped + i * VEC_BYTES;
        bool is_low = i == 0 || (i < parts_in(length) && skipped < length - i * VEC_BYTES);
        from[i] = load_vec(is_low ? low->u8 + place : high->u8 + (place - length));
    }
    struct vec_register result = {0};
    UNROLLED
    for (int i = 0; i < parts_in(length); i++)
        result.part[i] = align_bytes(from[i], from[i + 1], start);
    return result;
}

ALWAYS_INLINE struct vec_register vec_align(const vreg *high, const vreg *low, uint32_t count, unsigned length)
{
    return window_of(high, low, count & (length - VEC_BYTES), count % VEC_BYTES, length);
}
ALWAYS_INLINE struct vec_register vec_align_left(const vreg *high, const vreg *low, uint32_t count, unsigned length)
{
    return window_of(high, low, ~count & (length - VEC_BYTES), VEC_BYTES - count % VEC_BYTES, length);
}

ALWAYS_INLINE vec part_of_two(struct vec_register high, struct vec_register low, int index, unsigned length)
{
    return (index < parts_in(length) ? low : high).part[index % parts_in(length)];
}

/* An immediate count is below 8, so the parts to join are known. */
ALWAYS_INLINE struct vec_register join_parts(struct vec_register high, struct vec_register low, int first,
                                             unsigned start, unsigned length)
{
    struct vec_register result = {0};
    UNROLLED
    for (int i = 0; i < parts_in(length); i++)
        result.part[i] = align_bytes(part_of_two(high, low, first + i, length),
                                     part_of_two(high, low, first + i + 1, length), start);
    return result;
}

ALWAYS_INLINE struct vec_register vec_align_by_few(struct vec_register high, struct vec_register low, uint32_t count,
                                                   unsigned length)
{
    return join_parts(high, low, 0, count, length);
}
ALWAYS_INLINE struct vec_register vec_align_left_by_few(struct vec_register high, struct vec_register low,
                                                        uint32_t count, unsigned length)
{
    return join_parts(high, low, parts_in(length) - 1, VEC_BYTES - count, length);
}

/* One half of a register, with its elements zero-extended. */
ALWAYS_INLINE vec widened_part(enum element type, const vreg *a, int half, int part, unsigned length)
{
    const uint8_t *from = &a->u8[(half * length + part * VEC_BYTES) / 2];
    return element_bits(type) == 8 ? load_widened_u8(from) : load_widened_u16(from);
}

ALWAYS_INLINE vec to_upper_half(enum element type, vec wide)
{
    return element_bits(type) == 8 ? shl_i16(wide, 8) : wide << 16;
}

ALWAYS_INLINE struct vec_registers vec_unpack(enum element type, const vreg *a, unsigned length)
{
    struct vec_registers result = {0};
    UNROLLED
    for (int i = 0; i < parts_in(length); i++) {
        vec lo = widened_part(type, a, 0, i, length), hi = widened_part(type, a, 1, i, length);
        result.lo.part[i] = element_is_signed(type) ? vec_even(type, lo) : lo;
        result.hi.part[i] = element_is_signed(type) ? vec_even(type, hi) : hi;
    }
    return result;
}

ALWAYS_INLINE struct vec_registers vec_unpack_into_odd(enum element type, const vreg *lo, const vreg *hi, const vreg *a,
                                                       unsigned length)
{
    struct vec_registers result = {0};
    UNROLLED
    for (int i = 0; i < parts_in(length); i++) {
        result.lo.part[i] = load_part(lo, i) | to_upper_half(type, widened_part(type, a, 0, i, length));
        result.hi.part[i] = load_part(hi, i) | to_upper_half(type, widened_part(type, a, 1, i, length));
    }
    return result;
}

ALWAYS_INLINE struct vec_register vec_shuffle(enum element type, const vreg *a, unsigned length)
{
    struct vec_register result = {0};
    UNROLLED
    for (int i = 0; i < parts_in(length); i++)
        result.part[i] = widened_part(type, a, 0, i, length) | to_upper_half(type, widened_part(type, a, 1, i, length));
    return result;
}

ALWAYS_INLINE struct vec_register vec_pack_sat(enum element from, enum element to, struct vec_register high,
                                               struct vec_register low, unsigned length)
{
    struct vec_register result = {0};
    UNROLLED
    for (int i = 0; i < parts_in(length); i++)
        result.part[i] = order_packed(
            pack_blocks(from, to, part_of_two(high, low, 2 * i, length), part_of_two(high, low, 2 * i + 1, length)));
    return result;
}

/* The chosen elements are zero-extended first, so that packing them saturates none. */
ALWAYS_INLINE struct vec_register pack_alternate(enum element type, struct vec_register high, bool odd_of_high,
                                                 struct vec_register low, bool odd_of_low, unsigned length)
{
    UNROLLED
    for (int i = 0; i < parts_in(length); i++) {
        high.part[i] = odd_of_high ? vec_odd(type, high.part[i]) : vec_even(type, high.part[i]);
        low.part[i] = odd_of_low ? vec_odd(type, low.part[i]) : vec_even(type, low.part[i]);
    }
    return vec_pack_sat(signed_element(wider_element(type)), type, high, low, length);
}

ALWAYS_INLINE struct vec_register vec_pack_even(enum element type, struct vec_register high, struct vec_register low,
                                                unsigned length)
{
    return pack_alternate(type, high, false, low, false, length);
}
ALWAYS_INLINE struct vec_register vec_pack_odd(enum element type, struct vec_register high, struct vec_register low,
                                               unsigned length)
{
    return pack_alternate(type, high, true, low, true, length);
}
ALWAYS_INLINE struct vec_register vec_deal(enum element type, struct vec_register a, unsigned length)
{
    return pack_alternate(type, a, true, a, false, length);
}
ALWAYS_INLINE struct vec_register vec_deal_even_bytes(struct vec_register high, struct vec_register low,
                                                      unsigned length)
{
    return pack_alternate(U8, vec_deal(U16, high, length), false, vec_deal(U16, low, length), false, length);
}

/* Part `index` of the register that has each block of this size exchanged with its neighbour. */
ALWAYS_INLINE vec neighbours(struct vec_register a, int index, unsigned block)
{
    if (block >= VEC_BYTES)
        return a.part[index ^ block / VEC_BYTES];
    if (block >= 16)
        return permute_i32(a.part[index], lane_numbers(0) ^ block / 4);
    return shuffle_bytes(a.part[index], (byte_numbers(0) & splat_i8(15)) ^ splat_i8(block));
}

enum { NETWORK_STAGES = 7 };

ALWAYS_INLINE struct vec_registers transpose_stages(struct vec_register high, struct vec_register low, uint32_t sizes,
                                                    bool ascending, unsigned length)
{
    struct vec_registers now = {low, high};
    UNROLLED
    for (int stage = 0; stage < NETWORK_STAGES; stage++) {
        unsigned block = 1u << (ascending ? stage : NETWORK_STAGES - 1 - stage);
        if (block >= length || !(sizes & block))
            continue;
        struct vec_registers before = now;
        UNROLLED
        for (int i = 0; i < parts_in(length); i++) {
            vec odd_blocks = (vec)((vec_u8)(byte_numbers(i) & splat_i8(block)) != 0);
            now.lo.part[i] = select_bits(odd_blocks, neighbours(before.hi, i, block), before.lo.part[i]);
            now.hi.part[i] = select_bits(odd_blocks, before.hi.part[i], neighbours(before.lo, i, block));
        }
    }
    return now;
}

ALWAYS_INLINE struct vec_registers vec_shuffle_pair(struct vec_register high, struct vec_register low, uint32_t sizes,
                                                    unsigned length)
{
    return transpose_stages(high, low, sizes, true, length);
}
ALWAYS_INLINE struct vec_registers vec_deal_pair(struct vec_register high, struct vec_register low, uint32_t sizes,
                                                 unsigned length)
{
    return transpose_stages(high, low, sizes, false, length);
}

ALWAYS_INLINE struct vec_register butterfly_stages(struct vec_register a, struct vec_register controls, bool ascending,
                                                   unsigned length)
{
    struct vec_register now = a;
    UNROLLED
    for (int stage = 0; stage < NETWORK_STAGES; stage++) {
        unsigned block = 1u << (ascending ? stage : NETWORK_STAGES - 1 - stage);
        if (block >= length)
            continue;
        struct vec_register before = now;
        UNROLLED
        for (int i = 0; i < parts_in(length); i++)
            now.part[i] =
                select_i8(overlap_i8(controls.part[i], splat_i8(block)), neighbours(before, i, block), before.part[i]);
    }
    return now;
}

ALWAYS_INLINE struct vec_register vec_delta(struct vec_register a, struct vec_register controls, unsigned length)
{
    return butterfly_stages(a, controls, false, length);
}
ALWAYS_INLINE struct vec_register vec_reverse_delta(struct vec_register a, struct vec_register controls,
                                                    unsigned length)
{
    return butterfly_stages(a, controls, true, length);
}

/* A product by 0x01010101 sums within each lane. No count passes 128, so bytes never carry. */
ALWAYS_INLINE struct vec_register vec_prefix_count(enum element type, const vreg *predicate, unsigned length)
{
    struct vec_register result = {0};
    vec earlier = vec_zero();
    UNROLLED
    for (int i = 0; i < parts_in(length); i++) {
        vec within = (load_part(predicate, i) & splat_i8(1)) * 0x01010101, totals = within >> 24;
        UNROLLED
        for (unsigned bytes = 4; bytes < VEC_BYTES; bytes *= 2)
            totals += align_bytes(vec_zero(), totals, VEC_BYTES - bytes);
        totals += earlier;
        vec counts = within + (totals - (within >> 24)) * 0x01010101;
        result.part[i] = type == U8 ? counts : type == U16 ? odd_u8(counts) : totals;
        earlier = permute_i32(totals, splat_i32(VEC_LANES - 1));
    }
    return result;
}
