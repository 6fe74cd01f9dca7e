#include "emu/amdgpu/interpreter/matrix/plan.h"

#include "emu/amdgpu/interpreter/select.h"

/* The lanes that hold no element go to a spare line after the last. */
static void start_unpacking(struct unpacking *unpacking, struct ir_value registers, unsigned line_count)
{
    unpacking->registers = offset_of(registers);
    unpacking->line_count = line_count;
    memset(unpacking->lines, (uint8_t)line_count, sizeof unpacking->lines);
}

static void add_line(struct unpacking *unpacking, unsigned slots, struct matrix_place place, unsigned line)
{
    unpacking->lines[place.lane / WAVE_LANES * (MAX_K / slots) + place.position][place.lane / TILE % 2] = line;
    if (place.position >= unpacking->positions)
        unpacking->positions = place.position + 1;
}

/* gfx11 has a strip for each copy of its operands. */
static unsigned strip_count(const struct matrix_form *form, unsigned lines)
{
    return (form->replicated ? form->lanes : form->blocks * lines) / TILE;
}

static void plan_a(struct matrix_plan *plan, const struct ir_op *op)
{
    const struct matrix_form *form = &plan->form;
    const unsigned line_count = strip_count(form, form->rows) * form->products;
    start_unpacking(&plan->a, op->in[0], line_count);
    if (form->sparse) {
        start_unpacking(&plan->index, op->in[3], line_count);
        plan->index_registers = op->in[3].count;
    }
    for (unsigned line = 0; line < line_count; line++) {
        const unsigned row = line / form->products * (form->replicated ? 1 : TILE);
        const unsigned k = product_k(form, line % form->products);
        add_line(&plan->a, plan->slots, place_in_a(form, row / form->rows, row % form->rows, k), line);
        if (form->sparse) {
            struct matrix_place place = place_in_index(form, row, k);
            place.position -= form->index_shift / 2;
            add_line(&plan->index, plan->slots, place, line);
            plan->first_picks[line] = k / 2 * 4;
        }
    }
}

static void plan_b(struct matrix_plan *plan, const struct ir_op *op, unsigned depth)
{
    const struct matrix_form *form = &plan->form;
    start_unpacking(&plan->b, op->in[1], strip_count(form, form->columns) * depth);
    for (unsigned line = 0; line < plan->b.line_count; line++) {
        const unsigned strip = line / depth, column = form->replicated ? 0 : strip * TILE;
        struct matrix_place place = place_in_b(form, column / form->columns, strip,
                                               form->sparse ? line % depth : product_k(form, line % depth));
        place.lane += column % form->columns;
        add_line(&plan->b, plan->slots, place, line);
    }
}

static struct line_place sum_line(const struct matrix_form *form, enum dot_type type, unsigned row, unsigned column)
{
    struct matrix_place place = place_of_row(form, type, row / form->rows, row % form->rows);
    place.lane += column;
    return line_place_of(place, dot_type_bits(type));
}

static void plan_tiles(struct matrix_plan *plan, unsigned depth)
{
    const struct matrix_form *form = &plan->form;
    const unsigned across = (form->columns + TILE - 1) / TILE, down = (form->rows + TILE - 1) / TILE;
    plan->tiles = form->blocks * form->rows / TILE * across;
    for (unsigned tile = 0; tile < plan->tiles; tile++) {
        const unsigned strip = tile / across, column = tile % across * TILE;
        plan->strips[tile].a = strip * form->products;
        plan->strips[tile].b = (strip / down * across + tile % across) * depth;
        for (unsigned row = 0; row < TILE; row++) {
            plan->c_rows[tile * TILE + row] = sum_line(form, form->c, strip * TILE + row, column);
            plan->d_rows[tile * TILE + row] = sum_line(form, form->d, strip * TILE + row, column);
        }
    }
}

void HOST_NAME(plan_matrix)(struct matrix_plan *plan, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    struct matrix_form *form = &plan->form;
    *form = matrix_form_of(operation, instruction_of(op)->features);
    plan->step = mfma_step_of(form);
    plan->sum_registers = operation->dst.count;
    plan->mode = mode_of(op);
    plan->pc = op->pc;
    plan->slots = form->lanes / WAVE_LANES;
    plan->c_is_constant = op->in[2].file != IR_VECTOR;
    plan->c_constant = operation->src[2].value;
    plan->c = plan->c_is_constant ? 0 : offset_of(op->in[2]);
    plan->d = offset_of(op->out[0]);
    if (form->arithmetic == MATRIX_INTEGER) {
        form->clamp |= form->clamps_on_overflow_mode && plan->mode.saturate_f16;
        form->step = form->clamp ? form->step : form->products;
    }

    const unsigned depth = form->sparse ? 2 * form->products : form->products;
    plan_a(plan, op);
    plan_b(plan, op, depth);
    plan_tiles(plan, depth);
    for (unsigned k = 0; k < F64_PRODUCTS && form->a == DOT_F64; k++)
        plan->wide_factors[k] = line_place_of(place_in_a(form, 0, 0, k), 64);
    for (unsigned i = 0; i < 2 && form->scale_span; i++)
        plan->scales[i] =
            (struct scale_source){offset_of(op->in[3 + i]), op->in[3 + i].file == IR_VECTOR, operation->src[3 + i]};
    for (unsigned lane = 0; lane < form->lanes; lane++) {
        plan->broadcasts[0][lane] = broadcast_a_lane(form, lane);
        plan->broadcasts[1][lane] = broadcast_b_lane(form, lane);
    }
}
