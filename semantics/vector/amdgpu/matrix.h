/* Products of 16-row tiles whose elements are already unpacked to 32 bits. */
#pragma once

#include "semantics/vector/amdgpu/dot_steps.h"

enum { LINE_LENGTH = 16, LINE_PARTS = LINE_LENGTH / VEC_LANES };

/* A column of A, or a row of B, C or D: half a register's worth. */
typedef union line {
    vec parts[LINE_PARTS];
    uint32_t u32[LINE_LENGTH];
} line;

ALWAYS_INLINE vec part_of_lines(const line *lines, unsigned i) { return ((const vec *)lines)[i]; }

/* In every lane, the least of the lower halves and the least of the upper ones. */
ALWAYS_INLINE vec least_across_lanes(vec halves)
{
    UNROLLED
    for (unsigned distance = 1; distance < VEC_LANES; distance *= 2)
        halves = min_u16(halves, permute_i32(halves, lane_numbers(0) ^ distance));
    return halves;
}

/* `least` and `greatest` are as stray_from takes them. */
ALWAYS_INLINE void widen_range(vec *least, vec *greatest, const line *lines, unsigned count)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < count * LINE_PARTS; i++) {
        const vec magnitude = part_of_lines(lines, i) << 1;
        *least = min_u32(*least, magnitude - 1);
        *greatest = max_u32(*greatest, magnitude);
    }
}

/* Whether each element is zero, or has an exponent field within these bounds. */
ALWAYS_INLINE bool lines_are_within(const line *lines, unsigned count, uint32_t least_field, uint32_t greatest_field)
{
    vec least = ~(vec){0}, greatest = {0};
    widen_range(&least, &greatest, lines, count);
    return !any_mask32(stray_from(least, greatest, least_field, greatest_field));
}

/* The rows of a tile of sums, in fours. They may lie in a wave's registers. */
struct tile_rows {
    line *fours[LINE_LENGTH / 4];
    int stride;
};

ALWAYS_INLINE struct tile_rows consecutive_rows(line *first)
{
    return (struct tile_rows){{first, first + 4, first + 8, first + 12}, 1};
}
ALWAYS_INLINE line *row_of(const struct tile_rows *rows, int row)
{
    return rows->fours[row >> 2] + (row & 3) * rows->stride;
}

/* As many rows at once as the host has registers for, with room to spare. */
enum { BLOCK_ROWS = VEC_BYTES == 64 ? 16 : 4 };

/* Rounds the end of a chain to its type, and gives every NaN the same bits. */
ALWAYS_INLINE vec tile_round(enum dot_type type, vec sum)
{
    sum = select_i32(is_nan_f32(sum), splat_i32(DOT_INVALID_NAN), sum);
    return dot_narrow(type, type == DOT_BF16 ? sum + 0x7fff + (sum >> 16 & 1) : sum);
}

/* to[row] = from[row] + a[k][row] * b[k] for each k below `count`, as f32 FMAs in order.
 * Where A is sparse, `picks` says which line of `b` each of its elements meets; else it is NULL.
 * There are 1, 2 or 4 `copies` of `a` and `b`, 16 lines apart, which the rows take turns to use.
 * With `round`, the results go through tile_round. */
ALWAYS_INLINE void tile_multiply_add(struct tile_rows to, struct tile_rows from, bool round, const line *a,
                                     const line *b, const line *picks, unsigned copies, unsigned count)
{
    for (int first = 0; first < LINE_LENGTH; first += BLOCK_ROWS) {
        vec block[BLOCK_ROWS][LINE_PARTS];
        UNROLLED
        for (int i = 0; i < BLOCK_ROWS; i++)
            UNROLLED
        for (int part = 0; part < LINE_PARTS; part++)
            block[i][part] = row_of(&from, first + i)->parts[part];
        for (unsigned k = 0; k < count; k++)
            UNROLLED
        for (int i = 0; i < BLOCK_ROWS; i++) {
            int row = first + i;
            unsigned at = k + (i & (copies - 1)) * LINE_LENGTH;
            const line *met = &b[picks ? picks[k].u32[row] : at];
            UNROLLED
            for (int part = 0; part < LINE_PARTS; part++)
                block[i][part] = fma_f32(splat_i32(a[at].u32[row]), met->parts[part], block[i][part]);
        }
        UNROLLED
        for (int i = 0; i < BLOCK_ROWS; i++)
            UNROLLED
        for (int part = 0; part < LINE_PARTS; part++)
            row_of(&to, first + i)->parts[part] = round ? tile_round(DOT_F32, block[i][part]) : block[i][part];
    }
}

