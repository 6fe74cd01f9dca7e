/* The fast path for the matrix instructions: unpack A and B to lines, multiply tiles, pack D. */
#include "emu/amdgpu/interpreter/matrix/dot_unit.h"
#include "emu/amdgpu/interpreter/matrix/integers.h"
#include "emu/amdgpu/interpreter/matrix/mfma.h"
#include "emu/amdgpu/interpreter/select.h"

#include <stdlib.h>

enum { MAX_A_LINES = 2 * MAX_K };

struct operands {
    line a[MAX_A_LINES], b[MAX_K];
    const line *picks;
};

/* Adds the products of the step from `first` on to one tile of sums. */
static void multiply_add(const struct matrix_plan *plan, const struct operands *operands, unsigned tile, unsigned first,
                         line *sums)
{
    const struct matrix_form *form = &plan->form;
    const unsigned at = plan->strips[tile].a + first;
    const line *a = &operands->a[at], *b = &operands->b[plan->strips[tile].b];
    const struct tile_rows rows = consecutive_rows(sums);
    if (operands->picks)
        tile_multiply_add(rows, rows, false, a, b, operands->picks + at, 1, form->step);
    else if (form->replicated && plan->slots == 1)
        tile_multiply_add(rows, rows, false, a, b + first, NULL, 2, form->step);
    else if (form->replicated)
        tile_multiply_add(rows, rows, false, a, b + first, NULL, 4, form->step);
    else
        tile_multiply_add(rows, rows, false, a, b + first, NULL, 1, form->step);
}

static void sum_integers(const struct matrix_plan *plan, const struct operands *operands, unsigned tile, line *sums)
{
    for (unsigned first = 0; first < plan->form.products; first += plan->form.step) {
        line products[TILE] = {0};
        multiply_add(plan, operands, tile, first, products);
        for (int row = 0; row < TILE; row++)
            UNROLLED
        for (int part = 0; part < LINE_PARTS; part++)
            sums[row].parts[part] =
                tile_add_integer(sums[row].parts[part], products[row].parts[part], plan->form.clamp);
    }
}

static void sum_scaled(const struct multiply *multiply, const struct operands *operands, unsigned tile, line *sums)
{
    const struct matrix_form *form = &multiply->plan->form;
    vec totals[TILE][2 * LINE_PARTS];
    for (int row = 0; row < TILE; row++)
        UNROLLED
    for (int i = 0; i < 2 * LINE_PARTS; i++)
        totals[row][i] = f64_from_f32(sums[row].parts[i / 2], i % 2);
    for (unsigned span = 0; span < form->products / form->step; span++) {
        line products[TILE] = {0};
        multiply_add(multiply->plan, operands, tile, span * form->step, products);
        line a_scales = HOST_NAME(read_scales)(multiply, 0, tile, span);
        line b_scales = HOST_NAME(read_scales)(multiply, 1, 0, span);
        for (int row = 0; row < TILE; row++)
            UNROLLED
        for (int i = 0; i < 2 * LINE_PARTS; i++) {
            vec scale =
                mul_f64(splat_f64(f32_from_bits(a_scales.u32[row])), f64_from_f32(b_scales.parts[i / 2], i % 2));
            totals[row][i] = fma_f64(f64_from_f32(products[row].parts[i / 2], i % 2), scale, totals[row][i]);
        }
    }
    for (int row = 0; row < TILE; row++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++)
        sums[row].parts[part] = f32_from_f64(totals[row][2 * part], totals[row][2 * part + 1]);
}

static void negate_products(const struct matrix_form *form, line *a)
{
    for (unsigned k = 0; k < form->products; k++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++)
        a[k].parts[part] ^= form->negate_product[k % 2] ? DOT_SIGN : 0;
}

/* Each way of summing keeps its large frame to itself. */
static __attribute__((noinline)) void sum_in_f32(const struct multiply *multiply, const line *picks, line *sums)
{
    const struct matrix_plan *plan = multiply->plan;
    const struct matrix_form *form = &plan->form;
    struct operands operands;
    operands.picks = picks;
    HOST_NAME(unpack_factors)(multiply, operands.a, operands.b);
    if (form->negate_product[0] || form->negate_product[1])
        negate_products(form, operands.a);
    for (unsigned tile = 0; tile < plan->tiles; tile++)
        if (form->arithmetic == MATRIX_INTEGER)
            sum_integers(plan, &operands, tile, &sums[tile * TILE]);
        else if (form->arithmetic == MATRIX_SCALED)
            sum_scaled(multiply, &operands, tile, &sums[tile * TILE]);
        else
            multiply_add(plan, &operands, tile, 0, &sums[tile * TILE]);
}

