/* Gathers what is compiled for one vector host. */
#include "emu/hexagon/interpreter/variant.h"

#include "emu/hexagon/interpreter/hvx/families.h" /* generated: kernel_families */

static struct uop *copy_vector(struct thread *t, struct uop *u)
{
    *hidden_at(t, u->out[0]) = *hidden_at(t, u->in[0]);
    store_register(vector_at(t, u->out[0]), load_register(vector_at(t, u->in[0]), VREG_BYTES), VREG_BYTES);
    return uop_next(t, u);
}

DEFINE_PLAIN(enter, go_on, ENTERS)
DEFINE_VARIANT(leave, 0, 0, go_on, LEAVES)

extern const struct vector_accesses HOST_NAME(hexagon_vector_accesses)[];
extern const chain_handlers HOST_NAME(hexagon_chain_handlers);
extern const struct variant *const HOST_NAME(hexagon_scalar_variants)[COMPONENT_COUNT];

const struct host_handlers HOST_NAME(hexagon_host_handlers) = {
    .families = kernel_families,
    .accesses = HOST_NAME(hexagon_vector_accesses),
    .scalars = HOST_NAME(hexagon_scalar_variants),
    .chains = &HOST_NAME(hexagon_chain_handlers),
    .copy_vector = copy_vector,
    .enter = {enter},
    .leave = OPAQUE_VARIANT(leave),
};
