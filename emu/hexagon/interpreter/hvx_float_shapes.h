/* Floating-point rows on a vector host. */
#pragma once

#include "emu/hexagon/interpreter/hvx_shapes.h"
#include "semantics/host/lane_bytes.h"
#include "semantics/vector/hvx_float/qfloat_conversions.h"

typedef vec float_part;
typedef struct vec_qlane qfloat_part;
typedef struct vec_qpair qfloat_pair;

ALWAYS_INLINE vec load_hidden(const struct hidden_bits *hidden, int part)
{
    return load_lane_bytes(&hidden->lanes[part * VEC_LANES]);
}
ALWAYS_INLINE void store_hidden(struct hidden_bits *hidden, int part, vec value)
{
    store_lane_bytes(&hidden->lanes[part * VEC_LANES], value);
}

#include "emu/hexagon/opcodes/hvx/float/shapes.h"
