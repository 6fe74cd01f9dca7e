/* One channel of a texel, between its bits and a register. The host must be rounding to nearest. */
#pragma once

#include "semantics/amdgpu_texel.h"
#include "semantics/vector/amdgpu/convert.h"

/* Not floats of 10 or 11 bits, nor 16-bit fractions in halves, which would be rounded twice. */
static inline bool vec_converts_texel(struct texel_format format, bool halves)
{
    bool is_fraction = format.number == TEXEL_UNORM || format.number == TEXEL_SNORM;
    return format.number == TEXEL_FLOAT ? format.widths[0] >= 16 : !(halves && is_fraction && format.widths[0] == 16);
}

ALWAYS_INLINE bool has_sign(enum texel_number number)
{
    return number == TEXEL_SNORM || number == TEXEL_SSCALED || number == TEXEL_SINT;
}

/* The channel lies at the top of `bits`. A half comes out with junk above it. */
ALWAYS_INLINE vec vec_decode_channel(vec bits, enum texel_number number, int width, bool halves)
{
    vec value = has_sign(number) ? shr_i32(bits, 32 - width) : bits >> (32 - width);
    if (number == TEXEL_UINT || number == TEXEL_SINT || (number == TEXEL_FLOAT && halves == (width == 16)))
        return value;
    if (number == TEXEL_FLOAT)
        return halves ? truncated_f16(value) : f32_from_f16(value);
    if (number == TEXEL_UNORM || number == TEXEL_SNORM) {
        vec largest = splat_i32((uint32_t)low_bits((unsigned)width - has_sign(number)));
        value = div_f32(f32_from_i32(max_i32(value, -largest)), f32_from_i32(largest));
    } else {
        value = f32_from_i32(value);
    }
    return halves ? f16_from_f32(value) : value;
}

/* A half may have junk above it, and so may the result. */
ALWAYS_INLINE vec vec_encode_channel(vec value, enum texel_number number, int width, bool halves)
{
    const vec largest = splat_i32((uint32_t)low_bits((unsigned)width - has_sign(number)));
    if (number == TEXEL_UINT)
        return min_u32(halves ? even_u16(value) : value, largest);
    if (number == TEXEL_SINT)
        return max_i32(min_i32(halves ? even_i16(value) : value, largest), ~largest);
    if (number == TEXEL_FLOAT)
        return halves == (width == 16) ? value : halves ? f32_from_f16(value) : truncated_f16(value);

    /* Adding 1.5 * 2^23 rounds the product once, and leaves the integer in the low bits. */
    const vec lowest = splat_f32(has_sign(number) ? -1 : 0), one = splat_f32(1);
    value = halves ? f32_from_f16(value) : value;
    value = select_i32(is_nan_f32(value), (vec){0}, value);
    value = select_i32(lt_f32(value, lowest), lowest, select_i32(lt_f32(one, value), one, value));
    return fma_f32(value, f32_from_i32(largest), splat_f32(0x1.8p23f));
}
