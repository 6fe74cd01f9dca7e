/* Address spaces and the choice of addresses, with many regions. */
#include "emu/runtime/addresses.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static void add(struct space *space, uint64_t base, uint64_t size)
{
    hexwave_error error;
    if (!space_add(space, (struct region){base, size, NULL, ACCESS_READ, "a region"}, &error))
        cr_assert_fail("%s", error.message);
}

static uint64_t base_of(const struct region *region) { return region ? region->base : UINT64_MAX; }

Test(space, it_agrees_with_a_table_as_regions_come_and_go)
{
    enum { PLACES = 500, PITCH = 16, SIZE = 10, CHANGES = 20000 };
    bool is_there[PLACES] = {0};
    unsigned short seed[3] = {0};
    struct space space = {0};
    for (int change = 0; change < CHANGES; change++) {
        const uint64_t place = (uint64_t)nrand48(seed) % PLACES, address = (uint64_t)nrand48(seed) % (PLACES * PITCH);
        is_there[place] = !is_there[place];
        if (is_there[place])
            add(&space, place * PITCH, SIZE);
        else
            space_remove(&space, place * PITCH);

        uint64_t below = UINT64_MAX, above = UINT64_MAX;
        for (uint64_t base = 0; base < (uint64_t)PLACES * PITCH && above == UINT64_MAX; base += PITCH)
            if (is_there[base / PITCH])
                *(base <= address ? &below : &above) = base;
        const bool is_inside = is_there[address / PITCH] && address % PITCH < SIZE;
        if (base_of(space_last_up_to(&space, address)) != below ||
            base_of(space_first_after(&space, address)) != above ||
            base_of(space_find(&space, address)) != (is_inside ? below : UINT64_MAX))
            cr_assert_fail("address %d, after change %d", (int)address, change);
    }
    cr_expect_leq(space.slot_count, PLACES, "slots are used again");
    space_free(&space);
}

Test(space, an_overlap_on_either_side_is_refused)
{
    struct space space = {0};
    hexwave_error error;
    add(&space, 100, 10);
    cr_expect_not(space_add(&space, (struct region){91, 10, .name = "lower"}, &error));
    cr_expect_not(space_add(&space, (struct region){109, 10, .name = "higher"}, &error));
    cr_expect_not(space_add(&space, (struct region){100, 0, .name = "empty"}, &error));
    add(&space, 90, 10);
    add(&space, 110, 10);
    space_free(&space);
}

static uint64_t place(struct addresses *addresses, struct space *space, uint64_t size)
{
    const uint64_t base = addresses_reserve(addresses, space, size);
    if (!hexwave_address_is_emulated(base) || !hexwave_address_is_emulated(base + size - 1))
        cr_assert_fail("no room beside %zu regions", space->region_count);
    add(space, base, size);
    return base;
}

Test(addresses, a_search_passes_few_regions_however_many_are_live)
{
    enum { LIVE = 100000, SIZE = 64, PAGE = 4096, MOST_PASSED_FOR_EACH = 10 };
    struct addresses addresses = {0};
    struct space space = {0};
    for (int i = 0; i < LIVE; i++)
        place(&addresses, &space, SIZE);
    for (int i = 0; i < 3 * LIVE; i++)
        space_remove(&space, place(&addresses, &space, SIZE));
    cr_expect_leq(addresses.regions_passed, (uint64_t)4 * LIVE * MOST_PASSED_FOR_EACH);

    place(&addresses, &space, UINT64_C(1) << 38);
    for (const struct region *region = space_first(&space), *next; (next = space_first_after(&space, region->base));
         region = next)
        if (next->base < region->base + region->size + PAGE)
            cr_assert_fail("two regions have no gap between them");
    space_free(&space);
}

Test(addresses, a_freed_one_is_not_the_next_and_too_many_are_refused)
{
    struct addresses addresses = {0};
    struct space space = {0};
    const uint64_t freed = place(&addresses, &space, 1);
    space_remove(&space, freed);
    cr_expect_neq(place(&addresses, &space, 1), freed);
    cr_expect_eq(addresses_reserve(&addresses, &space, UINT64_MAX), 0);
    space_free(&space);
}
