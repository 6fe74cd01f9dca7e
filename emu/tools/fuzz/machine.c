#include "emu/tools/fuzz/machine.h"

#include "emu/support/error.h"
#include "semantics/bits.h"
#include "semantics/vreg.h"

#include <stdlib.h>
#include <string.h>

bool fuzz_machine_init(struct fuzz_machine *machine, const struct fuzz_layout *layout, enum host host,
                       hexwave_error *error)
{
    machine->layout = layout;
    machine->host = host;
    machine->places = calloc(2 * (size_t)layout->location_count, sizeof *machine->places);
    if (!machine->places)
        return fail_no_memory(error);
    machine->inner = layout->guest->create_machine(layout, host, machine->places, error);
    if (machine->inner)
        fuzz_machine_reset(machine);
    return machine->inner != NULL;
}

void fuzz_machine_free(struct fuzz_machine *machine)
{
    if (machine->inner)
        machine->layout->guest->destroy_machine(machine->inner);
    free(machine->places);
    machine->inner = NULL;
    machine->places = NULL;
}

bool fuzz_host_named(const char *name, enum host *host, hexwave_error *error)
{
    hexwave_device *device = hexwave_device_create(&(hexwave_device_options){.host = name, .threads = 1}, error);
    if (!device)
        return false;
    *host = device->host;
    hexwave_device_destroy(device);
    return true;
}

static uint32_t *second_half(const struct fuzz_machine *machine, uint32_t location)
{
    return machine->places[machine->layout->location_count + location];
}

static uint32_t size_of_place(const struct fuzz_location *facts) { return facts->size >> facts->is_split; }

static void copy(void *to, const void *from, uint32_t size)
{
    if (size == 4) /* a copy of known size is much faster */
        memcpy(to, from, 4);
    else if (size == sizeof(vreg))
        memcpy(to, from, sizeof(vreg));
    else
        memcpy(to, from, size);
}

void fuzz_machine_write(struct fuzz_machine *machine, uint32_t location, const void *bytes)
{
    const struct fuzz_location *facts = &machine->layout->locations[location];
    uint32_t size = size_of_place(facts);
    copy(machine->places[location], bytes, size);
    if (facts->is_split)
        copy(second_half(machine, location), (const uint8_t *)bytes + size, size);
}

void fuzz_machine_read(const struct fuzz_machine *machine, uint32_t location, void *bytes)
{
    const struct fuzz_location *facts = &machine->layout->locations[location];
    uint32_t size = size_of_place(facts);
    copy(bytes, machine->places[location], size);
    if (facts->is_split)
        copy((uint8_t *)bytes + size, second_half(machine, location), size);
}

__attribute__((flatten)) void fuzz_machine_load(struct fuzz_machine *machine, const struct fuzz_case *test)
{
    const struct fuzz_location *locations = machine->layout->locations;
    for (const uint32_t *location = test->listed, *end = location + test->listed_count; location < end; location++)
        fuzz_machine_write(machine, *location, test->image + locations[*location].offset);
}

hexwave_status fuzz_machine_run(struct fuzz_machine *machine, const struct fuzz_case *test)
{
    fuzz_machine_load(machine, test);
    machine->status = machine->layout->guest->run(machine->inner, test->code, test->code_size, &machine->error);
    return machine->status;
}

ALWAYS_INLINE bool agree_on(const struct fuzz_machine *a, const struct fuzz_machine *b, uint32_t location)
{
    const struct fuzz_location *facts = &a->layout->locations[location];
    uint32_t size = size_of_place(facts);
    if (size == 4)
        return *a->places[location] == *b->places[location];
    return memcmp(a->places[location], b->places[location], size) == 0 &&
           (!facts->is_split || memcmp(second_half(a, location), second_half(b, location), size) == 0);
}

