/* Floating-point rows on a vector host, where a step is one host register. */
#pragma once

#include "emu/hexagon/interpreter/hvx_shapes.h"
#include "semantics/host/lane_bytes.h"
#include "semantics/vector/hvx_float/qfloat_conversions.h"

typedef vec step_lanes;
typedef struct vec_qlane step_qlanes;
typedef struct vec_qpair step_qpair;

ALWAYS_INLINE vec load_hidden(struct thread *t, cell from, int step)
{
    return load_lane_bytes(&hidden_at(t, from)->lanes[step * VEC_LANES]);
}
ALWAYS_INLINE void store_hidden(struct thread *t, cell to, int step, vec value)
{
    store_lane_bytes(&hidden_at(t, to)->lanes[step * VEC_LANES], value);
}
ALWAYS_INLINE void store_lanes(struct thread *t, cell to, int step, vec value)
{
    store_part(vector_at(t, to), step, value);
}

#include "emu/hexagon/opcodes/hvx/float/shapes.h"
