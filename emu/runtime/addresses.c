#include "emu/runtime/addresses.h"

#include "semantics/bits.h"

#define FIRST_ADDRESS (UINT64_C(2) << 44)
#define ADDRESS_END (UINT64_C(5) << 44)
#define FIRST_LARGE_ADDRESS (ADDRESS_END - (UINT64_C(1) << 42))
#define WIDEST_GAP (UINT64_C(1) << 35) /* a signed 32-bit index of 16-byte elements cannot reach the next buffer */
#define NARROWEST_GAP (UINT64_C(1) << 13)

/* A lap passes every region, so the gap also shrinks if a lap had room for too few to be worth that. */
enum { MOST_PASSED_FOR_EACH_PLACED = 8, FEW_REGIONS = 1024 };

bool hexwave_address_is_emulated(uint64_t address) { return address >= FIRST_ADDRESS && address < ADDRESS_END; }

static uint64_t gap_of(const struct address_range *range) { return WIDEST_GAP >> 2 * range->narrowings; }

struct search {
    const struct space *space;
    uint64_t start, end, size;
    uint64_t *regions_passed;
};

/* The first multiple of `gap` after `from` that leaves that much free on each side. 0 if there is none. */
static uint64_t find_room(const struct search *search, uint64_t from, uint64_t gap)
{
    uint64_t base = align_up(from + gap, gap);
    const struct region *region = space_last_up_to(search->space, from) ?: space_first(search->space);
    for (; base + search->size <= search->end; region = space_first_after(search->space, region->base)) {
        if (!region || region->base >= base + search->size + gap)
            return base;
        uint64_t clear = align_up(region->base + region->size + gap, gap);
        base = clear > base ? clear : base;
        ++*search->regions_passed;
    }
    return 0;
}

/* Addresses are used again only after all have had a turn, so that a stale pointer faults. */
static uint64_t reserve_in(struct address_range *range, const struct search *search)
{
    uint64_t base = find_room(search, search->start + range->used, gap_of(range));
    if (!base) {
        const size_t regions = search->space->region_count;
        const bool is_crowded = regions > FEW_REGIONS && range->placed * MOST_PASSED_FOR_EACH_PLACED < regions;
        struct address_range next = {.narrowings = range->narrowings + (is_crowded && gap_of(range) > NARROWEST_GAP)};
        while (!(base = find_room(search, search->start, gap_of(&next))) && gap_of(&next) > NARROWEST_GAP)
            next.narrowings++;
        if (!base)
            return 0;
        *range = next;
    }
    range->used = base + search->size - search->start;
    range->placed++;
    return base;
}

uint64_t addresses_reserve(struct addresses *addresses, const struct space *space, uint64_t size)
{
    const bool is_large = size > gap_of(&addresses->usual);
    const struct search search = {space, is_large ? FIRST_LARGE_ADDRESS : FIRST_ADDRESS,
                                  is_large ? ADDRESS_END : FIRST_LARGE_ADDRESS, size, &addresses->regions_passed};
    return size < search.end - search.start ? reserve_in(is_large ? &addresses->large : &addresses->usual, &search) : 0;
}
