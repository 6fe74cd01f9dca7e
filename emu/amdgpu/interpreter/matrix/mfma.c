/* The kernels that cannot fail work in D's registers, where the tiles are whole. Otherwise C is copied. */
#include "emu/amdgpu/interpreter/matrix/mfma.h"

#include "semantics/vector/amdgpu/mfma_ieee.h"
#include "semantics/vector/amdgpu/mfma_moderate.h"

/* All of A or all of B. */
struct operand {
    unsigned count;
    line values[MAX_K];
    line least[MAX_K / SCALE_SPAN];
    line exponents[MAX_K / 4];
};

struct product {
    const struct multiply *multiply;
    const struct matrix_plan *plan;
    struct operand a, b;
};

typedef void tile_kernel(const struct product *product, unsigned tile, const struct tile_rows *rows);

/* Each four rows are in consecutive registers. */
ALWAYS_INLINE struct tile_rows rows_in_d(const struct product *product, unsigned tile)
{
    const struct matrix_plan *plan = product->plan;
    struct tile_rows rows = {.stride = sizeof(vreg) / sizeof(line)};
    UNROLLED
    for (unsigned i = 0; i < ARRAY_LEN(rows.fours); i++)
        rows.fours[i] = line_at(product->multiply, plan->d, plan->d_rows[tile * TILE + 4 * i]);
    return rows;
}

static const line *a_of(const struct product *product, unsigned tile)
{
    return &product->a.values[product->plan->strips[tile].a];
}
static const line *b_of(const struct product *product, unsigned tile)
{
    return &product->b.values[product->plan->strips[tile].b];
}

static void chain(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    const struct tile_rows sums = *rows;
    tile_multiply_add(sums, sums, false, a_of(product, tile), b_of(product, tile), NULL, 1,
                      product->plan->form.products);
}

static void add_pairwise(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    const struct tile_rows sums = *rows;
    const struct matrix_form *form = &product->plan->form;
    if (form->step == 4)
        tile_pairwise(false, 4, &sums, a_of(product, tile), b_of(product, tile), form->products);
    else
        tile_pairwise(false, 2, &sums, a_of(product, tile), b_of(product, tile), form->products);
}

static void add_in_f64(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    const struct tile_rows sums = *rows;
    const struct matrix_form *form = &product->plan->form;
    for (unsigned k = 0; k < form->products; k += form->step)
        if (form->step == 4)
            tile_wide_step(&sums, a_of(product, tile) + k, b_of(product, tile) + k, 4);
        else
            tile_wide_step(&sums, a_of(product, tile) + k, b_of(product, tile) + k, 2);
}

ALWAYS_INLINE void align_moderate(int count, int fraction_bits, const struct product *product, unsigned tile,
                                  const struct tile_rows *rows)
{
    const struct tile_rows sums = *rows;
    const struct matrix_plan *plan = product->plan;
    for (unsigned k = 0; k < plan->form.products; k += count) {
        const unsigned a = plan->strips[tile].a + k, b = plan->strips[tile].b + k;
        tile_moderate_step(count, fraction_bits, &sums, &product->a.values[a], &product->a.exponents[a / 4],
                           &product->b.values[b], &product->b.exponents[b / 4]);
    }
}

static void align_half_groups(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    align_moderate(MFMA_GROUP / 2, TOP_FRACTION_BITS, product, tile, rows);
}
static void align_groups(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    align_moderate(MFMA_GROUP, TOP_FRACTION_BITS, product, tile, rows);
}
static void align_two_groups(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    align_moderate(2 * MFMA_GROUP, product->plan->step.fraction_bits, product, tile, rows);
}
static void align_four_groups(const struct product *product, unsigned tile, const struct tile_rows *rows)
{
    align_moderate(4 * MFMA_GROUP, product->plan->step.fraction_bits, product, tile, rows);
}

/* The lines of C in one half of the wave, and their number. A constant gets one, in `spare`. */
ALWAYS_INLINE unsigned lines_of_c(const struct product *product, unsigned half, line *spare, const line **lines)
{
    const struct multiply *multiply = product->multiply;
    const struct matrix_plan *plan = product->plan;
    *lines = plan->c_is_constant ? spare : (const line *)gang_vgpr(multiply->gang, multiply->slot + half, plan->c);
    if (!plan->c_is_constant)
        return 2 * plan->sum_registers;
    for (int part = 0; part < LINE_PARTS; part++)
        spare->parts[part] = splat_i32(plan->c_constant);
    return 1;
}

