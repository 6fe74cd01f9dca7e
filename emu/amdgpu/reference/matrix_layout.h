/* What a matrix instruction multiplies, and where the elements lie in its registers.
 *
 * An instruction does one or more independent products, its blocks. A lane holds part of one row of A, and part of one
 * column of B, C and D. So a wave has several groups of lanes, each with a lane for every column of every block, and
 * the groups take turns to hold a run of elements. */
#pragma once

#include "isa/amdgpu/instruction.h"
#include "semantics/amdgpu_dot.h"

enum { TILE = 16, MAX_K = 128, MAX_COLUMNS = 32, MAX_SUMS = 2048 };

enum matrix_arithmetic {
    MATRIX_INTEGER,
    MATRIX_GFX11, /* steps of the dot unit */
    MATRIX_GFX12,
    MATRIX_CHAIN, /* gfx1250 */
    MATRIX_SCALED,
    MATRIX_FMA, /* MFMA, named as in semantics/reference/amdgpu/mfma.h */
    MATRIX_EXACT,
    MATRIX_PAIRWISE,
    MATRIX_ALIGNED,
};

struct matrix_runs {
    uint8_t length;
    bool crossed; /* four groups take their turns in the order 0, 2, 1, 3 */
};

struct matrix_scale {
    enum scale_type type;
    uint8_t select; /* WMMA: the group of lanes that has the scales. MFMA: the byte */
};

struct matrix_form {
    enum matrix_arithmetic arithmetic;
    enum dot_type a, b, c, d;
    unsigned lanes, blocks, rows, columns;
    unsigned products; /* in each sum: K, or half of it if A is sparse */
    unsigned step;     /* products between roundings or clamps */
    bool is_mfma, sparse;
    bool interleaved; /* a step takes its even products, and then its odd ones */
    bool replicated;  /* gfx11: each group has all of A and B, and uses them for its own rows of D */
    struct matrix_runs a_runs, b_runs, index_runs, sum_runs;
    unsigned index_shift; /* bits of the index that are passed over */
    unsigned result_half; /* of a register, for gfx11's 16-bit C and D */
    unsigned scale_span;  /* products that share a scale, or 0 */
    struct matrix_scale scales[2];
    uint8_t cbsz, abid, blgp; /* where they move lanes */
    bool a_signed, b_signed, clamp;
    bool clamps_on_overflow_mode; /* FP16_OVFL does what `clamp` does */
    bool negate_product[2];       /* by the parity of its number */
    bool abs_c, negate_c;
};

/* Some fields can hold more values than have a meaning. This names the one that does, or is NULL. */
const char *invalid_matrix_field(const struct amdgpu_operation *operation);

struct matrix_form matrix_form_of(const struct amdgpu_operation *operation, const struct amdgpu_features *features);
struct mfma_step mfma_step_of(const struct matrix_form *form);

/* An element's lane, and its position among those of the lane. */
struct matrix_place {
    unsigned lane, position;
};

/* Where in K the product with this number in the order of summing lies. */
unsigned product_k(const struct matrix_form *form, unsigned number);

/* These come before any broadcast. Columns of B, C and D lie in consecutive lanes, so the place is the first one's. */
struct matrix_place place_in_a(const struct matrix_form *form, unsigned block, unsigned row, unsigned k);
struct matrix_place place_in_b(const struct matrix_form *form, unsigned block, unsigned row_of_d, unsigned k);
struct matrix_place place_in_index(const struct matrix_form *form, unsigned row, unsigned k);
struct matrix_place place_of_row(const struct matrix_form *form, enum dot_type type, unsigned block, unsigned row);

/* The byte that scales a span of K in a row of A (`factor` 0) or a column of B (1). */
struct matrix_place place_of_scale(const struct matrix_form *form, unsigned factor, unsigned line, unsigned span);
/* An operand that is not a VGPR, and has these bits, scales every span by this. */
uint8_t scalar_scale(const struct matrix_form *form, unsigned factor, const struct amdgpu_operand *operand,
                     uint32_t bits);

/* The lane that MFMA's broadcasts read in place of this one. */
unsigned broadcast_a_lane(const struct matrix_form *form, unsigned lane);
unsigned broadcast_b_lane(const struct matrix_form *form, unsigned lane);
