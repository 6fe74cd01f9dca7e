/* The reference for the matrix instructions: one element of D at a time. */
#include "emu/amdgpu/reference/matrix.h"

#include "emu/amdgpu/reference/matrix_layout.h"
#include "semantics/reference/amdgpu/float_dot.h"
#include "semantics/reference/amdgpu/mfma.h"

struct multiply {
    struct wave *wave;
    const struct amdgpu_operation *operation;
    struct matrix_form form;
};

/* A constant stands for every element. */
static uint64_t read_element(const struct multiply *multiply, unsigned source, unsigned bits, struct matrix_place place)
{
    const struct amdgpu_operand *operand = &multiply->operation->src[source];
    if (operand->kind != OPERAND_VGPR)
        return bit_field(wave_read_scalar(multiply->wave, operand), 0, bits);
    const unsigned first = place.position * bits, vgpr = operand->index + first / 32;
    uint64_t both = *wave_lane(multiply->wave, vgpr, place.lane);
    if (first % 32 + bits > 32)
        both |= (uint64_t)*wave_lane(multiply->wave, vgpr + 1, place.lane) << 32;
    return bit_field(both, first % 32, bits);
}

static void write_element(const struct multiply *multiply, struct matrix_place place, uint64_t value)
{
    const unsigned bits = dot_type_bits(multiply->form.d), first = place.position * bits;
    const unsigned vgpr = multiply->operation->dst.index + first / 32;
    uint32_t *word = wave_lane(multiply->wave, vgpr, place.lane);
    *word = bits == 16 ? (*word & 0xffff0000 >> first % 32) | value << first % 32 : value;
    if (bits == 64)
        *wave_lane(multiply->wave, vgpr + 1, place.lane) = value >> 32;
}

static struct matrix_place in_column(struct matrix_place place, unsigned column)
{
    return (struct matrix_place){place.lane + column, place.position};
}

/* One row of A in the order of summing, and for each of its elements the place in B that it meets. */
struct row {
    unsigned block, number;
    uint64_t a[MAX_K];
    struct matrix_place in_b[MAX_K];
};

/* Each pair of a sparse row's elements picks two of four rows of B. */
static unsigned dense_k(const struct multiply *multiply, unsigned row, unsigned k)
{
    if (!multiply->form.sparse)
        return k;
    const struct matrix_place place = place_in_index(&multiply->form, row, k);
    const bool is_held = place.position < multiply->operation->src[3].count * 16u;
    return k / 2 * 4 + (is_held ? read_element(multiply, 3, 2, place) : 0);
}

static void read_row(const struct multiply *multiply, struct row *row)
{
    const struct matrix_form *form = &multiply->form;
    const unsigned bits = dot_type_bits(form->a);
    for (unsigned i = 0; i < form->products; i++) {
        const unsigned k = product_k(form, i);
        struct matrix_place in_a = place_in_a(form, row->block, row->number, k);
        in_a.lane = broadcast_a_lane(form, in_a.lane);
        row->a[i] = read_element(multiply, 0, bits, in_a) ^ (uint64_t)form->negate_product[k % 2] << (bits - 1);
        row->in_b[i] = place_in_b(form, row->block, row->number, dense_k(multiply, row->number, k));
    }
}

static uint64_t read_b(const struct multiply *multiply, const struct row *row, unsigned column, unsigned i)
{
    struct matrix_place place = in_column(row->in_b[i], column);
    place.lane = broadcast_b_lane(&multiply->form, place.lane);
    return read_element(multiply, 1, dot_type_bits(multiply->form.b), place);
}

/* A row of A (0) and a column of B (1). */
struct factors {
    unsigned lines[2];
    uint32_t a[MAX_K], b[MAX_K];
};

static uint8_t read_scale(const struct multiply *multiply, const struct factors *factors, unsigned factor, unsigned k)
{
    const struct matrix_form *form = &multiply->form;
    const struct amdgpu_operand *operand = &multiply->operation->src[3 + factor];
    if (!form->scale_span)
        return E8M0_ONE;
    if (operand->kind != OPERAND_VGPR)
        return scalar_scale(form, factor, operand, wave_read_scalar(multiply->wave, operand));
    return read_element(multiply, 3 + factor, 8,
                        place_of_scale(form, factor, factors->lines[factor], k / form->scale_span));
}

static struct dot_scales scales_of(const struct multiply *multiply, const struct factors *factors)
{
    const struct matrix_form *form = &multiply->form;
    struct dot_scales scales = {0, 0, form->scales[0].type, form->scales[1].type, form->scale_span};
    for (unsigned k = 0, shift = 0; k < form->products; k += form->scale_span, shift += 8) {
        scales.a |= (uint64_t)read_scale(multiply, factors, 0, k) << shift;
        scales.b |= (uint64_t)read_scale(multiply, factors, 1, k) << shift;
    }
    return scales;
}

