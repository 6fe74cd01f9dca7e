/* Conversions among integers and the formats of 16 bits and more. */
#pragma once

#include "semantics/vector/amdgpu/integer.h"
#include "semantics/vector/amdgpu/layout.h"

ALWAYS_INLINE vec vec_f32_from_i32(vec a) { return f32_from_i32(a); }
ALWAYS_INLINE vec vec_f32_from_u32(vec a) { return f32_from_u32(a); }
ALWAYS_INLINE vec vec_i32_from_f32(vec a) { return saturated_i32_from_f32(a); }
ALWAYS_INLINE vec vec_u32_from_f32(vec a) { return saturated_u32_from_f32(a); }
ALWAYS_INLINE vec vec_i16_from_f32(vec a) { return limit_i32(saturated_i32_from_f32(a), INT16_MIN, INT16_MAX); }
ALWAYS_INLINE vec vec_u16_from_f32(vec a) { return limit_i32(saturated_i32_from_f32(a), 0, UINT16_MAX); }

ALWAYS_INLINE vec vec_f16_from_i16(vec a) { return f16_from_f32(f32_from_i32(even_i16(a))); }
ALWAYS_INLINE vec vec_f16_from_u16(vec a) { return f16_from_f32(f32_from_i32(even_u16(a))); }
ALWAYS_INLINE vec vec_i16_from_f16(vec a) { return vec_i16_from_f32(f32_from_f16(a)); }
ALWAYS_INLINE vec vec_u16_from_f16(vec a) { return vec_u16_from_f32(f32_from_f16(a)); }

/* The low word of 2^52 + n is n. */
ALWAYS_INLINE struct vec64 f64_from_offset(vec a, double offset)
{
    struct vec64 raised = {a, splat_i32(bits_of_f64(0x1p52) >> 32)};
    return join64(sub_f64(lower64(raised), splat_f64(0x1p52 + offset)),
                  sub_f64(upper64(raised), splat_f64(0x1p52 + offset)));
}
ALWAYS_INLINE struct vec64 vec_f64_from_u32(vec a) { return f64_from_offset(a, 0); }
ALWAYS_INLINE struct vec64 vec_f64_from_i32(vec a) { return f64_from_offset(a ^ 1u << 31, 0x1p31); }

ALWAYS_INLINE vec integer_in_low_word(vec a, double least, double most)
{
    vec number = select_i64(is_nan_f64(a), (vec){0}, a);
    return add_f64(trunc_f64(smaller_f64(larger_f64(number, splat_f64(least)), splat_f64(most))), splat_f64(0x1.8p52));
}
ALWAYS_INLINE vec integer_from_f64(struct vec64 a, double least, double most)
{
    return join64(integer_in_low_word(lower64(a), least, most), integer_in_low_word(upper64(a), least, most)).low;
}
ALWAYS_INLINE vec vec_i32_from_f64(struct vec64 a) { return integer_from_f64(a, INT32_MIN, INT32_MAX); }
ALWAYS_INLINE vec vec_u32_from_f64(struct vec64 a) { return integer_from_f64(a, 0, UINT32_MAX); }

ALWAYS_INLINE vec vec_f16_from_f32(vec a) { return f16_from_f32(a); }
ALWAYS_INLINE vec vec_f32_from_f16(vec a) { return f32_from_f16(a); }
ALWAYS_INLINE vec vec_f32_from_bf16(vec a) { return f32_from_bf16(a); }

/* These two flush what is below the narrow format's least normal number once rounded to its precision. */
ALWAYS_INLINE vec flushed_for_f16(vec a)
{
    return select_i32(lt_f32(magnitudes(LAYOUT_f32, a), splat_f32(0x1p-14f - 0x1p-26f)), signs(LAYOUT_f32, a), a);
}
ALWAYS_INLINE vec flushed_for_f32(vec a)
{
    return select_i64(lt_f64(magnitudes(LAYOUT_f64, a), splat_f64(0x1p-126 - 0x1p-151)), signs(LAYOUT_f64, a), a);
}

ALWAYS_INLINE vec vec_f32_from_f64(struct vec64 a, struct alu_mode mode)
{
    if (mode.denormals32 & ALU_KEEP_DENORMAL_OUTPUTS)
        return from_zip_order(f32_from_f64(lower64(a), upper64(a)));
    return from_zip_order(f32_from_f64(flushed_for_f32(lower64(a)), flushed_for_f32(upper64(a))));
}
ALWAYS_INLINE struct vec64 vec_f64_from_f32(vec a)
{
    return join64(f64_from_f32(to_zip_order(a), 0), f64_from_f32(to_zip_order(a), 1));
}

