#include "emu/amdgpu/interpreter/matrix/lines.h"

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
    if (type == DOT_XF32)
        return elements & XF32_BITS;
    if (type == DOT_FP8_FNUZ || type == DOT_BF8_FNUZ)
        return tile_widen_fnuz(type, elements >> index * bits);
    return type >= DOT_I8 ? integer_as_f32(bits, is_signed, elements >> index * bits)
                          : dot_widen(type, elements >> index * bits);
}

/* A register at a time where elements do not straddle them, so that the shifts are constants. */
ALWAYS_INLINE void unpack_as(enum dot_type type, bool is_signed, struct source source, line *lines)
{
    const unsigned bits = dot_type_bits(type), at_once = 32 % bits ? 1 : 32 / bits;
    for (unsigned first = 0; first < source.positions; first += at_once) {
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            const vec elements = element_at(source.registers, bits, first, part);
            UNROLLED
            for (unsigned i = 0; i < at_once; i++)
                lines[source.lines[first + i][part / LINE_PARTS]].parts[part % LINE_PARTS] =
                    element_as_f32(type, is_signed, elements, i);
        }
    }
}

/* A function for each type, since one for them all would set up the constants of every type on each call. */
typedef void unpacker(const vreg *registers, const line_pair *places, unsigned positions, bool is_signed, line *lines);
#define UNPACKER(name, type)                                                                                          \
    static void name(const vreg *registers, const line_pair *places, unsigned positions, bool is_signed, line *lines) \
    {                                                                                                                 \
        unpack_as(type, is_signed, (struct source){registers, places, positions}, lines);                             \
    }

UNPACKER(unpack_fp8_lines, DOT_FP8)
UNPACKER(unpack_bf8_lines, DOT_BF8)
UNPACKER(unpack_fp6_lines, DOT_FP6)
UNPACKER(unpack_bf6_lines, DOT_BF6)
UNPACKER(unpack_fp4_lines, DOT_FP4)
UNPACKER(unpack_f16_lines, DOT_F16)
UNPACKER(unpack_bf16_lines, DOT_BF16)
UNPACKER(unpack_f32_lines, DOT_F32)
UNPACKER(unpack_xf32_lines, DOT_XF32)
UNPACKER(unpack_fp8_fnuz_lines, DOT_FP8_FNUZ)
UNPACKER(unpack_bf8_fnuz_lines, DOT_BF8_FNUZ)
UNPACKER(unpack_i8_lines, DOT_I8)
UNPACKER(unpack_i4_lines, DOT_I4)

static unpacker *const unpackers[] = {
    [DOT_FP8] = unpack_fp8_lines,
    [DOT_BF8] = unpack_bf8_lines,
    [DOT_FP6] = unpack_fp6_lines,
    [DOT_BF6] = unpack_bf6_lines,
    [DOT_FP4] = unpack_fp4_lines,
    [DOT_F16] = unpack_f16_lines,
    [DOT_BF16] = unpack_bf16_lines,
    [DOT_F32] = unpack_f32_lines,
    [DOT_XF32] = unpack_xf32_lines,
    [DOT_FP8_FNUZ] = unpack_fp8_fnuz_lines,
    [DOT_BF8_FNUZ] = unpack_bf8_fnuz_lines,
    [DOT_I8] = unpack_i8_lines,
    [DOT_I4] = unpack_i4_lines,
};

enum { MAX_BROADCAST_REGISTERS = 2 };

/* Unpacks one half of the wave's share of an operand, after its lanes have been moved. */
static __attribute__((noinline)) void unpack_broadcast(const struct multiply *multiply, unsigned factor, unsigned half,
                                                       line *lines)
{
    const struct matrix_plan *plan = multiply->plan;
    const struct unpacking *unpacking = factor ? &plan->b : &plan->a;
    const enum dot_type type = factor ? plan->form.b : plan->form.a;
    const vreg *lower = source_of(multiply, unpacking, 0).registers,
               *upper = source_of(multiply, unpacking, 1).registers;
    vreg lanes, moved[MAX_BROADCAST_REGISTERS];
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        lanes.u32[lane] = plan->broadcasts[factor][half * WAVE_LANES + lane];
    for (unsigned i = 0; i < unpacking->positions * dot_type_bits(type) / 32; i++)
        for (int part = 0; part < VREG_PARTS; part++) {
            const vec from = load_part(&lanes, part);
            store_part(&moved[i], part,
                       select_i32(overlap_i32(from, splat_i32(WAVE_LANES)), look_up_i32(&upper[i], from),
                                  look_up_i32(&lower[i], from)));
        }
    unpackers[type](moved, source_of(multiply, unpacking, half).lines, unpacking->positions, true, lines);
}

