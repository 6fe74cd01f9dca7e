#include "emu/amdgpu/check/matrix.h"

#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/reference/matrix_layout.h"

enum { HALF_BITS = 16, MAX_MATRIX_VGPRS = 32 };

/* For each 16 bits of an operand, the lanes in which any is undefined. */
struct matrix_taint {
    wave_mask lanes[2 * MAX_MATRIX_VGPRS];
    bool has_any;
};

static struct use half_of_register(const struct amdgpu_operand *operand, unsigned number)
{
    return (struct use){(uint16_t)(FIRST_VGPR + operand->index + number / 2), number % 2 ? HALF_HIGH : HALF_LOW};
}

static void read_taint(struct wave_shadow *wave, const struct checked_insn *insn, unsigned source,
                       struct matrix_taint *taint, struct origin *origin)
{
    const struct amdgpu_operand *operand = &insn->decoded.operations[0].src[source];
    *taint = (struct matrix_taint){0};
    for (unsigned i = 0; operand->kind == OPERAND_VGPR && i < 2u * operand->count; i++)
        for (unsigned half = 0; half < wave->halves; half++) {
            const struct use use = half_of_register(operand, i);
            const wave_mask lanes = undefined_lanes(wave + half, use, ALL_LANES);
            if (!lanes)
                continue;
            taint->lanes[i] |= lanes << half * WAVE_LANES;
            taint->has_any = true;
            *origin = origin_of(shadow_of(wave + half, use.reg), insn, use.reg);
        }
}

/* The lanes in which any of `count` elements from `position` on is undefined. */
static wave_mask lanes_at(const struct matrix_taint *taint, enum dot_type type, unsigned position, unsigned count)
{
    const unsigned bits = dot_type_bits(type);
    wave_mask lanes = 0;
    for (unsigned i = position * bits / HALF_BITS;
         i * HALF_BITS < (position + count) * bits && i < ARRAY_LEN(taint->lanes); i++)
        lanes |= taint->lanes[i];
    return lanes;
}

/* How many elements along K lie side by side in one lane. */
static unsigned run_of(const struct matrix_form *form, struct matrix_runs runs, unsigned depth)
{
    return form->replicated || runs.length > depth ? depth : runs.length;
}

static bool is_row_undefined(const struct matrix_form *form, const struct matrix_taint *a, unsigned block, unsigned row)
{
    const unsigned run = run_of(form, form->a_runs, form->products);
    for (unsigned k = 0; a->has_any && k < form->products; k += run) {
        const struct matrix_place place = place_in_a(form, block, row, k);
        if (lanes_at(a, form->a, place.position, run) >> broadcast_a_lane(form, place.lane) & 1)
            return true;
    }
    return false;
}

static wave_mask undefined_columns(const struct matrix_form *form, const struct matrix_taint *b, unsigned block,
                                   unsigned row)
{
    const unsigned depth = form->products << form->sparse, run = run_of(form, form->b_runs, depth);
    wave_mask columns = 0;
    for (unsigned k = 0; b->has_any && k < depth; k += run) {
        const struct matrix_place place = place_in_b(form, block, row, k);
        const wave_mask lanes = lanes_at(b, form->b, place.position, run);
        for (unsigned column = 0; lanes && column < form->columns; column++)
            columns |= (lanes >> broadcast_b_lane(form, place.lane + column) & 1) << column;
    }
    return columns;
}

static void taint_block(const struct matrix_form *form, const struct matrix_taint sources[3], unsigned block,
                        struct matrix_taint *d)
{
    const unsigned width = dot_type_bits(form->d) / HALF_BITS;
    wave_mask from_b = 0;
    for (unsigned row = 0; row < form->rows; row++) {
        const struct matrix_place in_c = place_of_row(form, form->c, block, row);
        const struct matrix_place in_d = place_of_row(form, form->d, block, row);
        from_b = row == 0 || form->replicated ? undefined_columns(form, &sources[1], block, row) : from_b;
        const wave_mask from_a = is_row_undefined(form, &sources[0], block, row) ? WHOLE_MASK : 0;
        const wave_mask from_c = lanes_at(&sources[2], form->c, in_c.position, 1) >> in_c.lane;
        for (unsigned i = 0; i < width; i++)
            d->lanes[in_d.position * width + i] |= ((from_a | from_b | from_c) & low_bits(form->columns)) << in_d.lane;
    }
}

void follow_matrix(struct wave_shadow *wave, const struct checked_insn *insn)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    struct matrix_taint sources[3], d = {0};
    struct origin origin = {0};
    for (unsigned i = 0; i < ARRAY_LEN(sources); i++)
        read_taint(wave, insn, i, &sources[i], &origin);
    if (!origin.insn || invalid_matrix_field(operation)) {
        define_all_results(wave, insn);
        return;
    }
    const struct matrix_form form = matrix_form_of(operation, insn->decoded.features);
    for (unsigned block = 0; block < form.blocks; block++)
        taint_block(&form, sources, block, &d);
    for (unsigned i = 0; i < 2u * operation->dst.count; i++)
        for (unsigned half = 0; half < wave->halves; half++)
            write_result(wave + half, half_of_register(&operation->dst, i), ALL_LANES, half_of_mask(d.lanes[i], half),
                         origin);
}
