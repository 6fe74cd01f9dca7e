/* A kernel for moderate exponents is tried first, and then one for any that are finite. */
#include "emu/amdgpu/interpreter/matrix/dot_unit.h"

#include "semantics/vector/amdgpu/wmma_moderate.h"

enum { MAX_DOT_UNIT_LINES = 64, MAX_MODERATE_LINES = 2 * TILE + 1 /* a sparse B, and the spare line */ };

/* With 16-bit factors. */
ALWAYS_INLINE int step_of(bool gfx11) { return gfx11 ? 2 : 4; }

/* gfx11 asks that every 16 lanes hold the same A and B, but does not check it. */
static bool copies_agree(const struct multiply *multiply)
{
    const struct matrix_plan *plan = multiply->plan;
    vec differences = {0};
    for (unsigned half = 0; half < plan->slots; half++)
        UNROLLED
    for (int factor = 0; factor < 2; factor++) {
        const struct unpacking *unpacking = factor ? &plan->b : &plan->a;
        const vreg *first = source_of(multiply, unpacking, 0).registers,
                   *own = source_of(multiply, unpacking, half).registers;
        UNROLLED
        for (int i = 0; i < TILE / 2; i++)
            UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            if (half > 0 || part >= LINE_PARTS)
                differences |= load_part(&own[i], part) ^ load_part(&first[i], part % LINE_PARTS);
    }
    return !any_mask32(ne_i32(differences, (vec){0}));
}

/* Splits the first `groups` sets of 16 lanes. False if a factor is too large; `least` is as in magnitude_range. */
ALWAYS_INLINE bool split_as(bool gfx11, enum dot_type type, bool is_b, const struct multiply *multiply, unsigned groups,
                            struct unit_line *restrict lines, vec *least)
{
    const struct matrix_plan *plan = multiply->plan;
    const unsigned per_half = 16 / dot_type_bits(type);
    const uint32_t flipped =
        is_b ? 0 : plan->form.negate_product[0] << 15 | (uint32_t)plan->form.negate_product[1] << 31;
    const bool widens = type == DOT_F16 && plan->form.d == DOT_F16;
    struct magnitude_range range = {~(vec){0}};
    for (unsigned group = 0; group < groups; group++) {
        const struct source source = source_of(multiply, is_b ? &plan->b : &plan->a, group / 2);
        const line *from = (const line *)source.registers + group % 2;
        for (unsigned position = 0; position < source.positions; position += 2 * per_half, from += 2)
            UNROLLED
        for (unsigned i = 0; i < per_half; i++) {
            struct unit_line *lower = &lines[source.lines[position + i][group % 2]],
                             *upper = &lines[source.lines[position + per_half + i][group % 2]];
            UNROLLED
            for (int part = 0; part < LINE_PARTS; part++) {
                const vec pairs = (from->parts[part] ^ flipped) >> 8 * i;
                unit_split_lines(gfx11, type, is_b, pairs, lower, upper, part, &range);
                if (widens)
                    unit_widen(step_of(gfx11), is_b, pairs, lower, upper, part);
            }
        }
    }
    *least = range.least;
    return !any_mask16(too_large_factors(type, range));
}

ALWAYS_INLINE bool split(bool gfx11, bool is_b, const struct multiply *multiply, unsigned groups,
                         struct unit_line *lines, vec *least)
{
    const enum dot_type type = is_b ? multiply->plan->form.b : multiply->plan->form.a;
    if (!gfx11 && type == DOT_FP8)
        return split_as(false, DOT_FP8, is_b, multiply, groups, lines, least);
    if (!gfx11 && type == DOT_BF8)
        return split_as(false, DOT_BF8, is_b, multiply, groups, lines, least);
    return type == DOT_F16 ? split_as(gfx11, DOT_F16, is_b, multiply, groups, lines, least)
                           : split_as(gfx11, DOT_BF16, is_b, multiply, groups, lines, least);
}

ALWAYS_INLINE bool run_steps(bool gfx11, enum dot_type sum, int step, line *sums, const struct unit_line *a,
                             const struct unit_line *b, const line *picks)
{
    if (!gfx11 && picks)
        return tile_unit_steps(false, sum, step, sums, a, b, picks);
    return tile_unit_steps(gfx11, sum, step, sums, a, b, NULL);
}

