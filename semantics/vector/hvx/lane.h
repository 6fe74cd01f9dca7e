/* HVX kernels take and give one host register. Each does what the reference of the same name does to a lane. An element
 * type is always a constant, so choosing by it costs nothing. */
#pragma once

#include "semantics/host/host.h"
#include "semantics/hvx.h"
#include "semantics/vector/hvx/register.h"

/* The primitive whose name ends in the type's size, or in its sign and size. */
#define BY_SIZE(type, stem, ...)                        \
    (element_bits(type) == 8    ? stem##8(__VA_ARGS__)  \
     : element_bits(type) == 16 ? stem##16(__VA_ARGS__) \
                                : stem##32(__VA_ARGS__))
#define BY_TYPE(type, stem, ...) \
    (element_is_signed(type) ? BY_SIZE(type, stem##_i, __VA_ARGS__) : BY_SIZE(type, stem##_u, __VA_ARGS__))

ALWAYS_INLINE vec vec_zero(void) { return (vec){0}; }
ALWAYS_INLINE vec vec_ones(void) { return ~vec_zero(); }
ALWAYS_INLINE vec vec_splat(uint32_t value)
{
    return __builtin_constant_p(value) ? splat_i32(value) : as_vector(splat_i32(value));
}
ALWAYS_INLINE vec vec_splat_element(enum element type, uint32_t value) { return BY_SIZE(type, splat_i, value); }
ALWAYS_INLINE struct vec_pair vec_combine(vec hi, vec lo) { return (struct vec_pair){lo, hi}; }

ALWAYS_INLINE vec sign_bits(enum element type) { return vec_splat_element(type, 1u << (element_bits(type) - 1)); }

/* Each byte of `pattern` picks a byte of the same lane, or is 0x80 for zero. */
ALWAYS_INLINE vec pick_in_lanes(vec a, vec pattern)
{
    return shuffle_bytes(a, pattern | (byte_numbers(0) & splat_i8(12)));
}

ALWAYS_INLINE vec vec_even(enum element type, vec a)
{
    return type == U8 ? even_u8(a) : type == I8 ? even_i8(a) : type == U16 ? even_u16(a) : even_i16(a);
}
ALWAYS_INLINE vec vec_odd(enum element type, vec a)
{
    return type == U8 ? odd_u8(a) : type == I8 ? odd_i8(a) : type == U16 ? odd_u16(a) : odd_i16(a);
}
ALWAYS_INLINE struct vec_pair vec_widen(enum element type, vec a)
{
    return (struct vec_pair){vec_even(type, a), vec_odd(type, a)};
}

/* Each source element is picked into the top of its place, and shifted down from there. */
ALWAYS_INLINE vec vec_cycle(enum element from, enum element to, uint32_t scalar, vec lanes)
{
    vec source = splat_i32(scalar);
    if (element_bits(to) == 16)
        return vec_odd(from, shuffle_bytes(source, (lanes & 1) * 0x02000200 + 0x01800080));
    if (element_bits(from) == 16)
        return vec_odd(from, shuffle_bytes(source, (lanes & 1) * 0x02020000 + 0x01008080));
    vec top = shuffle_bytes(source, (lanes & 3) << 24 | 0x808080);
    return element_is_signed(from) ? shr_i32(top, 24) : top >> 24;
}

ALWAYS_INLINE vec vec_interleave_even(enum element type, vec a, vec b)
{
    return element_bits(type) == 8 ? join_i8(b, a) : join_i16(b, a);
}
ALWAYS_INLINE vec vec_interleave_odd(enum element type, vec a, vec b)
{
    return element_bits(type) == 8 ? (a & 0xff00ff00) | odd_u8(b) : (a & 0xffff0000) | odd_u16(b);
}
ALWAYS_INLINE struct vec_pair vec_interleave(enum element type, vec a, vec b)
{
    return (struct vec_pair){vec_interleave_even(type, a, b), vec_interleave_odd(type, a, b)};
}

/* Narrows with saturation, in the order of the host's pack primitives. Those take their sources as signed. */
ALWAYS_INLINE vec pack_blocks(enum element from, enum element to, vec a, vec b)
{
    if (from == U16)
        return pack_i16_u8(min_u16(a, splat_i16(UINT8_MAX)), min_u16(b, splat_i16(UINT8_MAX)));
    if (from == U32)
        return pack_i32_u16(min_u32(a, splat_i32(UINT16_MAX)), min_u32(b, splat_i32(UINT16_MAX)));
    return to == I8    ? pack_i16_i8(a, b)
           : to == U8  ? pack_i16_u8(a, b)
           : to == I16 ? pack_i32_i16(a, b)
                       : pack_i32_u16(a, b);
}
