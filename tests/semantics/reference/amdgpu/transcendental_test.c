#include "semantics/reference/amdgpu/transcendental.h"
#include "tests/semantics/reference/amdgpu/oracle.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 6000, PRECISION = 128 };

static int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_ui_div(result, 1, x, rounding);
}
static int sine(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_sinu(result, x, 1, rounding); }
static int cosine(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_cosu(result, x, 1, rounding); }

/* The bounds of docs/amdgpu-numerics.md, in units in the last place. */
static const struct function {
    int (*exactly)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    double bound;
} functions[] = {
    [TRANSCENDENTAL_rcp] = {reciprocal, 0.5}, [TRANSCENDENTAL_rsq] = {mpfr_rec_sqrt, 1},
    [TRANSCENDENTAL_sqrt] = {mpfr_sqrt, 0.5}, [TRANSCENDENTAL_exp2] = {mpfr_exp2, 1},
    [TRANSCENDENTAL_log2] = {mpfr_log2, 1},   [TRANSCENDENTAL_sin] = {sine, 1},
    [TRANSCENDENTAL_cos] = {cosine, 1},       [TRANSCENDENTAL_tanh] = {mpfr_tanh, 1},
};

static bool is_within(struct float_format format, uint64_t got, mpfr_ptr exact, double bound)
{
    if (is_rounding_of(format, got, exact, ALU_NEAREST_EVEN))
        return true;
    long place = last_place(format, exact);
    mpfr_sub_d(exact, exact, number_in(format, got), MPFR_RNDN);
    mpfr_mul_2si(exact, exact, -place, MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN)) <= bound;
}

static void check_function(enum transcendental function, struct float_format format)
{
    const double narrow_bound = 0.501;
    bool flushes = alu_width(format) == 32 && function <= TRANSCENDENTAL_log2;
    MPFR_DECL_INIT(exact, PRECISION);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = draw_float(format);
        uint64_t got = alu_transcendental(function, format, a, mode_rounding_by(round % ROUNDING_MODES));
        double x = number_in(format, a);
        mpfr_set_d(exact, flushes && fabs(x) < 0x1p-126 ? copysign(0, x) : x, MPFR_RNDN);
        bool minus_zero = mpfr_zero_p(exact) && mpfr_signbit(exact);
        functions[function].exactly(exact, exact, MPFR_RNDN);
        if (function == TRANSCENDENTAL_rsq && minus_zero) /* MPFR differs from IEEE 754 here */
            mpfr_set_inf(exact, -1);
        if (flushes && fabs(mpfr_get_d(exact, MPFR_RNDN)) < 0x1.fffffep-127)
            mpfr_set_zero(exact, 1);
        if (!is_within(format, got, exact, alu_width(format) == 16 ? narrow_bound : functions[function].bound))
            cr_assert_fail("function %d of %a in %u bits gives %#" PRIx64, function, x, alu_width(format), got);
    }
    mpfr_free_cache();
}

Test(transcendental, keeps_its_bounds_in_every_rounding_mode)
{
    srand48(1);
    for (enum transcendental function = 0; function < ARRAY_LEN(functions); function++) {
        check_function(function, FORMAT_F16);
        check_function(function, FORMAT_BF16);
        check_function(function, FORMAT_F32);
        if (function <= TRANSCENDENTAL_sqrt)
            check_function(function, FORMAT_F64);
    }
}

Test(transcendental, every_f16_power_and_logarithm_is_rounded_once)
{
    MPFR_DECL_INIT(exact, 53);
    for (enum transcendental function = TRANSCENDENTAL_exp2; function <= TRANSCENDENTAL_log2; function++)
        for (uint64_t a = 0; a <= UINT16_MAX; a++) {
            uint64_t got = alu_transcendental(function, FORMAT_F16, a, mode_rounding_by(ALU_NEAREST_EVEN));
            mpfr_set_d(exact, number_in(FORMAT_F16, a), MPFR_RNDN);
            functions[function].exactly(exact, exact, MPFR_RNDN);
            if (!is_rounding_of(FORMAT_F16, got, exact, ALU_NEAREST_EVEN))
                cr_assert_fail("function %d of %#" PRIx64 " gives %#" PRIx64, function, a, got);
        }
    mpfr_free_cache();
}
