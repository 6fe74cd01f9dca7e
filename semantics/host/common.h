/* The vector type, and the primitives that the compiler's vector extensions express well on every host. */
#pragma once

#include "semantics/bits.h"
#include "semantics/host/extensions.h"
#include "semantics/host/kind.h"
#include "semantics/vreg.h"

#if defined(__AVX512F__)
#define VEC_BYTES 64
#elif defined(__AVX2__)
#define VEC_BYTES 32
#else
#define VEC_BYTES 16
#endif

enum { VEC_LANES = VEC_BYTES / 4, VREG_PARTS = VREG_BYTES / VEC_BYTES };

/* One host register. C's operators treat it as unsigned 32-bit lanes; the views below are for casts. */
typedef uint32_t vec __attribute__((vector_size(VEC_BYTES)));

typedef uint8_t vec_u8 __attribute__((vector_size(VEC_BYTES)));
typedef int8_t vec_i8 __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t vec_u16 __attribute__((vector_size(VEC_BYTES)));
typedef int16_t vec_i16 __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t vec_u32 __attribute__((vector_size(VEC_BYTES)));
typedef int32_t vec_i32 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vec_u64 __attribute__((vector_size(VEC_BYTES)));
typedef int64_t vec_i64 __attribute__((vector_size(VEC_BYTES)));
typedef float vec_f32 __attribute__((vector_size(VEC_BYTES)));
typedef double vec_f64 __attribute__((vector_size(VEC_BYTES)));

/* Goes before a loop over the parts of a register. */
#define UNROLLED _Pragma("GCC unroll 16")

/* Any alignment will do. */
ALWAYS_INLINE vec load_vec(const void *from)
{
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}
ALWAYS_INLINE void store_vec(void *to, vec value) { memcpy(to, &value, sizeof value); }

ALWAYS_INLINE vec load_part(const vreg *reg, int part) { return ((const vec *)reg)[part]; }
ALWAYS_INLINE void store_part(vreg *reg, int part, vec value) { ((vec *)reg)[part] = value; }

/* 0, 1, 2 and so on in the 32-bit lanes of one part of a register. */
ALWAYS_INLINE vec lane_numbers(int part)
{
    static const vreg numbers = {.u32 = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};
    return load_part(&numbers, part);
}

/* splat_iN, and add_iN, sub_iN and mul_iN, which wrap. The count of shl_iN, shr_uN and shr_iN is below N. */
#define INTEGER_PRIMITIVES(N)                                                                \
    ALWAYS_INLINE vec splat_i##N(uint##N##_t value) { return (vec)((vec_u##N){0} + value); } \
    ALWAYS_INLINE vec add_i##N(vec a, vec b) { return (vec)((vec_u##N)a + (vec_u##N)b); }    \
    ALWAYS_INLINE vec sub_i##N(vec a, vec b) { return (vec)((vec_u##N)a - (vec_u##N)b); }    \
    ALWAYS_INLINE vec mul_i##N(vec a, vec b) { return (vec)((vec_u##N)a * (vec_u##N)b); }    \
    ALWAYS_INLINE vec shl_i##N(vec a, int count) { return (vec)((vec_u##N)a << count); }     \
    ALWAYS_INLINE vec shr_u##N(vec a, int count) { return (vec)((vec_u##N)a >> count); }     \
    ALWAYS_INLINE vec shr_i##N(vec a, int count) { return (vec)((vec_i##N)a >> count); }

INTEGER_PRIMITIVES(8)
INTEGER_PRIMITIVES(16)
INTEGER_PRIMITIVES(32)
INTEGER_PRIMITIVES(64)

/* shl_each_iN, shr_each_uN and shr_each_iN take a count below N from each element of `counts`. */
#define SHIFT_EACH_PRIMITIVES(N)                                                                          \
    ALWAYS_INLINE vec shl_each_i##N(vec a, vec counts) { return (vec)((vec_u##N)a << (vec_u##N)counts); } \
    ALWAYS_INLINE vec shr_each_u##N(vec a, vec counts) { return (vec)((vec_u##N)a >> (vec_u##N)counts); } \
    ALWAYS_INLINE vec shr_each_i##N(vec a, vec counts) { return (vec)((vec_i##N)a >> (vec_i##N)counts); }

SHIFT_EACH_PRIMITIVES(32)
SHIFT_EACH_PRIMITIVES(64)

/* The even or odd elements, widened in place to twice their size. */
ALWAYS_INLINE vec even_u8(vec a) { return a & splat_i16(0xff); }
ALWAYS_INLINE vec odd_u8(vec a) { return shr_u16(a, 8); }
ALWAYS_INLINE vec even_i8(vec a) { return shr_i16(shl_i16(a, 8), 8); }
ALWAYS_INLINE vec odd_i8(vec a) { return shr_i16(a, 8); }
ALWAYS_INLINE vec even_u16(vec a) { return a & 0xffff; }
ALWAYS_INLINE vec odd_u16(vec a) { return a >> 16; }
ALWAYS_INLINE vec even_i16(vec a) { return shr_i32(a << 16, 16); }
ALWAYS_INLINE vec odd_i16(vec a) { return shr_i32(a, 16); }

/* The reverse: the low half of each wide element of `even` and of `odd`, side by side. */
ALWAYS_INLINE vec join_i8(vec even, vec odd) { return even_u8(even) | shl_i16(odd, 8); }
ALWAYS_INLINE vec join_i16(vec even, vec odd) { return even_u16(even) | odd << 16; }

/* Bits of `a` where `chosen` has ones, and of `b` elsewhere. */
ALWAYS_INLINE vec select_bits(vec chosen, vec a, vec b) { return (chosen & a) | (~chosen & b); }

/* IEEE arithmetic in the host's rounding mode. Which NaN comes out differs by host: the kernel must set it. */
#define FLOAT_PRIMITIVES(N, scalar)                                                        \
    ALWAYS_INLINE vec splat_f##N(scalar value) { return splat_i##N(bits_of_f##N(value)); } \
    ALWAYS_INLINE vec add_f##N(vec a, vec b) { return (vec)((vec_f##N)a + (vec_f##N)b); }  \
    ALWAYS_INLINE vec sub_f##N(vec a, vec b) { return (vec)((vec_f##N)a - (vec_f##N)b); }  \
    ALWAYS_INLINE vec mul_f##N(vec a, vec b) { return (vec)((vec_f##N)a * (vec_f##N)b); }  \
    ALWAYS_INLINE vec div_f##N(vec a, vec b) { return (vec)((vec_f##N)a / (vec_f##N)b); }

FLOAT_PRIMITIVES(32, float)
FLOAT_PRIMITIVES(64, double)

ALWAYS_INLINE vec f32_from_i32(vec a) { return (vec) __builtin_convertvector((vec_i32)a, vec_f32); }
