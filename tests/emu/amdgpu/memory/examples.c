#include "tests/emu/amdgpu/memory/examples.h"

#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>

static uint32_t value_at(const struct machine *machine, struct answer answer)
{
    switch (answer.where) {
    case IN_VGPR: return *wave_lane(machine->wave, answer.index, answer.lane);
    case IN_SGPR: return wave_sgpr(machine->wave, answer.index);
    case IN_GLOBAL: return machine->global[answer.index];
    default: return ((const uint32_t *)machine->wave->workgroup->lds)[answer.index];
    }
}

static void check_on(const struct example *example, const char *target)
{
    struct program program = assemble(target, example->source);
    for (enum host host = 0; host < HOST_COUNT; host++) {
        if (!host_available(host))
            continue;
        struct machine *machine = machine_create(target, host, 1);
        hexwave_status status = machine_run(machine, &program);
        cr_expect_eq(status, example->status, "%s (%s, %s): status %d: %s", example->why, target, host_name(host),
                     status, machine->error.message);
        cr_expect(!example->message || strstr(machine->error.message, example->message), "%s: %s", example->why,
                  machine->error.message);
        for (size_t i = 0; i < ARRAY_LEN(example->answers) && example->answers[i].where; i++) {
            uint32_t got = value_at(machine, example->answers[i]);
            cr_expect_eq(got, example->answers[i].value, "%s (%s, %s), answer %zu: got %#x, want %#x", example->why,
                         target, host_name(host), i, got, example->answers[i].value);
        }
        machine_destroy(machine);
    }
}

void check_examples(const struct example *examples, size_t count)
{
    enter_scratch_folder();
    for (size_t i = 0; i < count; i++) {
        char target[32];
        int length;
        for (const char *rest = examples[i].targets; sscanf(rest, "%31s%n", target, &length) == 1; rest += length)
            check_on(&examples[i], target);
    }
}
