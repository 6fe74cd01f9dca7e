#include "semantics/reference/amdgpu/float_dot.h"

#include "semantics/reference/amdgpu/dot_format.h"
#include "semantics/reference/float/soft.h"

enum {
    MAX_PRODUCTS = 8,
    PRODUCT_GRID_BITS = 24, /* kept below the sum of the factors' exponents */
    ADDEND_GRID_BITS = 26,  /* kept below the accumulator's exponent */
    NO_EXPONENT = -10000,
};

static struct soft unpack(enum dot_type type, uint32_t bits)
{
    return soft_unpack(dot_float_format(type), bits, &(struct soft_env){0});
}

static int larger(int a, int b) { return a > b ? a : b; }

/* magnitude * 2^grid. A zero product has NO_EXPONENT for its grid. */
struct term {
    int64_t magnitude;
    int grid;
    bool negative;
};

/* gfx11 flushes every denormal but those of f16. */
static bool flushes(struct dot_step step, enum dot_type type) { return step.gfx11 && type != DOT_F16; }

ALWAYS_INLINE struct soft unpack_term(struct dot_step step, enum dot_type type, uint32_t bits)
{
    return soft_unpack(dot_float_format(type), bits, &(struct soft_env){.flush_inputs = flushes(step, type)});
}

ALWAYS_INLINE bool is_special(enum dot_type type, uint32_t bits)
{
    return (bits & format_magnitude_mask(dot_float_format(type))) > format_largest(dot_float_format(type));
}

/* A finite number, on a grid `places` below its stored exponent, which for a denormal is above its leading bit. */
ALWAYS_INLINE struct term stored_term(struct dot_step step, enum dot_type type, uint32_t bits, int places)
{
    struct float_format format = dot_float_format(type);
    int field = (int)bit_field(bits, format.fraction_bits, format.exponent_bits);
    uint64_t significand = (bits & low_bits(format.fraction_bits)) | (uint64_t)(field != 0) << format.fraction_bits;
    bool is_kept = (field != 0) | !flushes(step, type);
    return (struct term){(int64_t)(significand << (places - format.fraction_bits)) * is_kept,
                         larger(field, 1) - format.bias - places, bits & format_sign_bit(format)};
}

ALWAYS_INLINE struct term product_term(struct dot_step step, uint32_t a, uint32_t b)
{
    struct term x = stored_term(step, step.a, a, PRODUCT_GRID_BITS / 2);
    struct term y = stored_term(step, step.b, b, PRODUCT_GRID_BITS / 2);
    int64_t magnitude = x.magnitude * y.magnitude;
    return (struct term){magnitude, magnitude ? x.grid + y.grid : NO_EXPONENT, x.negative != y.negative};
}

/* Rounds towards minus infinity. */
static int64_t coarsened(int64_t units, int from, int to) { return units >> (to - from < 63 ? to - from : 63); }
static int64_t whole_units(struct term x, int grid) { return coarsened(x.magnitude, x.grid, grid); }
static int64_t floor_units(struct term x, int grid)
{
    return coarsened(soft_signed_units(x.negative, x.magnitude), x.grid, grid);
}

struct terms {
    struct term acc, products[MAX_PRODUCTS];
    int grid; /* the coarsest of theirs */
};

/* gfx11 adds in the accumulator's sign, and takes a term of the other sign as its ones' complement: even a zero. */
ALWAYS_INLINE int64_t sum_gfx11(const struct terms *terms, unsigned count)
{
    int64_t total = whole_units(terms->acc, terms->grid);
#pragma GCC unroll 2
    for (unsigned i = 0; i < count; i++) {
        bool opposed = terms->products[i].negative != terms->acc.negative;
        total += soft_signed_units(opposed, whole_units(terms->products[i], terms->grid)) - opposed;
    }
    return soft_signed_units(terms->acc.negative, total);
}

