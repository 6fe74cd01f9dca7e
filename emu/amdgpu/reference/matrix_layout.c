#include "emu/amdgpu/reference/matrix_layout.h"

#include "isa/amdgpu/opcodes.h"
#include "semantics/bits.h"

enum trait {
    SPARSE = 1,
    GFX1250 = 2,    /* it has that processor's layout and arithmetic */
    ANY_FORMAT = 4, /* the instruction gives the types of A and B */
    TALL = 8,       /* 32 rows */
    SCALED_32 = 16, /* a scale for each 32 products */
    SCALED_16 = 32,
};

#define PLAIN(opcode, sum, factors, k, traits) {opcode, sum, sum, factors, factors, k, traits}
#define EIGHT_BIT(opcode, sum, k, traits)                          \
    {opcode##_FP8_FP8, sum, sum, DOT_FP8, DOT_FP8, k, traits},     \
        {opcode##_FP8_BF8, sum, sum, DOT_FP8, DOT_BF8, k, traits}, \
        {opcode##_BF8_FP8, sum, sum, DOT_BF8, DOT_FP8, k, traits}, \
    {                                                              \
        opcode##_BF8_BF8, sum, sum, DOT_BF8, DOT_BF8, k, traits    \
    }

static const struct shape {
    uint16_t opcode;
    uint8_t d, c, a, b, k, traits;
} shapes[] = {
    PLAIN(OP_V_WMMA_F32_16X16X16_F16, DOT_F32, DOT_F16, 16, 0),
    PLAIN(OP_V_WMMA_F32_16X16X16_BF16, DOT_F32, DOT_BF16, 16, 0),
    PLAIN(OP_V_WMMA_F16_16X16X16_F16, DOT_F16, DOT_F16, 16, 0),
    PLAIN(OP_V_WMMA_BF16_16X16X16_BF16, DOT_BF16, DOT_BF16, 16, 0),
    PLAIN(OP_V_WMMA_I32_16X16X16_IU8, DOT_I32, DOT_I8, 16, 0),
    PLAIN(OP_V_WMMA_I32_16X16X16_IU4, DOT_I32, DOT_I4, 16, 0),
    PLAIN(OP_V_WMMA_I32_16X16X32_IU4, DOT_I32, DOT_I4, 32, 0),
    EIGHT_BIT(OP_V_WMMA_F32_16X16X16, DOT_F32, 16, 0),

    PLAIN(OP_V_SWMMAC_F32_16X16X32_F16, DOT_F32, DOT_F16, 32, SPARSE),
    PLAIN(OP_V_SWMMAC_F32_16X16X32_BF16, DOT_F32, DOT_BF16, 32, SPARSE),
    PLAIN(OP_V_SWMMAC_F16_16X16X32_F16, DOT_F16, DOT_F16, 32, SPARSE),
    PLAIN(OP_V_SWMMAC_BF16_16X16X32_BF16, DOT_BF16, DOT_BF16, 32, SPARSE),
    PLAIN(OP_V_SWMMAC_I32_16X16X32_IU8, DOT_I32, DOT_I8, 32, SPARSE),
    PLAIN(OP_V_SWMMAC_I32_16X16X32_IU4, DOT_I32, DOT_I4, 32, SPARSE),
    PLAIN(OP_V_SWMMAC_I32_16X16X64_IU4, DOT_I32, DOT_I4, 64, SPARSE),
    EIGHT_BIT(OP_V_SWMMAC_F32_16X16X32, DOT_F32, 32, SPARSE),

    PLAIN(OP_V_WMMA_F32_16X16X4_F32, DOT_F32, DOT_F32, 4, GFX1250),
    PLAIN(OP_V_WMMA_F32_16X16X32_F16, DOT_F32, DOT_F16, 32, GFX1250),
    PLAIN(OP_V_WMMA_F32_16X16X32_BF16, DOT_F32, DOT_BF16, 32, GFX1250),
    PLAIN(OP_V_WMMA_F16_16X16X32_F16, DOT_F16, DOT_F16, 32, GFX1250),
    PLAIN(OP_V_WMMA_BF16_16X16X32_BF16, DOT_BF16, DOT_BF16, 32, GFX1250),
    {OP_V_WMMA_BF16F32_16X16X32_BF16, DOT_BF16, DOT_F32, DOT_BF16, DOT_BF16, 32, GFX1250},
    PLAIN(OP_V_WMMA_I32_16X16X64_IU8, DOT_I32, DOT_I8, 64, GFX1250),
    EIGHT_BIT(OP_V_WMMA_F32_16X16X64, DOT_F32, 64, GFX1250),
    EIGHT_BIT(OP_V_WMMA_F16_16X16X64, DOT_F16, 64, GFX1250),
    EIGHT_BIT(OP_V_WMMA_F32_16X16X128, DOT_F32, 128, GFX1250),
    EIGHT_BIT(OP_V_WMMA_F16_16X16X128, DOT_F16, 128, GFX1250),
    PLAIN(OP_V_WMMA_F32_16X16X128_F8F6F4, DOT_F32, DOT_FP8, 128, GFX1250 | ANY_FORMAT),
    PLAIN(OP_V_WMMA_SCALE_F32_16X16X128_F8F6F4, DOT_F32, DOT_FP8, 128, GFX1250 | ANY_FORMAT | SCALED_32),
    PLAIN(OP_V_WMMA_SCALE16_F32_16X16X128_F8F6F4, DOT_F32, DOT_FP8, 128, GFX1250 | ANY_FORMAT | SCALED_16),
    PLAIN(OP_V_WMMA_F32_32X16X128_F4, DOT_F32, DOT_FP4, 128, GFX1250 | TALL),
    PLAIN(OP_V_WMMA_SCALE_F32_32X16X128_F4, DOT_F32, DOT_FP4, 128, GFX1250 | TALL | SCALED_32),
    PLAIN(OP_V_WMMA_SCALE16_F32_32X16X128_F4, DOT_F32, DOT_FP4, 128, GFX1250 | TALL | SCALED_16),

    PLAIN(OP_V_SWMMAC_F32_16X16X64_F16, DOT_F32, DOT_F16, 64, GFX1250 | SPARSE),
    PLAIN(OP_V_SWMMAC_F32_16X16X64_BF16, DOT_F32, DOT_BF16, 64, GFX1250 | SPARSE),
    PLAIN(OP_V_SWMMAC_F16_16X16X64_F16, DOT_F16, DOT_F16, 64, GFX1250 | SPARSE),
    PLAIN(OP_V_SWMMAC_BF16_16X16X64_BF16, DOT_BF16, DOT_BF16, 64, GFX1250 | SPARSE),
    {OP_V_SWMMAC_BF16F32_16X16X64_BF16, DOT_BF16, DOT_F32, DOT_BF16, DOT_BF16, 64, GFX1250 | SPARSE},
    PLAIN(OP_V_SWMMAC_I32_16X16X128_IU8, DOT_I32, DOT_I8, 128, GFX1250 | SPARSE),
    EIGHT_BIT(OP_V_SWMMAC_F32_16X16X128, DOT_F32, 128, GFX1250 | SPARSE),
    EIGHT_BIT(OP_V_SWMMAC_F16_16X16X128, DOT_F16, 128, GFX1250 | SPARSE),
};

static void describe_gfx11(struct matrix_form *form, const struct amdgpu_operation *operation)
{
    form->arithmetic = MATRIX_GFX11;
    form->replicated = true;
    form->step = form->a == DOT_I4 ? 4 : 2;
    form->result_half = operation->op_sel >> 2 & 1;
}

/* The halves of the wave take turns to supply a step. */
static void describe_gfx12(struct matrix_form *form)
{
    form->arithmetic = MATRIX_GFX12;
    form->step = form->a_run = form->index_run = dot_type_bits(form->a) == 16 ? 4 : form->products / 2;
    form->b_run = form->sparse ? 2 * form->step : form->step;
    if (dot_type_bits(form->a) == 8) /* gfx1201 ignores these with 8-bit factors */
        form->abs_c = form->negate_c = false;
}

static unsigned gfx1250_run(enum dot_type type)
{
    return type == DOT_F32 ? 2 : dot_type_bits(type) < 8 ? 32 : 128 / dot_type_bits(type);
}

static void describe_gfx1250(struct matrix_form *form, unsigned traits)
{
    form->arithmetic = traits & (SCALED_32 | SCALED_16) ? MATRIX_SCALED : MATRIX_CHAIN;
    form->step = traits & SCALED_32 ? 32 : traits & SCALED_16 ? 16 : form->products;
    form->a_run = gfx1250_run(form->a);
    form->b_run = form->sparse ? 2 * form->a_run : gfx1250_run(form->b);
    form->index_run = form->products / 2;
}

static void read_modifiers(struct matrix_form *form, const struct amdgpu_operation *operation)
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

struct matrix_form matrix_form_of(const struct amdgpu_operation *operation, const struct amdgpu_features *features)
{
    const struct shape *shape = shapes;
    while (shape->opcode != operation->opcode && shape + 1 < shapes + ARRAY_LEN(shapes))
        shape++;
    struct matrix_form form = {
        .a = shape->traits & ANY_FORMAT ? operation->matrix.a_format : shape->a,
        .b = shape->traits & ANY_FORMAT ? operation->matrix.b_format : shape->b,
        .c = shape->c,
        .d = shape->d,
        .tiles = shape->traits & TALL ? 2 : 1,
        .sparse = shape->traits & SPARSE,
        .products = shape->traits & SPARSE ? shape->k / 2 : shape->k,
        .index_shift = (operation->matrix.index_key & 1) * (shape->k == MAX_K ? 32 : 16),
    };
    read_modifiers(&form, operation);
    if (shape->traits & GFX1250)
        describe_gfx1250(&form, shape->traits);
    else if (features->wmma_256_bit)
        describe_gfx11(&form, operation);
    else
        describe_gfx12(&form);
    if (form.d == DOT_I32) {
        form.arithmetic = MATRIX_INTEGER;
        form.step = form.clamp ? form.step : form.products;
    }
    return form;
}
