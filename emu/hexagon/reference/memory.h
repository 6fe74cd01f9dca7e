/* The load or store that a micro-op describes, wherever its bytes lie. The interpreter comes here on a miss. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

static inline uint32_t access_address(struct thread *t, const struct uop *u)
{
    uint32_t address = *word_at(t, u->in[IN_BASE]) + (*word_at(t, u->in[IN_INDEX]) << u->shift);
    return is_vector_type(u->type) && u->type != MEMORY_UNALIGNED ? address & -t->machine.vector_bytes : address;
}

/* These are false on a fault, and otherwise advance the base. A scalar store fills in `undo`, unless that is NULL. */
bool hexagon_load(struct thread *t, const struct uop *u);
bool hexagon_store(struct thread *t, const struct uop *u, struct undo *undo);
