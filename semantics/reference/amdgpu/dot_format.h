#pragma once

#include "semantics/amdgpu_dot.h"
#include "semantics/float_format.h"

/* Of a float type of at most 32 bits. */
ALWAYS_INLINE struct float_format dot_float_format(enum dot_type type)
{
    switch (type) {
    case DOT_FP8: return FORMAT_E4M3;
    case DOT_BF8: return FORMAT_E5M2;
    case DOT_FP6: return FORMAT_E2M3;
    case DOT_BF6: return FORMAT_E3M2;
    case DOT_FP4: return FORMAT_E2M1;
    case DOT_F16: return FORMAT_F16;
    case DOT_BF16: return FORMAT_BF16;
    case DOT_FP8_FNUZ: return FORMAT_E4M3_FNUZ;
    case DOT_BF8_FNUZ: return FORMAT_E5M2_FNUZ;
    default: return FORMAT_F32;
    }
}