/* False, with `sums` perhaps spoilt, if the operands are not moderate. */
ALWAYS_INLINE bool sum_moderate(bool gfx11, const struct multiply *multiply, const line *picks, line *sums)
{
    const struct matrix_form *form = &multiply->plan->form;
    const unsigned groups = gfx11 ? 1 : form->lanes / TILE;
    struct unit_line a[MAX_MODERATE_LINES], b[MAX_MODERATE_LINES];
    vec a_least, b_least;
    if ((gfx11 && !copies_agree(multiply)) || !unit_sums_are_moderate(sums) ||
        !split(gfx11, false, multiply, groups, a, &a_least) || !split(gfx11, true, multiply, groups, b, &b_least) ||
        (form->a == DOT_BF16 && !unit_products_are_large(a_least, b_least)))
        return false;
    if (!gfx11 && form->step == 8)
        return run_steps(false, DOT_F32, 8, sums, a, b, picks);
    const int step = step_of(gfx11);
    return form->d == DOT_F32   ? run_steps(gfx11, DOT_F32, step, sums, a, b, picks)
           : form->d == DOT_F16 ? run_steps(gfx11, DOT_F16, step, sums, a, b, picks)
                                : run_steps(gfx11, DOT_BF16, step, sums, a, b, picks);
}

/* Each way of summing keeps its large frame to itself. */
static __attribute__((noinline)) bool sum_moderate_gfx11(const struct multiply *multiply, line *sums)
{
    return sum_moderate(true, multiply, NULL, sums);
}

static __attribute__((noinline)) bool sum_moderate_gfx12(const struct multiply *multiply, const line *picks, line *sums)
{
    return sum_moderate(false, multiply, picks, sums);
}

ALWAYS_INLINE void sum_finite_as(const struct matrix_form *form, enum dot_type sum, line *sums,
                                 const struct factor_line *a, const struct factor_line *b, const line *picks)
{
    if (form->arithmetic == MATRIX_GFX11)
        tile_dot_steps(true, sum, 2, sums, a, b, picks, form->lanes / TILE);
    else if (sum == DOT_F32 && form->step == 8)
        tile_dot_steps(false, sum, 8, sums, a, b, picks, 1);
    else
        tile_dot_steps(false, sum, 4, sums, a, b, picks, 1);
}

static __attribute__((noinline)) bool sum_finite(const struct multiply *multiply, const line *picks, line *sums)
{
    const struct matrix_form *form = &multiply->plan->form;
    struct factor_line a[MAX_DOT_UNIT_LINES], b[MAX_DOT_UNIT_LINES];
    if (!HOST_NAME(unpack_dot_factor)(multiply, 0, a) || !HOST_NAME(unpack_dot_factor)(multiply, 1, b))
        return false;
    if (form->d == DOT_F32)
        sum_finite_as(form, DOT_F32, sums, a, b, picks);
    else if (form->d == DOT_F16)
        sum_finite_as(form, DOT_F16, sums, a, b, picks);
    else
        sum_finite_as(form, DOT_BF16, sums, a, b, picks);
    return true;
}

/* In wave32 gfx11's registers hold the rows in order, and sums in f32 cannot fail once they have begun. */
static bool sums_in_place(const struct matrix_plan *plan)
{
    const struct matrix_form *form = &plan->form;
    return form->replicated && plan->slots == 1 && form->d == DOT_F32 && !plan->c_is_constant && plan->c == plan->d &&
           !form->abs_c && !form->negate_c;
}

bool HOST_NAME(multiply_in_dot_unit)(const struct multiply *multiply)
{
    const struct matrix_plan *plan = multiply->plan;
    if (sums_in_place(plan) && sum_moderate_gfx11(multiply, line_at(multiply, plan->d, plan->d_rows[0])))
        return true;
    line sums[TILE], pick_lines[TILE + 1];
    const line *picks = plan->form.sparse ? pick_lines : NULL;
    if (picks)
        HOST_NAME(unpack_picks)(multiply, pick_lines);
    HOST_NAME(read_c)(multiply, sums);
    if (!(plan->form.replicated ? sum_moderate_gfx11(multiply, sums) : sum_moderate_gfx12(multiply, picks, sums))) {
        HOST_NAME(read_c)(multiply, sums);
        if (!sum_finite(multiply, picks, sums))
            return false;
    }
    HOST_NAME(write_d)(multiply, sums);
    return true;
}
