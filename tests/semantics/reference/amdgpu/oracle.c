#include "tests/semantics/reference/amdgpu/oracle.h"

#include <math.h>
#include <stdlib.h>

uint64_t draw_float(struct float_format format)
{
    uint64_t bits =
        ((uint64_t)lrand48() << 42 ^ (uint64_t)lrand48() << 21 ^ (uint64_t)lrand48()) & low_bits(alu_width(format));
    if (lrand48() % 2)
        bits &= UINT64_MAX << lrand48() % (format.fraction_bits + 1);
    long top = (long)low_bits(format.exponent_bits);
    long fields[] = {lrand48() % (top + 1), format.bias - 8 + lrand48() % 20, lrand48() % 3, top - lrand48() % 4};
    return (bits & ~format_infinity(format)) | (uint64_t)fields[lrand48() % ARRAY_LEN(fields)] << format.fraction_bits;
}

double number_in(struct float_format format, uint64_t bits)
{
    uint64_t magnitude = bits & format_magnitude_mask(format), field = magnitude >> format.fraction_bits;
    uint64_t below = field ? field - 1 : 0, places = magnitude - (below << format.fraction_bits);
    double value = ldexp((double)places, (int)below + 1 - format.bias - format.fraction_bits);
    if (magnitude > format_largest(format))
        value = format.specials == SPECIALS_IEEE && magnitude == format_infinity(format) ? INFINITY : NAN;
    if (format.specials == SPECIALS_SIGN_ONLY_NAN && bits == format_sign_bit(format))
        value = NAN;
    return bits & format_sign_bit(format) ? -value : value;
}

long last_place(struct float_format format, mpfr_srcptr exact)
{
    long least = 1 - format.bias, exponent = mpfr_regular_p(exact) ? mpfr_get_exp(exact) - 1 : least;
    return (exponent > least ? exponent : least) - format.fraction_bits;
}

double rounded_without_limit(struct float_format format, mpfr_srcptr exact, mpfr_rnd_t rounding)
{
    MPFR_DECL_INIT(places, EXACT_PRECISION);
    mpfr_mul_2si(places, exact, -last_place(format, exact), rounding);
    mpfr_rint(places, places, rounding);
    mpfr_mul_2si(places, places, last_place(format, exact), rounding);
    return mpfr_get_d(places, rounding);
}

bool is_rounding_of(struct float_format format, uint64_t got, mpfr_srcptr exact, enum alu_rounding rounding)
{
    double want = rounded_without_limit(format, exact, mpfr_rounding(rounding));
    double largest = number_in(format, format_largest(format));
    if (mpfr_number_p(exact) && fabs(want) > largest) {
        bool outward = rounding == ALU_NEAREST_EVEN || rounding == (want > 0 ? ALU_UPWARD : ALU_DOWNWARD);
        want = copysign(outward ? INFINITY : largest, want);
    }
    return isnan(want) ? isnan(number_in(format, got)) : bits_of_f64(want) == bits_of_f64(number_in(format, got));
}
