/* The scalar operations that no vector instruction shares, for several waves at once. */
#pragma once

#include "semantics/vector/amdgpu/bitwise.h"
#include "semantics/vector/amdgpu/integer64.h"

ALWAYS_INLINE vec vec_add_overflow_i32(vec a, vec b, mask32 *overflow)
{
    *overflow = gt_i32((vec){0}, ((a + b) ^ a) & ((a + b) ^ b));
    return a + b;
}

ALWAYS_INLINE vec vec_sub_overflow_i32(vec a, vec b, mask32 *overflow)
{
    *overflow = gt_i32((vec){0}, ((a - b) ^ a) & (a ^ b));
    return a - b;
}

#define SCALED_ADD_KERNEL(name, shift)                                            \
    ALWAYS_INLINE vec name(vec a, vec b, mask32 *overflow)                        \
    {                                                                             \
        vec sum = (a << (shift)) + b;                                             \
        *overflow = gt_u32(b, sum) | gt_u32(a, splat_i32(UINT32_MAX >> (shift))); \
        return sum;                                                               \
    }

SCALED_ADD_KERNEL(vec_add_shifted1_u32, 1)
SCALED_ADD_KERNEL(vec_add_shifted2_u32, 2)
SCALED_ADD_KERNEL(vec_add_shifted3_u32, 3)
SCALED_ADD_KERNEL(vec_add_shifted4_u32, 4)

ALWAYS_INLINE vec vec_absolute_i32(vec a) { return max_i32(a, -a); }
ALWAYS_INLINE vec vec_absolute_difference_i32(vec a, vec b) { return vec_absolute_i32(a - b); }

#define PICK_KERNELS(pick_min, pick_max, T)                 \
    ALWAYS_INLINE vec pick_min(vec a, vec b, mask32 *first) \
    {                                                       \
        *first = gt_##T(b, a);                              \
        return min_##T(a, b);                               \
    }                                                       \
    ALWAYS_INLINE vec pick_max(vec a, vec b, mask32 *first) \
    {                                                       \
        *first = ~gt_##T(b, a);                             \
        return max_##T(a, b);                               \
    }

PICK_KERNELS(vec_pick_min_i32, vec_pick_max_i32, i32)
PICK_KERNELS(vec_pick_min_u32, vec_pick_max_u32, u32)

ALWAYS_INLINE vec vec_and_not_b32(vec a, vec b) { return a & ~b; }
ALWAYS_INLINE vec vec_or_not_b32(vec a, vec b) { return a | ~b; }
ALWAYS_INLINE vec vec_nand_b32(vec a, vec b) { return ~(a & b); }
ALWAYS_INLINE vec vec_nor_b32(vec a, vec b) { return ~(a | b); }

#define BOTH_WORDS(b64_name, on_word)                                          \
    ALWAYS_INLINE struct vec64 b64_name(struct vec64 a, struct vec64 b)        \
    {                                                                          \
        return (struct vec64){on_word(a.low, b.low), on_word(a.high, b.high)}; \
    }

BOTH_WORDS(vec_and_b64, vec_and_b32)
BOTH_WORDS(vec_or_b64, vec_or_b32)
BOTH_WORDS(vec_xor_b64, vec_xor_b32)
BOTH_WORDS(vec_xnor_b64, vec_xnor_b32)
BOTH_WORDS(vec_and_not_b64, vec_and_not_b32)
BOTH_WORDS(vec_or_not_b64, vec_or_not_b32)
BOTH_WORDS(vec_nand_b64, vec_nand_b32)
BOTH_WORDS(vec_nor_b64, vec_nor_b32)

ALWAYS_INLINE struct vec64 vec_not_b64(struct vec64 a) { return (struct vec64){~a.low, ~a.high}; }
ALWAYS_INLINE struct vec64 vec_choose_b64(struct vec64 a, struct vec64 b, mask32 second)
{
    return select64(second, b, a);
}

