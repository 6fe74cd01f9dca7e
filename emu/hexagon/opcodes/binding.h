/* What an opcode is bound to. The interpreters look after everything that concerns the packet: conditions, .new, .cur,
 * .tmp, hazards and the order of commits. They also own loads and stores, vmem and vmemu among them. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "isa/hexagon/opcode.h"

enum binding_flag {
    /* By default a handler reads its inputs before it writes, so an output may be one of them. */
    BINDING_DISTINCT_OUTPUTS = 1 << 0,
    /* These two reach memory through hexagon_access, and may fault, but only before they have changed anything. */
    BINDING_READS_MEMORY = 1 << 1,
    BINDING_WRITES_MEMORY = 1 << 2,
    BINDING_GATHERS = 1 << 3, /* out[0] is vtmp, as it was before; the packet's store then takes it */
    /* Runs after the rest of its packet has been committed, and updates t->v in place. The vector of the packet's .tmp
     * load follows its other inputs. */
    BINDING_HISTOGRAM = 1 << 4,
    BINDING_READS_HIDDEN = 1 << 5,  /* hidden_at() of its vector inputs */
    BINDING_WRITES_HIDDEN = 1 << 6, /* hidden_at() of its vector outputs, which are otherwise zeroed for it */
    BINDING_APPROXIMATE = 1 << 7,
    BINDING_VECTORISED = 1 << 8, /* vector hosts have a kernel for it */
};

struct binding {
    uop_handler *run; /* NULL if the opcode has no semantics */
    unsigned flags;   /* enum binding_flag */
};

/* The reference handler where the host is HOST_scalar or has no kernel. Only `target`, `host` and `vector_bytes` of
 * the machine are used. */
struct binding hvx_binding(const struct machine *machine, enum hex_opcode opcode);
