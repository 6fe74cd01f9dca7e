#include "semantics/reference/amdgpu/convert.h"
#include "semantics/reference/amdgpu/division.h"
#include "semantics/reference/amdgpu/older_dot.h"
#include "semantics/reference/amdgpu/transcendental.h"
#include "tests/semantics/reference/amdgpu/oracle.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 3000 };

struct trial {
    struct float_format format;
    enum alu_rounding rounding;
    uint64_t a, b, c;
    mpfr_t x, y, z, exact;
};

static void expect_exact(const struct trial *t, const char *operation, struct float_format format, uint64_t got)
{
    if (!is_rounding_of(format, got, t->exact, t->rounding))
        cr_assert_fail(
            "%s in %u bits, mode %d, of %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ": got %#" PRIx64 ", want about %a",
            operation, alu_width(t->format), t->rounding, t->a, t->b, t->c, got, mpfr_get_d(t->exact, MPFR_RNDN));
}

static void for_random_operands(struct float_format format, void (*check)(struct trial *))
{
    struct trial t = {format};
    mpfr_inits2(EXACT_PRECISION, t.exact, (mpfr_ptr)NULL);
    mpfr_inits2(64, t.x, t.y, t.z, (mpfr_ptr)NULL);
    srand48(1);
    for (int round = 0; round < ROUNDS * ROUNDING_MODES; round++) {
        t.rounding = round % ROUNDING_MODES;
        mpfr_set_d(t.x, number_in(format, t.a = draw_float(format)), MPFR_RNDN);
        mpfr_set_d(t.y, number_in(format, t.b = draw_float(format)), MPFR_RNDN);
        mpfr_set_d(t.z, number_in(format, t.c = draw_float(format)), MPFR_RNDN);
        check(&t);
    }
    mpfr_clears(t.x, t.y, t.z, t.exact, (mpfr_ptr)NULL);
}

static void check_arithmetic(struct trial *t)
{
    struct float_format format = t->format;
    struct alu_mode mode = mode_rounding_by(t->rounding);
    mpfr_rnd_t rounding = mpfr_rounding(t->rounding);
    mpfr_add(t->exact, t->x, t->y, rounding);
    expect_exact(t, "add", format, alu_add(format, t->a, t->b, mode));
    mpfr_sub(t->exact, t->x, t->y, rounding);
    expect_exact(t, "sub", format, alu_sub(format, t->a, t->b, mode));
    mpfr_mul(t->exact, t->x, t->y, rounding);
    expect_exact(t, "mul", format, alu_mul(format, t->a, t->b, mode));
    mpfr_fma(t->exact, t->x, t->y, t->z, rounding);
    expect_exact(t, "fma", format, alu_fma(format, t->a, t->b, t->c, 0, mode));

    int power = (int)(lrand48() % (4 * format.bias)) - 2 * format.bias;
    mpfr_mul_2si(t->exact, t->x, power, rounding);
    expect_exact(t, "ldexp", format, alu_ldexp(format, t->a, power, mode));
    mpfr_rint(t->exact, t->x, rounding);
    expect_exact(t, "whole", format, alu_whole(format, t->a, (enum soft_rounding)t->rounding));
    mpfr_exp_t exponent = 0;
    mpfr_frexp(&exponent, t->exact, t->x, rounding);
    expect_exact(t, "frexp", format, alu_frexp_mantissa(format, t->a));
    if (mpfr_regular_p(t->x) && alu_frexp_exponent(format, t->a) != exponent)
        cr_assert_fail("the exponent of %#" PRIx64, t->a);
}

Test(arithmetic, rounds_as_mpfr_does)
{
    for_random_operands(FORMAT_F16, check_arithmetic);
    for_random_operands(FORMAT_BF16, check_arithmetic);
    for_random_operands(FORMAT_F32, check_arithmetic);
    for_random_operands(FORMAT_F64, check_arithmetic);
}

static bool is_denormal(struct float_format format, mpfr_srcptr x)
{
    return mpfr_regular_p(x) && mpfr_get_exp(x) <= 1 - format.bias;
}

