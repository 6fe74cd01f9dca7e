/* What a row's formula needs to become a handler. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "semantics/reference/hexagon/addressing.h"
#include "semantics/reference/hexagon/cabac.h"
#include "semantics/reference/hexagon/complex.h"
#include "semantics/reference/hexagon/float.h"
#include "semantics/reference/hexagon/packed.h"
#include "semantics/reference/hexagon/permute.h"
#include "semantics/vector/hexagon/quick_float.h"

ALWAYS_INLINE uint32_t *status_of(struct thread *t) { return &t->c[CONTROL_USR]; }

/* Loads are what limits an interpreter, so the offsets of two inputs are fetched at once. */
ALWAYS_INLINE uint32_t word_in(struct thread *t, const struct uop *u, int n)
{
    if ((n | 1) == UOP_INPUTS)
        return *word_at(t, u->in[n]);
    uint32_t two;
    memcpy(&two, &u->in[n & ~1], sizeof two);
    return *word_at(t, n % 2 ? two >> 16 : two);
}

ALWAYS_INLINE uint64_t pair_in(struct thread *t, const struct uop *u, int n)
{
    return scalar_pair(word_in(t, u, n + 1), word_in(t, u, n));
}

ALWAYS_INLINE void put_word(struct thread *t, const struct uop *u, uint32_t value) { *word_at(t, u->out[0]) = value; }
ALWAYS_INLINE void put_pair(struct thread *t, const struct uop *u, uint64_t value)
{
    *word_at(t, u->out[0]) = (uint32_t)value;
    *word_at(t, u->out[1]) = (uint32_t)(value >> 32);
}