/* Whether a test of lines holds for all of C. */
ALWAYS_INLINE bool holds_for_c(const struct product *product, bool test(const line *lines, unsigned count))
{
    for (unsigned half = 0; half < 2; half++) {
        line spare;
        const line *lines;
        const unsigned count = lines_of_c(product, half, &spare, &lines);
        if (!test(lines, count))
            return false;
    }
    return true;
}

ALWAYS_INLINE bool holds_for_factors(const struct product *product, bool test(const line *lines, unsigned count))
{
    return test(product->a.values, product->a.count) && test(product->b.values, product->b.count);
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

ALWAYS_INLINE bool pack_exponents(bool is_a, struct operand *operand, enum dot_type type)
{
    return lines_pack_exponents(is_a, operand->exponents, operand->values, operand->least, operand->count) &&
           (dot_type_bits(type) < 16 || type == DOT_F16 || lines_are_moderate(operand->values, operand->count));
}

/* Whether no way of summing can lose a bit, so that FMAs serve for them all. */
static bool is_lossless(const struct product *product)
{
    const struct matrix_form *form = &product->plan->form;
    return !form->sparse && !form->scale_span && holds_for_factors(product, lines_are_short_factors) &&
           holds_for_c(product, lines_are_short_sums);
}

static tile_kernel *pairwise_kernel(struct product *product)
{
    const enum dot_type type = product->plan->form.a;
    lines_flush_inputs(product->a.values, product->a.count, type);
    lines_flush_inputs(product->b.values, product->b.count, type);
    const bool is_moderate =
        type == DOT_F16 || (holds_for_factors(product, lines_are_moderate) && holds_for_c(product, lines_are_moderate));
    return is_moderate ? add_pairwise : NULL;
}

static bool fits_f64(const struct product *product)
{
    const struct field_range a = lines_field_range(product->a.values, product->a.count),
                             b = lines_field_range(product->b.values, product->b.count);
    for (unsigned half = 0; half < 2; half++) {
        line spare;
        const line *lines;
        const unsigned count = lines_of_c(product, half, &spare, &lines);
        if (!sums_fit_f64(product->plan->form.a, a, b, lines_field_range(lines, count)))
            return false;
    }
    return true;
}

static tile_kernel *aligned_kernel(struct product *product)
{
    static tile_kernel *const by_groups[] = {align_half_groups, align_groups, align_two_groups,
                                             [4] = align_four_groups};
    const struct matrix_form *form = &product->plan->form;
    const bool is_moderate = !form->sparse && pack_exponents(true, &product->a, form->a) &&
                             pack_exponents(false, &product->b, form->b) && holds_for_c(product, lines_are_moderate);
    return is_moderate ? by_groups[form->step / MFMA_GROUP] : NULL;
}

static void copy_c_to_d(const struct multiply *multiply)
{
    const struct matrix_plan *plan = multiply->plan;
    for (unsigned slot = multiply->slot; slot < multiply->slot + 2; slot++) {
        vreg *d = gang_vgpr(multiply->gang, slot, plan->d);
        if (!plan->c_is_constant)
            memmove(d, gang_vgpr(multiply->gang, slot, plan->c), plan->sum_registers * sizeof *d);
        else
            for (unsigned i = 0; i < plan->sum_registers * VREG_PARTS; i++)
                store_part(&d[i / VREG_PARTS], (int)(i % VREG_PARTS), splat_i32(plan->c_constant));
    }
}

static void run_in_registers(const struct product *product, tile_kernel *kernel)
{
    const struct matrix_plan *plan = product->plan;
    if (plan->c_is_constant || plan->c != plan->d)
        copy_c_to_d(product->multiply);
    for (unsigned tile = 0; tile < plan->tiles; tile++) {
        const struct tile_rows rows = rows_in_d(product, tile);
        kernel(product, tile, &rows);
    }
}

static __attribute__((noinline)) bool align_any(const struct product *product, unsigned tile, const line *picks,
                                                line *sums)
{
    const struct matrix_plan *plan = product->plan;
    const struct operand *a = &product->a, *b = &product->b;
    const unsigned spread = plan->form.sparse ? 2 : 1;
    for (unsigned k = 0; k < plan->form.products; k += plan->step.count) {
        const unsigned in_a = plan->strips[tile].a + k, in_b = plan->strips[tile].b + spread * k;
        const struct step_lines lines = {&a->values[in_a],
                                         &a->least[in_a / SCALE_SPAN],
                                         &b->values[in_b],
                                         &b->least[in_b / SCALE_SPAN],
                                         plan->form.sparse ? &picks[in_a] : NULL,
                                         spread * k};
        if (!tile_aligned_step(plan->step, sums, &lines, plan->mode.saturate_f16))
            return false;
    }
    return true;
}

static bool sum_any_tile(const struct product *product, unsigned tile, const line *picks, line *sums)
{
    const struct matrix_form *form = &product->plan->form;
    if (form->arithmetic == MATRIX_ALIGNED)
        return align_any(product, tile, picks, sums);
    if (form->arithmetic == MATRIX_PAIRWISE) {
        const struct tile_rows rows = consecutive_rows(sums);
        tile_pairwise(true, form->step, &rows, a_of(product, tile), b_of(product, tile), form->products);
        return true;
    }
    if (form->arithmetic == MATRIX_FMA) {
        tile_flushing_chain(sums, a_of(product, tile), b_of(product, tile), form->products,
                            product->plan->mode.denormals32);
        return true;
    }
    for (unsigned k = 0; k < form->products; k += form->step)
        if (!tile_exact_step(sums, a_of(product, tile) + k, b_of(product, tile) + k, form->step))
            return false;
    return true;
}

static __attribute__((noinline)) bool run_on_copy(const struct product *product, tile_kernel *kernel)
{
    line sums[MAX_SUM_LINES], picks[MAX_K / 2];
    if (product->plan->form.sparse)
        HOST_NAME(unpack_picks)(product->multiply, picks);
    HOST_NAME(read_c)(product->multiply, sums);
    for (unsigned tile = 0; tile < product->plan->tiles; tile++) {
        const struct tile_rows rows = consecutive_rows(&sums[tile * TILE]);
        if (kernel)
            kernel(product, tile, &rows);
        else if (!sum_any_tile(product, tile, picks, &sums[tile * TILE]))
            return false;
    }
    HOST_NAME(write_d)(product->multiply, sums);
    return true;
}

bool HOST_NAME(multiply_in_matrix_core)(const struct multiply *multiply)
{
    const struct matrix_plan *plan = multiply->plan;
    const struct matrix_form *form = &plan->form;
    struct product product;
    product.multiply = multiply;
    product.plan = plan;
    product.a.count = plan->a.line_count;
    product.b.count = plan->b.line_count;
    HOST_NAME(unpack_factors)(multiply, product.a.values, product.b.values);

    tile_kernel *kernel = NULL;
    if (form->arithmetic == MATRIX_FMA) {
        if (!holds_for_factors(&product, lines_are_finite))
            return false;
        kernel = plan->mode.denormals32 == ALU_KEEP_DENORMALS ? chain : NULL;
    } else if (is_lossless(&product)) {
        kernel = chain;
    } else if (form->arithmetic == MATRIX_EXACT) {
        kernel = fits_f64(&product) ? add_in_f64 : NULL;
    } else if (form->arithmetic == MATRIX_PAIRWISE) {
        kernel = pairwise_kernel(&product);
    } else if (form->arithmetic == MATRIX_ALIGNED) {
        if (!apply_scales(multiply, 0, &product.a) || !apply_scales(multiply, 1, &product.b))
            return false;
        kernel = aligned_kernel(&product);
    }
    if (!kernel || form->columns < TILE)
        return run_on_copy(&product, kernel);
    run_in_registers(&product, kernel);
    return true;
}

/* A line of f64 values is two lines of dwords, a register apart. */
ALWAYS_INLINE struct wide_line read_wide_line(const struct multiply *multiply, int32_t registers,
                                              struct line_place place, bool negate)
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
        const struct line_place place = plan->wide_factors[k];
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
