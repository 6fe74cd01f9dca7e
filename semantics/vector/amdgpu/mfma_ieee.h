/* The ways in which CDNA sums products that IEEE operations can follow: gfx908's, gfx90a's, and those of f32 and f64.
 * The lines are as tile_multiply_add has them. */
#pragma once

#include "semantics/vector/amdgpu/matrix.h"

static inline bool lines_are_finite(const line *lines, unsigned count)
{
    vec greatest = {0};
    for (unsigned i = 0; i < count * LINE_PARTS; i++)
        greatest = max_u32(greatest, part_of_lines(lines, i) << 1);
    return !any_mask32(dot_is_special(DOT_F32, greatest >> 1));
}

ALWAYS_INLINE vec flushed_if(bool flushes, vec x)
{
    return flushes ? select_i32(overlap_i32(x, splat_i32(DOT_INFINITY)), x, x & DOT_SIGN) : x;
}

/* FMAs under a denormal mode. With finite factors, the only NaN is the accumulator's, which every host keeps. */
static inline void tile_flushing_chain(line *sums, const line *a, const line *b, unsigned count, unsigned denormals)
{
    const bool inputs = !(denormals & ALU_KEEP_DENORMAL_INPUTS), outputs = !(denormals & ALU_KEEP_DENORMAL_OUTPUTS);
    for (unsigned k = 0; k < count; k++)
        for (int row = 0; row < LINE_LENGTH; row++)
            UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        vec *sum = &sums[row].parts[part];
        *sum = flushed_if(outputs, fma_f32(flushed_if(inputs, splat_i32(a[k].u32[row])),
                                           flushed_if(inputs, b[k].parts[part]), flushed_if(inputs, *sum)));
    }
}

/* gfx90a. A denormal of the type becomes +0. */
static inline void lines_flush_inputs(line *lines, unsigned count, enum dot_type type)
{
    const vec least = splat_i32(least_exponent_field(type) << 23);
    for (unsigned i = 0; i < count; i++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        const vec x = lines[i].parts[part];
        lines[i].parts[part] = select_i32(gt_i32(least, x & ~DOT_SIGN), (vec){0}, x);
    }
}

/* Without underflow a product is exact and no sum is -0, so the second product of a pair can be fused. */
ALWAYS_INLINE vec sum_of_pair(bool may_underflow, const line *a, const line *b, int row, int part)
{
    const vec first = fma_f32(splat_i32(a[0].u32[row]), b[0].parts[part], (vec){0}), x = splat_i32(a[1].u32[row]);
    if (!may_underflow)
        return fma_f32(x, b[1].parts[part], first);
    return flushed_if(true, add_f32(flushed_if(true, first), flushed_if(true, fma_f32(x, b[1].parts[part], (vec){0}))));
}

/* `may_underflow` must also be set if a product may overflow. */
ALWAYS_INLINE void tile_pairwise(bool may_underflow, unsigned step, const struct tile_rows *sums,
                                 const line *restrict a, const line *restrict b, unsigned count)
{
    for (unsigned k = 0; k < count; k += step)
#pragma GCC unroll 4
        for (int row = 0; row < LINE_LENGTH; row++)
            UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        line *sum = row_of(sums, row);
        vec acc = sum->parts[part], products = sum_of_pair(may_underflow, a + k, b + k, row, part);
        if (step == 4)
            products = flushed_if(may_underflow,
                                  add_f32(products, sum_of_pair(may_underflow, a + k + 2, b + k + 2, row, part)));
        if (may_underflow || k == 0)
            acc = select_i32(overlap_i32(acc, splat_i32(DOT_INFINITY)), acc, (vec){0});
        acc = flushed_if(may_underflow, add_f32(acc, products));
        sum->parts[part] = k + step == count ? tile_round(DOT_F32, acc) : acc;
    }
}

/* The least exponent field of an element that is not zero, or one less, and the greatest. */
struct field_range {
    int least, greatest;
};

static inline struct field_range lines_field_range(const line *lines, unsigned count)
{
    vec least = ~(vec){0}, greatest = {0};
    widen_range(&least, &greatest, lines, count);
    const uint32_t both = least_across_lanes(join_i16(least >> 24, ~greatest >> 24))[0];
    return (struct field_range){(int)(both % 0x10000), UINT8_MAX - (int)(both / 0x10000)};
}

/* Whether f64 holds every partial sum exactly, and f32 neither overflows nor underflows with one. The terms are all
 * multiples of one power of two, and so is a sum of them after it is rounded. */