/* The field is moved to the top, then down again by the shift that suits its type. */
#define FIELD_KERNELS(name32, name64, T)                                                              \
    ALWAYS_INLINE vec name32(vec a, vec control)                                                      \
    {                                                                                                 \
        vec offset = control & 31, width = min_u32(control >> 16 & 127, 32 - offset);                 \
        vec field = vec_shift_right_##T##32(-width, vec_shift_left_b32(-width - offset, a));          \
        return select_i32(eq_i32(width, (vec){0}), (vec){0}, field);                                  \
    }                                                                                                 \
    ALWAYS_INLINE struct vec64 name64(struct vec64 a, vec control)                                    \
    {                                                                                                 \
        vec offset = control & 63, width = min_u32(control >> 16 & 127, 64 - offset);                 \
        struct vec64 field = vec_shift_right_##T##64(-width, vec_shift_left_b64(-width - offset, a)); \
        return select64(eq_i32(width, (vec){0}), zero_extend64((vec){0}), field);                     \
    }

FIELD_KERNELS(vec_field_u32, vec_field_u64, u)
FIELD_KERNELS(vec_field_i32, vec_field_i64, i)

ALWAYS_INLINE vec single_bit(vec bit) { return vec_shift_left_b32(bit, splat_i32(1)); }
ALWAYS_INLINE vec vec_set_bit_b32(vec a, vec bit) { return a | single_bit(bit); }
ALWAYS_INLINE vec vec_clear_bit_b32(vec a, vec bit) { return a & ~single_bit(bit); }
ALWAYS_INLINE mask32 vec_bit_is_set_b32(vec a, vec bit) { return overlap_i32(a, single_bit(bit)); }
ALWAYS_INLINE mask32 vec_bit_is_clear_b32(vec a, vec bit) { return overlap_i32(~a, single_bit(bit)); }

ALWAYS_INLINE struct vec64 single_bit64(vec bit) { return vec_shift_left_b64(bit, zero_extend64(splat_i32(1))); }
ALWAYS_INLINE struct vec64 vec_set_bit_b64(struct vec64 a, vec bit) { return vec_or_b64(a, single_bit64(bit)); }
ALWAYS_INLINE struct vec64 vec_clear_bit_b64(struct vec64 a, vec bit) { return vec_and_not_b64(a, single_bit64(bit)); }
ALWAYS_INLINE mask32 vec_bit_is_set_b64(struct vec64 a, vec bit)
{
    return vec_bit_is_set_b32(vec_shift_right_u64(bit, a).low, (vec){0});
}
ALWAYS_INLINE mask32 vec_bit_is_clear_b64(struct vec64 a, vec bit) { return vec_bit_is_set_b64(vec_not_b64(a), bit); }

ALWAYS_INLINE struct vec64 vec_field_mask_b64(vec width, vec offset)
{
    return vec_shift_left_b64(offset, vec_not_b64(vec_shift_left_b64(width, sign_extend64(~(vec){0}))));
}
ALWAYS_INLINE struct vec64 vec_reverse_b64(struct vec64 a)
{
    return (struct vec64){vec_reverse_b32(a.high), vec_reverse_b32(a.low)};
}

ALWAYS_INLINE vec vec_ones_b32(vec a) { return vec_count_ones_b32(a, (vec){0}); }
ALWAYS_INLINE vec vec_ones_b64(struct vec64 a) { return vec_count_ones_b32(a.low, vec_ones_b32(a.high)); }

ALWAYS_INLINE vec vec_first_one_from_top_b64(struct vec64 a)
{
    return min_u32(vec_first_one_from_top(a.high), vec_first_one_from_top(a.low) | 32);
}
ALWAYS_INLINE vec vec_first_one_from_bottom_b64(struct vec64 a)
{
    return min_u32(vec_first_one_from_bottom(a.low), vec_first_one_from_bottom(a.high) | 32);
}

ALWAYS_INLINE vec vec_first_zero_from_bottom(vec a) { return vec_first_one_from_bottom(~a); }
ALWAYS_INLINE vec vec_first_zero_from_bottom_b64(struct vec64 a)
{
    return vec_first_one_from_bottom_b64(vec_not_b64(a));
}

ALWAYS_INLINE vec vec_extend_low_i8(vec a) { return shr_i32(a << 24, 24); }
ALWAYS_INLINE vec vec_extend_low_i16(vec a) { return even_i16(a); }

ALWAYS_INLINE vec vec_pack_low_low(vec a, vec b) { return join_i16(a, b); }
ALWAYS_INLINE vec vec_pack_low_high(vec a, vec b) { return join_i16(a, odd_u16(b)); }
ALWAYS_INLINE vec vec_pack_high_low(vec a, vec b) { return join_i16(odd_u16(a), b); }
ALWAYS_INLINE vec vec_pack_high_high(vec a, vec b) { return join_i16(odd_u16(a), odd_u16(b)); }
