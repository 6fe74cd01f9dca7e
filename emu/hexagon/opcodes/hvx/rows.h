/* What the reference's shapes and the vector hosts' have in common. A shape makes a binding row's expression into a
 * body, in which `t`, `u`, `length` and the lane or part `i` are in scope. It reads every input before it writes. */
#pragma once

#include "emu/hexagon/interpreter/register_caching.h"
#include "emu/hexagon/opcodes/binding.h"

enum { SHORT_VECTOR_BYTES = 64 };

/* Where an opcode is bound. */
struct hvx_place {
    uint8_t family, row;
    uint8_t holding; /* enum holding */
    uint16_t flags;  /* enum binding_flag */
};

struct hvx_handlers {
    uop_handler *run, *run_short; /* for 128-byte and 64-byte vectors */
    const struct form *forms;
};

ALWAYS_INLINE const vreg *register_input(struct thread *t, const struct uop *u, int input)
{
    return vector_at(t, u->in[input]);
}
ALWAYS_INLINE uint32_t word_input(struct thread *t, const struct uop *u, int input)
{
    return *word_at(t, u->in[input]);
}
ALWAYS_INLINE uint64_t doubleword_input(struct thread *t, const struct uop *u, int input)
{
    return (uint64_t)word_input(t, u, input + 1) << 32 | word_input(t, u, input);
}

/* A body is false if it has faulted. */
#define HVX_BODY(name) \
    ALWAYS_INLINE bool name(struct thread *t, const struct uop *u, __attribute__((unused)) unsigned length)

#define HVX_SCALAR(name, expression)           \
    HVX_BODY(name)                             \
    {                                          \
        *word_at(t, u->out[0]) = (expression); \
        return true;                           \
    }

#define HVX_HANDLER_FOR(handler, body, length)                        \
    static struct uop *handler(struct thread *t, struct uop *u)       \
    {                                                                 \
        return body(t, u, length) ? uop_next(t, u) : uop_fault(t, u); \
    }

/* An operation that keeps to its lanes fills all 128 bytes in either mode. */
#define HVX_HANDLER(name) HVX_HANDLER_FOR(run_##name, name, VREG_BYTES)
#define HVX_HANDLER_PER_LENGTH(name) HVX_HANDLER(name) HVX_HANDLER_FOR(run_short_##name, name, SHORT_VECTOR_BYTES)
