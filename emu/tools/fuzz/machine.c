#include "emu/tools/fuzz/machine.h"

#include "emu/support/error.h"
#include "semantics/vreg.h"

#include <stdlib.h>
#include <string.h>

bool fuzz_machine_init(struct fuzz_machine *machine, const struct fuzz_layout *layout, enum host host,
                       hexwave_error *error)
{
    machine->layout = layout;
    machine->host = host;
    machine->places = calloc(layout->location_count, sizeof *machine->places);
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

void fuzz_machine_load(struct fuzz_machine *machine, const struct fuzz_case *test)
{
    const struct fuzz_location *locations = machine->layout->locations;
    const uint8_t *image = test->image;
    uint32_t *const *places = machine->places;
    for (const uint32_t *location = test->listed, *end = location + test->listed_count; location < end; location++) {
        const uint8_t *bytes = image + locations[*location].offset;
        uint32_t size = locations[*location].size;
        if (size == 4) /* a copy of known size is much faster */
            memcpy(places[*location], bytes, 4);
        else if (size == sizeof(vreg))
            memcpy(places[*location], bytes, sizeof(vreg));
        else
            memcpy(places[*location], bytes, size);
    }
}

hexwave_status fuzz_machine_run(struct fuzz_machine *machine, const struct fuzz_case *test)
{
    fuzz_machine_load(machine, test);
    machine->status = machine->layout->guest->run(machine->inner, test->code, test->code_size, &machine->error);
    return machine->status;
}

static bool agree_on(const struct fuzz_machine *a, const struct fuzz_machine *b, uint32_t location)
{
    uint32_t size = a->layout->locations[location].size;
    return size == 4 ? *a->places[location] == *b->places[location]
                     : memcmp(a->places[location], b->places[location], size) == 0;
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

uint64_t fuzz_machine_hash(const struct fuzz_machine *machine, const struct fuzz_case *test)
{
    /* Fletcher's two sums, which cost an addition each. */
    enum { BLOCK_DWORDS = sizeof(vreg) / 4 };
    uint64_t sum = 0, sum_of_sums = 0;
    for (uint32_t i = 0; i < test->listed_count; i++) {
        const uint32_t *dwords = machine->places[test->listed[i]];
        uint32_t count = machine->layout->locations[test->listed[i]].size / 4;
        if (count % 2)
            sum_of_sums += sum += dwords[count - 1];
        for (; count >= BLOCK_DWORDS; count -= BLOCK_DWORDS, dwords += BLOCK_DWORDS)
#pragma GCC unroll 16
            for (size_t j = 0; j < BLOCK_DWORDS; j += 2)
                sum_of_sums += sum += qword_at(dwords + j);
        for (size_t j = 0; j + 1 < count; j += 2)
            sum_of_sums += sum += qword_at(dwords + j);
    }
    return fuzz_mix(fuzz_mix(sum) + sum_of_sums);
}

void fuzz_machine_reset_listed(struct fuzz_machine *machine, const struct fuzz_case *test)
{
    for (uint32_t i = 0; i < test->listed_count; i++)
        fuzz_location_reset(&machine->layout->locations[test->listed[i]], machine->places[test->listed[i]]);
}

void fuzz_machine_reset(struct fuzz_machine *machine)
{
    for (uint32_t location = 0; location < machine->layout->location_count; location++)
        fuzz_location_reset(&machine->layout->locations[location], machine->places[location]);
}

void fuzz_machine_collect(struct fuzz_machine *machine, const struct fuzz_case *test, struct fuzz_case *answer)
{
    fuzz_case_copy(answer, test);
    answer->status = machine->status;
    for (uint32_t location = 0; location < machine->layout->location_count; location++) {
        const struct fuzz_location *facts = &machine->layout->locations[location];
        if (test->is_listed[location] || !fuzz_location_is_initial(facts, machine->places[location])) {
            memcpy(fuzz_location(answer, location), machine->places[location], facts->size);
            fuzz_location_reset(facts, machine->places[location]);
        }
    }
}

void fuzz_machine_answer(struct fuzz_machine *machine, const struct fuzz_case *test, struct fuzz_case *answer)
{
    fuzz_machine_run(machine, test);
    fuzz_machine_collect(machine, test, answer);
}
