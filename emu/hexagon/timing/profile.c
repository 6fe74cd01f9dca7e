#include "emu/hexagon/timing/profile.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

static struct timed_packet *entry_for(const struct profile *profile, uint32_t address)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (size_t i = address * golden_ratio >> 32;; i++) {
        struct timed_packet *timed = &profile->packets[i & (profile->capacity - 1)];
        if (timed->runs == 0 || timed->packet.address == address)
            return timed;
    }
}

static bool grow(struct profile *profile)
{
    struct profile larger = {.count = profile->count};
    larger.capacity = profile->capacity ? 2 * profile->capacity : FIRST_CAPACITY;
    larger.packets = calloc(larger.capacity, sizeof *larger.packets);
    if (!larger.packets)
        return false;
    for (size_t i = 0; i < profile->capacity; i++)
        if (profile->packets[i].runs)
            *entry_for(&larger, profile->packets[i].packet.address) = profile->packets[i];
    free(profile->packets);
    *profile = larger;
    return true;
}

struct timed_packet *profile_count(struct profile *profile, const struct hex_packet *packet)
{
    if (2 * profile->count >= profile->capacity && !grow(profile))
        return NULL;
    struct timed_packet *timed = entry_for(profile, packet->address);
    if (timed->runs++ == 0) {
        timed->packet = *packet;
        profile->count++;
    }
    return timed;
}

void timed_add_stall(struct timed_packet *timed, unsigned cycles, struct dependency cause)
{
    timed->stall_cycles += cycles;
    if (cause.producer_address == timed->cause.producer_address && cause.number == timed->cause.number &&
        cause.file == timed->cause.file && timed->cause_lead > 0) {
        timed->cause_lead += cycles;
    } else if (timed->cause_lead > cycles) {
        timed->cause_lead -= cycles;
    } else {
        timed->cause = cause;
        timed->cause_lead = cycles - timed->cause_lead;
    }
}

void timed_add_back_edge(struct timed_packet *timed, uint32_t head)
{
    for (struct back_edge *edge = timed->back_edges; edge < timed->back_edges + MAX_LOOPS_ENDED; edge++) {
        if (edge->taken == 0 || edge->head == head) {
            edge->head = head;
            edge->taken++;
            return;
        }
    }
}

static int compare_address(const void *key, const void *element)
{
    uint32_t a = *(const uint32_t *)key, b = ((const struct timed_packet *)element)->packet.address;
    return (a > b) - (a < b);
}

static int compare_packets(const void *a, const void *b)
{
    return compare_address(&((const struct timed_packet *)a)->packet.address, b);
}

void profile_sort(struct profile *profile)
{
    if (profile->count == 0)
        return;
    for (size_t from = 0, to = 0; from < profile->capacity; from++)
        if (profile->packets[from].runs)
            profile->packets[to++] = profile->packets[from];
    qsort(profile->packets, profile->count, sizeof *profile->packets, compare_packets);
}

const struct timed_packet *profile_find(const struct profile *profile, uint32_t address)
{
    return bsearch(&address, profile->packets, profile->count, sizeof *profile->packets, compare_address);
}
