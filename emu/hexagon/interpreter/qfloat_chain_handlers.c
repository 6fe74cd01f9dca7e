/* Chains run on the host's floats. One test sends a register that is out of their range through the rows' handlers.
 *
 * An unpacked qf32 has its tags in the register and its values in `unpacked`. One that is out of range stays as the
 * guest has it, with NaNs for its values, which put the next chain out of range too. */
#include "emu/hexagon/interpreter/chain_parts.h"
#include "emu/hexagon/interpreter/hvx_float_shapes.h"

ALWAYS_INLINE vreg *unpacked_at(struct thread *t, thread_offset vector)
{
    return (vreg *)((char *)t->unpacked + (vector - offsetof(struct thread, v)));
}

ALWAYS_INLINE struct unpacked_term unpacked_input(const struct operands *o, int input, int part)
{
    return (struct unpacked_term){load_part(unpacked_at(o->t, input_offset(o, input)), part),
                                  lane_input(o, input, part)};
}

ALWAYS_INLINE void put_unpacked(const struct operands *o, int part, struct unpacked_term result)
{
    store_part(unpacked_at(o->t, output_offset(o, 0)), part, result.value);
    put_float_part(o, 0, part, result.tag, true);
}

/* Out of range */

/* Returns where the qf32 is. */
static thread_offset pack(struct thread *t, thread_offset spare, thread_offset vector)
{
    if (unpacked_at(t, vector)->u32[0] == UINT32_MAX)
        return vector;
    struct uop u = {.out = {spare}, .in = {vector}};
    const struct operands o = plain_operands(t, &u);
    for (int i = 0; i < VREG_PARTS; i++)
        put_qfloat_part(&o, 0, i, extended_qfloat_of_unpacked(unpacked_input(&o, 0, i)), true);
    return spare;
}

static void unpack_in_place(struct thread *t, thread_offset vector)
{
    struct uop u = {.out = {vector}, .in = {vector}};
    const struct operands o = plain_operands(t, &u);
    struct chain_state chain = start_chain(true);
    struct unpacked_term parts[VREG_PARTS];
    for (int i = 0; i < VREG_PARTS; i++)
        parts[i] = unpacked_term_of(qfloat_term(&chain, qfloat_input(&o, 0, i)));
    for (int i = 0; i < VREG_PARTS; i++)
        put_unpacked(&o, i, is_in_range(&chain) ? parts[i] : (struct unpacked_term){~(vec){0}, lane_input(&o, 0, i)});
}

static thread_offset run_step(struct thread *t, unsigned opcode, thread_offset to, thread_offset a, thread_offset b)
{
    uop_run_alone(t, &(struct uop){{hexagon_handler(&t->machine, opcode)}, {to}, {a, b}});
    return to;
}

/* Apart from its caller, whose call of the next handler is then a tail call. */
__attribute__((noinline)) static void run_steps(struct thread *t, const struct uop *u)
{
    const union chain chain = {.immediate = u->chain.immediate};
    const thread_offset spares[] = {offsetof(struct thread, spare_vectors[0]),
                                    offsetof(struct thread, spare_vectors[1])};
    const bool is_lone_product = chain.kinds[1] == NO_TERM;
    thread_offset terms[2] = {u->in[0], u->in[1]};
    for (int i = 0, input = 0; i < 2 && !is_lone_product; i++, input++) {
        terms[i] = u->in[input];
        if (chain.kinds[i] == PRODUCT_TERM)
            terms[i] = run_step(t, OP_HVX + HEX_V6_vmpy_qf32_sf, spares[i], terms[i], u->in[++input]);
        else if (chain.kinds[i] == UNPACKED_TERM)
            terms[i] = pack(t, spares[i], terms[i]);
    }
    const thread_offset result = chain.result == SINGLE_TERM ? spares[0] : u->out[0];
    run_step(t, chain.opcode, result, terms[chain.is_swapped], terms[!chain.is_swapped]);
    if (chain.result == SINGLE_TERM)
        run_step(t, OP_HVX + HEX_V6_vconv_sf_qf32, u->out[0], result, result);
    else if (chain.result == UNPACKED_TERM)
        unpack_in_place(t, result);
}

__attribute__((noinline)) static struct uop *run_out_of_range(struct thread *t, struct uop *u)
{
    run_steps(t, u);
    return uop_next(t, u);
}

/* In range */

struct chain_shape {
    enum chain_family family;
    enum term_kind first, second, result;
    bool subtracts;
};

ALWAYS_INLINE struct chain_term term_input(const struct operands *o, enum term_kind kind, int input, int part,
                                           uint32_t negation)
{
    struct chain_term term = {kind, .negation = splat_i32(negation)};
    if (kind == UNPACKED_TERM) {
        term.unpacked = unpacked_input(o, input, part);
    } else if (kind == QFLOAT_TERM) {
        term.packed = qfloat_input(o, input, part);
    } else if (kind != NO_TERM) {
        term.singles[0] = lane_input(o, input, part);
        term.singles[1] = lane_input(o, input + (kind == PRODUCT_TERM), part);
    }
    return term;
}

