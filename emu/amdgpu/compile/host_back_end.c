/* The part of the compiled tier that depends on the host: patterns, and the functions that compiled code calls. */
#include "emu/amdgpu/compile/host_back_end.h"

#include "emu/amdgpu/compile/support.h"
#include "emu/amdgpu/interpreter/memory/shapes.h"
#include "emu/amdgpu/interpreter/stale_vgprs.h"

_Static_assert(sizeof(struct pattern) <= PATTERN_WORDS * sizeof(uint32_t), "a lane_pattern holds the host's");
_Static_assert((int)UNEVEN == NO_STRIDE, "strides are copied");

static bool are_parts_alike(const vreg *offsets)
{
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        if (offsets->u32[lane] - offsets->u32[lane - lane % VEC_LANES] != offsets->u32[lane % VEC_LANES])
            return false;
    return true;
}

static enum sighting recall(const struct address_guard *seen, struct lane_pattern *pattern)
{
    if ((seen->is_flat && seen->tlb.is_lds) || !(seen->patterned | seen->scattered))
        return SEEN_ELSEWHERE;
    /* A wave fits the pattern that was learnt from it, which shows nothing. */
    if (!seen->patterned || (seen->misses > 1 && __builtin_popcount(seen->patterned) < 2))
        return SEEN_ANYWHERE;

    pattern->is_of_one_part = are_parts_alike(&seen->pattern.offsets);
    vreg values;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        values.i32[lane] = seen->pattern.offsets.i32[pattern->is_of_one_part ? lane % VEC_LANES : lane] >> seen->shift;
    struct address_guard guard = {.shift = seen->shift, .picked_bytes = sizeof(uint32_t)};
    HOST_NAME(learn_pattern)(&guard, &values);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        pattern->differences[lane] = (uint32_t)(values.i32[lane] - guard.pattern.lowest);
    pattern->span = (uint32_t)(guard.pattern.highest - guard.pattern.lowest);
    pattern->stride = pattern->is_of_one_part ? guard.pattern.part_stride : UNEVEN;
    for (unsigned bytes = 1; bytes <= MAX_LANE_BYTES; bytes++)
        pattern->shapes[bytes] = (uint8_t)irregular_shape(&guard.pattern, bytes, true);
    pattern->word_count = sizeof guard.pattern / sizeof(uint32_t);
    memcpy(pattern->words, &guard.pattern, sizeof guard.pattern);
    return SEEN_IN_PATTERN;
}

static const void *region_of(const struct address_guard *seen) { return seen->region.data; }

#define QUOTED(name) #name
#define IMPORT_AS(name) {QUOTED(name), (const void *)name}
#define IMPORT(name) IMPORT_AS(HOST_NAME(name))

static const struct unit_import imports[] = {IMPORT(open_window),
                                             IMPORT(gather_rows),
                                             IMPORT(store_staged),
                                             IMPORT(count_in_lds),
                                             IMPORT(add_in_lds),
                                             IMPORT(zero_stale_vgprs),
                                             {0}};

extern const char amdgpu_prelude_text[];

const struct host_back_end HOST_NAME(amdgpu_back_end) = {
    {amdgpu_prelude_text, imports}, VREG_PARTS, THIS_HOST == HOST_avx2 ? 16 : 32, recall, region_of};