/* Where no denormal arises, and the product does not overflow. */
static void check_unfused(struct trial *t)
{
    const struct alu_mode mode = mode_rounding_by(t->rounding);
    const mpfr_rnd_t rounding = mpfr_rounding(t->rounding);
    MPFR_DECL_INIT(product, 64);
    mpfr_mul(t->exact, t->x, t->y, rounding);
    mpfr_set_d(product, rounded_without_limit(t->format, t->exact, rounding), rounding);
    if (is_denormal(t->format, t->x) || is_denormal(t->format, t->y) || is_denormal(t->format, t->z) ||
        is_denormal(t->format, t->exact) || (mpfr_regular_p(product) && mpfr_get_exp(product) > t->format.bias + 1))
        return;
    mpfr_add(t->exact, product, t->z, rounding);
    if (!is_denormal(t->format, t->exact))
        expect_exact(t, "mad", t->format,
                     alu_width(t->format) == 16 ? ref_mad_f16((uint16_t)t->a, (uint16_t)t->b, (uint16_t)t->c, mode)
                                                : ref_mad_f32((uint32_t)t->a, (uint32_t)t->b, (uint32_t)t->c, mode));
}

Test(arithmetic, unfused_multiply_adds_round_twice)
{
    for_random_operands(FORMAT_F16, check_unfused);
    for_random_operands(FORMAT_F32, check_unfused);
}

/* Normal, and from 2^-8 to 2^8. */
static uint32_t draw_moderate(struct float_format format)
{
    const uint64_t field = (uint64_t)(format.bias - 8 + lrand48() % 16);
    return (uint32_t)((draw_float(format) & ~format_infinity(format)) | field << format.fraction_bits);
}

Test(arithmetic, older_dot_products_keep_their_bound)
{
    const struct {
        uint32_t (*dot)(uint32_t a, uint32_t b, uint32_t acc, struct alu_mode mode);
        struct float_format factor;
    } units[] = {{ref_dot2_by_sums, FORMAT_F16},
                 {ref_dot2_flushed, FORMAT_F16},
                 {ref_dot2_aligned_f16, FORMAT_F16},
                 {ref_dot2_aligned_bf16, FORMAT_BF16}};
    srand48(1);
    for (size_t round = 0; round < ROUNDS * ARRAY_LEN(units); round++) {
        const size_t unit = round % ARRAY_LEN(units);
        const struct float_format format = units[unit].factor;
        uint32_t a = 0, b = 0, acc = draw_moderate(FORMAT_F32);
        double sum = number_in(FORMAT_F32, acc), largest = fabs(sum);
        for (unsigned shift = 0; shift < 32; shift += 16) {
            const uint32_t x = draw_moderate(format), y = draw_moderate(format);
            const double product = number_in(format, x) * number_in(format, y);
            a |= x << shift;
            b |= y << shift;
            sum += product;
            largest = fmax(largest, fabs(product));
        }
        const uint32_t got = units[unit].dot(a, b, acc, (struct alu_mode){0});
        if (!(fabs(number_in(FORMAT_F32, got) - sum) <= largest * 0x1p-21))
            cr_assert_fail("unit %zu of %#x, %#x, %#x: got %#x, want about %a", unit, a, b, acc, got, sum);
    }
}

static void check_conversions_of_f32(struct trial *t)
{
    struct alu_mode mode = mode_rounding_by(t->rounding);
    uint32_t a = (uint32_t)t->a;
    mpfr_set(t->exact, t->x, MPFR_RNDN);
    expect_exact(t, "to f16", FORMAT_F16, ref_f16_from_f32(a, mode));
    expect_exact(t, "to bf16", FORMAT_BF16, ref_bf16_from_f32(a, mode));
    expect_exact(t, "to f64", FORMAT_F64, ref_f64_from_f32(a, mode));
    mpfr_fma(t->exact, t->x, t->y, t->z, mpfr_rounding(t->rounding));
    expect_exact(t, "fma to f16", FORMAT_F16, ref_fma_to_f16(a, (uint32_t)t->b, (uint32_t)t->c, mode));
    expect_exact(t, "fma to bf16", FORMAT_BF16, ref_fma_to_bf16(a, (uint32_t)t->b, (uint32_t)t->c, mode));
    mpfr_set_ui(t->exact, a, MPFR_RNDN);
    expect_exact(t, "from u32", FORMAT_F32, ref_f32_from_u32(a, mode));
    mpfr_set_si(t->exact, (int32_t)a, MPFR_RNDN);
    expect_exact(t, "from i32", FORMAT_F32, ref_f32_from_i32(a, mode));
    mpfr_set_si(t->exact, (int16_t)a, MPFR_RNDN);
    expect_exact(t, "from i16", FORMAT_F16, ref_f16_from_i16((uint16_t)a, mode));
}

