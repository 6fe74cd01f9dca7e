/* How a matrix instruction is cut into products of 16 by 16 tiles, and where each line of those lies.
 *
 * A line is 16 lanes. A strip is the lines, one for each step of K, of 16 rows of A or 16 columns of B. Blocks of 4 by
 * 4 go four to a tile, along its diagonal. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/reference/matrix_layout.h"
#include "semantics/host/kind.h"

enum { MAX_SUM_LINES = MAX_SUMS / TILE, MAX_TILES = MAX_SUM_LINES / TILE };

/* Where the elements of A, B or the sparse index go: the lines for each position in a lane, slot by slot. */
struct unpacking {
    int32_t registers;
    uint16_t positions, line_count;
    uint8_t lines[MAX_K][2];
};

/* A line of C, of D or of scales. */
struct line_place {
    uint16_t offset; /* from the operand's first register */
    uint8_t slot;    /* from the wave's first */
    uint8_t shift;   /* of the element within its dword */
};

struct scale_source {
    int32_t offset; /* of a VGPR, or of a row */
    bool is_vector;
    struct amdgpu_operand operand;
};

struct matrix_plan {
    struct matrix_form form;
    struct mfma_step step;
    struct alu_mode mode;
    uint64_t pc, c_constant;
    int32_t c, d;
    bool c_is_constant;
    unsigned slots, tiles, index_registers, sum_registers;
    struct {
        uint8_t a, b; /* the first line of each strip */
    } strips[MAX_TILES];
    struct unpacking a, b, index;
    uint8_t first_picks[MAX_K / 2]; /* the first of the four lines of B that each line of a sparse A picks from */
    struct line_place c_rows[MAX_SUM_LINES], d_rows[MAX_SUM_LINES];
    struct line_place wide_factors[F64_PRODUCTS]; /* the lines of an f64 A or B, which are not unpacked */
    struct scale_source scales[2];
    uint8_t broadcasts[2][64]; /* the lane that each lane of A and of B reads */
};

void HOST_NAME(plan_matrix)(struct matrix_plan *plan, const struct ir_op *op);

static inline struct line_place line_place_of(struct matrix_place place, unsigned bits)
{
    const unsigned first = place.position * bits;
    return (struct line_place){vgpr_offset((int)first / 32) + place.lane % WAVE_LANES / TILE * TILE * sizeof(uint32_t),
                               place.lane / WAVE_LANES, first % 32};
}
