#include "emu/hexagon/compile/unit.h"
#include "emu/hexagon/interpreter/handlers.h"

void hexagon_finish_chain(struct thread *t, uint64_t immediate, unsigned result)
{
    const union chain chain = {.immediate = immediate};
    struct uop u = {.run.plain = hexagon_chain_handler(&t->machine, chain), .out = {offset_of(ir_vector(result, 1))}};
    const bool is_swapped_back = !u.run.plain && chain.is_swapped;
    for (int i = 0; i < MAX_CHAIN_INPUTS; i++)
        u.in[i] = offset_of(ir_vector(VECTOR_INDEX(vector_temporaries) + (i ^ is_swapped_back), 1));
    if (!u.run.plain) /* its terms are as the guest has them */
        u.run.plain = hexagon_handler(&t->machine, chain.opcode);
    uop_take_chain(&u, chain);
    uop_run_alone(t, &u);
}
