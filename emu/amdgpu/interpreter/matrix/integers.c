/* Integer matrices, by the host's dot products. No sum of products passes 32 bits, and the additions wrap, so their
 * order does not matter. Sums go straight from C to the host's registers, and from there to D. */
#include "emu/amdgpu/interpreter/matrix/integers.h"

#include "semantics/vector/amdgpu/bytes.h"

#include <stdlib.h>

enum {
    MAX_PAIR_LINES = MAX_K / 2 + 4, /* each holds two of the plan's lines; the spare one becomes up to four */
    MAX_COPIES = 4,
    LARGEST_SUM = 1 << 22, /* exceeds the products of any instruction */
};

/* What a dword of a line holds. The host multiplies signed bytes by unsigned ones, so A's are biased where need be. */
enum grouping { HALFWORDS, BYTES_WITH_SIGNED_B, BYTES_WITH_UNSIGNED_B };

ALWAYS_INLINE unsigned group_length(enum grouping grouping) { return grouping == HALFWORDS ? 2 : 4; }

ALWAYS_INLINE vec add_products(enum grouping grouping, vec sum, vec a, vec b)
{
    if (grouping == HALFWORDS)
        return sum + madd_i16(a, b);
    return grouping == BYTES_WITH_SIGNED_B ? dot4_u8_i8(sum, a, b) : dot4_u8_i8(sum, b, a);
}

ALWAYS_INLINE vec bias_of_a(const struct matrix_form *form, enum grouping grouping)
{
    return splat_i32(grouping != HALFWORDS && form->a_signed == form->b_signed ? 0x80808080 : 0);
}

bool HOST_NAME(is_plain_integer_product)(const struct matrix_plan *plan)
{
    const struct matrix_form *form = &plan->form;
    const bool spares_c =
        plan->c_is_constant || plan->d == plan->c || abs(plan->d - plan->c) >= vgpr_offset((int)plan->sum_registers);
    const bool has_pair_products = THIS_HOST != HOST_neon; /* there they cost more than two FMAs */
    return has_pair_products && form->arithmetic == MATRIX_INTEGER && spares_c && !form->sparse &&
           form->columns >= TILE && !form->cbsz && !form->blgp;
}

/* Takes element `i` of each halfword, or of each byte, and extends it to that width. */
ALWAYS_INLINE vec spread(vec elements, int i, int bits, bool is_signed, enum grouping grouping)
{
    if (grouping == HALFWORDS)
        return shr_i16(shl_i16(elements, 16 - bits * (i + 1)), 16 - bits) &
               splat_i16(is_signed ? UINT16_MAX : (uint16_t)low_bits((unsigned)bits));
    return bits == 8 ? elements : widen_nibbles(elements >> 4 * i, is_signed);
}

/* The steps of K change their order, in A as in B. */
ALWAYS_INLINE void unpack_groups(const struct multiply *multiply, const struct unpacking *unpacking, bool is_signed,
                                 int bits, enum grouping grouping, vec bias, line *lines)
{
    const unsigned slots = multiply->plan->slots, positions = unpacking->positions, length = group_length(grouping);
    for (unsigned half = 0; half < slots; half++) {
        const vreg *from = gang_vgpr(multiply->gang, multiply->slot + half, unpacking->registers);
        for (unsigned position = 0; position < positions; position += 32 / bits, from++) {
            const uint8_t *numbers = unpacking->lines[half * MAX_K / 2 + position];
            line *const to[] = {&lines[numbers[0] / length], &lines[numbers[1] / length]};
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++) {
                const vec elements = load_part(from, part);
                UNROLLED
                for (int i = 0; i < 32 / bits / (int)length; i++)
                    to[part / LINE_PARTS][i].parts[part % LINE_PARTS] =
                        spread(elements, i, bits, is_signed, grouping) ^ bias;
            }
        }
    }
}

ALWAYS_INLINE void unpack_both(const struct multiply *multiply, int bits, enum grouping grouping, line *a, line *b)
{
    const struct matrix_plan *plan = multiply->plan;
    unpack_groups(multiply, &plan->a, plan->form.a_signed, bits, grouping, bias_of_a(&plan->form, grouping), a);
    unpack_groups(multiply, &plan->b, plan->form.b_signed, bits, grouping, (vec){0}, b);
}

