#include "emu/hexagon/compile/unit.h"
#include "emu/hexagon/interpreter/handlers.h"

/* The handlers find their inputs in the thread, whose temporaries are free between packets. Gives how many it takes. */
static int place_term(struct thread *t, enum term_kind kind, const vreg term[2], int first)
{
    const unsigned index = VECTOR_INDEX(vector_temporaries) + first;
    t->vector_temporaries[first] = term[kind == UNPACKED_TERM];
    if (kind == PRODUCT_TERM)
        t->vector_temporaries[first + 1] = term[1];
    if (kind == UNPACKED_TERM)
        t->unpacked[index] = term[0];
    if (kind == QFLOAT_TERM)
        memcpy(&t->hidden[index], &term[1], sizeof *t->hidden);
    return kind == PRODUCT_TERM ? 2 : 1;
}

static void finish_chain(struct thread *t, const struct parked_chain *parked)
{
    const union chain chain = {.immediate = parked->chain};
    struct uop u = {.out = {offset_of(ir_vector(parked->result, 1))}};
    int count = 0;
    for (int i = 0; i < 2 && chain.kinds[i] != NO_TERM; i++)
        count += place_term(t, chain.kinds[i], parked->terms[i], count);
    u.run.plain = hexagon_plain_handler(&t->machine, &(struct ir_op){OP_QFLOAT_CHAIN, .immediate = chain.immediate});
    const bool is_swapped_back = !u.run.plain && chain.is_swapped;
    for (int i = 0; i < count; i++)
        u.in[i] = offset_of(ir_vector(VECTOR_INDEX(vector_temporaries) + (i ^ is_swapped_back), 1));
    if (!u.run.plain) /* its terms are as the guest has them */
        u.run.plain = hexagon_handler(&t->machine, chain.opcode);
    uop_take_chain(&u, chain);
    uop_run_alone(t, &u);
}

void hexagon_finish_chains(struct thread *t, const struct parked_chain *chains, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        finish_chain(t, &chains[i]);
}
