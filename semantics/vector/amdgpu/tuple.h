/* The operations on wide operands. A tuple is an array of one vector for each dword, and formats may vary at run time.
 */
#pragma once

#include "semantics/amdgpu_tuple.h"
#include "semantics/vector/amdgpu/bytes.h"
#include "semantics/vector/amdgpu/minifloat.h"

/* In the low bits, with anything above. */
ALWAYS_INLINE vec tuple_element(const vec *tuple, unsigned index, unsigned width)
{
    unsigned dword = index * width / 32, low = index * width % 32;
    return low + width > 32 ? tuple[dword] >> low | tuple[dword + 1] << (32 - low) : tuple[dword] >> low;
}

/* Elements must be appended in order, and have no bits above their width. */
ALWAYS_INLINE void append_to_tuple(vec *tuple, unsigned index, unsigned width, vec value)
{
    unsigned dword = index * width / 32, low = index * width % 32;
    tuple[dword] = low ? tuple[dword] | value << low : value;
    if (low + width > 32)
        tuple[dword + 1] = value >> (32 - low);
}

ALWAYS_INLINE bool is_f16(struct float_format format) { return format.exponent_bits == FORMAT_F16.exponent_bits; }

/* Each of these two converts the element `i`, and appends it to `result`. */
ALWAYS_INLINE void vec_widen_element(struct tuple_operation operation, const vec *small, unsigned i, vec scale,
                                     struct alu_mode mode, vec *result)
{
    mask32 invalid = eq_i32(scale & UINT8_MAX, splat_i32(TUPLE_SCALE_NAN));
    vec unscaled = f32_from_minifloat(operation.small, tuple_element(small, i, operation.small_bits));
    vec value =
        select_i32(invalid, default_nans(LAYOUT_f32), scale_f32(unscaled, (scale & UINT8_MAX) - TUPLE_SCALE_BIAS));
    if (operation.wide_bits == 16) {
        value = is_f16(operation.wide) ? f16_from_f32(value) : bf16_from_f32(value);
        mask32 infinite = eq_i32(value & INT16_MAX, splat_i32(format_infinity(operation.wide)));
        if (mode.saturate_f16)
            value += vec_of_mask32(infinite & are_finite(LAYOUT_f32, unscaled));
    }
    append_to_tuple(result, i, operation.wide_bits, value);
}

ALWAYS_INLINE void vec_narrow_element(struct tuple_operation operation, const vec *wide, unsigned i, vec random,
                                      vec scale, struct alu_mode mode, vec *result)
{
    vec value = tuple_element(wide, i, operation.wide_bits);
    if (operation.wide_bits == 16)
        value = is_f16(operation.wide) ? f32_from_f16(value) : f32_from_bf16(value);
    else
        value = flushed_unless(ALU_KEEP_DENORMAL_INPUTS, LAYOUT_f32, value, mode);
    value = select_i32(are_finite(LAYOUT_f32, scale), value, splat_i32(INT32_MAX));
    vec scaled = scale_f32(value, TUPLE_SCALE_BIAS - exponent_fields(LAYOUT_f32, scale));
    vec code = operation.kind == TUPLE_NARROW_AT_RANDOM ? random_code(operation.small, scaled, random)
                                                        : nearest_code(operation.small, scaled);
    append_to_tuple(result, i, operation.small_bits, settled_code(operation.small, code, value, mode));
}

/* The table is spread out to a byte an element, in four dwords, from which bytes are then picked. */
ALWAYS_INLINE void vec_look_up_tuple(struct tuple_operation operation, const vec *high, const vec *low,
                                     const vec *indexes, vec *result)
{
    unsigned width = operation.small_bits;
    vec packed[4] = {low[0], low[1]}, bytes[4] = {0};
    memcpy(&packed[tuple_low_table_dwords(&operation)], high, 2 * sizeof(vec));
    for (unsigned i = 0; i < operation.count; i++)
        append_to_tuple(bytes, i, 8, tuple_element(packed, i, width) & (uint32_t)low_bits(width));
    for (unsigned i = 0; i < operation.count; i++) {
        vec index = tuple_element(indexes, i, 4);
        mask32 upper = overlap_i32(index, splat_i32(8));
        vec picked = pick_bytes(select_i32(upper, bytes[3], bytes[1]), select_i32(upper, bytes[2], bytes[0]), index);
        append_to_tuple(result, i, width, picked & UINT8_MAX);
    }
}

ALWAYS_INLINE void vec_sliding_sad_tuple(struct tuple_operation operation, const vec *row, vec pattern, const vec *sums,
                                         vec *result)
{
    for (unsigned i = 0; i < operation.count; i++) {
        vec total = total_masked_sad_u8(window_of((struct vec64){row[0], row[1]}, i), pattern);
        result[i] = operation.clamp ? vec_add_saturate_u32(total, sums[i]) : total + sums[i];
    }
}
