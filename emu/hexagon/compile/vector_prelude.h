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

/* Locals keep hidden bits as the thread does: by how they differ from the default. */
ALWAYS_INLINE struct vec_qlane qfloat_of(vec bits, vec hidden)
{
    return (struct vec_qlane){bits, hidden ^ (uint32_t)HIDDEN_DEFAULT};
}
ALWAYS_INLINE vec hidden_of(struct vec_qlane qfloat) { return qfloat.hidden ^ (uint32_t)HIDDEN_DEFAULT; }

#define PARKED(chain, term, vector) (&u->parked[chain].terms[term][vector])

/* Locals keep a term, and a chain's result, in two vectors: as in struct parked_chain, but with a lane for each of the
 * hidden bits. */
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
