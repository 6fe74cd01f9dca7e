/* What the reference's shapes and the vector hosts' have in common. Each side first defines struct operands.
 *
 * The generator makes a row's expression into the function NAME_value. From that, a shape makes the body NAME, which
 * reads every input before it writes, and is false if it has faulted. */
#pragma once

#include "emu/hexagon/opcodes/hvx/rows.h"

ALWAYS_INLINE const vreg *address_input(const struct operands *o, int input)
{
    return vector_at(o->t, input_offset(o, input));
}
ALWAYS_INLINE uint32_t word_input(const struct operands *o, int input)
{
    return *word_at(o->t, input_offset(o, input));
}
ALWAYS_INLINE uint64_t doubleword_input(const struct operands *o, int input)
{
    return (uint64_t)word_input(o, input + 1) << 32 | word_input(o, input);
}

#define HVX_SCALAR(name)                                               \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)       \
    {                                                                  \
        *word_at(o->t, output_offset(o, 0)) = name##_value(o, length); \
        return true;                                                   \
    }

#define HVX_HANDLER(handler, body, length)                       \
    static struct uop *handler(struct thread *t, struct uop *u)  \
    {                                                            \
        struct operands o = plain_operands(t, u);                \
        return body(&o, length) ? uop_next(t, u) : uop_fault(u); \
    }
