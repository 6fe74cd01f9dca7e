/* A maskN has one flag for each N-bit element. Combine masks with &, |, ^ and ~, and do nothing else to them directly:
 * on other hosts they are vectors. */
#pragma once

#include "semantics/host/x86/intrinsics.h"

typedef __mmask64 mask8;
typedef __mmask32 mask16;
typedef __mmask16 mask32;
typedef __mmask8 mask64;

/* overlap_iN tests (a & b) != 0. select_iN takes `a` where the mask is set, else `b`. */
#define MASK_PRIMITIVES(N)                                                                                         \
    ALWAYS_INLINE mask##N eq_i##N(vec a, vec b) { return _mm512_cmpeq_epi##N##_mask((x86_int)a, (x86_int)b); }     \
    ALWAYS_INLINE mask##N ne_i##N(vec a, vec b) { return _mm512_cmpneq_epi##N##_mask((x86_int)a, (x86_int)b); }    \
    ALWAYS_INLINE mask##N gt_i##N(vec a, vec b) { return _mm512_cmpgt_epi##N##_mask((x86_int)a, (x86_int)b); }     \
    ALWAYS_INLINE mask##N gt_u##N(vec a, vec b) { return _mm512_cmpgt_epu##N##_mask((x86_int)a, (x86_int)b); }     \
    ALWAYS_INLINE mask##N overlap_i##N(vec a, vec b) { return _mm512_test_epi##N##_mask((x86_int)a, (x86_int)b); } \
    ALWAYS_INLINE vec select_i##N(mask##N mask, vec a, vec b)                                                      \
    {                                                                                                              \
        return (vec)_mm512_mask_blend_epi##N(mask, (x86_int)b, (x86_int)a);                                        \
    }                                                                                                              \
    ALWAYS_INLINE vec vec_of_mask##N(mask##N mask) { return (vec)_mm512_movm_epi##N(mask); }                       \
    ALWAYS_INLINE bool any_mask##N(mask##N mask) { return mask != 0; }

MASK_PRIMITIVES(8)
MASK_PRIMITIVES(16)
MASK_PRIMITIVES(32)
MASK_PRIMITIVES(64)

/* a + b where the mask is set, else `a`. */
ALWAYS_INLINE vec add_where_i32(mask32 mask, vec a, vec b)
{
    return (vec)_mm512_mask_add_epi32((x86_int)a, mask, (x86_int)a, (x86_int)b);
}

/* Element 0 is bit 0. The bits past the last element are ignored. */
ALWAYS_INLINE mask32 mask32_of_bits(uint64_t bits) { return (mask32)bits; }
ALWAYS_INLINE uint64_t bits_of_mask32(mask32 mask) { return mask; }

/* eq, lt and le are false where either side is a NaN. */
#define FLOAT_MASK_PRIMITIVES(N, compare)                                                                          \
    ALWAYS_INLINE mask##N eq_f##N(vec a, vec b) { return compare((x86_f##N)a, (x86_f##N)b, _CMP_EQ_OQ); }          \
    ALWAYS_INLINE mask##N lt_f##N(vec a, vec b) { return compare((x86_f##N)a, (x86_f##N)b, _CMP_LT_OQ); }          \
    ALWAYS_INLINE mask##N le_f##N(vec a, vec b) { return compare((x86_f##N)a, (x86_f##N)b, _CMP_LE_OQ); }          \
    ALWAYS_INLINE mask##N unordered_f##N(vec a, vec b) { return compare((x86_f##N)a, (x86_f##N)b, _CMP_UNORD_Q); } \
    ALWAYS_INLINE mask##N is_nan_f##N(vec a) { return unordered_f##N(a, a); }

FLOAT_MASK_PRIMITIVES(32, _mm512_cmp_ps_mask)
FLOAT_MASK_PRIMITIVES(64, _mm512_cmp_pd_mask)
