/* Describes the AMDGPU operations whose operands are more than two registers wide. */
#pragma once

#include "semantics/float_format.h"

enum { TUPLE_SOURCES = 3, MAX_TUPLE_DWORDS = 32, TUPLE_SCALE_BIAS = 127, TUPLE_SCALE_NAN = 255 };

/* Elements lie side by side, the first lowest. */
enum tuple_kind {
    TUPLE_WIDEN,            /* small floats, and an E8M0 scale to multiply them by */
    TUPLE_NARROW,           /* wide floats, and an f32 whose exponent alone divides them */
    TUPLE_NARROW_AT_RANDOM, /* the same with a seed in between, which steps after each element */
    TUPLE_LOOK_UP,          /* the high and the low part of a table of 16 elements, and 16 indexes of 4 bits */
    TUPLE_SLIDING_SAD,      /* a row of 8 bytes, a pattern of 4, and a sum for each of 4 windows */
};

struct tuple_operation {
    enum tuple_kind kind;
    unsigned count;
    unsigned small_bits, wide_bits; /* of an element */
    struct float_format small, wide;
    bool clamp;
    bool has_f32_scale; /* widening takes the exponent of the lane's own f32, in place of an E8M0 */
    bool interleaves;   /* narrowing takes its elements from two sources in turn */
};

static inline unsigned tuple_scale_source(const struct tuple_operation *operation)
{
    return operation->kind == TUPLE_NARROW_AT_RANDOM || operation->interleaves ? 2 : 1;
}

/* The lower of a look-up's sources has this many dwords. */
static inline unsigned tuple_low_table_dwords(const struct tuple_operation *operation)
{
    return operation->small_bits > 4 ? 2 : 1;
}
