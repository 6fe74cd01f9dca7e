/* What the float dot products and matrix instructions work on. */
#pragma once

#include <stdint.h>

/* The first five are numbered as gfx1250's matrix_a_fmt. */
enum dot_type { DOT_FP8, DOT_BF8, DOT_FP6, DOT_BF6, DOT_FP4, DOT_F16, DOT_BF16, DOT_F32, DOT_I8, DOT_I4, DOT_I32 };

/* As gfx1250's matrix_a_scale_fmt. */
enum scale_type { SCALE_E8M0, SCALE_E5M3, SCALE_E4M3 };

static inline unsigned dot_type_bits(enum dot_type type)
{
    static const uint8_t bits[] = {8, 8, 6, 6, 4, 16, 16, 32, 8, 4, 32};
    return bits[type];
}

/* The NaNs that the dot units of gfx11 and gfx12 produce, by result type. */
#define DOT_INVALID_NAN 0xffc00000u
#define DOT_FACTOR_NAN_F32 0xffc00a3du
#define DOT_FACTOR_NAN_F16 0xfe3du
#define DOT_FACTOR_NAN_BF16 0xfffdu