/* Whether an element of C is near either end of its range. */
static bool may_clamp(const struct multiply *multiply)
{
    const struct matrix_plan *plan = multiply->plan;
    const uint32_t bias = (uint32_t)INT32_MIN + LARGEST_SUM;
    vec nearest = splat_i32(plan->c_is_constant ? (uint32_t)plan->c_constant + bias : UINT32_MAX);
    for (unsigned half = 0; half < plan->slots && !plan->c_is_constant; half++) {
        const vreg *c = gang_vgpr(multiply->gang, multiply->slot + half, plan->c);
        for (unsigned i = 0; i < plan->sum_registers; i++) {
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++)
                nearest = min_u32(nearest, load_part(c + i, part) + bias);
        }
    }
    return any_mask32(gt_u32(splat_i32(2 * LARGEST_SUM), nearest));
}

/* As in tile_multiply_add, the rows take turns to use the `copies` of the factors. */
ALWAYS_INLINE void multiply_tile(const struct multiply *multiply, unsigned tile, const line *a, const line *b,
                                 unsigned copies, enum grouping grouping)
{
    const struct matrix_plan *plan = multiply->plan;
    const unsigned depth = (copies > 1 ? LINE_LENGTH : plan->form.products) / group_length(grouping);
    const struct line_place *places = &plan->d_rows[tile * TILE];
    uint8_t *const *const waves = &multiply->gang->vgprs[multiply->slot];
    const ptrdiff_t c = plan->c, d = plan->d;
    const vec bias = bias_of_a(&plan->form, grouping);
    for (unsigned first = 0; first < TILE; first += BLOCK_ROWS) {
        vec block[BLOCK_ROWS][LINE_PARTS], excess[MAX_COPIES][LINE_PARTS] = {0};
        UNROLLED
        for (unsigned i = 0; i < BLOCK_ROWS * LINE_PARTS; i++)
            block[i / LINE_PARTS][i % LINE_PARTS] = splat_i32(plan->c_is_constant ? (uint32_t)plan->c_constant : 0);
        for (size_t k = 0; k < depth; k++) {
            vec met[MAX_COPIES][LINE_PARTS];
            UNROLLED
            for (size_t i = 0; i < copies * LINE_PARTS; i++) {
                const size_t copy = i / LINE_PARTS, part = i % LINE_PARTS;
                met[copy][part] = as_vector(b[copy * depth + k].parts[part]);
                if (grouping != HALFWORDS)
                    excess[copy][part] = add_products(grouping, excess[copy][part], bias, met[copy][part]);
            }
            UNROLLED
            for (size_t i = 0; i < BLOCK_ROWS * LINE_PARTS; i++) {
                const size_t row = i / LINE_PARTS, part = i % LINE_PARTS, at = row % copies * depth + k;
                block[row][part] = add_products(grouping, block[row][part], splat_i32(a[at].u32[first + row]),
                                                met[row % copies][part]);
            }
        }
        const bool has_c = !plan->c_is_constant;
        UNROLLED
        for (unsigned row = 0; row < BLOCK_ROWS; row++) {
            uint8_t *const registers = waves[places[first + row].slot] + places[first + row].offset;
            UNROLLED
            for (unsigned part = 0; part < LINE_PARTS; part++) {
                const vec sum = block[row][part] - excess[row % copies][part];
                ((vec *)(registers + d))[part] = has_c ? sum + ((const vec *)(registers + c))[part] : sum;
            }
        }
    }
}

ALWAYS_INLINE void multiply_groups(const struct multiply *multiply, enum grouping grouping, line *a, line *b)
{
    const struct matrix_plan *plan = multiply->plan;
    const unsigned length = group_length(grouping);
    if (plan->form.a == DOT_I4)
        unpack_both(multiply, 4, grouping, a, b);
    else
        unpack_both(multiply, 8, grouping, a, b);
    if (plan->form.replicated && plan->slots == 1)
        multiply_tile(multiply, 0, a, b, 2, grouping);
    else if (plan->form.replicated)
        multiply_tile(multiply, 0, a, b, 4, grouping);
    else
        for (unsigned tile = 0; tile < plan->tiles; tile++)
            multiply_tile(multiply, tile, a + plan->strips[tile].a / length, b + plan->strips[tile].b / length, 1,
                          grouping);
}

bool HOST_NAME(multiply_integers)(const struct multiply *multiply)
{
    const struct matrix_form *form = &multiply->plan->form;
    if (form->clamp && may_clamp(multiply))
        return false;
    line a[MAX_PAIR_LINES], b[MAX_PAIR_LINES];
    if (THIS_HOST != HOST_avx512 || !host_extensions.vnni)
        multiply_groups(multiply, HALFWORDS, a, b);
    else if (form->b_signed)
        multiply_groups(multiply, BYTES_WITH_SIGNED_B, a, b);
    else
        multiply_groups(multiply, BYTES_WITH_UNSIGNED_B, a, b);
    return true;
}
