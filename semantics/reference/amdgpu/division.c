#include "semantics/reference/amdgpu/division.h"

/* The power of two by which operands are scaled. */
static int scale_step(struct float_format format) { return 2 * (int)alu_width(format); }

/* 96 for f32 and 768 for f64: exponents this far apart put the quotient near an end of the range. */
static int extreme_gap(struct float_format format) { return (format.bias + 1) / 4 * 3; }

uint64_t alu_div_scale(struct float_format format, uint64_t value, uint64_t denominator, uint64_t numerator,
                       bool *rescale, struct alu_mode mode)
{
    int below = alu_exponent_field(format, denominator), above = alu_exponent_field(format, numerator);
    bool huge_quotient = above - below >= extreme_gap(format), tiny_quotient = below - above >= extreme_gap(format);
    bool is_denominator = value == denominator;
    *rescale = huge_quotient || tiny_quotient;
    if (alu_magnitude(format, denominator) == 0 || alu_magnitude(format, numerator) == 0)
        return alu_default_nan(format);

    int steps = 0;
    if (huge_quotient)
        steps = is_denominator;
    else if (below >= 2 * format.bias - 1) /* the reciprocal would be denormal */
        steps = tiny_quotient && !is_denominator ? 0 : -1;
    else if (tiny_quotient)
        steps = !is_denominator;
    else if (below == 0 || above <= format.fraction_bits + 1)
        steps = 1;
    return alu_ldexp(format, value, steps * scale_step(format), alu_keeping_denormals(mode));
}

uint64_t alu_div_fmas(struct float_format format, uint64_t a, uint64_t b, uint64_t c, bool rescale,
                      struct alu_mode mode)
{
    int power = alu_exponent_field(format, c) > format.bias ? scale_step(format) : -scale_step(format);
    uint64_t sum = alu_fma(format, a, b, c, rescale ? power : 0, alu_keeping_denormals(mode));
    return alu_flush_unless(ALU_KEEP_DENORMAL_OUTPUTS, format, sum, mode);
}

uint64_t alu_div_fixup(struct float_format format, uint64_t quotient, uint64_t denominator, uint64_t numerator,
                       struct alu_mode mode)
{
    struct soft below = alu_value(format, alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, format, denominator, mode));
    struct soft above = alu_value(format, alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, format, numerator, mode));
    if (soft_is_nan(above) || soft_is_nan(below))
        return alu_quiet(format, soft_is_nan(above) ? numerator : denominator);
    if (above.kind != SOFT_FINITE || below.kind != SOFT_FINITE) {
        struct soft special = soft_div(above, below, &(struct soft_env){0});
        return soft_is_nan(special) ? alu_default_nan(format) : alu_round(format, special, mode);
    }

    bool negative = above.negative != below.negative;
    int gap = alu_exponent_field(format, denominator) - alu_exponent_field(format, numerator);
    if (alu_width(format) > 16 && gap > format.bias + format.fraction_bits) {
        uint64_t underflow = alu_round(format, soft_make(negative, 1, -4 * format.bias), mode);
        return alu_flush_unless(ALU_KEEP_DENORMAL_OUTPUTS, format, underflow, mode);
    }
    if (alu_magnitude(format, quotient) >= format_infinity(format))
        return alu_round(format, soft_make(negative, 1, 4 * format.bias), mode);
    return alu_magnitude(format, quotient) | (negative ? format_sign_bit(format) : 0);
}
