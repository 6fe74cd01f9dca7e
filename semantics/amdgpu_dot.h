/* What the float dot products and matrix instructions work on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The first five are numbered as gfx1250's matrix_a_fmt. */
enum dot_type {
    DOT_FP8,
    DOT_BF8,
    DOT_FP6,
    DOT_BF6,
    DOT_FP4,
    DOT_F16,
    DOT_BF16,
    DOT_F32,
    DOT_XF32, /* an f32 whose low 13 bits are ignored */
    DOT_FP8_FNUZ,
    DOT_BF8_FNUZ,
    DOT_F64,
    DOT_I8,
    DOT_I4,
    DOT_I32,
};

/* As gfx1250's matrix_a_scale_fmt. */
enum scale_type { SCALE_E8M0, SCALE_E5M3, SCALE_E4M3 };
enum { E8M0_ONE = 0x7f, E8M0_NAN = 0xff };

static inline unsigned dot_type_bits(enum dot_type type)
{
    static const uint8_t bits[] = {8, 8, 6, 6, 4, 16, 16, 32, 32, 8, 8, 64, 8, 4, 32};
    return bits[type];
}

#define XF32_BITS 0xffffe000u
enum { F64_PRODUCTS = 4 }; /* in every f64 MFMA */

/* A step of gfx942's or gfx950's matrix core. Each group of products is cut to a grid of its own. */
enum { MFMA_GROUP = 8, MFMA_FAR_ADDEND = 25 };
struct mfma_step {
    uint8_t count;         /* of products */
    uint8_t fraction_bits; /* that a group keeps below its largest sum of exponents */
    bool drops_far_addend; /* an accumulator more than MFMA_FAR_ADDEND binades below that counts as zero */
};

/* The NaNs that the dot units of gfx11 and gfx12 produce, by result type. */
#define DOT_INVALID_NAN 0xffc00000u
#define DOT_FACTOR_NAN_F32 0xffc00a3du
#define DOT_FACTOR_NAN_F16 0xfe3du
#define DOT_FACTOR_NAN_BF16 0xfffdu
