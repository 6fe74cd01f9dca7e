/* The fast path for the matrix instructions: unpack A and B to lines, multiply tiles, pack D. */
#include "semantics/vector/amdgpu/matrix.h"
#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/reference/matrix.h"
#include "emu/amdgpu/reference/matrix_layout.h"

enum { MAX_A_LINES = MAX_TILES * MAX_K, MAX_DOT_UNIT_LINES = 32 };

/* Where the elements of A, B or the sparse index go: the line for each position in a lane, by half of the wave. */
struct unpacking {
    int32_t registers;
    unsigned positions;
    uint8_t lines[MAX_K][2];
};

struct scale_source {
    int32_t offset; /* of a VGPR, or of a row whose low byte serves every block */
    bool is_vector;
    enum scale_type type;
    unsigned half;
};

struct matrix_multiply {
    struct matrix_form form;
    uint64_t pc;
    int32_t c, d;
    bool c_is_constant;
    uint32_t c_constant;
    unsigned index_registers;
    struct scale_source a_scale, b_scale;
    struct unpacking a, b, index;
};

/* The element at one position of each lane, in the low bits with anything above. */
ALWAYS_INLINE vec element_at(const vreg *registers, unsigned bits, unsigned position, int part)
{
    unsigned first = position * bits;
    vec low = load_part(&registers[first / 32], part) >> first % 32;
    return 32 % bits != 0 && first % 32 + bits > 32
               ? low | load_part(&registers[first / 32 + 1], part) << (32 - first % 32)
               : low;
}

ALWAYS_INLINE vec integer_as_f32(unsigned bits, bool is_signed, vec element)
{
    vec at_top = element << (32 - bits);
    return f32_from_i32(is_signed ? shr_i32(at_top, 32 - (int)bits) : at_top >> (32 - bits));
}

/* Element `index` of each lane's dword. Those that pass through f16 go two at a time, and share most of the work. */
ALWAYS_INLINE vec element_as_f32(enum dot_type type, bool is_signed, vec elements, unsigned index)
{
    const unsigned bits = dot_type_bits(type);
    vec pair[2];
    if (type == DOT_F16) {
        unpack_f16(pair, elements);
        return pair[index];
    }
    if (type == DOT_FP8) {
        unpack_f16(pair, tile_halves_from_fp8(index % 2 ? elements : elements << 8));
        return mul_f32(pair[index / 2], splat_f32(FP8_SCALE));
    }
    return type >= DOT_I8 ? integer_as_f32(bits, is_signed, elements >> index * bits)
                          : dot_widen(type, elements >> index * bits);
}

/* A register at a time where elements do not straddle them, so that the shifts are constants. */
ALWAYS_INLINE void unpack_as(enum dot_type type, bool is_signed, const vreg *registers, const struct unpacking *plan,
                             line *lines)
{
    const unsigned bits = dot_type_bits(type), positions = plan->positions, at_once = 32 % bits ? 1 : 32 / bits;
    for (unsigned first = 0; first < positions; first += at_once) {
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            const vec elements = element_at(registers, bits, first, part);
            UNROLLED
            for (unsigned i = 0; i < at_once; i++)
                lines[plan->lines[first + i][part / LINE_PARTS]].parts[part % LINE_PARTS] =
                    element_as_f32(type, is_signed, elements, i);
        }
    }
}

static void unpack_to_f32(enum dot_type type, bool is_signed, const vreg *registers, const struct unpacking *plan,
                          line *lines)
{
    switch (type) {
    case DOT_FP8: unpack_as(DOT_FP8, false, registers, plan, lines); break;
    case DOT_BF8: unpack_as(DOT_BF8, false, registers, plan, lines); break;
    case DOT_FP6: unpack_as(DOT_FP6, false, registers, plan, lines); break;
    case DOT_BF6: unpack_as(DOT_BF6, false, registers, plan, lines); break;
    case DOT_FP4: unpack_as(DOT_FP4, false, registers, plan, lines); break;
    case DOT_F16: unpack_as(DOT_F16, false, registers, plan, lines); break;
    case DOT_BF16: unpack_as(DOT_BF16, false, registers, plan, lines); break;
    case DOT_F32: unpack_as(DOT_F32, false, registers, plan, lines); break;
    case DOT_I8: unpack_as(DOT_I8, is_signed, registers, plan, lines); break;
    default: unpack_as(DOT_I4, is_signed, registers, plan, lines); break;
    }
}

