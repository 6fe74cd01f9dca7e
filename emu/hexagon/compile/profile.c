#include "emu/hexagon/compile/profile.h"

#include <stdlib.h>
#include <sys/param.h>

enum { RECENT_BURSTS = 256 };

static struct sample *slot_of(const struct profile *profile, uint32_t address)
{
    const uint32_t word = address / sizeof(uint32_t);
    return &profile->slots[(word + word / PROFILE_SLOTS) % PROFILE_SLOTS];
}

/* Two that share a slot wear each other down, so the hotter keeps it. */
void profile_add(struct profile *profile, struct sample sample)
{
    if (!profile->slots)
        profile->slots = calloc(PROFILE_SLOTS, sizeof *profile->slots);
    if (!profile->slots)
        return;
    struct sample *known = slot_of(profile, sample.address);
    profile->all_heat += sample.heat;
    profile->recent_heat += (double)sample.heat;
    sample.burst = profile->burst;
    if (known->address == sample.address) {
        if (known->burst != sample.burst)
            known->is_back = sample.burst - known->burst <= RECENT_BURSTS;
        known->burst = sample.burst;
        profile->returning_heat += known->is_back ? (double)sample.heat : 0;
        known->extent = MAX(known->extent, sample.extent);
        known->loops_started |= sample.loops_started;
        known->is_jumped_to |= sample.is_jumped_to;
        known->runs += known->runs < UINT32_MAX;
        known->heat += sample.heat;
    } else if (known->heat > sample.heat) {
        known->heat -= sample.heat;
    } else {
        *known = sample;
    }
}

void profile_end_burst(struct profile *profile)
{
    profile->burst++;
    profile->recent_heat -= profile->recent_heat / RECENT_BURSTS;
    profile->returning_heat -= profile->returning_heat / RECENT_BURSTS;
}

bool profile_is_flat(const struct profile *profile) { return profile->returning_heat < profile->recent_heat * 0.6; }

static int hotter_first(const void *first, const void *second)
{
    const struct sample *a = first, *b = second;
    const uint64_t x = a->heat * b->extent, y = b->heat * a->extent;
    return x != y ? (x < y) - (x > y) : (a->address > b->address) - (a->address < b->address);
}

struct sample *profile_rank(const struct profile *profile, size_t *count)
{
    struct sample *ranked = profile->slots ? malloc(PROFILE_SLOTS * sizeof *ranked) : NULL;
    *count = 0;
    for (size_t i = 0; ranked && i < PROFILE_SLOTS; i++)
        if (profile->slots[i].runs > 1 && profile->slots[i].extent > 0)
            ranked[(*count)++] = profile->slots[i];
    if (ranked)
        qsort(ranked, *count, sizeof *ranked, hotter_first);
    return ranked;
}

void profile_forget(struct profile *profile, struct unit_span span)
{
    for (uint32_t offset = 0; profile->slots && offset < span.size; offset += sizeof(uint32_t))
        if (slot_of(profile, span.address + offset)->address == span.address + offset)
            *slot_of(profile, span.address + offset) = (struct sample){0};
}

void profile_free(struct profile *profile)
{
    free(profile->slots);
    *profile = (struct profile){0};
}
