#include "emu/amdgpu/interpreter/matrix/mfma.h"

#include "semantics/vector/amdgpu/mfma_aligned.h"
#include "semantics/vector/amdgpu/mfma_ieee.h"

/* All of A or all of B. */
struct operand {
    unsigned count;
    line values[MAX_K];
    line least[MAX_K / SCALE_SPAN];
    line exponents[MAX_K / 4];
};

struct product {
    const struct matrix_plan *plan;
    const line *picks;
    line *sums;
    struct operand a, b;
};

static void chain(const struct product *product, unsigned tile)
{
    const struct matrix_plan *plan = product->plan;
    line *sums = &product->sums[tile * TILE];
    tile_multiply_add(sums, sums, false, &product->a.values[plan->strips[tile].a],
                      &product->b.values[plan->strips[tile].b], NULL, 1, plan->form.products);
}

/* Which NaN an FMA gives differs by host. */
static bool sum_by_fma(struct product *product)
{
    const struct matrix_plan *plan = product->plan;
    const unsigned denormals = plan->mode.denormals32;
    for (unsigned tile = 0; tile < plan->tiles; tile++)
        if (denormals == ALU_KEEP_DENORMALS)
            chain(product, tile);
        else
            tile_flushing_chain(&product->sums[tile * TILE], &product->a.values[plan->strips[tile].a],
                                &product->b.values[plan->strips[tile].b], plan->form.products, denormals);
    return !lines_have_nan(product->sums, plan->tiles * TILE);
}

static bool sum_exactly(struct product *product)
{
    const struct matrix_plan *plan = product->plan;
    bool is_certain = true;
    for (unsigned tile = 0; tile < plan->tiles; tile++)
        for (unsigned k = 0; k < plan->form.products; k += plan->form.step)
            is_certain &= tile_exact_step(&product->sums[tile * TILE], &product->a.values[plan->strips[tile].a + k],
                                          &product->b.values[plan->strips[tile].b + k], plan->form.step);
    return is_certain;
}

static void sum_pairwise(struct product *product)
{
    const struct matrix_plan *plan = product->plan;
    const struct matrix_form *form = &plan->form;
    lines_flush_inputs(product->a.values, product->a.count, form->a);
    lines_flush_inputs(product->b.values, product->b.count, form->b);
    const bool may_underflow = form->a == DOT_BF16 && !(lines_are_moderate(product->a.values, product->a.count) &&
                                                        lines_are_moderate(product->b.values, product->b.count) &&
                                                        lines_are_moderate(product->sums, plan->tiles * TILE));
    for (unsigned tile = 0; tile < plan->tiles; tile++) {
        line *sums = &product->sums[tile * TILE];
        const line *a = &product->a.values[plan->strips[tile].a], *b = &product->b.values[plan->strips[tile].b];
        if (may_underflow)
            tile_pairwise(true, form->step, sums, a, b, form->products);
        else if (form->step == 4)
            tile_pairwise(false, 4, sums, a, b, form->products);
        else
            tile_pairwise(false, 2, sums, a, b, form->products);
    }
}

/* Multiplies the scales into the values, and sets the least exponent of each span. */
static bool apply_scales(const struct multiply *multiply, unsigned factor, struct operand *operand)
{
    const struct matrix_form *form = &multiply->plan->form;
    const enum dot_type type = factor ? form->b : form->a;
    bool is_exact = true;
    for (unsigned first = 0; first < operand->count; first += SCALE_SPAN) {
        line *least = &operand->least[first / SCALE_SPAN];
        for (int part = 0; part < LINE_PARTS; part++)
            least->parts[part] = splat_i32(least_exponent_field(type));
        if (form->scale_span)
            is_exact &= lines_scale(
                &operand->values[first], least,
                HOST_NAME(read_scales)(multiply, factor, first / form->products, first % form->products / SCALE_SPAN));
    }
    return is_exact;
}

static bool pack_exponents(struct operand *operand, enum dot_type type)
{
    return lines_pack_exponents(operand->exponents, operand->values, operand->least, operand->count) &&
           (dot_type_bits(type) < 16 || type == DOT_F16 || lines_are_moderate(operand->values, operand->count));
}

static __attribute__((noinline)) void align_moderate(struct product *product, struct mfma_step step, unsigned tile)
{
    const struct matrix_plan *plan = product->plan;
    for (unsigned k = 0; k < plan->form.products; k += step.count) {
        const unsigned a = plan->strips[tile].a + k, b = plan->strips[tile].b + k;
        tile_moderate_step(step, &product->sums[tile * TILE], &product->a.values[a], &product->a.exponents[a / 4],
                           &product->b.values[b], &product->b.exponents[b / 4]);
    }
}

static __attribute__((noinline)) bool align_any(struct product *product, struct mfma_step step, unsigned tile)
{
    const struct matrix_plan *plan = product->plan;
    const struct operand *a = &product->a, *b = &product->b;
    const unsigned spread = product->picks ? 2 : 1;
    bool is_done = true;
    for (unsigned k = 0; k < plan->form.products; k += step.count) {
        const unsigned in_a = plan->strips[tile].a + k, in_b = plan->strips[tile].b + spread * k;
        const struct step_lines lines = {&a->values[in_a],
                                         &a->least[in_a / SCALE_SPAN],
                                         &b->values[in_b],
                                         &b->least[in_b / SCALE_SPAN],
                                         product->picks ? &product->picks[in_a] : NULL,
                                         spread * k};
        is_done &= tile_aligned_step(step, &product->sums[tile * TILE], &lines, plan->mode.saturate_f16);
    }
    return is_done;
}