bool fuzz_machines_agree_on_listed(const struct fuzz_machine *a, const struct fuzz_machine *b,
                                   const struct fuzz_case *test)
{
    for (uint32_t i = 0; i < test->listed_count; i++)
        if (!agree_on(a, b, test->listed[i]) &&
            fuzz_location_is_defined(&a->layout->locations[test->listed[i]], a->status))
            return false;
    return true;
}

bool fuzz_machines_agree(const struct fuzz_machine *a, const struct fuzz_machine *b)
{
    for (uint32_t location = 0; location < a->layout->location_count; location++)
        if (!agree_on(a, b, location))
            return false;
    return true;
}

static uint64_t qword_at(const uint32_t *dwords) { return dwords[0] | (uint64_t)dwords[1] << 32; }

/* Fletcher's two sums, which cost an addition each. */
struct sums {
    uint64_t sum, sum_of_sums;
};

ALWAYS_INLINE struct sums add_dwords(struct sums sums, const uint32_t *dwords, uint32_t count)
{
    enum { BLOCK_DWORDS = sizeof(vreg) / 4 };
    if (count % 2)
        sums.sum_of_sums += sums.sum += dwords[count - 1];
    for (; count >= BLOCK_DWORDS; count -= BLOCK_DWORDS, dwords += BLOCK_DWORDS)
#pragma GCC unroll 16
        for (size_t j = 0; j < BLOCK_DWORDS; j += 2)
            sums.sum_of_sums += sums.sum += qword_at(dwords + j);
    for (size_t j = 0; j + 1 < count; j += 2)
        sums.sum_of_sums += sums.sum += qword_at(dwords + j);
    return sums;
}

uint64_t fuzz_machine_hash(const struct fuzz_machine *machine, const struct fuzz_case *test)
{
    struct sums sums = {0};
    for (uint32_t i = 0; i < test->listed_count; i++) {
        const struct fuzz_location *facts = &machine->layout->locations[test->listed[i]];
        sums = add_dwords(sums, machine->places[test->listed[i]], size_of_place(facts) / 4);
        if (facts->is_split)
            sums = add_dwords(sums, second_half(machine, test->listed[i]), size_of_place(facts) / 4);
    }
    return fuzz_mix(fuzz_mix(sums.sum) + sums.sum_of_sums);
}

static void reset_location(struct fuzz_machine *machine, uint32_t location)
{
    const struct fuzz_location *facts = &machine->layout->locations[location];
    fuzz_fill_dwords(machine->places[location], size_of_place(facts), facts->initial);
    if (facts->is_split)
        fuzz_fill_dwords(second_half(machine, location), size_of_place(facts), facts->initial);
}

static bool is_initial(const struct fuzz_machine *machine, uint32_t location)
{
    const struct fuzz_location *facts = &machine->layout->locations[location];
    return fuzz_dwords_are(machine->places[location], size_of_place(facts), facts->initial) &&
           (!facts->is_split || fuzz_dwords_are(second_half(machine, location), size_of_place(facts), facts->initial));
}

void fuzz_machine_reset_listed(struct fuzz_machine *machine, const struct fuzz_case *test)
{
    for (uint32_t i = 0; i < test->listed_count; i++)
        reset_location(machine, test->listed[i]);
}

void fuzz_machine_reset(struct fuzz_machine *machine)
{
    for (uint32_t location = 0; location < machine->layout->location_count; location++)
        reset_location(machine, location);
}

void fuzz_machine_collect(struct fuzz_machine *machine, const struct fuzz_case *test, struct fuzz_case *answer)
{
    fuzz_case_copy(answer, test);
    answer->status = machine->status;
    for (uint32_t location = 0; location < machine->layout->location_count; location++) {
        if (test->is_listed[location] || !is_initial(machine, location)) {
            fuzz_machine_read(machine, location, fuzz_location(answer, location));
            reset_location(machine, location);
        }
    }
}

void fuzz_machine_answer(struct fuzz_machine *machine, const struct fuzz_case *test, struct fuzz_case *answer)
{
    fuzz_machine_run(machine, test);
    fuzz_machine_collect(machine, test, answer);
}
