/* Describing how the lanes of a wave lie relative to one another. */
#include "emu/amdgpu/interpreter/memory/address_guard.h"

enum { MAX_PATTERN_DIFFERENCE = 1 << 26 };

static int32_t common_stride(const vreg *offsets, int group)
{
    int32_t stride = offsets->i32[1] - offsets->i32[0];
    for (int lane = 1; lane < WAVE_LANES; lane++)
        if (lane % group && offsets->u32[lane] - offsets->u32[lane - 1] != (uint32_t)stride)
            return NO_STRIDE;
    return stride;
}

static void measure_parts(struct pattern *pattern)
{
    uint32_t any_distance = 0;
    pattern->part_span = 0;
    memset(pattern->window_used, 0, sizeof pattern->window_used);
    for (int part = 0; part < VREG_PARTS; part++) {
        const int32_t *offsets = &pattern->offsets.i32[part * VEC_LANES];
        int32_t start = offsets[0];
        for (int lane = 1; lane < VEC_LANES; lane++)
            start = offsets[lane] < start ? offsets[lane] : start;
        pattern->part_starts[part] = start;
        for (int lane = 0; lane < VEC_LANES; lane++) {
            uint32_t distance = (uint32_t)offsets[lane] - (uint32_t)start, index = distance / sizeof(uint32_t);
            pattern->window_index.u32[part * VEC_LANES + lane] = index;
            pattern->window_used[part][index / WINDOW_DWORDS % MAX_WINDOWS] |= 1u << index % WINDOW_DWORDS;
            pattern->part_span = distance > pattern->part_span ? distance : pattern->part_span;
            any_distance |= distance;
        }
    }
    uint32_t windows = pattern->part_span / sizeof(uint32_t) / WINDOW_DWORDS + 1;
    pattern->window_count =
        HAS_WINDOW_LOADS && any_distance % sizeof(uint32_t) == 0 && windows <= MAX_WINDOWS ? windows : 0;
}

void HOST_NAME(learn_pattern)(struct address_guard *guard, const vreg *address)
{
    struct pattern *pattern = &guard->pattern;
    if (lanes_outside(address, address->u32[0] - MAX_PATTERN_DIFFERENCE, 2 * MAX_PATTERN_DIFFERENCE) ||
        lanes_misaligned(guard, address, address->u32[0]))
        return;
    pattern->lowest = pattern->highest = 0;
    for (int lane = 0; lane < WAVE_LANES; lane++) {
        int32_t difference = (int32_t)(address->u32[lane] - address->u32[0]);
        pattern->offsets.u32[lane] = (uint32_t)difference << guard->shift;
        pattern->lowest = difference < pattern->lowest ? difference : pattern->lowest;
        pattern->highest = difference > pattern->highest ? difference : pattern->highest;
    }
    pattern->part_stride = common_stride(&pattern->offsets, VEC_LANES);
    pattern->quad_stride = common_stride(&pattern->offsets, 4);
    measure_parts(pattern);
}
