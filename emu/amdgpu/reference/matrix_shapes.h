/* The types and sizes that the name of each matrix instruction gives. */
#pragma once

#include "semantics/amdgpu_dot.h"

enum matrix_trait {
    SPARSE = 1,
    GFX1250 = 2,    /* it has that processor's layout and arithmetic */
    ANY_FORMAT = 4, /* the instruction gives the types of A and B */
    TALL = 8,       /* twice as many rows as columns */
    SCALED_32 = 16, /* a scale for each 32 products */
    SCALED_16 = 32,
    MFMA = 64, /* or SMFMAC */
};

struct matrix_shape {
    uint16_t opcode;
    uint8_t d, c, a, b; /* enum dot_type */
    uint8_t size, k, blocks, traits;
};

const struct matrix_shape *matrix_shape_of(unsigned opcode);
