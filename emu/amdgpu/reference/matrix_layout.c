#include "emu/amdgpu/reference/matrix_layout.h"

#include "emu/amdgpu/reference/matrix_shapes.h"

static unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }
static unsigned groups_of(const struct matrix_form *form) { return form->lanes / (form->columns * form->blocks); }
static struct matrix_runs runs_of(unsigned length) { return (struct matrix_runs){length, false}; }

static void describe_gfx11(struct matrix_form *form, const struct amdgpu_operation *operation)
{
    form->arithmetic = MATRIX_GFX11;
    form->replicated = true;
    form->step = form->a == DOT_I4 ? 4 : 2;
    form->sum_runs = runs_of(1);
    form->result_half = operation->op_sel >> 2 & 1;
}

/* A wave64 moves the later registers of a wave32 to its upper lanes, unless there is only one. */
static struct matrix_runs gfx12_runs(const struct matrix_form *form, unsigned length, unsigned elements, unsigned bits)
{
    const bool is_split = form->lanes == 64 && 2 * length == elements && length * bits > 32;
    return (struct matrix_runs){is_split ? length / 2 : length, is_split};
}

/* In wave32 the halves of the wave take turns to supply a step. */
static void describe_gfx12(struct matrix_form *form, const struct amdgpu_operation *operation)
{
    const unsigned bits = dot_type_bits(form->a), spread = form->sparse ? 2 : 1;
    form->arithmetic = MATRIX_GFX12;
    form->step = bits == 16 ? 4 : form->products / 2;
    form->a_runs = form->index_runs = gfx12_runs(form, form->step, form->products, bits);
    form->b_runs = gfx12_runs(form, spread * form->step, spread * form->products, bits);
    form->sum_runs = gfx12_runs(form, TILE / 2, TILE, 32);
    const unsigned index_bits = 2 * (form->lanes == 64 ? form->a_runs.length : form->products / 2);
    form->index_shift =
        form->lanes == 64 ? operation->matrix.index_key * index_bits % 32 : (operation->matrix.index_key & 1) * 16;
    if (bits == 8) /* gfx1201 ignores these with 8-bit factors */
        form->abs_c = form->negate_c = false;
}

static unsigned gfx1250_run(enum dot_type type)
{
    return type == DOT_F32 ? 2 : dot_type_bits(type) < 8 ? 32 : 128 / dot_type_bits(type);
}

static void describe_gfx1250(struct matrix_form *form, const struct amdgpu_matrix_fields *fields)
{
    form->arithmetic = form->scale_span ? MATRIX_SCALED : MATRIX_CHAIN;
    form->step = form->scale_span ? form->scale_span : form->products;
    form->a_runs = runs_of(gfx1250_run(form->a));
    form->b_runs = runs_of(form->sparse ? 2 * form->a_runs.length : gfx1250_run(form->b));
    form->index_runs = runs_of(form->products / 2);
    form->sum_runs = runs_of(TILE / 2);
    form->index_shift = (fields->index_key & 1) * (2 * form->products == MAX_K ? 32 : 16);
    form->scales[0] = (struct matrix_scale){fields->a_scale_format, form->rows > TILE ? 0 : fields->a_scale_row};
    form->scales[1] = (struct matrix_scale){fields->b_scale_format, fields->b_scale_row};
}

static void read_wmma_modifiers(struct matrix_form *form, const struct amdgpu_operation *operation)
{
    const struct amdgpu_operand *a = &operation->src[0], *b = &operation->src[1], *c = &operation->src[2];
    if (form->d == DOT_I32) {
        form->a_signed = a->neg;
        form->b_signed = b->neg;
        form->clamp = operation->clamp;
        return;
    }
    if (dot_type_bits(form->a) >= 16) {
        form->negate_product[0] = a->neg != b->neg;
        form->negate_product[1] = form->a == DOT_F32 ? a->neg != b->neg : a->neg_high != b->neg_high;
    }
    form->abs_c = c->neg_high;
    form->negate_c = c->neg;
}

/* A lane's elements are consecutive, up to four registers of them. */
static struct matrix_runs mfma_runs(const struct matrix_form *form, enum dot_type type, unsigned k)
{
    const unsigned bits = dot_type_bits(type);
    return runs_of(smaller(k / groups_of(form), bits < 8 ? MAX_K : 128 / bits));
}