/* For each element of a sparse A, the line of B that it meets. */
static const line *unpack_picks(const struct gang *gang, unsigned slot, const struct matrix_multiply *multiply,
                                line *picks)
{
    if (!multiply->form.sparse)
        return NULL;
    const vreg *registers = gang_vgpr(gang, slot, multiply->index.registers);
    for (unsigned position = 0; position < multiply->index.positions; position++) {
        unsigned keyed = position + multiply->form.index_shift / 2;
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            unsigned k = multiply->index.lines[position][part / LINE_PARTS];
            vec index = keyed < 16 * multiply->index_registers ? element_at(registers, 2, keyed, part) & 3 : (vec){0};
            picks[k].parts[part % LINE_PARTS] = index + k / 2 * 4;
        }
    }
    return picks;
}

ALWAYS_INLINE void read_c_as(enum dot_type type, const vreg *registers, const struct matrix_multiply *multiply,
                             line *sums)
{
    const struct matrix_form *form = &multiply->form;
    uint32_t kept = form->abs_c ? ~DOT_SIGN : UINT32_MAX, flipped = form->negate_c ? DOT_SIGN : 0;
    for (unsigned row = 0, rows = form->tiles * TILE; row < rows; row++) {
        struct matrix_place place = place_of_row(form, type, row);
        UNROLLED
        for (int part = 0; part < LINE_PARTS; part++) {
            vec element = multiply->c_is_constant ? splat_i32(multiply->c_constant)
                                                  : element_at(registers, dot_type_bits(type), place.position,
                                                               (int)place.half * LINE_PARTS + part);
            sums[row].parts[part] = (dot_widen(type, element) & kept) ^ flipped;
        }
    }
}

static void read_c(const struct gang *gang, unsigned slot, const struct matrix_multiply *multiply, line *sums)
{
    const vreg *registers = gang_vgpr(gang, slot, multiply->c);
    if (dot_type_bits(multiply->form.c) == 32)
        read_c_as(DOT_F32, registers, multiply, sums);
    else if (multiply->form.c == DOT_F16)
        read_c_as(DOT_F16, registers, multiply, sums);
    else
        read_c_as(DOT_BF16, registers, multiply, sums);
}

ALWAYS_INLINE void write_d_as(enum dot_type type, bool round, vreg *registers, const struct matrix_form *form,
                              const line *sums)
{
    for (unsigned row = 0, rows = form->tiles * TILE; row < rows; row++) {
        struct matrix_place place = place_of_row(form, type, row);
        unsigned per_register = 32 / dot_type_bits(type);
        vreg *to = &registers[place.position / per_register];
        UNROLLED
        for (int i = 0; i < LINE_PARTS; i++) {
            int part = (int)place.half * LINE_PARTS + i;
            vec value = round ? tile_round(type, sums[row].parts[i]) : dot_narrow(type, sums[row].parts[i]);
            if (per_register == 2)
                value = place.position % 2 ? join_i16(load_part(to, part), value)
                                           : join_i16(value, load_part(to, part) >> 16);
            store_part(to, part, value);
        }
    }
}

static void write_d(const struct gang *gang, unsigned slot, const struct matrix_multiply *multiply, const line *sums)
{
    const struct matrix_form *form = &multiply->form;
    vreg *registers = gang_vgpr(gang, slot, multiply->d);
    bool round = form->arithmetic == MATRIX_CHAIN || form->arithmetic == MATRIX_SCALED;
    if (dot_type_bits(form->d) == 32)
        write_d_as(DOT_F32, round, registers, form, sums);
    else if (form->d == DOT_F16)
        write_d_as(DOT_F16, round, registers, form, sums);
    else
        write_d_as(DOT_BF16, round, registers, form, sums);
}