/* gfx12 first adds each group of products on a grid of its own, and always cuts towards minus infinity. */
ALWAYS_INLINE int64_t sum_gfx12(const struct terms *terms, unsigned count, unsigned group, int least_exponent)
{
    bool acc_vanishes = (terms->grid > least_exponent) & (whole_units(terms->acc, terms->grid) == 0);
    int64_t total = floor_units(terms->acc, terms->grid) * !acc_vanishes;
    for (unsigned first = 0; first < count; first += group) {
        int grid = NO_EXPONENT;
        int64_t subtotal = 0;
#pragma GCC unroll 2
        for (unsigned i = first; i < first + group; i++)
            grid = larger(grid, terms->products[i].grid);
#pragma GCC unroll 2
        for (unsigned i = first; i < first + group; i++)
            subtotal += floor_units(terms->products[i], grid);
        total += coarsened(subtotal, grid, terms->grid);
    }
    return total;
}

/* A bf16 result is the f32 one, cut short. Whatever rounds to zero is positive. */
ALWAYS_INLINE uint32_t round_sum(struct dot_step step, struct soft sum)
{
    bool is_f16 = step.sum == DOT_F16;
    struct float_format format = is_f16 ? FORMAT_F16 : FORMAT_F32;
    struct soft_env env = {.flush_outputs = step.gfx11 && !is_f16, .saturate = step.saturate_f16 && is_f16};
    uint32_t bits = soft_pack(format, sum, &env);
    if ((bits & format_magnitude_mask(format)) == 0)
        return 0;
    return step.sum == DOT_BF16 ? bits >> 16 : bits;
}

static uint32_t factor_nan(enum dot_type type)
{
    return type == DOT_F32 ? DOT_FACTOR_NAN_F32 : type == DOT_F16 ? DOT_FACTOR_NAN_F16 : DOT_FACTOR_NAN_BF16;
}

static uint32_t invalid_nan(enum dot_type type)
{
    return soft_convert(dot_float_format(type), FORMAT_F32, DOT_INVALID_NAN, &(struct soft_env){0});
}

/* Some operand is infinite or NaN, so the finite products do not count. */
ALWAYS_INLINE uint32_t special_step(struct dot_step step, const uint32_t *a, const uint32_t *b, uint32_t acc_bits)
{
    struct soft_env env = {0};
    struct soft acc = unpack_term(step, step.sum, acc_bits), infinities = soft_zero(false);
    for (unsigned i = 0; i < step.count; i++) {
        if (!is_special(step.a, a[i]) && !is_special(step.b, b[i]))
            continue;
        struct soft x = unpack_term(step, step.a, a[i]), y = unpack_term(step, step.b, b[i]);
        if (soft_is_nan(x) || soft_is_nan(y))
            return factor_nan(step.sum);
        infinities = soft_add(infinities, soft_mul(x, y, &env), &env);
    }

    if (!soft_is_nan(infinities) && soft_is_nan(acc))
        return soft_pack(dot_float_format(step.sum), acc, &env);
    if (soft_is_infinite(acc))
        infinities = soft_add(infinities, acc, &env);
    if (soft_is_nan(infinities))
        return dot_type_bits(step.a) == 8 ? factor_nan(step.sum) : invalid_nan(step.sum);
    return soft_pack(dot_float_format(step.sum), infinities, &env);
}

ALWAYS_INLINE uint32_t dot_step(struct dot_step step, const uint32_t *a, const uint32_t *b, uint32_t acc)
{
    bool has_special = is_special(step.sum, acc);
#pragma GCC unroll 2
    for (unsigned i = 0; i < step.count; i++)
        has_special |= is_special(step.a, a[i]) || is_special(step.b, b[i]);
    if (has_special)
        return special_step(step, a, b, acc);

    struct terms terms;
    terms.acc = stored_term(step, step.sum, acc, ADDEND_GRID_BITS);
    if (step.gfx11 && step.sum != DOT_F16 && terms.acc.magnitude == 0)
        terms.acc.grid = NO_EXPONENT;
    terms.grid = terms.acc.grid;
#pragma GCC unroll 2
    for (unsigned i = 0; i < step.count; i++) {
        terms.products[i] = product_term(step, a[i], b[i]);
        terms.grid = larger(terms.grid, terms.products[i].grid);
    }
    int64_t total = step.gfx11 ? sum_gfx11(&terms, step.count)
                               : sum_gfx12(&terms, step.count, dot_type_bits(step.a) == 8 ? 4 : 2,
                                           1 - dot_float_format(step.sum).bias);
    return round_sum(step, soft_scale(soft_from_signed(total), terms.grid));
}

