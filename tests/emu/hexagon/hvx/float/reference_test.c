#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "tests/emu/hexagon/hvx/float/harness.h"

#include <criterion/criterion.h>
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>

enum { ROUNDS = 600, LANES = VREG_BYTES / 4, EXACT_BITS = 600 };

struct known_answer {
    const char *why;
    enum hex_opcode opcode;
    uint32_t in[INPUT_VECTORS], want[RESULT_VECTORS];
    uint32_t usr;
};

static void check_answers(const char *target, const struct known_answer *cases, size_t count)
{
    struct thread *t = bare_thread(target, HOST_scalar);
    for (const struct known_answer *row = cases; row < cases + count; row++) {
        for (int i = 0; i < INPUT_VECTORS; i++)
            fill_vector(t, i, row->in[i]);
        fill_vector(t, RESULT + 1, 0);
        t->r[0] = row->in[1];
        t->c[CONTROL_USR] = row->usr;
        run_opcode(t, row->opcode);
        for (int i = 0; i < RESULT_VECTORS; i++)
            cr_expect_eq(t->v[RESULT + i].u32[0], row->want[i], "%s: got %08x", row->why, t->v[RESULT + i].u32[0]);
    }
}

Test(float_reference, ieee_known_answers)
{
    static const struct known_answer cases[] = {
        {"inf - inf is the default NaN", HEX_V6_vsub_sf_sf, {0x7f800000, 0x7f800000}, {0x7fffffff}},
        {"a tie goes to even, and subnormals add", HEX_V6_vadd_hf_hf, {0x00016800, 0x00013c00}, {0x00026800}},
        {"(1 + 2^-10)^2 - (1 + 2^-9) rounds once", HEX_V6_vmpy_hf_hf_acc, {0xbc02, 0x3c01, 0x3c01}, {0x0010}},
        {"even products go low", HEX_V6_vmpy_sf_hf, {0x42004000, 0x45004000}, {0x40800000, 0x41700000}},
        {"2 * 2 + 3 * 5 + 1", HEX_V6_vdmpy_sf_hf_acc, {0x3f800000, 0x42004000, 0x45004000}, {0x41a00000}},
        {"1 + 2 and 3 + 2 in bf", HEX_V6_vadd_sf_bf, {0x40403f80, 0x40004000}, {0x40400000, 0x40a00000}},
        {"Vu goes to the even half", HEX_V6_vcvt_hf_sf, {0x3f800000, 0xc0000000}, {0xc0003c00}},
        {"bf ties go to even", HEX_V6_vcvt_bf_sf, {0x3f808000, 0x3f818000}, {0x3f823f80}},
        {"vcvt keeps neighbours together", HEX_V6_vcvt_hf_b, {0xff030201}, {0x40003c00, 0xbc004200}},
        {"vcvt2 deals them", HEX_V6_vcvt2_hf_ub, {0xff030201}, {0x42003c00, 0x5bf84000}},
        {"2.5, -1, 300 and NaN to ub", HEX_V6_vcvt_ub_hf, {0xbc004100, 0xfe005cb0}, {0xffff0002}},
        {"-1.75 truncates, and -NaN is the least", HEX_V6_vconv_h_hf, {0xfe00bf00}, {0x8000ffff}},
        {"2^31 saturates", HEX_V6_vconv_w_sf, {0x4f000000}, {0x7fffffff}},
        {"f8 1, NaN, 240 and 2^-10", HEX_V6_vcvt_hf_f8, {0x017f8040}, {0x5b803c00, 0x14007fff}},
        {"-0, 256, -1 and inf to f8", HEX_V6_vcvt_f8_hf, {0xbc008000, 0x7c005c00}, {0x80c08000}},
        {"the same, saturating", HEX_V6_vcvt_f8_hf, {0xbc008000, 0x7c005c00}, {0x7fc07f00}, USR_SATURATE_F8},
        {"f8 has no -0 to negate into", HEX_V6_vfneg_f8, {0xc0408000}, {0x40c08000}},
        {"vfmax passes NaN on and prefers +0", HEX_V6_vfmax_hf, {0xfe008000, 0x3c000000}, {0x7fff0000}},
        {"vmax ranks -NaN below -inf", HEX_V6_vmax_sf, {0xffc00000, 0xff800000}, {0xff800000}},
        {"+NaN is above inf; zeros are equal", HEX_V6_vgthf, {0x7e000000, 0x7c008000}, {0xffff0000}},
    };
    check_answers("hexagonv79", cases, ARRAY_LEN(cases));
}

