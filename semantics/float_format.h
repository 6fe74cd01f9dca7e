/* The binary floating-point formats of both guests. */
#pragma once

#include "semantics/bits.h"

enum float_specials {
    SPECIALS_IEEE,          /* the top exponent holds infinities and NaNs */
    SPECIALS_ALL_ONES_NAN,  /* no infinity; NaN has every exponent and fraction bit set */
    SPECIALS_SIGN_ONLY_NAN, /* no infinity; NaN takes the place of -0 */
    SPECIALS_NONE,          /* every pattern is a number */
};

struct float_format {
    uint8_t exponent_bits, fraction_bits;
    uint8_t specials; /* an enum float_specials */
    bool is_unsigned;
    int32_t bias;
};

#define FORMAT_F64 ((struct float_format){11, 52, SPECIALS_IEEE, false, 1023})
#define FORMAT_F32 ((struct float_format){8, 23, SPECIALS_IEEE, false, 127})
#define FORMAT_F16 ((struct float_format){5, 10, SPECIALS_IEEE, false, 15})
#define FORMAT_BF16 ((struct float_format){8, 7, SPECIALS_IEEE, false, 127})
#define FORMAT_E5M2 ((struct float_format){5, 2, SPECIALS_IEEE, false, 15})
#define FORMAT_E4M3 ((struct float_format){4, 3, SPECIALS_ALL_ONES_NAN, false, 7})
#define FORMAT_E5M3 ((struct float_format){5, 3, SPECIALS_ALL_ONES_NAN, true, 15})
#define FORMAT_E5M2_FNUZ ((struct float_format){5, 2, SPECIALS_SIGN_ONLY_NAN, false, 16})
#define FORMAT_E4M3_FNUZ ((struct float_format){4, 3, SPECIALS_SIGN_ONLY_NAN, false, 8})
#define FORMAT_E3M2 ((struct float_format){3, 2, SPECIALS_NONE, false, 3})
#define FORMAT_E2M3 ((struct float_format){2, 3, SPECIALS_NONE, false, 1})
#define FORMAT_E2M1 ((struct float_format){2, 1, SPECIALS_NONE, false, 1})

static inline uint64_t format_magnitude_mask(struct float_format format)
{
    return low_bits(format.exponent_bits + format.fraction_bits);
}

/* 0 for an unsigned format. */
static inline uint64_t format_sign_bit(struct float_format format)
{
    return format.is_unsigned ? 0 : format_magnitude_mask(format) + 1;
}

/* These two are for SPECIALS_IEEE only. */
static inline uint64_t format_infinity(struct float_format format)
{
    return low_bits(format.exponent_bits) << format.fraction_bits;
}
static inline uint64_t format_quiet_bit(struct float_format format) { return 1ull << (format.fraction_bits - 1); }

/* The pattern of the largest finite number. */
static inline uint64_t format_largest(struct float_format format)
{
    if (format.specials == SPECIALS_IEEE)
        return format_infinity(format) - 1;
    return format_magnitude_mask(format) - (format.specials == SPECIALS_ALL_ONES_NAN);
}