uint32_t ref_dot_step(struct dot_step step, const uint32_t *a, const uint32_t *b, uint32_t acc)
{
    return dot_step(step, a, b, acc);
}

ALWAYS_INLINE uint32_t dot_packed(enum dot_type a_type, enum dot_type b_type, enum dot_type sum_type, uint32_t a,
                                  uint32_t b, uint32_t acc, struct alu_mode mode)
{
    unsigned bits = dot_type_bits(a_type);
    struct dot_step step = {a_type, b_type, sum_type, 32 / bits, mode.gfx11_dot_unit, mode.saturate_f16};
    uint32_t a_elements[4], b_elements[4];
#pragma GCC unroll 2
    for (unsigned i = 0; i < step.count; i++) {
        a_elements[i] = bit_field(a, i * bits, bits);
        b_elements[i] = bit_field(b, i * bits, bits);
    }
    return dot_step(step, a_elements, b_elements, acc);
}

uint32_t ref_dot_packed(enum dot_type a_type, enum dot_type b_type, enum dot_type sum_type, uint32_t a, uint32_t b,
                        uint32_t acc, struct alu_mode mode)
{
    /* The usual types are much faster as constants. */
    if (a_type == DOT_F16 && b_type == DOT_F16 && sum_type == DOT_F32)
        return dot_packed(DOT_F16, DOT_F16, DOT_F32, a, b, acc, mode);
    if (a_type == DOT_BF16 && b_type == DOT_BF16 && sum_type == DOT_F32)
        return dot_packed(DOT_BF16, DOT_BF16, DOT_F32, a, b, acc, mode);
    return dot_packed(a_type, b_type, sum_type, a, b, acc, mode);
}

static struct soft rounded(struct float_format format, struct soft x)
{
    struct soft_env env = {0};
    return soft_unpack(format, soft_pack(format, x, &env), &env);
}

static struct soft run_chain(struct dot_chain chain, const uint32_t *a, const uint32_t *b, struct soft sum)
{
    struct soft_env env = {0};
    for (unsigned k = 0; k < chain.count; k++)
        sum = rounded(FORMAT_F32, soft_fma(unpack(chain.a, a[k]), unpack(chain.b, b[k]), sum, &env));
    return sum;
}

static uint32_t chain_result(struct dot_chain chain, struct soft sum)
{
    struct soft_env env = {.saturate = chain.saturate_f16 && chain.result != DOT_F32};
    return soft_is_nan(sum) ? invalid_nan(chain.result) : soft_pack(dot_float_format(chain.result), sum, &env);
}

uint32_t ref_dot_chain(struct dot_chain chain, const uint32_t *a, const uint32_t *b, uint32_t acc)
{
    return chain_result(chain, run_chain(chain, a, b, unpack(chain.acc, acc)));
}

static struct soft unpack_scale(enum scale_type type, uint8_t byte)
{
    if (type == SCALE_E8M0)
        return byte == E8M0_NAN ? soft_nan() : soft_make(false, 1, byte - E8M0_ONE);
    return soft_unpack(type == SCALE_E5M3 ? FORMAT_E5M3 : FORMAT_E4M3, byte, &(struct soft_env){0});
}

uint32_t ref_dot_scaled(struct dot_chain chain, struct dot_scales scales, const uint32_t *a, const uint32_t *b,
                        uint32_t acc)
{
    struct soft_env env = {0};
    struct soft total = unpack(chain.acc, acc);
    struct dot_chain block = chain;
    block.count = scales.block;
    for (unsigned k = 0; k < chain.count; k += block.count, scales.a >>= 8, scales.b >>= 8) {
        struct soft scale =
            soft_mul(unpack_scale(scales.a_type, scales.a), unpack_scale(scales.b_type, scales.b), &env);
        total = rounded(FORMAT_F64, soft_fma(run_chain(block, a + k, b + k, soft_zero(false)), scale, total, &env));
    }
    return chain_result(chain, total);
}
