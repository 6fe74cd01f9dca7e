/* What a WMMA or SWMMAC instruction multiplies, and where the elements lie in its registers.
 *
 * Lanes L and L + 16 hold row L of A, and column L of B, C and D. */
#pragma once

#include "isa/amdgpu/instruction.h"
#include "semantics/amdgpu_dot.h"

enum { TILE = 16, MAX_TILES = 2, MAX_K = 128 };

enum matrix_arithmetic {
    MATRIX_INTEGER,
    MATRIX_GFX11, /* steps of the dot unit */
    MATRIX_GFX12,
    MATRIX_CHAIN, /* gfx1250 */
    MATRIX_SCALED,
};

struct matrix_form {
    enum matrix_arithmetic arithmetic;
    enum dot_type a, b, c, d;
    unsigned tiles;    /* of 16 rows */
    unsigned products; /* in each sum: K, or half of it if A is sparse */
    unsigned step;     /* products between roundings, clamps or changes of scale */
    bool sparse;
    /* gfx11 gives each half of the wave all of A and B, and every other row of C and D. Later, the halves take turns
     * to hold a run of this many elements. */
    bool replicated;
    unsigned a_run, b_run, index_run;
    unsigned index_shift; /* bits of the index that index_key passes over */
    unsigned result_half; /* of a register, for gfx11's 16-bit C and D */
    bool a_signed, b_signed, clamp;
    bool negate_product[2]; /* by the parity of its number */
    bool abs_c, negate_c;
};

struct matrix_form matrix_form_of(const struct amdgpu_operation *operation, const struct amdgpu_features *features);

/* An element's half of the wave, and its position among those of a lane. */
struct matrix_place {
    unsigned half, position;
};

static inline struct matrix_place place_in_runs(unsigned k, unsigned run)
{
    return (struct matrix_place){k / run % 2, k / (2 * run) * run + k % run};
}

/* Of C or D. */
static inline struct matrix_place place_of_row(const struct matrix_form *form, enum dot_type type, unsigned row)
{
    if (!form->replicated)
        return place_in_runs(row, TILE / 2);
    return (struct matrix_place){row % 2, dot_type_bits(type) == 16 ? row / 2 * 2 + form->result_half : row / 2};
}
