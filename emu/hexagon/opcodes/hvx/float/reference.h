/* Floating-point rows in the reference, where a step is one 32-bit lane. */
#pragma once

#include "emu/hexagon/opcodes/hvx/reference_shapes.h"
#include "semantics/reference/hvx_float/ieee.h"
#include "semantics/reference/hvx_float/qfloat.h"

typedef uint32_t step_lanes;
typedef struct ref_qlane step_qlanes;
typedef struct ref_qpair step_qpair;

static inline uint32_t load_hidden(struct thread *t, cell from, int step) { return hidden_at(t, from)->lanes[step]; }
static inline void store_hidden(struct thread *t, cell to, int step, uint32_t value)
{
    hidden_at(t, to)->lanes[step] = value;
}
static inline void store_lanes(struct thread *t, cell to, int step, uint32_t value)
{
    vector_at(t, to)->u32[step] = value;
}

#include "emu/hexagon/opcodes/hvx/float/shapes.h"