static __attribute__((noinline)) bool multiply_in_wave(const struct multiply *multiply)
{
    const struct matrix_form *form = &multiply->plan->form;
    line sums[MAX_SUM_LINES], pick_lines[MAX_K / 2];
    const line *picks = form->sparse ? pick_lines : NULL;
    if (picks)
        HOST_NAME(unpack_picks)(multiply, pick_lines);
    HOST_NAME(read_c)(multiply, sums);
    sum_in_f32(multiply, picks, sums);
    HOST_NAME(write_d)(multiply, sums);
    return true;
}

/* False, with nothing written, if the reference must do it. */
typedef bool wave_multiplier(const struct multiply *multiply);

static wave_multiplier *multiplier_of(const struct matrix_form *form)
{
    if (form->d == DOT_F64)
        return HOST_NAME(multiply_f64);
    if (form->arithmetic == MATRIX_GFX11 || form->arithmetic == MATRIX_GFX12)
        return HOST_NAME(multiply_in_dot_unit);
    return form->is_mfma && form->d == DOT_F32 ? HOST_NAME(multiply_in_matrix_core) : multiply_in_wave;
}

static const struct uop *run_matrix(struct gang *gang, const struct uop *uop)
{
    const struct matrix_plan *plan = uop->data;
    wave_multiplier *const multiply_wave = multiplier_of(&plan->form);
    slot_set rare = 0;
    for (slot_set rest = lower_slots(gang, gang->active); rest;) {
        const struct multiply multiply = {plan, gang, take_lowest(&rest)};
        rare |= (slot_set)!multiply_wave(&multiply) << multiply.slot;
    }
    if (rare && !gang_execute_by_reference(gang, rare, plan->pc))
        return NULL;
    NEXT(gang, uop);
}

static const struct uop *run_plain_integers(struct gang *gang, const struct uop *uop)
{
    for (slot_set rest = lower_slots(gang, gang->active); rest;) {
        const struct multiply multiply = {uop->data, gang, take_lowest(&rest)};
        if (!HOST_NAME(multiply_integers)(&multiply))
            multiply_in_wave(&multiply);
    }
    NEXT(gang, uop);
}

/* Rows R and R + 8 share a register. */
ALWAYS_INLINE struct tile_rows gfx1250_rows(vreg *registers)
{
    line *first = (line *)registers;
    return (struct tile_rows){{first, first + 8, first + 1, first + 9}, 2};
}

static __attribute__((noinline)) void chain_in_wave(struct gang *gang, unsigned slot, const struct matrix_plan *plan)
{
    const struct multiply multiply = {plan, gang, slot};
    line a[MAX_K], b[MAX_K];
    HOST_NAME(unpack_factors)(&multiply, a, b);
    tile_multiply_add(gfx1250_rows(gang_vgpr(gang, slot, plan->d)), gfx1250_rows(gang_vgpr(gang, slot, plan->c)), true,
                      a, b, NULL, 1, plan->form.step);
}

/* gfx1250's usual form, whose sums go straight from C to the host's registers, and from there to D. */
static const struct uop *run_plain_chain(struct gang *gang, const struct uop *uop)
{
    for (slot_set rest = gang->active; rest;)
        chain_in_wave(gang, take_lowest(&rest), uop->data);
    NEXT(gang, uop);
}

static bool is_plain_chain(const struct matrix_plan *plan)
{
    const struct matrix_form *form = &plan->form;
    const bool spares_c =
        plan->d == plan->c || abs(plan->d - plan->c) >= vgpr_offset(TILE / 2); /* until it has been read */
    return spares_c && form->arithmetic == MATRIX_CHAIN && form->c == DOT_F32 && form->d == DOT_F32 &&
           plan->tiles == 1 && !form->sparse && !plan->c_is_constant && !form->abs_c && !form->negate_c &&
           !form->negate_product[0] && !form->negate_product[1];
}

void HOST_NAME(select_matrix)(struct selector *selector, const struct ir_op *op)
{
    struct matrix_plan *plan = code_cache_allocate(selector->cache, sizeof *plan);
    HOST_NAME(plan_matrix)(plan, op);
    uop_handler *handler = is_plain_chain(plan) ? run_plain_chain : run_matrix;
    if (HOST_NAME(is_plain_integer_product)(plan))
        handler = run_plain_integers;
    code_cache_emit(selector->cache, handler)->data = plan;
}
