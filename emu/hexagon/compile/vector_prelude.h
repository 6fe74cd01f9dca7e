/* What the text of a unit with HVX may use as well. */
#pragma once

#define VECTORS_ARE_IN_LOCALS

#include "emu/hexagon/compile/scalar_prelude.h"
#include "emu/hexagon/interpreter/chain_parts.h"
#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "semantics/host/lane_bytes.h"
#include "semantics/vector/hvx/arithmetic.h"
#include "semantics/vector/hvx/logic.h"
#include "semantics/vector/hvx/lookup.h"
#include "semantics/vector/hvx/multiply.h"
#include "semantics/vector/hvx/permute.h"
#include "semantics/vector/hvx/reduce.h"
#include "semantics/vector/hvx/shift.h"
#include "semantics/vector/hvx_float/qfloat_conversions.h"

#define OUTLINED static __attribute__((noinline, unused))

typedef vec guest_vec __attribute__((aligned(1)));

#define VECTOR(index) ((vreg *)((char *)t + offsetof(struct thread, v)) + (index))
#define PART(index, part) ((vec *)VECTOR(index))[part]
#define HIDDEN(index, part) &t->hidden[index].lanes[(part) * VEC_LANES]

/* The same value, of which the compiler then knows nothing. */
ALWAYS_INLINE vec pinned(vec value)
{
#ifdef __aarch64__
    __asm__("" : "+w"(value));
#else
    __asm__("" : "+v"(value));
#endif
    return value;
}

ALWAYS_INLINE size_t unknown_zero(void)
{
    size_t zero = 0;
    __asm__ volatile("" : "+r"(zero));
    return zero;
}

/* Locals keep hidden bits as the thread does: by how they differ from the default. */
ALWAYS_INLINE struct vec_qlane qfloat_of(vec bits, vec hidden)
{
    return (struct vec_qlane){bits, hidden ^ (uint32_t)HIDDEN_DEFAULT};
}
ALWAYS_INLINE vec hidden_of(struct vec_qlane qfloat) { return qfloat.hidden ^ (uint32_t)HIDDEN_DEFAULT; }

#define PARKED(chain, term, vector) (&u->parked[chain].terms[term][vector])

/* The handlers find their inputs in the thread, whose temporaries are free between packets. Gives how many it takes. */
ALWAYS_INLINE int place_term(struct thread *t, union chain chain, int which, const vreg term[2], int first)
{
    const enum term_kind kind = chain.kinds[which];
    const unsigned index = VECTOR_INDEX(vector_temporaries) + first;
    store_register(VECTOR(index), load_register(&term[kind == UNPACKED_TERM], VREG_BYTES), VREG_BYTES);
    if (kind == PRODUCT_TERM)
        store_register(VECTOR(index + 1), load_register(&term[1], VREG_BYTES), VREG_BYTES);
    if (kind == UNPACKED_TERM)
        store_register(&t->unpacked[index], load_register(&term[0], VREG_BYTES), VREG_BYTES);
    for (int i = 0; kind == QFLOAT_TERM && chain.family != LEGACY_SUM && i < VREG_PARTS; i++)
        store_lane_bytes(HIDDEN(index, i), load_part(&term[1], i));
    return kind == PRODUCT_TERM ? 2 : 1;
}

/* All are parked before any is finished, so that no vector is live across a call. */
OUTLINED void finish_chains(struct thread *t, const struct parked_chain *parked, unsigned count)
{
    for (; count > 0; count--, parked++) {
        const union chain chain = {.immediate = parked->chain};
        for (int i = 0, placed = 0; i < 2 && chain.kinds[i] != NO_TERM; i++)
            placed += place_term(t, chain, i, parked->terms[i], placed);
        hexagon_finish_chain(t, parked->chain, parked->result);
    }
}

/* Locals keep a term, and a chain's result, in two vectors, as struct parked_chain does. */
ALWAYS_INLINE struct chain_term chain_term_of(enum term_kind kind, bool is_negated, vec first, vec second)
{
    return (struct chain_term){
        kind, splat_i32((uint32_t)is_negated << 31), {first, second}, qfloat_of(first, second), {first, second}};
}
ALWAYS_INLINE struct vec_pair vectors_of(enum term_kind kind, union chain_result result)
{
    return kind == UNPACKED_TERM ? (struct vec_pair){result.unpacked.value, result.unpacked.tag}
                                 : (struct vec_pair){result.packed.bits, hidden_of(result.packed)};
}

ALWAYS_INLINE struct vec_pair unpacked_vectors(struct chain_state *chain, vec bits, vec hidden)
{
    chain->magnification = MAGNIFICATION;
    return vectors_of(UNPACKED_TERM, unpacked_result(qfloat_term(chain, qfloat_of(bits, hidden))));
}
ALWAYS_INLINE struct vec_pair packed_vectors(vec value, vec tag)
{
    return vectors_of(QFLOAT_TERM,
                      (union chain_result){extended_qfloat_of_unpacked((struct unpacked_term){value, tag})});
}

/* For a kernel that takes a vector by its address. */
union addressable {
    vec part[VREG_PARTS];
    vreg whole;
};