static bool sum_aligned(const struct multiply *multiply, struct product *product)
{
    const struct matrix_plan *plan = product->plan;
    const struct mfma_step step = mfma_step_of(&plan->form);
    if (!apply_scales(multiply, 0, &product->a) || !apply_scales(multiply, 1, &product->b))
        return false;
    const bool is_moderate = !product->picks && step.count >= MFMA_GROUP && pack_exponents(&product->a, plan->form.a) &&
                             pack_exponents(&product->b, plan->form.b) &&
                             lines_are_moderate(product->sums, plan->tiles * TILE);
    for (unsigned tile = 0; tile < plan->tiles; tile++)
        if (is_moderate)
            align_moderate(product, step, tile);
        else if (!align_any(product, step, tile))
            return false;
    return true;
}

/* Whether no way of summing can lose a bit, so that FMAs serve for them all. */
static bool is_lossless(const struct product *product)
{
    const struct matrix_form *form = &product->plan->form;
    return !form->sparse && !form->scale_span && lines_are_short_factors(product->a.values, product->a.count) &&
           lines_are_short_factors(product->b.values, product->b.count) &&
           lines_are_short_sums(product->sums, product->plan->tiles * TILE);
}

bool HOST_NAME(sum_in_matrix_core)(const struct multiply *multiply, const line *picks, line *sums)
{
    const struct matrix_plan *plan = multiply->plan;
    struct product product;
    product.plan = plan;
    product.picks = picks;
    product.sums = sums;
    product.a.count = plan->a.line_count;
    product.b.count = plan->b.line_count;
    HOST_NAME(unpack_factor)(multiply, 0, product.a.values);
    HOST_NAME(unpack_factor)(multiply, 1, product.b.values);
    if (plan->form.arithmetic == MATRIX_FMA)
        return sum_by_fma(&product);
    if (plan->form.arithmetic == MATRIX_PAIRWISE) {
        sum_pairwise(&product);
        return true;
    }
    if (!is_lossless(&product))
        return plan->form.arithmetic == MATRIX_EXACT ? sum_exactly(&product) : sum_aligned(multiply, &product);
    for (unsigned tile = 0; tile < plan->tiles; tile++)
        chain(&product, tile);
    return true;
}

/* A line of f64 values is two lines of dwords, a register apart. */
static struct wide_line read_wide_line(const struct multiply *multiply, int32_t registers, struct line_place place,
                                       bool negate)
{
    const line *low = line_at(multiply, registers, place), *high = line_at(multiply, registers + vgpr_offset(1), place);
    struct wide_line wide;
    UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        const vec signed_high = high->parts[part] ^ (negate ? DOT_SIGN : 0);
        wide.parts[2 * part] = zip_lower_i32(low->parts[part], signed_high);
        wide.parts[2 * part + 1] = zip_upper_i32(low->parts[part], signed_high);
    }
    return wide;
}

static void write_wide_row(const struct multiply *multiply, unsigned row, const struct wide_line *wide)
{
    const struct matrix_plan *plan = multiply->plan;
    line *low = line_at(multiply, plan->d, plan->d_rows[row]),
         *high = line_at(multiply, plan->d + vgpr_offset(1), plan->d_rows[row]);
    UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        const mask32 own = plan->form.columns < TILE ? on_diagonal(row, part) : mask32_of_bits(UINT64_MAX);
        low->parts[part] =
            select_i32(own, unzip_even_i32(wide->parts[2 * part], wide->parts[2 * part + 1]), low->parts[part]);
        high->parts[part] =
            select_i32(own, unzip_odd_i32(wide->parts[2 * part], wide->parts[2 * part + 1]), high->parts[part]);
    }
}

bool HOST_NAME(multiply_f64)(const struct multiply *multiply)
{
    const struct matrix_plan *plan = multiply->plan;
    struct wide_line a[F64_PRODUCTS], b[F64_PRODUCTS], sums[TILE];
    for (unsigned k = 0; k < F64_PRODUCTS; k++) {
        const struct line_place place = line_place_of(place_in_a(&plan->form, 0, 0, k), 64); /* and in B */
        a[k] = read_wide_line(multiply, plan->a.registers, place, plan->form.negate_product[0]);
        b[k] = read_wide_line(multiply, plan->b.registers, place, false);
    }
    for (unsigned row = 0; row < TILE; row++)
        if (plan->c_is_constant)
            for (int part = 0; part < 2 * LINE_PARTS; part++)
                sums[row].parts[part] = splat_i64(plan->c_constant ^ (uint64_t)plan->form.negate_c << 63);
        else
            sums[row] = read_wide_line(multiply, plan->c, plan->c_rows[row], plan->form.negate_c);
    if (!tile_multiply_add_f64(sums, a, b))
        return false;
    for (unsigned row = 0; row < TILE; row++)
        write_wide_row(multiply, row, &sums[row]);
    return true;
}