static uint32_t integer_step(const struct matrix_form *form, const uint32_t *a, const uint32_t *b, uint32_t acc,
                             bool clamp)
{
    const unsigned bits = dot_type_bits(form->a);
    int64_t sum = (int32_t)acc;
    for (unsigned k = 0; k < form->step; k++)
        sum += (form->a_signed ? sign_extend(a[k], bits) : a[k]) * (form->b_signed ? sign_extend(b[k], bits) : b[k]);
    return (uint32_t)(!clamp ? sum : sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum);
}

/* Adds the products of the step that starts at `k`. */
static uint32_t take_step(const struct multiply *multiply, const struct factors *factors, unsigned k, uint32_t acc,
                          struct alu_mode mode)
{
    const struct matrix_form *form = &multiply->form;
    const uint32_t *a = factors->a + k, *b = factors->b + k;
    switch (form->arithmetic) {
    case MATRIX_INTEGER:
        return integer_step(form, a, b, acc, form->clamp || (form->clamps_on_overflow_mode && mode.saturate_f16));
    case MATRIX_FMA:
        for (unsigned i = 0; i < form->step; i++)
            acc = ref_mfma_f32(a[i], b[i], acc, mode);
        return acc;
    case MATRIX_EXACT: return ref_mfma_exact(form->a, form->step, a, b, acc);
    case MATRIX_PAIRWISE: return ref_mfma_pairwise(form->a, form->step, a, b, acc);
    case MATRIX_ALIGNED:
        return ref_mfma_aligned(mfma_step_of(form),
                                (struct mfma_factors){form->a, a, read_scale(multiply, factors, 0, k)},
                                (struct mfma_factors){form->b, b, read_scale(multiply, factors, 1, k)}, acc, mode);
    default:
        return ref_dot_step((struct dot_step){form->a, form->b, form->d, form->step, form->arithmetic == MATRIX_GFX11,
                                              mode.saturate_f16},
                            a, b, acc);
    }
}

static uint32_t sum_factors(const struct multiply *multiply, const struct factors *factors, uint32_t acc)
{
    const struct matrix_form *form = &multiply->form;
    const struct alu_mode mode = wave_alu_mode(multiply->wave);
    const struct dot_chain chain = {form->a, form->b, form->c, form->d, form->products, mode.saturate_f16};
    if (form->arithmetic == MATRIX_CHAIN)
        return ref_dot_chain(chain, factors->a, factors->b, acc);
    if (form->arithmetic == MATRIX_SCALED)
        return ref_dot_scaled(chain, scales_of(multiply, factors), factors->a, factors->b, acc);
    for (unsigned k = 0; k < form->products; k += form->step)
        acc = take_step(multiply, factors, k, acc, mode);
    return acc;
}

static uint64_t result_at(const struct multiply *multiply, const struct row *row, unsigned column)
{
    const struct matrix_form *form = &multiply->form;
    const uint64_t sign = UINT64_C(1) << (dot_type_bits(form->c) - 1);
    uint64_t acc = read_element(multiply, 2, dot_type_bits(form->c),
                                in_column(place_of_row(form, form->c, row->block, row->number), column));
    acc = (form->abs_c ? acc & ~sign : acc) ^ (form->negate_c ? sign : 0);
    if (form->d == DOT_F64) {
        for (unsigned i = 0; i < form->products; i++)
            acc = ref_mfma_f64(row->a[i], read_b(multiply, row, column, i), acc);
        return acc;
    }
    struct factors factors;
    factors.lines[0] = row->number;
    factors.lines[1] = column;
    for (unsigned i = 0; i < form->products; i++) {
        factors.a[i] = row->a[i];
        factors.b[i] = read_b(multiply, row, column, i);
    }
    return sum_factors(multiply, &factors, acc);
}

bool execute_matrix(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = &instruction->operations[0];
    const char *invalid = invalid_matrix_field(operation);
    if (invalid)
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "invalid %s", invalid);
    const struct multiply multiply = {wave, operation, matrix_form_of(operation, instruction->features)};
    const struct matrix_form *form = &multiply.form;

    uint64_t results[MAX_SUMS] = {0}, *result = results; /* D may overlap any source */
    struct row row;
    for (row.block = 0; row.block < form->blocks; row.block++)
        for (row.number = 0; row.number < form->rows; row.number++) {
            read_row(&multiply, &row);
            for (unsigned column = 0; column < form->columns; column++)
                *result++ = result_at(&multiply, &row, column);
        }
    result = results;
    for (unsigned i = 0; i < form->blocks * form->rows; i++)
        for (unsigned column = 0; column < form->columns; column++)
            write_element(&multiply, in_column(place_of_row(form, form->d, i / form->rows, i % form->rows), column),
                          *result++);
    return true;
}

bool execute_lone_scale_prefix(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    (void)instruction;
    return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE,
                     "a scale prefix must be followed by a matrix instruction that takes scales");
}
