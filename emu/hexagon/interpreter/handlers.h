/* Which handlers the interpreter has for an operation. */
#pragma once

#include "emu/hexagon/interpreter/chain.h"
#include "emu/hexagon/interpreter/components.h" /* generated from superinstructions.txt: enum component */
#include "emu/hexagon/opcodes/hvx/rows.h"
#include "semantics/host/extensions.h"

/* The operations that only this back end has. */
enum {
    OP_CLEAR_HIDDEN = OP_FIRST_OF_BACK_END, /* of the vectors that its immediate has a bit for */
    OP_QFLOAT_CHAIN,                        /* see qfloat_chains.h */
    OP_ENTER_LOOP,                          /* for these four, see peeled_loop.h */
    OP_TURN_LOOP,
    OP_REPEAT_LOOP,
    OP_JOIN_LOOP,
    OP_COMPONENT, /* plus an enum component */
};

/* A conditional jump that has become a component has its target here. */
enum { IN_TARGET = 2 };

/* Superinstructions. A component is a common micro-op, and a superinstruction runs its own and the next. */

struct formula_handler {
    uop_handler *quick; /* on the host's floats; NULL where the reference's is used */
    uint8_t component;  /* enum component */
};

extern const struct formula_handler hexagon_fast_formulas[]; /* by operation */
extern uop_handler *const hexagon_components[COMPONENT_COUNT];
extern uop_handler *const hexagon_superinstructions[COMPONENT_COUNT][COMPONENT_COUNT]; /* NULL where there is none */

/* Register caching. Reading a vector that has just been stored takes the host several times as long as most kernels do.
 * So a handler variant, besides storing its result, hands it to the next in the arguments of its call, along with what
 * it was given. An operation's variants differ in which inputs they take from there. */

/* Where a variant finds an input. Only hosts with enough argument registers cache an accumulator. */
enum source { FROM_THREAD, FROM_LATEST, FROM_ACCUMULATOR, FROM_ACCUMULATOR_HIGH, SOURCE_COUNT };
enum { SOURCE_BITS = 2 };

ALWAYS_INLINE enum source source_of(unsigned sources, int input)
{
    return (enum source)bit_field(sources, input * SOURCE_BITS, SOURCE_BITS);
}

enum cached_result { CACHES_NOTHING, CACHES_LATEST, CACHES_LATEST_AND_ACCUMULATOR, CACHES_PAIR };

/* One that enters is called as a plain handler, and starts with an empty cache. One that leaves calls a plain handler.
 */
enum linkage { CONTINUES = 0, ENTERS = 1, LEAVES = 2, PLAIN = ENTERS | LEAVES };

struct variant {
    union handler run; /* `plain` if it enters */
    uint16_t sources;
    uint8_t linkage; /* enum linkage */
    bool is_last;    /* of its list */
    /* Its offsets lie side by side from out[0] on: the outputs, then the inputs that are not cached. */
    bool is_packed;
};

struct variants {
    const struct variant *list; /* NULL if there are none */
    enum cached_result result;
};

/* Tests for optional instructions would take a good part of a variant's time, so those of AVX-512 are taken for
 * granted. */
ALWAYS_INLINE bool host_can_run_variants(enum host host)
{
    return host != HOST_avx512 || (host_extensions.vnni && host_extensions.vbmi);
}

/* For chains: by the family, the two kinds, and that of the result. */
typedef uop_handler *chain_handlers[CHAIN_FAMILIES][TERM_KINDS][TERM_KINDS][PRODUCT_TERM];

/* What is compiled for each vector host. */

struct hvx_kernel {
    struct hvx_handlers plain;
    struct variants variants;
};

struct vector_accesses {
    /* By whether they advance their base. Each list starts with the plain handler. */
    const struct variant *load[MEMORY_TYPES][2], *store[MEMORY_TYPES][2];
};

struct host_handlers {
    const struct hvx_kernel *const *families;
    const struct vector_accesses *accesses; /* for 64 bytes, then 128 */
    const struct variant *const *scalars;   /* by component: variants that only pass the cache on */
    const chain_handlers *chains;
    uop_handler *copy_vector;
    union handler enter, leave; /* these do nothing else */
};

const struct host_handlers *hexagon_host_handlers(enum host host);

/* The component that runs the operation, if one does. */
enum component hexagon_component_of(const struct ir_op *op);
/* The quickest plain handler for a computation, other than a copy of a vector. The host may be HOST_scalar. */
uop_handler *hexagon_handler(const struct machine *machine, unsigned opcode);
/* The same for any operation that is no probe and no component. */
uop_handler *hexagon_plain_handler(const struct machine *machine, const struct ir_op *op);
/* NULL where the terms and the result are all as the guest has them. */
uop_handler *hexagon_chain_handler(const struct machine *machine, union chain chain);
/* An operation that has variants depends on nothing but its values and memory. */
struct variants hexagon_variants_of(const struct machine *machine, const struct ir_op *op);