struct operands {
    line a[MAX_A_LINES], b[MAX_K];
    const line *picks;
};

/* Adds the products from `first` on to one tile of sums. */
static void multiply_add(const struct matrix_form *form, const struct operands *operands, unsigned tile, unsigned first,
                         line *sums)
{
    const line *a = &operands->a[tile * form->products + first];
    if (operands->picks)
        tile_multiply_add(sums, sums, false, a, operands->b, operands->picks + first, 0, form->step);
    else if (form->replicated)
        tile_multiply_add(sums, sums, false, a, operands->b + first, NULL, TILE, form->step);
    else
        tile_multiply_add(sums, sums, false, a, operands->b + first, NULL, 0, form->step);
}

static void sum_integers(const struct matrix_form *form, const struct operands *operands, line *sums)
{
    for (unsigned first = 0; first < form->products; first += form->step) {
        line products[TILE] = {0};
        multiply_add(form, operands, 0, first, products);
        for (int row = 0; row < TILE; row++)
            UNROLLED
        for (int part = 0; part < LINE_PARTS; part++)
            sums[row].parts[part] = tile_add_integer(sums[row].parts[part], products[row].parts[part], form->clamp);
    }
}

static line read_scales(struct gang *gang, unsigned slot, struct scale_source source, unsigned half, unsigned block)
{
    line scales;
    UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        vec bytes = source.is_vector
                        ? element_at(gang_vgpr(gang, slot, source.offset), 8, block, (int)half * LINE_PARTS + part)
                        : splat_i32(gang_row(gang, source.offset)[slot]);
        scales.parts[part] = tile_scale(source.type, bytes);
    }
    return scales;
}

