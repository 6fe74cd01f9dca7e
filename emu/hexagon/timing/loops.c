#include "emu/hexagon/timing/loops.h"

#include "semantics/bits.h"

enum {
    MULTIPLIERS = 1 << HEX_UNIT_MPY0 | 1 << HEX_UNIT_MPY1,
    PERMUTERS = 1 << HEX_UNIT_XLANE | 1 << HEX_UNIT_SHIFT,
    MEMORY_SLOTS = 1 << HEX_SLOT0 | 1 << HEX_SLOT1,
    ARITHMETIC_SLOTS = 1 << HEX_SLOT2 | 1 << HEX_SLOT3,
    LONGEST_LOOP = 1 << 14, /* packets; bounds the search in code that is all backward branches */
};

/* Of equally busy groups, the first is the most telling. */
static const uint16_t resource_groups[] = {
    MULTIPLIERS,        1 << HEX_UNIT_XLANE, 1 << HEX_UNIT_SHIFT,
    1 << HEX_UNIT_LOAD, 1 << HEX_UNIT_STORE, MULTIPLIERS | PERMUTERS,
    1 << HEX_SLOT0,     1 << HEX_SLOT2,      1 << HEX_SLOT3,
    MEMORY_SLOTS,       ARITHMETIC_SLOTS,    MEMORY_SLOTS | ARITHMETIC_SLOTS,
};

struct totals add_up(const struct timed_packet *first, const struct timed_packet *last)
{
    struct totals totals = {0};
    for (const struct timed_packet *timed = first; timed <= last; timed++) {
        totals.packets += timed->runs;
        totals.stall_cycles += timed->stall_cycles;
    }
    return totals;
}

/* A pass through the head starts an iteration, unless it comes from an inner loop that shares the head. */
static struct loop measure_loop(const struct timed_packet *head, const struct timed_packet *tail)
{
    struct loop loop = {head, tail, head->runs, add_up(head, tail)};
    uint64_t inner_head = UINT64_MAX;
    for (size_t rest = tail - head + 1; rest > 0; rest--) {
        const struct timed_packet *timed = &head[rest - 1];
        for (const struct back_edge *edge = timed->back_edges; edge < timed->back_edges + MAX_LOOPS_ENDED; edge++) {
            bool shares_head = edge->head == head->packet.address;
            if (!edge->taken || edge->head < head->packet.address || (timed == tail && shares_head))
                continue;
            loop.iterations -= shares_head ? edge->taken : 0;
            inner_head = edge->head < inner_head ? edge->head : inner_head;
        }
        if (timed->packet.address >= inner_head)
            loop.inner_cycles += timed->runs + timed->stall_cycles;
    }
    return loop;
}

static uint64_t own_cycles(const struct loop *loop) { return cycles_of(loop->totals) - loop->inner_cycles; }

static size_t insert_by_heat(struct loop *loops, size_t count, size_t capacity, struct loop loop)
{
    size_t place = count;
    for (; place > 0 && own_cycles(&loops[place - 1]) < own_cycles(&loop); place--)
        if (place < capacity)
            loops[place] = loops[place - 1];
    if (place < capacity)
        loops[place] = loop;
    return count < capacity ? count + 1 : count;
}

size_t find_hot_loops(const struct profile *profile, struct loop *loops, size_t capacity)
{
    size_t count = 0;
    for (const struct timed_packet *tail = profile->packets; tail < profile->packets + profile->count; tail++) {
        for (int i = 0; i < MAX_LOOPS_ENDED && tail->back_edges[i].taken; i++) {
            const struct timed_packet *head = profile_find(profile, tail->back_edges[i].head);
            /* One pass backwards is as likely a jump to code that was laid out earlier. */
            if (tail->back_edges[i].taken > 1 && tail - head < LONGEST_LOOP)
                count = insert_by_heat(loops, count, capacity, measure_loop(head, tail));
        }
    }
    return count;
}

/* How many of the group's resources the instruction cannot do without. */
static unsigned least_use(const struct hex_itinerary *itinerary, unsigned group)
{
    unsigned least = HEX_RESOURCE_COUNT;
    for (int choice = 0; choice < itinerary->choice_count; choice++) {
        unsigned use = __builtin_popcount(itinerary->unit_choices[choice] & group);
        least = use < least ? use : least;
    }
    return least + !(itinerary->slots & ~group);
}

struct pressure highest_pressure(const struct loop *loop, unsigned core)
{
    struct pressure highest = {0};
    for (const uint16_t *group = resource_groups; group < resource_groups + ARRAY_LEN(resource_groups); group++) {
        uint64_t uses = 0;
        for (const struct timed_packet *timed = loop->head; timed <= loop->tail; timed++)
            for (int i = 0; i < timed->packet.count; i++)
                uses += timed->runs * least_use(hex_itinerary_of(timed->packet.instructions[i].info, core), *group);
        double cycles = (double)uses / __builtin_popcount(*group);
        if (cycles > highest.cycles)
            highest = (struct pressure){*group, cycles};
    }
    return highest;
}