Test(float_reference, v81_known_answers)
{
    static const struct known_answer cases[] = {
        {"vmax passes NaN on", HEX_V6_vmax_sf, {0xffc00000, 0x3f800000}, {0xffffffff}},
        {"NaN is not greater", HEX_V6_vgthf, {0x7e004000, 0x7c003c00}, {0x0000ffff}},
        {"a subnormal is not zero", HEX_V6_veqsf, {1, 0x80000000}, {0}},
        {"unless USR says so", HEX_V6_veqsf, {1, 0x80000000}, {0xffffffff}, USR_SUBNORMALS_ARE_ZERO},
        {"log2 of 2^-24 and of zero", HEX_V6_vilog2_hf, {0x00000001}, {0x8000ffe8}},
        {"1 is 0x400000 over the bias", HEX_V6_vconv_qf32_sf, {0x3f800000}, {0x4000007f}},
        {"-1 has its bits flipped", HEX_V6_vneg_qf32_sf, {0x3f800000}, {0xbfffff7f}},
    };
    check_answers("hexagonv81", cases, ARRAY_LEN(cases));
}

/* The results of the vendor's simulator, as QEMU's tests quote them. */
Test(float_reference, qfloat_known_answers)
{
    static const struct known_answer legacy[] = {
        {"overflow saturates", HEX_V6_vmpy_qf32, {0xffffffff, 0xffffffff}, {0x7fffffff}},
        {"a difference is normalised", HEX_V6_vsub_qf32, {0xfde1d91d, 0xffffff80}, {0x3fffff69}},
        {"conversion", HEX_V6_vconv_hf_qf16, {0x4a777c7b}, {0x5ca76fc7}},
    };
    static const struct known_answer extended[] = {
        {"the exponent has a ninth bit", HEX_V6_vmpy_qf32, {0xffffffff, 0xffffffff}, {0x0000007f}},
        {"a difference", HEX_V6_vsub_qf32, {0xfde1d91d, 0xffffff80}, {0x7fffff68}},
        {"another", HEX_V6_vsub_qf32, {0xffffffff, 0xffffff80}, {0x800000e7}},
        {"a mixed product", HEX_V6_vmpy_qf16_mix_hf, {0x00009bf4, 0x00000057}, {0x0000f766}},
        {"conversion", HEX_V6_vconv_hf_qf16, {0x4a777c7b}, {0x5ca76fc7}},
        {"the default hidden bits", HEX_V6_get_qfext, {0, 0x11111111}, {0x11001100}},
    };
    check_answers("hexagonv73", legacy, ARRAY_LEN(legacy));
    check_answers("hexagonv79", extended, ARRAY_LEN(extended));
}

Test(float_reference, hidden_bits_are_lost_unless_saved)
{
    const uint32_t just_over_one = 0x3f800002, bytes = 0x01010101;
    struct thread *t = bare_thread("hexagonv79", HOST_scalar);
    t->r[0] = bytes;
    fill_vector(t, 0, just_over_one);
    fill_vector(t, 1, 0);
    run_opcode(t, HEX_V6_vadd_sf);
    uint32_t spilled = t->v[RESULT].u32[0];
    feed_back(t, RESULT, 0);
    run_opcode(t, HEX_V6_get_qfext);
    uint32_t saved = t->v[RESULT].u32[0];

    fill_vector(t, 0, spilled);
    run_opcode(t, HEX_V6_vconv_sf_qf32);
    cr_expect_eq(t->v[RESULT].u32[0], just_over_one + 1, "a reload sets the last bit");

    fill_vector(t, 0, saved);
    run_opcode(t, HEX_V6_set_qfext);
    feed_back(t, RESULT, 0);
    fill_vector(t, 1, spilled);
    run_opcode(t, HEX_V6_vmerge_qf);
    feed_back(t, RESULT, 0);
    run_opcode(t, HEX_V6_vconv_sf_qf32);
    cr_expect_eq(t->v[RESULT].u32[0], just_over_one);
}

/* Against MPFR */

struct precision {
    unsigned width, fraction_bits;
    int bias;
    enum hex_opcode operations[3], to_ieee; /* by enum real_operation */
};

static const struct precision precisions[] = {
    {32, 23, 127, {HEX_V6_vadd_sf, HEX_V6_vsub_sf, HEX_V6_vmpy_qf32_sf}, HEX_V6_vconv_sf_qf32},
    {16, 10, 15, {HEX_V6_vadd_hf, HEX_V6_vsub_hf, HEX_V6_vmpy_qf16_hf}, HEX_V6_vconv_hf_qf16},
};

