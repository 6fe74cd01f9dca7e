/* Spelling an intrinsic once for both x86 widths. */
#pragma once

#include "semantics/host/common.h"

#include <immintrin.h>

#if VEC_BYTES == 64
#define X86(intrinsic) _mm512_##intrinsic
typedef __m512i x86_int;
typedef __m512 x86_f32;
typedef __m512d x86_f64;
#else
#define X86(intrinsic) _mm256_##intrinsic
typedef __m256i x86_int;
typedef __m256 x86_f32;
typedef __m256d x86_f64;
#endif

ALWAYS_INLINE __m128i load_128(const void *from) { return _mm_loadu_si128((const __m128i *)from); }
ALWAYS_INLINE __m256i load_256(const void *from) { return _mm256_loadu_si256((const __m256i *)from); }

#define X86_UNARY(name, intrinsic, type) \
    ALWAYS_INLINE vec name(vec a) { return (vec)X86(intrinsic)((type)a); }
#define X86_BINARY(name, intrinsic, type) \
    ALWAYS_INLINE vec name(vec a, vec b) { return (vec)X86(intrinsic)((type)a, (type)b); }
#define X86_TERNARY(name, intrinsic, type) \
    ALWAYS_INLINE vec name(vec a, vec b, vec c) { return (vec)X86(intrinsic)((type)a, (type)b, (type)c); }
