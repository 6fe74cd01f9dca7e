/* Between a wave's registers and the lines of a plan. */
#pragma once

#include "emu/amdgpu/interpreter/matrix/plan.h"
#include "semantics/vector/amdgpu/matrix.h"

/* One wave's run of an instruction. */
struct multiply {
    const struct matrix_plan *plan;
    struct gang *gang;
    unsigned slot; /* its first */
};

static inline line *line_at(const struct multiply *multiply, int32_t registers, struct line_place place)
{
    return (line *)gang_vgpr(multiply->gang, multiply->slot + place.slot, registers + place.offset);
}

typedef uint8_t line_pair[2];

/* What one slot has of an operand. */
struct source {
    const vreg *registers;
    const line_pair *lines;
    unsigned positions;
};

static inline struct source source_of(const struct multiply *multiply, const struct unpacking *unpacking, unsigned half)
{
    return (struct source){gang_vgpr(multiply->gang, multiply->slot + half, unpacking->registers),
                           &unpacking->lines[half * MAX_K / 2], unpacking->positions};
}

/* The elements become f32, with MFMA's broadcasts applied. */
void HOST_NAME(unpack_factors)(const struct multiply *multiply, line *a, line *b);
/* For the dot unit. `factor` is 0 for A and 1 for B. False if an element is infinite or NaN. */
bool HOST_NAME(unpack_dot_factor)(const struct multiply *multiply, unsigned factor, struct factor_line *lines);
/* For each element of a sparse A, the line of its strip of B that it meets. */
void HOST_NAME(unpack_picks)(const struct multiply *multiply, line *picks);
/* As f32, for one span of K in one strip. */
line HOST_NAME(read_scales)(const struct multiply *multiply, unsigned factor, unsigned strip, unsigned span);

/* The rows of each tile in turn. Floats are f32. */
void HOST_NAME(read_c)(const struct multiply *multiply, line *sums);
void HOST_NAME(write_d)(const struct multiply *multiply, const line *sums);

/* The lanes of a tile's row that belong to its block of 4 by 4. */
ALWAYS_INLINE mask32 on_diagonal(unsigned row, int part)
{
    return eq_i32(lane_numbers(part) / 4, splat_i32(row % TILE / 4));
}
