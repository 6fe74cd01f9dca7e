/* A number of any format, unpacked, and the settings that an operation on it obeys. */
#pragma once

#include "semantics/float_format.h"

enum soft_rounding { ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO, ROUND_NEAREST_AWAY, ROUND_TO_ODD };

enum soft_flag {
    SOFT_INVALID = 1,
    SOFT_DIVIDE_BY_ZERO = 2,
    SOFT_OVERFLOW = 4,
    SOFT_UNDERFLOW = 8,
    SOFT_INEXACT = 16,
};

/* When a result counts as below the least normal number, for the underflow flag and for flushing. */
enum soft_tininess {
    TINY_AFTER_ROUNDING, /* once rounded as though exponents had no bound */
    TINY_BEFORE_ROUNDING,
    TINY_AS_STORED, /* once rounded to the format */
};

/* {0} is IEEE 754's default. */
struct soft_env {
    enum soft_rounding rounding;
    enum soft_tininess tininess;
    bool flush_inputs, flush_outputs; /* subnormals become zeros of the same sign */
    bool saturate;                    /* a finite result that overflows becomes the largest finite number */
    unsigned flags;                   /* a set of enum soft_flag, which only grows */
};

enum soft_kind { SOFT_ZERO, SOFT_FINITE, SOFT_INFINITE, SOFT_NAN };

/* A SOFT_FINITE number is significand * 2^(exponent - 63), with bit 63 set; bit 0 also stands for any lower bits.
 * A NaN has its fraction at the top of `significand`. */
struct soft {
    uint64_t significand;
    int32_t exponent;
    uint16_t kind; /* an enum soft_kind */
    bool negative;
};

#define SOFT_TOP_BIT (1ull << 63)

static inline struct soft soft_zero(bool negative) { return (struct soft){0, 0, SOFT_ZERO, negative}; }
static inline struct soft soft_infinity(bool negative) { return (struct soft){0, 0, SOFT_INFINITE, negative}; }
static inline struct soft soft_nan(void) { return (struct soft){SOFT_TOP_BIT, 0, SOFT_NAN, false}; }

static inline bool soft_is_zero(struct soft x) { return x.kind == SOFT_ZERO; }
static inline bool soft_is_infinite(struct soft x) { return x.kind == SOFT_INFINITE; }
static inline bool soft_is_nan(struct soft x) { return x.kind == SOFT_NAN; }
static inline bool soft_is_signalling(struct soft x) { return x.kind == SOFT_NAN && x.significand < SOFT_TOP_BIT; }

/* Without a branch, since signs are hard to predict. */
static inline int64_t soft_signed_units(bool negative, int64_t units)
{
    return (units ^ -(int64_t)negative) + negative;
}

/* Exactly magnitude * 2^scale. */
static inline struct soft soft_make(bool negative, uint64_t magnitude, int32_t scale)
{
    if (magnitude == 0)
        return soft_zero(negative);
    int spare = __builtin_clzll(magnitude);
    return (struct soft){magnitude << spare, scale + 63 - spare, SOFT_FINITE, negative};
}

static inline struct soft soft_from_unsigned(uint64_t value) { return soft_make(false, value, 0); }
static inline struct soft soft_from_signed(int64_t value)
{
    return soft_make(value < 0, ((uint64_t)value ^ -(uint64_t)(value < 0)) + (value < 0), 0);
}

static inline struct soft soft_negate(struct soft x)
{
    x.negative = !x.negative;
    return x;
}

static inline struct soft soft_abs(struct soft x)
{
    x.negative = false;
    return x;
}

/* x * 2^power. A power far beyond every format's range is cut to one that still is. */
static inline struct soft soft_scale(struct soft x, int32_t power)
{
    enum { FAR = 1 << 20 };
    x.exponent += power > FAR ? FAR : power < -FAR ? -FAR : power;
    return x;
}
