/* The reference for the matrix instructions: one element of D at a time. */
#include "emu/amdgpu/reference/matrix.h"

#include "emu/amdgpu/reference/matrix_layout.h"
#include "semantics/reference/amdgpu/float_dot.h"

/* A constant stands for every element. */
static uint32_t read_element(const struct wave *wave, const struct amdgpu_operand *operand, unsigned bits,
                             unsigned line, struct matrix_place place)
{
    if (operand->kind != OPERAND_VGPR)
        return bit_field(wave_read_scalar(wave, operand), 0, bits);
    unsigned lane = line + TILE * place.half, first = place.position * bits;
    const vreg *registers = &wave->vgprs[operand->index + first / 32];
    uint64_t both = registers[0].u32[lane] | (first % 32 + bits > 32 ? (uint64_t)registers[1].u32[lane] << 32 : 0);
    return bit_field(both, first % 32, bits);
}

static void write_element(struct wave *wave, const struct amdgpu_operand *operand, unsigned bits, unsigned line,
                          struct matrix_place place, uint32_t value)
{
    unsigned lane = line + TILE * place.half;
    if (bits == 16)
        wave->vgprs[operand->index + place.position / 2].u16[2 * lane + place.position % 2] = value;
    else
        wave->vgprs[operand->index + place.position].u32[lane] = value;
}

/* One row of A, and for each of its elements the place in B that it meets. */
struct row {
    unsigned number;
    uint32_t a[MAX_K];
    struct matrix_place in_b[MAX_K];
};

/* Each pair of a sparse row's elements picks two of four rows of B. */
static unsigned dense_k(const struct wave *wave, const struct amdgpu_operand *index, const struct matrix_form *form,
                        unsigned row, unsigned k)
{
    struct matrix_place place = place_in_runs(k, form->index_run);
    place.position += form->index_shift / 2;
    return k / 2 * 4 + (place.position < index->count * 16u ? read_element(wave, index, 2, row, place) : 0);
}

static void read_row(const struct wave *wave, const struct amdgpu_operation *operation, const struct matrix_form *form,
                     struct row *row)
{
    unsigned bits = dot_type_bits(form->a);
    for (unsigned k = 0; k < form->products; k++) {
        struct matrix_place in_a = {row->number % 2, k};
        row->in_b[k] = in_a;
        if (!form->replicated) {
            in_a = place_in_runs(k + row->number / TILE * form->products, form->a_run);
            row->in_b[k] =
                place_in_runs(form->sparse ? dense_k(wave, &operation->src[3], form, row->number, k) : k, form->b_run);
        }
        row->a[k] = read_element(wave, &operation->src[0], bits, row->number % TILE, in_a) ^
                    (uint32_t)form->negate_product[k % 2] << (bits - 1);
    }
}

static uint32_t integer_sum(const struct matrix_form *form, const uint32_t *a, const uint32_t *b, uint32_t acc)
{
    unsigned bits = dot_type_bits(form->a);
    int64_t sum = (int32_t)acc;
    for (unsigned k = 0; k < form->products; k++) {
        sum += (form->a_signed ? sign_extend(a[k], bits) : a[k]) * (form->b_signed ? sign_extend(b[k], bits) : b[k]);
        if (form->clamp && (k + 1) % form->step == 0)
            sum = sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum;
    }
    return (uint32_t)sum;
}

/* A VGPR has a byte for each block. Any other operand has one byte for them all. */
static uint64_t read_scales(const struct wave *wave, const struct amdgpu_operand *operand, unsigned lane,
                            enum scale_type type)
{
    static const uint8_t one[] = {[SCALE_E8M0] = 0x7f, [SCALE_E5M3] = 0x78, [SCALE_E4M3] = 0x38};
    if (operand->kind != OPERAND_VGPR)
        return (is_neutral_scale(operand) ? one[type] : (uint8_t)wave_read_scalar(wave, operand)) *
               UINT64_C(0x0101010101010101);
    return wave_read_lane(wave, operand, 0, lane) |
           (operand->count > 1 ? (uint64_t)wave_read_lane(wave, operand, 1, lane) << 32 : 0);
}

static struct dot_scales scales_of(const struct wave *wave, const struct amdgpu_operation *operation,
                                   const struct matrix_form *form, unsigned row, unsigned column)
{
    const struct amdgpu_matrix_fields *fields = &operation->matrix;
    unsigned a_lane = form->tiles > 1 ? row : row + TILE * fields->a_scale_row;
    return (struct dot_scales){
        read_scales(wave, &operation->src[3], a_lane, fields->a_scale_format),
        read_scales(wave, &operation->src[4], column + TILE * fields->b_scale_row, fields->b_scale_format),
        fields->a_scale_format,
        fields->b_scale_format,
        form->step,
    };
}

static uint32_t result_at(const struct wave *wave, const struct amdgpu_operation *operation,
                          const struct matrix_form *form, const struct row *row, unsigned column)
{
    uint32_t b[MAX_K], sign = 1u << (dot_type_bits(form->c) - 1);
    for (unsigned k = 0; k < form->products; k++)
        b[k] = read_element(wave, &operation->src[1], dot_type_bits(form->b), column, row->in_b[k]);
    uint32_t acc = read_element(wave, &operation->src[2], dot_type_bits(form->c), column,
                                place_of_row(form, form->c, row->number));
    acc = (form->abs_c ? acc & ~sign : acc) ^ (form->negate_c ? sign : 0);

    bool saturate = wave_alu_mode(wave).saturate_f16;
    struct dot_chain chain = {form->a, form->b, form->c, form->d, form->products, saturate};
    switch (form->arithmetic) {
    case MATRIX_INTEGER: return integer_sum(form, row->a, b, acc);
    case MATRIX_CHAIN: return ref_dot_chain(chain, row->a, b, acc);
    case MATRIX_SCALED:
        return ref_dot_scaled(chain, scales_of(wave, operation, form, row->number, column), row->a, b, acc);
    default: break;
    }
    struct dot_step step = {form->a, form->b, form->d, form->step, form->arithmetic == MATRIX_GFX11, saturate};
    for (unsigned k = 0; k < form->products; k += form->step)
        acc = ref_dot_step(step, row->a + k, b + k, acc);
    return acc;
}

bool matrix_fields_are_valid(const struct amdgpu_operation *operation)
{
    const struct amdgpu_matrix_fields *fields = &operation->matrix;
    return fields->a_format <= DOT_FP4 && fields->b_format <= DOT_FP4 && fields->a_scale_format <= SCALE_E4M3 &&
           fields->b_scale_format <= SCALE_E4M3;
}

bool execute_matrix(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = &instruction->operations[0];
    if (!matrix_fields_are_valid(operation))
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "invalid matrix or scale format");
    struct matrix_form form = matrix_form_of(operation, instruction->features);

    uint32_t results[MAX_TILES * TILE][TILE]; /* D may overlap any source */
    struct row row;
    for (row.number = 0; row.number < form.tiles * TILE; row.number++) {
        read_row(wave, operation, &form, &row);
        for (unsigned column = 0; column < TILE; column++)
            results[row.number][column] = result_at(wave, operation, &form, &row, column);
    }
    for (unsigned number = 0; number < form.tiles * TILE; number++)
        for (unsigned column = 0; column < TILE; column++)
            write_element(wave, &operation->dst, dot_type_bits(form.d), column, place_of_row(&form, form.d, number),
                          results[number][column]);
    return true;
}

bool execute_lone_scale_prefix(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    (void)instruction;
    return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE,
                     "a scale prefix must be followed by a WMMA that takes scales");
}
