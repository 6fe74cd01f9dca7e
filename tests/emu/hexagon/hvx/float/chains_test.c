/* Random trees of chains against the reference's single steps. Few bits and close exponents make the ties, exact
 * cancellations and powers of two on which the short kernels' reasoning turns. */
#include "emu/hexagon/interpreter/qfloat_chains.h"
#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "tests/emu/hexagon/hvx/float/harness.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { ROUNDS = 30000, DEEPEST = 2, ONE = 127, FRACTION_BITS = 23 };

/* Both threads use the same registers, but `got` has a product's factors, or an unpacked form, in place of a qf32. */
struct tree {
    struct thread *want, *got;
    unsigned next_register;
};

static uint32_t draw_single(int outlier)
{
    const uint32_t any = (uint32_t)mrand48(), few = any % 4, place = lrand48() % FRACTION_BITS;
    const uint32_t fractions[] = {0, 0, few, ~few, 1u << place | few, any << place, ~0u << place, any};
    const int exponents[] = {0, 0, 0, 1, -1, -(int)few, -22 - (int)few, -(int)place, outlier + (int)few};
    const uint32_t sign = any & 1u << 31, field = (uint32_t)(ONE + exponents[lrand48() % ARRAY_LEN(exponents)]);
    if (lrand48() % 8 == 0)
        return sign;
    return sign | field << FRACTION_BITS | (fractions[lrand48() % ARRAY_LEN(fractions)] & low_bits(FRACTION_BITS));
}

static thread_offset new_register(struct tree *tree)
{
    const unsigned number = tree->next_register++;
    cr_assert_lt(number, VECTOR_REGISTERS);
    fill_vector(tree->want, (int)number, 0);
    fill_vector(tree->got, (int)number, 0);
    return offset_of(ir_vector(number, 1));
}

static thread_offset add_singles(struct tree *tree)
{
    /* The ends of the chains' range, for a factor, an addend and a result, and those of a single's. */
    static const int outliers[] = {12, 24, 40, 50, 53, 125, -40, -48, -50, -80, -95, -98, -110, -125, -ONE};
    const int outlier = lrand48() % 4 ? 0 : outliers[lrand48() % ARRAY_LEN(outliers)];
    const thread_offset place = new_register(tree);
    for (size_t i = 0; i < ARRAY_LEN(tree->want->v[0].u32); i++)
        vector_at(tree->want, place)->u32[i] = draw_single(outlier);
    *vector_at(tree->got, place) = *vector_at(tree->want, place);
    return place;
}

static void run_row(struct thread *t, unsigned opcode, thread_offset to, thread_offset a, thread_offset b)
{
    uop_run_alone(t, &(struct uop){{hexagon_handler(&t->machine, opcode)}, {to}, {a, b}});
}

/* One that has a handler. */
static union chain draw_chain(const struct tree *tree, enum term_kind result, int depth)
{
    static const uint16_t opcodes[] = {HEX_V6_vmpy_qf32_sf, HEX_V6_vmpy_qf32,     HEX_V6_vadd_sf,
                                       HEX_V6_vsub_sf,      HEX_V6_vadd_qf32_mix, HEX_V6_vsub_qf32_mix,
                                       HEX_V6_vadd_qf32,    HEX_V6_vadd_qf32,     HEX_V6_vsub_qf32};
    const bool is_extended = has_extended_qfloat(&tree->got->machine);
    for (;;) {
        const struct ir_op op = {OP_HVX + opcodes[lrand48() % ARRAY_LEN(opcodes)]};
        struct chain_operation operation = chain_operation_of(&op, is_extended);
        for (int i = 0; i < 2; i++)
            if (operation.kinds[i] == QFLOAT_TERM)
                operation.kinds[i] = depth == DEEPEST ? PRODUCT_TERM : QFLOAT_TERM + lrand48() % 3;
        const union chain chain = chain_of(&op, is_extended, operation.kinds, result);
        if (hexagon_chain_handler(&tree->got->machine, chain))
            return chain;
    }
}

static void expect_same(const struct tree *tree, union chain chain, thread_offset place)
{
    const vreg *want = vector_at(tree->want, place), *got = vector_at(tree->got, place);
    const uint8_t *want_hidden = hidden_at(tree->want, place)->lanes, *got_hidden = hidden_at(tree->got, place)->lanes;
    const bool has_hidden = chain.family != LEGACY_SUM && chain.result == QFLOAT_TERM;
    for (size_t i = 0; i < ARRAY_LEN(want->u32); i++)
        if (got->u32[i] != want->u32[i] || (has_hidden && got_hidden[i] != want_hidden[i]))
            cr_assert_fail("%s of kinds %d and %d to %d on %s gives %08x/%x, not %08x/%x",
                           hex_opcode_name(chain.opcode - OP_HVX), chain.kinds[0], chain.kinds[1], chain.result,
                           host_name(tree->got->machine.host), got->u32[i], got_hidden[i], want->u32[i],
                           want_hidden[i]);
}

static thread_offset add_chain(struct tree *tree, enum term_kind result, int depth)
{
    const union chain chain = draw_chain(tree, result, depth);
    struct uop u = {{hexagon_chain_handler(&tree->got->machine, chain)}, {new_register(tree)}};
    thread_offset terms[2] = {0}, *input = u.in;
    for (int i = 0; i < 2 && chain.kinds[i] != NO_TERM; i++) {
        const bool is_made = chain.kinds[i] == QFLOAT_TERM || chain.kinds[i] == UNPACKED_TERM;
        terms[i] = *input++ = is_made ? add_chain(tree, chain.kinds[i], depth + 1) : add_singles(tree);
        if (chain.kinds[i] == PRODUCT_TERM) {
            *input = add_singles(tree);
            run_row(tree->want, OP_PRODUCT, terms[i], terms[i], *input++);
        }
    }
    thread_offset made = terms[0];
    if (chain.kinds[1] != NO_TERM)
        run_row(tree->want, chain.opcode, made = u.out[0], terms[chain.is_swapped], terms[!chain.is_swapped]);
    if (result == SINGLE_TERM) {
        run_row(tree->want, OP_CONVERSION, u.out[0], made, made);
    } else {
        *vector_at(tree->want, u.out[0]) = *vector_at(tree->want, made);
        *hidden_at(tree->want, u.out[0]) = *hidden_at(tree->want, made);
    }
    uop_take_chain(&u, chain);
    uop_run_alone(tree->got, &u);
    if (result != UNPACKED_TERM)
        expect_same(tree, chain, u.out[0]);
    return u.out[0];
}

static void compare_trees(const char *target)
{
    if (host_best() == HOST_scalar)
        cr_skip_test("this CPU runs none of the vector hosts that were built");
    for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++)
        for (int round = 0; host_available(host) && round < ROUNDS; round++) {
            struct tree tree = {bare_thread(target, HOST_scalar), bare_thread(target, host)};
            add_chain(&tree, round % 2 ? SINGLE_TERM : QFLOAT_TERM, round / 2 % (DEEPEST + 1));
        }
}

Test(chains, agree_with_the_reference_on_v75) { compare_trees("hexagonv75"); }
Test(chains, agree_with_the_reference_on_v79) { compare_trees("hexagonv79"); }