ALWAYS_INLINE void unpack_half(const struct multiply *multiply, unsigned factor, unsigned half, line *lines)
{
    const struct matrix_plan *plan = multiply->plan;
    const struct matrix_form *form = &plan->form;
    const struct source source = source_of(multiply, factor ? &plan->b : &plan->a, half);
    if (UNLIKELY(factor ? form->blgp : form->cbsz))
        unpack_broadcast(multiply, factor, half, lines);
    else
        unpackers[factor ? form->b : form->a](source.registers, source.lines, source.positions,
                                              factor ? form->b_signed : form->a_signed, lines);
}

void HOST_NAME(unpack_factors)(const struct multiply *multiply, line *a, line *b)
{
    for (unsigned half = 0; half < multiply->plan->slots; half++) {
        unpack_half(multiply, 0, half, a);
        unpack_half(multiply, 1, half, b);
    }
}

/* Returns the lanes that have an infinite or NaN element. */
ALWAYS_INLINE mask32 unpack_dot_factor_as(enum dot_type type, bool gfx11, const bool *negate, struct source source,
                                          struct factor_line *lines)
{
    const unsigned bits = dot_type_bits(type);
    mask32 special = mask32_of_bits(0);
    for (unsigned position = 0; position < source.positions; position++)
        UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        vec element = element_at(source.registers, bits, position, part) ^ (uint32_t)negate[position % 2] << (bits - 1);
        struct factor factor = dot_factor(gfx11, type, element);
        struct factor_line *to = &lines[source.lines[position][part / LINE_PARTS]];
        to->significand.parts[part % LINE_PARTS] = factor.significand;
        to->exponent.parts[part % LINE_PARTS] = factor.exponent;
        to->sign.parts[part % LINE_PARTS] = factor.sign;
        special |= dot_is_special(type, element);
    }
    return special;
}

bool HOST_NAME(unpack_dot_factor)(const struct multiply *multiply, unsigned factor, struct factor_line *lines)
{
    const struct matrix_plan *plan = multiply->plan;
    const bool gfx11 = plan->form.arithmetic == MATRIX_GFX11;
    const bool *negate = factor ? (const bool[2]){0} : plan->form.negate_product;
    mask32 special = mask32_of_bits(0);
    for (unsigned half = 0; half < plan->slots; half++) {
        const struct source source = source_of(multiply, factor ? &plan->b : &plan->a, half);
        switch (factor ? plan->form.b : plan->form.a) {
        case DOT_FP8: special |= unpack_dot_factor_as(DOT_FP8, false, negate, source, lines); break;
        case DOT_BF8: special |= unpack_dot_factor_as(DOT_BF8, false, negate, source, lines); break;
        case DOT_F16: special |= unpack_dot_factor_as(DOT_F16, gfx11, negate, source, lines); break;
        default: special |= unpack_dot_factor_as(DOT_BF16, gfx11, negate, source, lines); break;
        }
    }
    return !any_mask32(special);
}

void HOST_NAME(unpack_picks)(const struct multiply *multiply, line *picks)
{
    const struct matrix_plan *plan = multiply->plan;
    const unsigned passed = plan->form.index_shift / 2, held = 16 * plan->index_registers;
    for (unsigned half = 0; half < plan->slots; half++) {
        const struct source source = source_of(multiply, &plan->index, half);
        for (unsigned position = 0; position < source.positions; position++)
            UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            const unsigned at = source.lines[position][part / LINE_PARTS], keyed = position + passed;
            const vec index = keyed < held ? element_at(source.registers, 2, keyed, part) & 3 : (vec){0};
            picks[at].parts[part % LINE_PARTS] = index + plan->first_picks[at];
        }
    }
}