ALWAYS_INLINE union chain_result shape_part(struct chain_state *chain, const struct operands *o,
                                            struct chain_shape shape, int part)
{
    const uint32_t *negations = o->u->chain.negations;
    const bool may_negate_first = shape.subtracts && shape.first != shape.second;
    return chain_part(
        chain, shape.family, shape.result, term_input(o, shape.first, 0, part, may_negate_first ? negations[0] : 0),
        term_input(o, shape.second, shape.first == PRODUCT_TERM ? 2 : 1, part, shape.subtracts ? negations[1] : 0));
}

ALWAYS_INLINE struct uop *run_shape(struct operands *o, struct chain_shape shape)
{
    const bool extended = shape.family != LEGACY_SUM;
    struct chain_state chain = start_chain(true);
    union chain_result parts[VREG_PARTS];
    UNROLLED
    for (int i = 0; i < VREG_PARTS; i++)
        parts[i] = shape_part(&chain, o, shape, i);
    if (UNLIKELY(!is_in_range(&chain) || (shape.second == SINGLE_TERM && float_mode_of(o->t, extended).flushes)))
        return run_out_of_range(o->t, o->u);
    UNROLLED
    for (int i = 0; i < VREG_PARTS; i++)
        if (shape.result == UNPACKED_TERM)
            put_unpacked(o, i, parts[i].unpacked);
        else
            put_qfloat_part(o, 0, i, parts[i].packed, extended && shape.result == QFLOAT_TERM);
    return uop_next(o->t, o->u);
}

/* Products are mostly added, and are worth a path that negates nothing. */
ALWAYS_INLINE struct uop *run_chain(struct operands *o, struct chain_shape shape)
{
    if (shape.family == EXTENDED_PRODUCT || shape.second == NO_TERM ||
        (shape.first == PRODUCT_TERM && LIKELY(!(union chain){.immediate = o->u->chain.immediate}.subtracts)))
        return run_shape(o, shape);
    shape.subtracts = true;
    return run_shape(o, shape);
}

/* Where the terms and the result are all as the guest has them, the row's own handler runs. */

#define EACH_FOLDED_PAIR(X, ...) \
    X(__VA_ARGS__, PRODUCT, SINGLE) X(__VA_ARGS__, PRODUCT, QFLOAT) X(__VA_ARGS__, PRODUCT, PRODUCT)

#define EACH_PLAIN_PAIR(X, ...) \
    X(__VA_ARGS__, SINGLE, SINGLE) X(__VA_ARGS__, QFLOAT, SINGLE) X(__VA_ARGS__, QFLOAT, QFLOAT)

#define EACH_UNPACKED_PAIR(X, ...) X(__VA_ARGS__, UNPACKED, QFLOAT) X(__VA_ARGS__, UNPACKED, UNPACKED)

#define EACH_WITH_CHANGED_TERMS(X, result)      \
    EACH_FOLDED_PAIR(X, EXTENDED_SUM, result)   \
    EACH_UNPACKED_PAIR(X, EXTENDED_SUM, result) \
    X(EXTENDED_SUM, result, UNPACKED, SINGLE)   \
    X(EXTENDED_SUM, result, PRODUCT, UNPACKED)  \
    EACH_UNPACKED_PAIR(X, EXTENDED_PRODUCT, result)

#define EACH_WITH_CHANGED_RESULT(X, result)  \
    EACH_WITH_CHANGED_TERMS(X, result)       \
    EACH_PLAIN_PAIR(X, EXTENDED_SUM, result) \
    X(EXTENDED_SUM, result, PRODUCT, NO)     \
    X(EXTENDED_PRODUCT, result, QFLOAT, QFLOAT)

#define EACH_CHAIN(X)                       \
    EACH_FOLDED_PAIR(X, LEGACY_SUM, QFLOAT) \
    EACH_FOLDED_PAIR(X, LEGACY_SUM, SINGLE) \
    EACH_PLAIN_PAIR(X, LEGACY_SUM, SINGLE)  \
    X(LEGACY_SUM, SINGLE, PRODUCT, NO)      \
    EACH_WITH_CHANGED_TERMS(X, QFLOAT)      \
    EACH_WITH_CHANGED_RESULT(X, SINGLE)     \
    EACH_WITH_CHANGED_RESULT(X, UNPACKED)

#define DEFINE_CHAIN(family, result, first, second)                    \
    DEFINE_PLAIN(family##_##result##_of_##first##_##second, run_chain, \
                 ((struct chain_shape){family, first##_TERM, second##_TERM, result##_TERM}))
#define LIST_CHAIN(family, result, first, second) \
    [family][first##_TERM][second##_TERM][result##_TERM] = family##_##result##_of_##first##_##second,

EACH_CHAIN(DEFINE_CHAIN)

const chain_handlers HOST_NAME(hexagon_chain_handlers) = {EACH_CHAIN(LIST_CHAIN)};