static void check_conversions_of_f64(struct trial *t)
{
    struct alu_mode mode = mode_rounding_by(t->rounding);
    mpfr_set(t->exact, t->x, MPFR_RNDN);
    expect_exact(t, "to f32", FORMAT_F32, ref_f32_from_f64(t->a, mode));
    double whole = mpfr_nan_p(t->x) ? 0 : trunc(number_in(FORMAT_F64, t->a));
    if ((int32_t)ref_i32_from_f64(t->a, mode) != fmin(fmax(whole, INT32_MIN), INT32_MAX) ||
        ref_u32_from_f64(t->a, mode) != fmin(fmax(whole, 0), UINT32_MAX))
        cr_assert_fail("%#" PRIx64 " to an integer", t->a);
}

Test(arithmetic, converts_as_mpfr_does)
{
    for_random_operands(FORMAT_F32, check_conversions_of_f32);
    for_random_operands(FORMAT_F64, check_conversions_of_f64);
}

/* The sequence that LLVM emits for a / b, whose result must be the correctly rounded quotient. */
static void check_division(struct trial *t)
{
    struct float_format f = t->format;
    struct alu_mode mode = mode_rounding_by(t->rounding = ALU_NEAREST_EVEN);
    bool rescale;
    uint64_t minus_below = alu_div_scale(f, t->b, t->b, t->a, &rescale, mode) ^ format_sign_bit(f);
    uint64_t above = alu_div_scale(f, t->a, t->b, t->a, &rescale, mode);
    uint64_t inverse = alu_transcendental(TRANSCENDENTAL_rcp, f, minus_below ^ format_sign_bit(f), mode);
    inverse = alu_fma(f, alu_fma(f, minus_below, inverse, alu_one(f), 0, mode), inverse, inverse, 0, mode);
    uint64_t quotient = alu_mul(f, above, inverse, mode);
    quotient = alu_fma(f, alu_fma(f, minus_below, quotient, above, 0, mode), inverse, quotient, 0, mode);
    quotient = alu_div_fmas(f, alu_fma(f, minus_below, quotient, above, 0, mode), inverse, quotient, rescale, mode);
    mpfr_div(t->exact, t->x, t->y, MPFR_RNDN);
    expect_exact(t, "division", f, alu_div_fixup(f, quotient, t->b, t->a, mode));
}

Test(arithmetic, the_division_helpers_divide)
{
    for_random_operands(FORMAT_F32, check_division);
    for_random_operands(FORMAT_F64, check_division);
}

/* Each piece takes 53 more bits off 2/pi. */
Test(arithmetic, pieces_of_two_over_pi)
{
    enum { PIECES_THAT_ARE_NORMAL = 19 };
    MPFR_DECL_INIT(rest, EXACT_PRECISION);
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_ui_div(rest, 2, rest, MPFR_RNDN);
    for (uint32_t piece = 0; piece < PIECES_THAT_ARE_NORMAL; piece++) {
        mpfr_sub_d(rest, rest, f64_from_bits(ref_two_over_pi_f64(0, piece, (struct alu_mode){0})), MPFR_RNDN);
        cr_assert(mpfr_sgn(rest) > 0 && mpfr_get_exp(rest) <= -53 * ((long)piece + 1), "piece %u", piece);
    }
    mpfr_free_cache();
}