static double value_of(const struct precision *precision, uint32_t bits)
{
    int field = (int)bit_field(bits, precision->fraction_bits, precision->width - 1 - precision->fraction_bits);
    double fraction = ldexp((double)bit_field(bits, 0, precision->fraction_bits), -(int)precision->fraction_bits);
    double magnitude = field > 2 * precision->bias ? (fraction != 0 ? NAN : INFINITY)
                       : field == 0                ? ldexp(fraction, 1 - precision->bias)
                                                   : ldexp(1 + fraction, field - precision->bias);
    return bit_field(bits, precision->width - 1, 1) ? -magnitude : magnitude;
}

/* Rounded to the precision if one is given, else to a double. */
static double ask_mpfr(enum real_operation operation, double a, double b, const struct precision *precision)
{
    mpfr_t exact, rounded;
    mpfr_init2(exact, EXACT_BITS);
    mpfr_set_d(exact, a, MPFR_RNDN);
    (operation == SUM ? mpfr_add_d : operation == DIFFERENCE ? mpfr_sub_d : mpfr_mul_d)(exact, exact, b, MPFR_RNDN);
    mpfr_init2(rounded, precision ? precision->fraction_bits + 1 : EXACT_BITS);
    int error = mpfr_set(rounded, exact, MPFR_RNDN);
    if (precision) {
        mpfr_set_emin(2 - precision->bias - (int)precision->fraction_bits), mpfr_set_emax(precision->bias + 1);
        mpfr_subnormalize(rounded, mpfr_check_range(rounded, error, MPFR_RNDN), MPFR_RNDN);
        mpfr_set_emin(MPFR_EMIN_DEFAULT), mpfr_set_emax(MPFR_EMAX_DEFAULT);
    }
    double result = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clears(exact, rounded, (mpfr_ptr)NULL);
    return result;
}

/* False if the case lies outside what is promised. */
typedef bool judge(const struct precision *precision, enum real_operation operation, double a, double b, double got);

static void check_round_trips(const char *target, judge *check)
{
    struct thread *t = bare_thread(target, HOST_scalar);
    srand48(1);
    for (const struct precision *precision = precisions; precision < precisions + ARRAY_LEN(precisions); precision++)
        for (enum real_operation operation = SUM; operation <= PRODUCT; operation++) {
            int judged = 0;
            for (int round = 0; round < ROUNDS; round++) {
                for (int i = 0; i < 2 * LANES; i++)
                    t->v[i / LANES].u32[i % LANES] = random_lane();
                vreg a = t->v[0];
                run_opcode(t, precision->operations[operation]);
                feed_back(t, RESULT, 0);
                run_opcode(t, precision->to_ieee);
                for (int i = 0; i < LANES; i++)
                    judged += check(precision, operation, value_of(precision, a.u32[i]),
                                    value_of(precision, t->v[1].u32[i]), value_of(precision, t->v[RESULT].u32[i]));
            }
            cr_expect_gt(judged, ROUNDS * LANES / 10, "too few cases of operation %d were in range", operation);
        }
}

static bool is_small(const struct precision *precision, double x) { return fabs(x) < ldexp(1, 1 - precision->bias); }

static bool equals_ieee(const struct precision *precision, enum real_operation operation, double a, double b,
                        double got)
{
    /* Products are not normalised, and only qf32 has the range and the bits to spare for a subnormal one. */
    if (operation == PRODUCT && ((is_small(precision, a) && a != 0) || (is_small(precision, b) && b != 0) ||
                                 (precision->width == 16 && is_small(precision, a * b))))
        return false;
    double want = ask_mpfr(operation, a, b, precision);
    if (isnan(want) ? !isnan(got) : bits_of_f64(got) != bits_of_f64(want))
        cr_assert_fail("%u bits, operation %d on %a and %a: got %a, want %a", precision->width, operation, a, b, got,
                       want);
    return true;
}

static bool is_within_bound(const struct precision *precision, enum real_operation operation, double a, double b,
                            double got)
{
    double want = ask_mpfr(operation, a, b, NULL);
    double scale = operation == PRODUCT ? fabs(want) : fmax(fabs(a), fabs(b));
    if (is_small(precision, a) || is_small(precision, b) || is_small(precision, want) ||
        !(fabs(want) < ldexp(1, precision->bias)))
        return false;
    if (!(fabs(got - want) <= ldexp(scale, 1 - (int)precision->fraction_bits)))
        cr_assert_fail("%u bits, operation %d on %a and %a: got %a, want %a", precision->width, operation, a, b, got,
                       want);
    return true;
}

Test(float_reference, extended_qfloat_rounds_as_ieee_does) { check_round_trips("hexagonv79", equals_ieee); }
Test(float_reference, legacy_qfloat_stays_within_its_bound) { check_round_trips("hexagonv73", is_within_bound); }