static void sum_scaled(struct gang *gang, unsigned slot, const struct matrix_multiply *multiply,
                       const struct operands *operands, unsigned tile, line *sums)
{
    const struct matrix_form *form = &multiply->form;
    vec totals[TILE][2 * LINE_PARTS];
    for (int row = 0; row < TILE; row++)
        UNROLLED
    for (int i = 0; i < 2 * LINE_PARTS; i++)
        totals[row][i] = f64_from_f32(sums[row].parts[i / 2], i % 2);
    for (unsigned block = 0; block < form->products / form->step; block++) {
        line products[TILE] = {0};
        multiply_add(form, operands, tile, block * form->step, products);
        line a_scales = read_scales(gang, slot, multiply->a_scale, multiply->a_scale.half + tile, block);
        line b_scales = read_scales(gang, slot, multiply->b_scale, multiply->b_scale.half, block);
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

/* This and sum_in_dot_unit each keep their large frame to themselves. */
static __attribute__((noinline)) void sum_in_f32(struct gang *gang, unsigned slot,
                                                 const struct matrix_multiply *multiply, const line *picks, line *sums)
{
    const struct matrix_form *form = &multiply->form;
    struct operands operands;
    operands.picks = picks;
    unpack_to_f32(form->a, form->a_signed, gang_vgpr(gang, slot, multiply->a.registers), &multiply->a, operands.a);
    unpack_to_f32(form->b, form->b_signed, gang_vgpr(gang, slot, multiply->b.registers), &multiply->b, operands.b);
    if (form->negate_product[0] || form->negate_product[1])
        negate_products(form, operands.a);
    for (unsigned tile = 0; tile < form->tiles; tile++)
        if (form->arithmetic == MATRIX_INTEGER)
            sum_integers(form, &operands, sums);
        else if (form->arithmetic == MATRIX_SCALED)
            sum_scaled(gang, slot, multiply, &operands, tile, &sums[tile * TILE]);
        else
            multiply_add(form, &operands, tile, 0, &sums[tile * TILE]);
}

ALWAYS_INLINE bool unpack_factors_as(enum dot_type type, bool gfx11, const bool *negate, const vreg *registers,
                                     const struct unpacking *plan, struct factor_line *lines)
{
    unsigned bits = dot_type_bits(type);
    mask32 special = mask32_of_bits(0);
    for (unsigned position = 0; position < plan->positions; position++)
        UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        vec element = element_at(registers, bits, position, part) ^ (uint32_t)negate[position % 2] << (bits - 1);
        struct factor factor = dot_factor(gfx11, type, element);
        struct factor_line *to = &lines[plan->lines[position][part / LINE_PARTS]];
        to->significand.parts[part % LINE_PARTS] = factor.significand;
        to->exponent.parts[part % LINE_PARTS] = factor.exponent;
        to->sign.parts[part % LINE_PARTS] = factor.sign;
        special |= dot_is_special(type, element);
    }
    return !any_mask32(special);
}

/* False if an element is infinite or NaN. */
static bool unpack_factors(enum dot_type type, bool gfx11, const bool *negate, const vreg *registers,
                           const struct unpacking *plan, struct factor_line *lines)
{
    switch (type) {
    case DOT_FP8: return unpack_factors_as(DOT_FP8, false, negate, registers, plan, lines);
    case DOT_BF8: return unpack_factors_as(DOT_BF8, false, negate, registers, plan, lines);
    case DOT_F16: return unpack_factors_as(DOT_F16, gfx11, negate, registers, plan, lines);
    default: return unpack_factors_as(DOT_BF16, gfx11, negate, registers, plan, lines);
    }
}

ALWAYS_INLINE void run_dot_unit(const struct matrix_form *form, enum dot_type sum, line *sums,
                                const struct factor_line *a, const struct factor_line *b, const line *picks)
{
    if (form->arithmetic == MATRIX_GFX11)
        tile_dot_steps(true, sum, 2, sums, a, b, picks);
    else if (sum == DOT_F32 && form->step == 8)
        tile_dot_steps(false, sum, 8, sums, a, b, picks);
    else
        tile_dot_steps(false, sum, 4, sums, a, b, picks);
}

static __attribute__((noinline)) bool sum_in_dot_unit(const struct gang *gang, unsigned slot,
                                                      const struct matrix_multiply *multiply, const line *picks,
                                                      line *sums)
{
    const struct matrix_form *form = &multiply->form;
    bool gfx11 = form->arithmetic == MATRIX_GFX11;
    struct factor_line a[MAX_DOT_UNIT_LINES], b[MAX_DOT_UNIT_LINES];
    if (!unpack_factors(form->a, gfx11, form->negate_product, gang_vgpr(gang, slot, multiply->a.registers),
                        &multiply->a, a) ||
        !unpack_factors(form->b, gfx11, (const bool[2]){0}, gang_vgpr(gang, slot, multiply->b.registers), &multiply->b,
                        b))
        return false;
    if (form->d == DOT_F32)
        run_dot_unit(form, DOT_F32, sums, a, b, picks);
    else if (form->d == DOT_F16)
        run_dot_unit(form, DOT_F16, sums, a, b, picks);
    else
        run_dot_unit(form, DOT_BF16, sums, a, b, picks);
    return true;
}

static __attribute__((noinline)) bool multiply_in_wave(struct gang *gang, unsigned slot,
                                                       const struct matrix_multiply *multiply)
{
    line sums[MAX_TILES * TILE], pick_lines[MAX_K / 2];
    const line *picks = unpack_picks(gang, slot, multiply, pick_lines);
    read_c(gang, slot, multiply, sums);
    if (multiply->form.arithmetic != MATRIX_GFX11 && multiply->form.arithmetic != MATRIX_GFX12)
        sum_in_f32(gang, slot, multiply, picks, sums);
    else if (!sum_in_dot_unit(gang, slot, multiply, picks, sums))
        return false;
    write_d(gang, slot, multiply, sums);
    return true;
}

static const struct uop *run_matrix(struct gang *gang, const struct uop *uop)
{
    const struct matrix_multiply *multiply = uop->data;
    slot_set rare = 0;
    for (slot_set rest = gang->active; rest;) {
        unsigned slot = take_lowest(&rest);
        rare |= (slot_set)!multiply_in_wave(gang, slot, multiply) << slot;
    }
    if (rare && !gang_execute_by_reference(gang, rare, multiply->pc))
        return NULL;
    NEXT(gang, uop);
}

static __attribute__((noinline)) void chain_in_registers(vreg *d, const vreg *c, const line *a, const line *b,
                                                         unsigned count)
{
    tile_multiply_add((line *)d, (const line *)c, true, a, b, NULL, 0, count);
}

/* The usual form, whose sums go straight from C to the host's registers, and from there to D. */
static const struct uop *run_plain_chain(struct gang *gang, const struct uop *uop)
{
    const struct matrix_multiply *multiply = uop->data;
    const struct matrix_form *form = &multiply->form;
    for (slot_set rest = gang->active; rest;) {
        const unsigned slot = take_lowest(&rest);
        line a[MAX_K], b[MAX_K];
        unpack_to_f32(form->a, false, gang_vgpr(gang, slot, multiply->a.registers), &multiply->a, a);
        unpack_to_f32(form->b, false, gang_vgpr(gang, slot, multiply->b.registers), &multiply->b, b);
        chain_in_registers(gang_vgpr(gang, slot, multiply->d), gang_vgpr(gang, slot, multiply->c), a, b, form->step);
    }
    NEXT(gang, uop);
}

static bool is_plain_chain(const struct matrix_multiply *multiply)
{
    const struct matrix_form *form = &multiply->form;
    const bool spares_c =
        multiply->d <= multiply->c || multiply->d >= multiply->c + vgpr_offset(TILE / 2); /* until it has been read */
    return spares_c && form->arithmetic == MATRIX_CHAIN && form->c == DOT_F32 && form->d == DOT_F32 &&
           form->tiles == 1 && !form->sparse && !multiply->c_is_constant && !form->abs_c && !form->negate_c &&
           !form->negate_product[0] && !form->negate_product[1];
}

static void plan_unpacking(struct unpacking *plan, struct ir_value registers, const struct matrix_form *form,
                           unsigned line_count, unsigned run)
{
    plan->registers = offset_of(registers);
    line_count *= form->replicated ? 2 : 1;
    plan->positions = line_count / 2;
    for (unsigned k = 0; k < line_count; k++) {
        struct matrix_place place = place_in_runs(k, form->replicated ? TILE : run);
        plan->lines[place.position][place.half] = k;
    }
}

static struct scale_source plan_scale(const struct ir_op *op, unsigned source, enum scale_type type, unsigned half)
{
    const bool is_vector = op->in[source].file == IR_VECTOR;
    return (struct scale_source){offset_of(op->in[source]), is_vector,
                                 is_neutral_scale(&operation_of(op)->src[source]) ? SCALE_E8M0 : type, half};
}

void HOST_NAME(select_matrix)(struct selector *selector, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    const struct amdgpu_matrix_fields *fields = &operation->matrix;
    const struct matrix_form form = matrix_form_of(operation, instruction_of(op)->features);
    struct matrix_multiply *multiply = code_cache_allocate(selector->cache, sizeof *multiply);
    multiply->form = form;
    multiply->pc = op->pc;
    multiply->c_is_constant = op->in[2].file != IR_VECTOR;
    multiply->c_constant = operation->src[2].value;
    multiply->c = multiply->c_is_constant ? 0 : offset_of(op->in[2]);
    multiply->d = offset_of(op->out[0]);
    plan_unpacking(&multiply->a, op->in[0], &form, form.tiles * form.products, form.a_run);
    plan_unpacking(&multiply->b, op->in[1], &form, form.sparse ? 2 * form.products : form.products, form.b_run);
    if (form.sparse) {
        plan_unpacking(&multiply->index, op->in[3], &form, form.products, form.index_run);
        multiply->index_registers = op->in[3].count;
    }
    if (form.arithmetic == MATRIX_SCALED) {
        multiply->a_scale = plan_scale(op, 3, fields->a_scale_format, form.tiles > 1 ? 0 : fields->a_scale_row);
        multiply->b_scale = plan_scale(op, 4, fields->b_scale_format, fields->b_scale_row);
    }
    code_cache_emit(selector->cache, is_plain_chain(multiply) ? run_plain_chain : run_matrix)->data = multiply;
}
