/* Two more shapes of binding rows, in which `mode` is in scope and a result may have hidden bits. A `modal` row knows
 * only the extended qfloat format, and a `qfloat` row is compiled for both. Each works lane by lane, so it can store as
 * it goes. reference.h and vector.h say what a step is, and include this. */
#pragma once

#include "emu/hexagon/opcodes/hvx/float/mode.h"

/* A register keeps how its hidden bits differ from the default, which other instructions then restore by zeroing. */
ALWAYS_INLINE step_qlanes qfloat_input(struct thread *t, const struct uop *u, int input, int step)
{
    return (step_qlanes){lane_input(t, u, input, step), load_hidden(t, u->in[input], step) ^ (uint32_t)HIDDEN_DEFAULT};
}

ALWAYS_INLINE void put_lanes(struct thread *t, const cell *to, int step, step_lanes result, bool extended)
{
    (void)extended;
    store_lanes(t, *to, step, result);
}

ALWAYS_INLINE void put_qlanes(struct thread *t, const cell *to, int step, step_qlanes result, bool extended)
{
    store_lanes(t, *to, step, result.bits);
    if (extended)
        store_hidden(t, *to, step, result.hidden ^ (uint32_t)HIDDEN_DEFAULT);
}

ALWAYS_INLINE void put_qpair(struct thread *t, const cell *to, int step, step_qpair result, bool extended)
{
    put_qlanes(t, to, step, result.lo, extended);
    put_qlanes(t, to + 1, step, result.hi, extended);
}

#define PUT_FOR(result) _Generic(result, step_lanes: put_lanes, step_qlanes: put_qlanes, step_qpair: put_qpair)

#define HVX_IN_FORMAT(name, is_extended, expression)                                    \
    HVX_BODY(name)                                                                      \
    {                                                                                   \
        __attribute__((unused)) struct float_mode mode = float_mode_of(t, is_extended); \
        const struct uop operands = *u; /* which no store can change */                 \
        u = &operands;                                                                  \
        for (int i = 0; i < (int)(length / sizeof(step_lanes)); i++)                    \
            PUT_FOR(expression)(t, u->out, i, expression, is_extended);                 \
        return true;                                                                    \
    }

#define HVX_MODAL(name, expression) HVX_IN_FORMAT(name, true, expression)

#define HVX_QFLOAT(name, expression)                                                                           \
    HVX_IN_FORMAT(legacy_##name, false, expression)                                                            \
    HVX_IN_FORMAT(extended_##name, true, expression)                                                           \
    HVX_BODY(name)                                                                                             \
    {                                                                                                          \
        return has_extended_qfloat(&t->machine) ? extended_##name(t, u, length) : legacy_##name(t, u, length); \
    }

/* Two results are always the halves of one pair. */
#define HVX_MODAL_2(name, first, second, expression) HVX_MODAL(name, expression)
#define HVX_QFLOAT_2(name, first, second, expression) HVX_QFLOAT(name, expression)