/* The E4M3 numbers in the upper bytes of the halves of each lane, divided by FP8_SCALE, as halves. Any NaN will do. */
enum { FP8_SCALE = 1 << 8 };
ALWAYS_INLINE vec tile_halves_from_fp8(vec bytes)
{
    vec halves = shr_i16(bytes, 1) & 0xbf80bf80; /* the sign is copied into the spare exponent bit, and cleared there */
    return halves |
           ((halves + 0x00800080) & 0x40004000); /* it is set again by a carry out of a magnitude of all ones */
}

/* An FNUZ number in the low byte of each lane, as an f32. Any NaN will do. */
ALWAYS_INLINE vec tile_widen_fnuz(enum dot_type type, vec bytes)
{
    const struct dot_format format = dot_format_of(type);
    const vec magnitude = bytes & 0x7f,
              normal = (magnitude << (23 - format.fraction_bits)) + ((least_exponent_field(type) - 1) << 23);
    const vec denormal = sub_f32(add_f32(normal, normal), splat_i32(least_exponent_field(type) << 23));
    const vec value = select_i32(gt_i32(splat_i32(1 << format.fraction_bits), magnitude), denormal, normal);
    return select_i32(eq_i32(bytes << 24, splat_i32(DOT_SIGN)), splat_i32(DOT_INVALID_NAN),
                      value | (bytes << 24 & DOT_SIGN));
}

/* Adds a sum of integer products, which an f32 holds exactly, to an i32. */
ALWAYS_INLINE vec tile_add_integer(vec acc, vec products, bool clamp)
{
    vec addend = i32_from_f32(products), sum = acc + addend;
    if (!clamp)
        return sum;
    return select_bits(shr_i32((acc ^ sum) & (addend ^ sum), 31), shr_i32(acc, 31) ^ INT32_MAX, sum);
}

/* A scale byte as an f32. */
ALWAYS_INLINE vec tile_scale(enum scale_type type, vec bytes)
{
    vec byte = bytes & 0xff;
    if (type == SCALE_E4M3)
        return dot_widen(DOT_FP8, byte);
    /* Both other formats have a number where f32 or f16 would have a zero or an infinity. */
    vec value = type == SCALE_E8M0 ? max_u32(byte << 23, splat_f32(0x1p-127f))
                                   : select_i32(gt_i32(byte, splat_i32(7)), (byte << 20) + ((127 - 15) << 23),
                                                f32_from_f16(byte << 7));
    return select_i32(eq_i32(byte, splat_i32(0xff)), splat_i32(DOT_INVALID_NAN), value);
}

struct factor_line {
    line significand, exponent, sign;
};

/* The same product as tile_multiply_add, in steps of gfx11's or gfx12's dot unit. Every factor is finite. */
ALWAYS_INLINE void tile_dot_steps(bool gfx11, enum dot_type sum, int step, line *sums, const struct factor_line *a,
                                  const struct factor_line *b, const line *picks, unsigned copies)
{
    /* Rows are the inner loop, because one row's steps would each wait for the last. */
    for (int k = 0; k < LINE_LENGTH; k += step)
        for (int row = 0; row < LINE_LENGTH; row++)
            for (int part = 0; part < LINE_PARTS; part++) {
                struct factor x[8], y[8];
                UNROLLED
                for (int i = 0; i < step; i++) {
                    int at = k + i + (row & (int)(copies - 1)) * LINE_LENGTH;
                    const struct factor_line *met = &b[!gfx11 && picks ? (int)picks[at].u32[row] : at];
                    x[i] = (struct factor){splat_i32(a[at].significand.u32[row]), splat_i32(a[at].exponent.u32[row]),
                                           splat_i32(a[at].sign.u32[row])};
                    y[i] =
                        (struct factor){met->significand.parts[part], met->exponent.parts[part], met->sign.parts[part]};
                }
                vec *acc = &sums[row].parts[part];
                *acc = gfx11 ? dot_step_gfx11(sum, x, y, *acc) : dot_step_gfx12(sum, step, step / 2, x, y, *acc);
            }
}
