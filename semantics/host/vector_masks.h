/* Masks for hosts without mask registers: each element is all ones or all zeros. See avx512/mask.h. */
#pragma once

#include "semantics/host/common.h"

typedef vec mask8, mask16, mask32, mask64;

#define MASK_PRIMITIVES(N)                                                                    \
    ALWAYS_INLINE mask##N eq_i##N(vec a, vec b) { return (vec)((vec_i##N)a == (vec_i##N)b); } \
    ALWAYS_INLINE mask##N ne_i##N(vec a, vec b) { return (vec)((vec_i##N)a != (vec_i##N)b); } \
    ALWAYS_INLINE mask##N gt_i##N(vec a, vec b) { return (vec)((vec_i##N)a > (vec_i##N)b); }  \
    ALWAYS_INLINE mask##N gt_u##N(vec a, vec b) { return (vec)((vec_u##N)a > (vec_u##N)b); }  \
    ALWAYS_INLINE mask##N overlap_i##N(vec a, vec b) { return ne_i##N(a & b, (vec){0}); }     \
    ALWAYS_INLINE vec vec_of_mask##N(mask##N mask) { return mask; }

MASK_PRIMITIVES(8)
MASK_PRIMITIVES(16)
MASK_PRIMITIVES(32)
MASK_PRIMITIVES(64)

ALWAYS_INLINE vec add_where_i32(mask32 mask, vec a, vec b) { return a + (b & mask); }

#define FLOAT_MASK_PRIMITIVES(N)                                                              \
    ALWAYS_INLINE mask##N eq_f##N(vec a, vec b) { return (vec)((vec_f##N)a == (vec_f##N)b); } \
    ALWAYS_INLINE mask##N lt_f##N(vec a, vec b) { return (vec)((vec_f##N)a < (vec_f##N)b); }  \
    ALWAYS_INLINE mask##N le_f##N(vec a, vec b) { return (vec)((vec_f##N)a <= (vec_f##N)b); } \
    ALWAYS_INLINE mask##N is_nan_f##N(vec a) { return ~eq_f##N(a, a); }                       \
    ALWAYS_INLINE mask##N unordered_f##N(vec a, vec b) { return is_nan_f##N(a) | is_nan_f##N(b); }

FLOAT_MASK_PRIMITIVES(32)
FLOAT_MASK_PRIMITIVES(64)