static inline bool sums_fit_f64(enum dot_type type, struct field_range a, struct field_range b, struct field_range c)
{
    enum { LOG2_OF_MOST_PRODUCTS = 4 };
    const int least = (int)least_exponent_field(type), fraction_bits = dot_format_of(type).fraction_bits;
    const int of_products =
        (a.least > least ? a.least : least) + (b.least > least ? b.least : least) - 2 * (127 + fraction_bits);
    const int quantum = of_products < c.least - 150 ? of_products : c.least - 150;
    const int products = a.greatest + b.greatest - 2 * 126 + LOG2_OF_MOST_PRODUCTS;
    const int bound = 1 + (products > c.greatest - 126 ? products : c.greatest - 126);
    return bound - quantum <= 53 && quantum >= -149 && bound < 128 && a.greatest < UINT8_MAX && b.greatest < UINT8_MAX;
}

/* A step of gfx908 where sums_fit_f64. */
ALWAYS_INLINE void tile_wide_step(const struct tile_rows *sums, const line *a, const line *b, int count)
{
    union {
        vec parts[2 * LINE_PARTS];
        double f64[LINE_LENGTH];
    } x[4], y[4];
    UNROLLED
    for (int i = 0; i < count * 2 * LINE_PARTS; i++) {
        const int k = i / (2 * LINE_PARTS), part = i % (2 * LINE_PARTS);
        x[k].parts[part] = f64_from_f32(a[k].parts[part / 2], part % 2);
        y[k].parts[part] = f64_from_f32(b[k].parts[part / 2], part % 2);
    }
#pragma GCC unroll 4
    for (int row = 0; row < LINE_LENGTH; row++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        vec *acc = &row_of(sums, row)->parts[part], halves[2];
        const vec unsigned_zero = add_f32(*acc, (vec){0});
        UNROLLED
        for (int half = 0; half < 2; half++) {
            halves[half] = f64_from_f32(unsigned_zero, half);
            UNROLLED
            for (int k = 0; k < count; k++)
                halves[half] = fma_f64(splat_f64(x[k].f64[row]), y[k].parts[2 * part + half], halves[half]);
        }
        *acc = f32_from_f64(halves[0], halves[1]);
    }
}

/* Any step of gfx908, in f64 with a bound on its error. False if that leaves the rounding in doubt. */
static inline bool tile_exact_step(line *sums, const line *a, const line *b, unsigned count)
{
    mask32 doubtful = mask32_of_bits(0);
    const vec magnitude = ~splat_f64(-0.0);
    for (int row = 0; row < LINE_LENGTH; row++)
        for (int part = 0; part < LINE_PARTS; part++) {
            vec below[2], above[2];
            UNROLLED
            for (int half = 0; half < 2; half++) {
                vec sum = add_f64(f64_from_f32(sums[row].parts[part], half), (vec){0}), errors = {0};
                for (unsigned k = 0; k < count; k++) {
                    const vec product =
                        mul_f64(splat_f64(f32_from_bits(a[k].u32[row])), f64_from_f32(b[k].parts[part], half));
                    const vec next = add_f64(sum, product);
                    errors = add_f64(errors, error_of_sum_f64(sum, product, next) & magnitude);
                    sum = next;
                }
                const vec bound = fma_f64(sum & magnitude, splat_f64(0x1p-51), add_f64(errors, errors));
                const vec radius = select_i64(lt_f64((vec){0}, errors), bound, (vec){0});
                below[half] = sub_f64(sum, radius);
                above[half] = add_f64(sum, radius);
            }
            sums[row].parts[part] = tile_round(DOT_F32, f32_from_f64(below[0], below[1]));
            doubtful |= ne_i32(sums[row].parts[part], tile_round(DOT_F32, f32_from_f64(above[0], above[1])));
        }
    return !any_mask32(doubtful);
}

/* A line of f64 values, in the order that zipping their dwords leaves them. */
struct wide_line {
    vec parts[2 * LINE_PARTS];
};

ALWAYS_INLINE double wide_element(const struct wide_line *wide, int lane)
{
    const int within = lane % VEC_LANES;
    return ((vec_f64)wide->parts[lane / VEC_LANES * 2 + within / 2 % 2])[within / 4 * 2 + within % 2];
}

/* False if a sum is a NaN, since which one differs by host. */
static inline bool tile_multiply_add_f64(struct wide_line *sums, const struct wide_line *a, const struct wide_line *b)
{
    mask64 nans = is_nan_f64((vec){0});
    UNROLLED
    for (int row = 0; row < LINE_LENGTH; row++)
#pragma GCC unroll 2
        for (int part = 0; part < 2 * LINE_PARTS; part++) {
            vec sum = sums[row].parts[part];
            UNROLLED
            for (int k = 0; k < F64_PRODUCTS; k++)
                sum = fma_f64(splat_f64(wide_element(&a[k], row)), b[k].parts[part], sum);
            sums[row].parts[part] = sum;
            nans |= is_nan_f64(sum);
        }
    return !any_mask64(nans);
}