static void choose_mfma_arithmetic(struct matrix_form *form, enum matrix_core core)
{
    const unsigned bits = dot_type_bits(form->a), groups = groups_of(form);
    if (form->a == DOT_F32 || form->a == DOT_F64) {
        form->arithmetic = MATRIX_FMA;
        form->step = form->products;
    } else if (core < MATRIX_CORE_GFX942) {
        form->arithmetic = core == MATRIX_CORE_GFX908 ? MATRIX_EXACT : MATRIX_PAIRWISE;
        form->step = form->products / groups;
    } else {
        const bool both_tiny = bits < 8 && dot_type_bits(form->b) < 8;
        form->arithmetic = MATRIX_ALIGNED;
        form->step = smaller(form->products, both_tiny ? 32 : bits < 8 ? 16 : 128 / bits);
        form->clamps_on_overflow_mode = true;
    }
    if (core == MATRIX_CORE_GFX942 && form->a == DOT_I8) {
        form->step = form->products;
    } else if (core == MATRIX_CORE_GFX942 && bits == 8) {
        form->a = form->a == DOT_FP8 ? DOT_FP8_FNUZ : DOT_BF8_FNUZ;
        form->b = form->b == DOT_FP8 ? DOT_FP8_FNUZ : DOT_BF8_FNUZ;
        form->interleaved = true;
    }
}

/* cbsz, abid and blgp mean something different to each kind of instruction, and nothing to some. */
static void read_mfma_fields(struct matrix_form *form, const struct amdgpu_operation *operation, enum matrix_core core)
{
    const struct amdgpu_matrix_fields *fields = &operation->matrix;
    if (form->sparse) {
        form->index_shift = fields->cbsz % 4 ? 0 : fields->abid * 2 * form->a_runs.length % 32;
    } else if (form->a == DOT_F64) {
        const unsigned negations = core < MATRIX_CORE_GFX942 ? 0 : fields->blgp;
        form->negate_product[0] = form->negate_product[1] = (negations ^ negations >> 1) & 1;
        form->negate_c = negations >> 2;
    } else if (form->blocks > 1 || form->a == DOT_F32 || core < MATRIX_CORE_GFX942) {
        form->cbsz = form->blocks > 1 ? fields->cbsz : 0;
        form->abid = fields->abid % (1 << form->cbsz);
        form->blgp = fields->blgp;
    }
    form->scales[0] = (struct matrix_scale){SCALE_E8M0, fields->a_scale_row};
    form->scales[1] = (struct matrix_scale){SCALE_E8M0, fields->b_scale_row};
}

static void describe_mfma(struct matrix_form *form, const struct amdgpu_operation *operation, enum matrix_core core)
{
    form->a_signed = form->b_signed = true;
    form->a_runs = form->index_runs = mfma_runs(form, form->a, form->products);
    form->b_runs = mfma_runs(form, form->b, form->sparse ? 2 * form->products : form->products);
    form->sum_runs = runs_of(form->d == DOT_F64 ? 1 : 4);
    choose_mfma_arithmetic(form, core);
    read_mfma_fields(form, operation, core);
}

const char *invalid_matrix_field(const struct amdgpu_operation *operation)
{
    const struct matrix_shape *shape = matrix_shape_of(operation->opcode);
    const struct amdgpu_matrix_fields *fields = &operation->matrix;
    if (fields->a_format > DOT_FP4 || fields->b_format > DOT_FP4)
        return "matrix format";
    if (fields->a_scale_format > SCALE_E4M3 || fields->b_scale_format > SCALE_E4M3)
        return "scale format";
    return shape->blocks > 1 && shape->a != DOT_F64 && 1 << fields->cbsz > shape->blocks ? "cbsz" : NULL;
}

struct matrix_form matrix_form_of(const struct amdgpu_operation *operation, const struct amdgpu_features *features)
{
    const struct matrix_shape *shape = matrix_shape_of(operation->opcode);
    struct matrix_form form = {
        .a = shape->traits & ANY_FORMAT ? operation->matrix.a_format : shape->a,
        .b = shape->traits & ANY_FORMAT ? operation->matrix.b_format : shape->b,
        .c = shape->c,
        .d = shape->d,
        .lanes = wave_size(features),
        .blocks = shape->blocks,
        .rows = shape->traits & TALL ? 2 * shape->size : shape->size,
        .columns = shape->size,
        .products = shape->traits & SPARSE ? shape->k / 2 : shape->k,
        .is_mfma = shape->traits & MFMA,
        .sparse = shape->traits & SPARSE,
        .scale_span = shape->traits & SCALED_32   ? 32
                      : shape->traits & SCALED_16 ? 16
                                                  : 0,
    };
    if (!form.is_mfma)
        read_wmma_modifiers(&form, operation);
    if (form.is_mfma)
        describe_mfma(&form, operation, features->matrix_core);
    else if (shape->traits & GFX1250)
        describe_gfx1250(&form, &operation->matrix);
    else if (features->wmma_256_bit)
        describe_gfx11(&form, operation);
    else
        describe_gfx12(&form, operation);
    if (form.d == DOT_I32)
        form.arithmetic = MATRIX_INTEGER;
    return form;
}

