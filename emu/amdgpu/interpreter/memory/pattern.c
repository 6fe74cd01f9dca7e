/* Describing how the lanes of a wave lie relative to one another. */
#include "emu/amdgpu/interpreter/memory/address_guard.h"

#include <sys/param.h>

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

/* The first window starts at a quad's lowest byte, and the second ends at its highest, as far as the wave's own ends
 * allow. Returns how many are needed, or 0 if some lane lies wholly in neither. */
static uint32_t place_quad_windows(struct quad_windows *windows, const vreg *offsets, int64_t start, int64_t end,
                                   unsigned bytes)
{
    const int64_t size = sizeof(quad);
    uint32_t count = 1;
    if (!bytes || end - start < size)
        return 0;
    for (int first = 0; first < WAVE_LANES; first += 4) {
        const int32_t *lanes = &offsets->i32[first];
        const int64_t lowest = MIN(MIN(lanes[0], lanes[1]), MIN(lanes[2], lanes[3])),
                      highest = MAX(MAX(lanes[0], lanes[1]), MAX(lanes[2], lanes[3]));
        const int64_t starts[] = {MIN(lowest, end - size), MAX(highest + bytes - size, start)};
        for (int lane = 0; lane < 4; lane++) {
            const bool in_second = lanes[lane] - starts[0] > size - bytes;
            const int64_t place = lanes[lane] - starts[in_second];
            if (place < 0)
                return 0;
            count = in_second ? 2 : count;
            windows->picks.u32[first + lane] = ((uint32_t)place + in_second * IN_SECOND_WINDOW) * 0x01010101 +
                                               (0x03020100 & (uint32_t)low_bits(8 * bytes));
        }
        windows->starts[0][first / 4] = (int32_t)starts[0];
        windows->starts[1][first / 4] = (int32_t)starts[1];
    }
    return count;
}

static bool place_halfword_windows(struct pattern *pattern, int64_t start, int64_t end, unsigned bytes)
{
    struct halfword_windows *windows = &pattern->halfword_windows;
    if (bytes < sizeof(uint16_t) || end - start < VEC_BYTES ||
        pattern->part_span + bytes > HALFWORD_WINDOWS * VEC_BYTES)
        return false;
    for (int part = 0; part < VREG_PARTS; part++)
        for (int window = 0; window < HALFWORD_WINDOWS; window++)
            windows->starts[part][window] =
                (int32_t)MIN(pattern->part_starts[part] + window * VEC_BYTES, end - VEC_BYTES);
    for (int i = 0; i < 2 * WAVE_LANES; i++) {
        const int part = i / 2 / VEC_LANES;
        const int32_t offset = pattern->offsets.i32[i / 2] + i % 2 * (int32_t)(bytes - sizeof(uint16_t));
        const int32_t window = (offset - pattern->part_starts[part]) / VEC_BYTES;
        if (offset % 2)
            return false;
        windows->picks.u16[i] = (uint16_t)((window * VEC_BYTES + offset - windows->starts[part][window]) / 2);
    }
    return true;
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
    const unsigned bytes = guard->picked_bytes;
    const int64_t scale = 1 << guard->shift, start = pattern->lowest * scale, end = pattern->highest * scale + bytes;
    pattern->has_halfword_windows = HAS_HALFWORD_WINDOWS && place_halfword_windows(pattern, start, end, bytes);
    pattern->quad_windows.count = place_quad_windows(&pattern->quad_windows, &pattern->offsets, start, end, bytes);
}
