/* Floating-point rows in the reference. */
#pragma once

#include "emu/hexagon/opcodes/hvx/reference_shapes.h"
#include "semantics/reference/hvx_float/ieee.h"
#include "semantics/reference/hvx_float/qfloat.h"

typedef uint32_t float_part;
typedef struct ref_qlane qfloat_part;
typedef struct ref_qpair qfloat_pair;

static inline uint32_t load_hidden(const struct hidden_bits *hidden, int lane) { return hidden->lanes[lane]; }
static inline void store_hidden(struct hidden_bits *hidden, int lane, uint32_t value) { hidden->lanes[lane] = value; }
static inline void store_part(vreg *vector, int lane, uint32_t value) { vector->u32[lane] = value; }

#include "emu/hexagon/opcodes/hvx/float/shapes.h"
