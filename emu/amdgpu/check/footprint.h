/* The lines that a wave's access reaches, and the bytes of each. An instruction's lanes nearly always lie as they did
 * the last time, if somewhere else, so that is remembered. */
#pragma once

#include "emu/amdgpu/check/history.h"
#include "emu/amdgpu/state/wave.h"

/* Each lane reaches `size` bytes, at each of `count` addresses that are `gap` apart. */
struct lane_addresses {
    lane_set lanes;          /* not empty */
    uint64_t first;          /* the lowest lane's address */
    const uint32_t *offsets; /* by lane: addresses differ as these do, times `scale` */
    uint32_t scale, size, count;
    int32_t gap;
};

enum { MAX_PIECES = 4 * WAVE_LANES };

struct footprint {
    /* What it was made from. */
    uint32_t distances[WAVE_LANES], is_active[WAVE_LANES];
    lane_set lanes;
    uint32_t start; /* within a line */

    int64_t low, high; /* it lies within [first + low, first + high) */
    uint32_t count;
    struct piece {
        uint64_t bytes;
        int64_t line; /* from the one that holds `first` */
    } pieces[MAX_PIECES];
};

/* `footprint` holds zeros, or an earlier set of addresses that differs at most in `lanes`, `first` and `offsets`. */
void footprint_update(struct footprint *footprint, const struct lane_addresses *addresses);

/* An active lane whose offset is so far from the first lane's. There must be one. */
int footprint_lane_at(const struct footprint *footprint, int64_t distance);

/* A bit for each of the `size` bytes at `address` that lies in the same line as the first. */
static inline uint64_t bytes_in_line(uint64_t address, uint64_t size)
{
    return low_bits(size < LINE_BYTES ? (unsigned)size : LINE_BYTES) << address % LINE_BYTES;
}