ALWAYS_INLINE vec vec_f32_from_byte0(vec a) { return f32_from_i32(a & UINT8_MAX); }
ALWAYS_INLINE vec vec_f32_from_byte1(vec a) { return vec_f32_from_byte0(a >> 8); }
ALWAYS_INLINE vec vec_f32_from_byte2(vec a) { return vec_f32_from_byte0(a >> 16); }
ALWAYS_INLINE vec vec_f32_from_byte3(vec a) { return f32_from_i32(a >> 24); }
ALWAYS_INLINE vec vec_f32_from_sixteenths(vec a) { return mul_f32(f32_from_i32(a << 28), splat_f32(0x1p-32f)); }

ALWAYS_INLINE vec with_nans_at_ends(vec whole, vec a)
{
    return select_i32(is_nan_f32(a), end_of_i32(a), saturated_i32_from_f32(whole));
}
ALWAYS_INLINE vec vec_floor_i32_from_f32(vec a) { return with_nans_at_ends(floor_f32(a), a); }
ALWAYS_INLINE vec vec_nearest_i32_from_f32(vec a)
{
    vec below = floor_f32(a);
    return with_nans_at_ends(select_i32(le_f32(splat_f32(0.5f), sub_f32(a, below)), ceil_f32(a), below), a);
}

/* Adding 1.5 * 2^23 rounds the exact product to a whole number, which then stands in the low bits. */
ALWAYS_INLINE vec normalised_integer(vec a, float least, float scale)
{
    vec number = select_i32(is_nan_f32(a), (vec){0}, a);
    return fma_f32(smaller_f32(larger_f32(number, splat_f32(least)), splat_f32(1)), splat_f32(scale),
                   splat_f32(0x1.8p23f));
}
ALWAYS_INLINE vec vec_snorm_from_f32(vec a) { return normalised_integer(a, -1, INT16_MAX); }
ALWAYS_INLINE vec vec_unorm_from_f32(vec a) { return normalised_integer(a, 0, UINT16_MAX); }
ALWAYS_INLINE vec vec_snorm_from_f16(vec a) { return vec_snorm_from_f32(f32_from_f16(a)); }
ALWAYS_INLINE vec vec_unorm_from_f16(vec a) { return vec_unorm_from_f32(f32_from_f16(a)); }

#define PAIR_KERNEL(pack, convert) \
    ALWAYS_INLINE vec pack(vec a, vec b) { return join_i16(convert(a), convert(b)); }

PAIR_KERNEL(vec_pack_snorm_from_f16, vec_snorm_from_f16)
PAIR_KERNEL(vec_pack_unorm_from_f16, vec_unorm_from_f16)
PAIR_KERNEL(vec_pack_snorm_from_f32, vec_snorm_from_f32)
PAIR_KERNEL(vec_pack_unorm_from_f32, vec_unorm_from_f32)
PAIR_KERNEL(vec_pack_i16_from_f32, vec_i16_from_f32)
PAIR_KERNEL(vec_pack_u16_from_f32, vec_u16_from_f32)

/* The nearest f16, less one if that lies farther out. */
ALWAYS_INLINE vec truncated_f16(vec a)
{
    vec nearest = f16_from_f32(a);
    return nearest + vec_of_mask32(lt_f32(magnitudes(LAYOUT_f32, a), magnitudes(LAYOUT_f32, f32_from_f16(nearest))));
}

ALWAYS_INLINE vec vec_pack_truncated_f16(vec a, vec b, struct alu_mode mode)
{
    return flushed_unless(ALU_KEEP_DENORMAL_OUTPUTS, LAYOUT_f16, truncated_f16(a) | truncated_f16(b) << 16, mode);
}
ALWAYS_INLINE vec vec_pack_nearest_f16(vec a, vec b, struct alu_mode mode)
{
    if (UNLIKELY(!(mode.denormals16_64 & ALU_KEEP_DENORMAL_OUTPUTS))) {
        a = flushed_for_f16(a);
        b = flushed_for_f16(b);
    }
    return f16_from_f32(a) | f16_from_f32(b) << 16;
}
ALWAYS_INLINE vec vec_pack_nearest_bf16(vec a, vec b)
{
    return packed_bf16_from_f32(quieted(LAYOUT_f32, a), quieted(LAYOUT_f32, b));
}
ALWAYS_INLINE vec vec_pack_quiet_f16(vec a, vec b) { return quieted(LAYOUT_f16, join_i16(a, b)); }

ALWAYS_INLINE vec with_byte(vec word, vec index, vec byte)
{
    return select_bits(splat_i32(UINT8_MAX) << 8 * index, byte << 8 * index, word);
}
ALWAYS_INLINE vec vec_insert_u8_from_f32(vec a, vec index, vec word)
{
    return with_byte(word, index & 3, limit_i32(saturated_i32_from_f32(round_even_f32(a)), 0, UINT8_MAX));
}