line HOST_NAME(read_scales)(const struct multiply *multiply, unsigned factor, unsigned strip, unsigned span)
{
    const struct matrix_form *form = &multiply->plan->form;
    const struct scale_source *source = &multiply->plan->scales[factor];
    const struct line_place place = line_place_of(place_of_scale(form, factor, strip * TILE, span), 8);
    line scales;
    UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        const vec bytes = source->is_vector
                              ? line_at(multiply, source->offset, place)->parts[part] >> place.shift
                              : splat_i32(scalar_scale(form, factor, &source->operand,
                                                       gang_row(multiply->gang, source->offset)[multiply->slot]));
        scales.parts[part] = tile_scale(form->scales[factor].type, bytes);
    }
    return scales;
}

ALWAYS_INLINE void read_c_as(enum dot_type type, const struct multiply *multiply, line *sums)
{
    const struct matrix_plan *plan = multiply->plan;
    const uint32_t kept = plan->form.abs_c ? ~DOT_SIGN : UINT32_MAX, flipped = plan->form.negate_c ? DOT_SIGN : 0;
    const uint8_t *first = (const uint8_t *)gang_vgpr(multiply->gang, multiply->slot, plan->c);
    const size_t stride = multiply->gang->wave_stride;
    const bool is_constant = plan->c_is_constant;
    for (unsigned row = 0, rows = plan->tiles * TILE; row < rows; row++) {
        const struct line_place place = plan->c_rows[row];
        const line *from = (const line *)(first + place.slot * stride + place.offset);
        UNROLLED
        for (int part = 0; part < LINE_PARTS; part++) {
            const vec element =
                is_constant ? splat_i32(plan->c_constant) : from->parts[part] >> (type == DOT_F32 ? 0 : place.shift);
            sums[row].parts[part] = (dot_widen(type, element) & kept) ^ flipped;
        }
    }
}

void HOST_NAME(read_c)(const struct multiply *multiply, line *sums)
{
    if (dot_type_bits(multiply->plan->form.c) == 32)
        read_c_as(DOT_F32, multiply, sums);
    else if (multiply->plan->form.c == DOT_F16)
        read_c_as(DOT_F16, multiply, sums);
    else
        read_c_as(DOT_BF16, multiply, sums);
}

ALWAYS_INLINE void write_d_as(enum dot_type type, bool round, bool is_diagonal, const struct multiply *multiply,
                              const line *sums)
{
    const struct matrix_plan *plan = multiply->plan;
    uint8_t *first = (uint8_t *)gang_vgpr(multiply->gang, multiply->slot, plan->d);
    const size_t stride = multiply->gang->wave_stride;
    for (unsigned row = 0, rows = plan->tiles * TILE; row < rows; row++) {
        const struct line_place place = plan->d_rows[row];
        line *to = (line *)(first + place.slot * stride + place.offset);
        UNROLLED
        for (int part = 0; part < LINE_PARTS; part++) {
            const vec old = to->parts[part];
            vec value = round ? tile_round(type, sums[row].parts[part]) : dot_narrow(type, sums[row].parts[part]);
            if (type != DOT_F32)
                value = place.shift ? join_i16(old, value) : join_i16(value, old >> 16);
            to->parts[part] = is_diagonal ? select_i32(on_diagonal(row, part), value, old) : value;
        }
    }
}

void HOST_NAME(write_d)(const struct multiply *multiply, const line *sums)
{
    const struct matrix_form *form = &multiply->plan->form;
    const bool round = form->arithmetic == MATRIX_CHAIN || form->arithmetic == MATRIX_SCALED;
    if (form->columns < TILE)
        write_d_as(DOT_F32, false, true, multiply, sums);
    else if (dot_type_bits(form->d) == 32)
        write_d_as(DOT_F32, round, false, multiply, sums);
    else if (form->d == DOT_F16)
        write_d_as(DOT_F16, round, false, multiply, sums);
    else
        write_d_as(DOT_BF16, round, false, multiply, sums);
}
