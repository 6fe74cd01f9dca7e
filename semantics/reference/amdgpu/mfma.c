#include "semantics/reference/amdgpu/mfma.h"

#include "semantics/reference/amdgpu/arithmetic.h"
#include "semantics/reference/amdgpu/dot_format.h"

enum {
    FACTOR_BITS = 12, /* of fraction, so that a product has SUM_BITS */
    SUM_BITS = 24,    /* kept below the exponent of a sum of products, and of the accumulator */
    WIDE_BITS = 32,   /* kept of that sum where the accumulator's exponent is the larger */
    RESULT_BITS = 31, /* kept below the result's leading bit, before it is rounded */
    LEAST_F32_EXPONENT = -126,
    NO_EXPONENT = -10000,
};

static const struct alu_mode ieee_default = {
    .denormals32 = ALU_KEEP_DENORMALS, .denormals16_64 = ALU_KEEP_DENORMALS, .ieee = true};

static int larger(int a, int b) { return a > b ? a : b; }

static struct soft value_of(enum dot_type type, uint32_t bits)
{
    return alu_value(dot_float_format(type), type == DOT_XF32 ? bits & XF32_BITS : bits);
}

static bool is_finite(struct soft x) { return !soft_is_nan(x) && !soft_is_infinite(x); }

static uint32_t packed(struct soft x)
{
    return soft_is_nan(x) ? DOT_INVALID_NAN : (uint32_t)soft_pack(FORMAT_F32, x, &(struct soft_env){0});
}

/* units * 2^(exponent - some number of fraction bits) */
struct fixed {
    int64_t units;
    int exponent;
};

/* A finite number under its stored exponent, which for a denormal is above its leading bit. */
static struct fixed stored(struct soft x, enum dot_type type, int fraction_bits)
{
    const int least = 1 - dot_float_format(type).bias;
    if (soft_is_zero(x))
        return (struct fixed){0, least};
    const int exponent = larger(x.exponent, least);
    return (struct fixed){
        soft_signed_units(x.negative, (int64_t)(x.significand >> (63 - fraction_bits + exponent - x.exponent))),
        exponent};
}

static int64_t cut_down(int64_t units, int places) { return units >> (places < 63 ? places : 63); }
static int64_t cut_to_zero(int64_t units, int places)
{
    return soft_signed_units(units < 0, cut_down(llabs(units), places));
}

/* A fixed-point number that holds any sum of a few bf16 products. Its digits may be negative until they are carried. */
enum { DIGIT_BITS = 16, DIGITS = 38, LOWEST_PLACE = -304 };

static void add_exactly(int64_t *digits, struct soft x)
{
    if (soft_is_zero(x))
        return;
    const int place = x.exponent - 31 - LOWEST_PLACE;
    digits[place / DIGIT_BITS] += soft_signed_units(x.negative, (int64_t)(x.significand >> 32) << place % DIGIT_BITS);
}

/* Returns whether the number is negative, and leaves it in two's complement. */
static bool carry(int64_t *digits, int sign)
{
    int64_t carried = 0;
    for (int i = 0; i < DIGITS; i++) {
        carried += sign * digits[i];
        digits[i] = carried & (int64_t)low_bits(DIGIT_BITS);
        carried >>= DIGIT_BITS;
    }
    return carried < 0;
}

static struct soft value_of_digits(int64_t *digits)
{
    const bool negative = carry(digits, 1);
    if (negative)
        carry(digits, -1);
    uint64_t leading = 0;
    int i = DIGITS;
    while (i > 0 && !(leading >> (64 - DIGIT_BITS)))
        leading = leading << DIGIT_BITS | (uint64_t)digits[--i];
    for (int lower = 0; lower < i; lower++)
        leading |= digits[lower] != 0;
    return soft_make(negative, leading, LOWEST_PLACE + i * DIGIT_BITS);
}

uint32_t ref_mfma_exact(enum dot_type type, unsigned count, const uint32_t *a, const uint32_t *b, uint32_t acc)
{
    struct soft_env env = {0};
    struct soft infinities = soft_zero(false);
    int64_t digits[DIGITS] = {0};
    for (unsigned k = 0; k <= count; k++) {
        const struct soft term =
            k < count ? soft_mul(value_of(type, a[k]), value_of(type, b[k]), &env) : value_of(DOT_F32, acc);
        if (is_finite(term))
            add_exactly(digits, term);
        else
            infinities = soft_add(infinities, term, &env);
    }
    return packed(is_finite(infinities) ? value_of_digits(digits) : infinities);
}

/* An input loses its sign as well. */
static struct soft flushed_input(enum dot_type type, uint32_t bits)
{
    return value_of(type, alu_exponent_field(dot_float_format(type), bits) ? bits : 0);
}

static struct soft flushed_result(struct soft x) { return value_of(DOT_F32, alu_flush(FORMAT_F32, packed(x))); }