struct mfma_step mfma_step_of(const struct matrix_form *form)
{
    const bool is_narrow = dot_type_bits(form->a) <= 8;
    return (struct mfma_step){form->step, is_narrow && !form->interleaved ? 13 : 24, is_narrow};
}

unsigned product_k(const struct matrix_form *form, unsigned number)
{
    const unsigned within = number % (2 * MFMA_GROUP);
    return form->interleaved ? number - within + within % MFMA_GROUP * 2 + within / MFMA_GROUP : number;
}

/* Of element `number` of the first row or column of a block, where `blocks` of them share a group of lanes. */
static struct matrix_place place_in_runs(const struct matrix_form *form, struct matrix_runs runs, unsigned blocks,
                                         unsigned block, unsigned number)
{
    const unsigned groups = form->lanes / (form->columns * blocks), turn = number / runs.length % groups;
    const unsigned group = runs.crossed ? turn % 2 * 2 + turn / 2 : turn;
    return (struct matrix_place){(group * blocks + block) * form->columns,
                                 number / (runs.length * groups) * runs.length + number % runs.length};
}

static struct matrix_place place_of_factor(const struct matrix_form *form, struct matrix_runs runs, unsigned block,
                                           unsigned row_of_d, unsigned k)
{
    if (form->replicated)
        return (struct matrix_place){row_of_d % groups_of(form) * TILE, k};
    return place_in_runs(form, runs, form->blocks, block, k);
}

/* Rows past the number of columns follow the others in the same lanes. */
struct matrix_place place_in_a(const struct matrix_form *form, unsigned block, unsigned row, unsigned k)
{
    struct matrix_place place =
        place_of_factor(form, form->a_runs, block, row, k + row / form->columns * form->products);
    place.lane += row % form->columns;
    return place;
}

struct matrix_place place_in_b(const struct matrix_form *form, unsigned block, unsigned row_of_d, unsigned k)
{
    return place_of_factor(form, form->b_runs, block, row_of_d, k);
}

struct matrix_place place_in_index(const struct matrix_form *form, unsigned row, unsigned k)
{
    const struct matrix_place place = place_in_runs(form, form->index_runs, 1, 0, k);
    return (struct matrix_place){place.lane + row, place.position + form->index_shift / 2};
}

/* Small blocks lie side by side, and large ones follow one another. */
struct matrix_place place_of_row(const struct matrix_form *form, enum dot_type type, unsigned block, unsigned row)
{
    struct matrix_place place = form->columns < TILE
                                    ? place_in_runs(form, form->sum_runs, form->blocks, block, row)
                                    : place_in_runs(form, form->sum_runs, 1, 0, block * form->rows + row);
    if (form->replicated && dot_type_bits(type) == 16)
        place.position = 2 * place.position + form->result_half;
    return place;
}

struct matrix_place place_of_scale(const struct matrix_form *form, unsigned factor, unsigned line, unsigned span)
{
    const unsigned select = form->scales[factor].select;
    return form->is_mfma ? (struct matrix_place){span * form->columns + line, select}
                         : (struct matrix_place){select * TILE + line, span};
}

uint8_t scalar_scale(const struct matrix_form *form, unsigned factor, const struct amdgpu_operand *operand,
                     uint32_t bits)
{
    enum { FIRST_INLINE_FLOAT = 240 };
    static const uint8_t one[] = {[SCALE_E8M0] = E8M0_ONE, [SCALE_E5M3] = 0x78, [SCALE_E4M3] = 0x38};
    const bool is_inline = operand->kind == OPERAND_INLINE;
    if (form->is_mfma)
        return bits >> (is_inline && operand->index >= FIRST_INLINE_FLOAT ? 23 : 8 * form->scales[factor].select);
    return is_inline && bits == 0 ? one[form->scales[factor].type] : bits;
}

unsigned broadcast_a_lane(const struct matrix_form *form, unsigned lane)
{
    const unsigned block = lane / form->columns >> form->cbsz << form->cbsz | form->abid;
    return block * form->columns + lane % form->columns;
}

unsigned broadcast_b_lane(const struct matrix_form *form, unsigned lane)
{
    static const uint8_t quarters[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                           {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    return quarters[form->blgp][lane / TILE] * TILE + lane % TILE;
}
