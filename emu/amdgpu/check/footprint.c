#include "emu/amdgpu/check/footprint.h"

static bool still_holds(const struct footprint *footprint, const struct lane_addresses *addresses, uint32_t origin)
{
    if (footprint->lanes != addresses->lanes || footprint->start != addresses->first % LINE_BYTES)
        return false;
    uint32_t differences = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        differences |= ((addresses->offsets[lane] - origin) ^ footprint->distances[lane]) & footprint->is_active[lane];
    return !differences;
}

/* Joins a lane to the piece before it where it can. Scattered lanes would make a branch on that hard to predict. */
static void add_lanes(struct footprint *footprint, const struct lane_addresses *addresses, int64_t shift)
{
    enum { LINE_SHIFT = 6 };
    struct piece last = {.line = INT64_MIN}, *end = footprint->pieces + footprint->count;
    uint64_t lane_bytes = low_bits(addresses->size);
    int64_t scale = addresses->scale, start = shift + footprint->start;
    for (lane_set rest = addresses->lanes; rest;) {
        int64_t at = (int32_t)footprint->distances[take_lowest(&rest)] * scale + start;
        unsigned within = (uint64_t)at % LINE_BYTES;
        bool joins = at >> LINE_SHIFT == last.line;
        last = (struct piece){(last.bytes & -(uint64_t)joins) | lane_bytes << within, at >> LINE_SHIFT};
        end += !joins;
        end[-1] = last;
        if (UNLIKELY(within + addresses->size > LINE_BYTES))
            *end++ = last = (struct piece){lane_bytes >> (LINE_BYTES - within), last.line + 1};
    }
    footprint->count = (uint32_t)(end - footprint->pieces);
}

void footprint_update(struct footprint *restrict footprint, const struct lane_addresses *restrict addresses)
{
    const uint32_t *restrict offsets = addresses->offsets;
    uint32_t origin = offsets[__builtin_ctz(addresses->lanes)];
    if (still_holds(footprint, addresses, origin))
        return;
    for (unsigned lane = 0; footprint->lanes != addresses->lanes && lane < WAVE_LANES; lane++)
        footprint->is_active[lane] = -(addresses->lanes >> lane & 1);
    int32_t least = 0, most = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        int32_t distance = (int32_t)((offsets[lane] - origin) & footprint->is_active[lane]);
        footprint->distances[lane] = (uint32_t)distance;
        least = distance < least ? distance : least;
        most = distance > most ? distance : most;
    }
    footprint->lanes = addresses->lanes;
    footprint->start = addresses->first % LINE_BYTES;
    footprint->low = (int64_t)least * addresses->scale + (addresses->gap < 0 ? addresses->gap : 0);
    footprint->high = (int64_t)most * addresses->scale + (addresses->gap > 0 ? addresses->gap : 0) + addresses->size;
    footprint->count = 0;
    for (unsigned i = 0; i < addresses->count; i++)
        add_lanes(footprint, addresses, (int64_t)i * addresses->gap);
}

int footprint_lane_at(const struct footprint *footprint, int64_t distance)
{
    bool goes_down = distance > 0; /* lanes usually ascend */
    int lane = goes_down ? WAVE_LANES - 1 : 0;
    while (!footprint->is_active[lane] || (int32_t)footprint->distances[lane] != distance)
        lane += goes_down ? -1 : 1;
    return lane;
}