uint32_t ref_mfma_pairwise(enum dot_type type, unsigned count, const uint32_t *a, const uint32_t *b, uint32_t acc)
{
    struct soft_env env = {0};
    struct soft terms[4] = {0};
    for (unsigned k = 0; k < count; k++)
        terms[k] =
            flushed_result(soft_fma(flushed_input(type, a[k]), flushed_input(type, b[k]), soft_zero(false), &env));
    for (; count > 1; count /= 2)
        for (unsigned k = 0; k < count; k += 2)
            terms[k / 2] = flushed_result(soft_add(terms[k], terms[k + 1], &env));
    return packed(flushed_result(soft_add(flushed_input(DOT_F32, acc), terms[0], &env)));
}

/* The products from `first` to `end`, with SUM_BITS of fraction. Those that are not finite go to `infinities`. */
static struct fixed sum_group(struct mfma_step step, struct mfma_factors a, struct mfma_factors b, unsigned first,
                              unsigned end, struct soft *infinities)
{
    struct soft_env env = {0};
    struct fixed products[MFMA_GROUP], sum = {0, NO_EXPONENT};
    unsigned count = 0;
    for (unsigned k = first; k < end; k++) {
        const struct soft x = value_of(a.type, a.elements[k]), y = value_of(b.type, b.elements[k]);
        const struct soft product = soft_mul(x, y, &env);
        if (soft_is_zero(product))
            continue;
        if (!is_finite(product) || product.exponent > FORMAT_F32.bias) {
            *infinities = soft_add(*infinities, soft_is_nan(product) ? product : soft_infinity(product.negative), &env);
            continue;
        }
        const struct fixed left = stored(x, a.type, FACTOR_BITS), right = stored(y, b.type, FACTOR_BITS);
        products[count] = (struct fixed){left.units * right.units, left.exponent + right.exponent};
        sum.exponent = larger(sum.exponent, products[count++].exponent);
    }
    const int unkept = SUM_BITS - step.fraction_bits;
    for (unsigned i = 0; i < count; i++)
        sum.units += cut_to_zero(products[i].units, sum.exponent - products[i].exponent + unkept) * (1 << unkept);
    return sum;
}

static struct fixed merged(struct fixed x, struct fixed y)
{
    const int exponent = larger(x.exponent, y.exponent);
    return (struct fixed){cut_down(x.units, exponent - x.exponent) + cut_down(y.units, exponent - y.exponent),
                          exponent};
}

static uint32_t accumulated(struct mfma_step step, struct fixed products, struct fixed addend)
{
    const int top = larger(products.exponent, addend.exponent), widening = 1 << (WIDE_BITS - SUM_BITS);
    int64_t total = cut_down(products.units * widening, top - products.exponent);
    if (!step.drops_far_addend || top - addend.exponent <= MFMA_FAR_ADDEND)
        total += cut_down(addend.units, top - addend.exponent) * widening;

    const int grid = top - WIDE_BITS, leading = soft_from_signed(total).exponent + grid;
    const int excess = larger(larger(leading, LEAST_F32_EXPONENT) - RESULT_BITS - grid, 0);
    const uint32_t bits = packed(soft_scale(soft_from_signed(cut_down(total, excess)), grid + excess));
    return alu_magnitude(FORMAT_F32, bits) ? bits : 0;
}

uint32_t ref_mfma_aligned(struct mfma_step step, struct mfma_factors a, struct mfma_factors b, uint32_t acc,
                          struct alu_mode mode)
{
    const struct soft addend = value_of(DOT_F32, acc);
    struct soft infinities = a.scale == E8M0_NAN || b.scale == E8M0_NAN ? soft_nan()
                             : is_finite(addend)                        ? soft_zero(false)
                                                                        : addend;
    struct fixed products = {0, NO_EXPONENT};
    for (unsigned k = 0; k < step.count; k += MFMA_GROUP)
        products = merged(products,
                          sum_group(step, a, b, k, step.count < MFMA_GROUP ? step.count : k + MFMA_GROUP, &infinities));
    products.exponent += a.scale + b.scale - 2 * E8M0_ONE;

    const uint32_t bits =
        is_finite(infinities) ? accumulated(step, products, stored(addend, DOT_F32, SUM_BITS)) : packed(infinities);
    if (!mode.saturate_f16 || is_finite(value_of(DOT_F32, bits)))
        return bits;
    return alu_is_nan(FORMAT_F32, bits) ? 0 : bits - 1;
}

uint32_t ref_mfma_f32(uint32_t a, uint32_t b, uint32_t acc, struct alu_mode mode)
{
    const uint32_t sum = ref_fma_f32(alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, FORMAT_F32, a, mode),
                                     alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, FORMAT_F32, b, mode),
                                     alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, FORMAT_F32, acc, mode), ieee_default);
    return alu_flush_unless(ALU_KEEP_DENORMAL_OUTPUTS, FORMAT_F32, sum, mode);
}

uint64_t ref_mfma_f64(uint64_t a, uint64_t b, uint64_t acc) { return ref_fma_f64(a, b, acc, ieee_default); }
