/* Two more shapes, whose expression takes a mode and whose result may have hidden bits. A `modal` row knows only the
 * extended qfloat format, and a `qfloat` row is compiled for both. Each works lane by lane, so it can store as it goes.
 * The file that includes this says what a part of a vector is. */
#pragma once

#include "emu/hexagon/opcodes/hvx/float/mode.h"

/* A register keeps how its hidden bits differ from the default, which other instructions then restore by zeroing. */
ALWAYS_INLINE qfloat_part qfloat_input(const struct operands *o, int input, int part)
{
    float_part hidden = load_hidden(hidden_at(o->t, input_offset(o, input)), part);
    return (qfloat_part){lane_input(o, input, part), hidden ^ (uint32_t)HIDDEN_DEFAULT};
}

ALWAYS_INLINE void put_float_part(const struct operands *o, int output, int part, float_part result, bool extended)
{
    (void)extended;
    store_part(vector_at(o->t, output_offset(o, output)), part, result);
}

ALWAYS_INLINE void put_qfloat_part(const struct operands *o, int output, int part, qfloat_part result, bool extended)
{
    put_float_part(o, output, part, result.bits, extended);
    if (extended)
        store_hidden(hidden_at(o->t, output_offset(o, output)), part, result.hidden ^ (uint32_t)HIDDEN_DEFAULT);
}

ALWAYS_INLINE void put_qfloat_pair(const struct operands *o, int output, int part, qfloat_pair result, bool extended)
{
    put_qfloat_part(o, output, part, result.lo, extended);
    put_qfloat_part(o, output + 1, part, result.hi, extended);
}

#define HVX_IN_FORMAT(body, value, put, extended)                    \
    ALWAYS_INLINE bool body(struct operands *o, unsigned length)     \
    {                                                                \
        struct float_mode mode = float_mode_of(o->t, extended);      \
        for (int i = 0; i < (int)(length / sizeof(float_part)); i++) \
            put(o, 0, i, value(o, length, i, mode), extended);       \
        return true;                                                 \
    }

#define HVX_MODAL(name, put) HVX_IN_FORMAT(name, name##_value, put, true)

#define HVX_QFLOAT(name, put)                                                                               \
    HVX_IN_FORMAT(name##_legacy, name##_value, put, false)                                                  \
    HVX_IN_FORMAT(name##_extended, name##_value, put, true)                                                 \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)                                            \
    {                                                                                                       \
        return has_extended_qfloat(&o->t->machine) ? name##_extended(o, length) : name##_legacy(o, length); \
    }
