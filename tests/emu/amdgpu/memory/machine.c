#include "tests/emu/amdgpu/memory/machine.h"

#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

static void describe_buffer(struct wave *wave, bool is_gfx1250)
{
    const uint32_t format_and_byte_check = 0x30014000;
    wave_set_sgpr(wave, 4, (uint32_t)GLOBAL_BASE);
    wave_set_sgpr(wave, 5, GLOBAL_BASE >> 32);
    wave_set_sgpr(wave, 6, is_gfx1250 ? GLOBAL_BYTES >> 7 : GLOBAL_BYTES);
    wave_set_sgpr(wave, 7, is_gfx1250 ? 0 : format_and_byte_check);
}

struct machine *machine_create(const char *target, enum host host, unsigned wave_count)
{
    struct machine *machine = calloc(1, sizeof *machine);
    cr_assert(machine);
    struct harness_options options = {target_named(target), host, wave_count, VGPR_COUNT, LDS_BYTES, SCRATCH_BYTES};
    machine->harness = harness_create(&options, &machine->error);
    machine->global = malloc(GLOBAL_BYTES);
    cr_assert(machine->harness && machine->global, "%s", machine->error.message);
    struct region region = {GLOBAL_BASE, GLOBAL_BYTES, (uint8_t *)machine->global, ACCESS_READ | ACCESS_WRITE,
                            "the data"};
    cr_assert(space_add(harness_space(machine->harness), region, &machine->error));

    machine->wave = harness_wave(machine->harness, 0);
    for (uint32_t n = 0; n < GLOBAL_BYTES / 4; n++)
        machine->global[n] = 0x80c00000 + n;
    for (uint32_t n = 0; n < LDS_BYTES / 4; n++)
        ((uint32_t *)machine->wave->workgroup->lds)[n] = 0x90d00000 + n;
    for (unsigned i = 0; i < wave_count; i++) {
        struct wave *wave = harness_wave(machine->harness, i);
        wave_set_sgpr(wave, 0, (uint32_t)GLOBAL_BASE);
        wave_set_sgpr(wave, 1, GLOBAL_BASE >> 32);
        describe_buffer(wave, features_of(options.target)->buffer_layout == BUFFER_LAYOUT_GFX1250);
    }
    return machine;
}

void machine_destroy(struct machine *machine)
{
    harness_destroy(machine->harness);
    free(machine->global);
    free(machine);
}

struct program assemble(const char *target, const char *source)
{
    char *lines = strdup(source), processor[32];
    cr_assert(lines);
    for (char *bar; (bar = strchr(lines, '|')) != NULL;)
        *bar = '\n';
    write_text("test.s", lines);
    free(lines);
    snprintf(processor, sizeof processor, "-mcpu=%s", target);
    const char *text = must_succeed(RUN("llvm-mc-22", "-triple=amdgcn", processor, "-show-encoding", "test.s")).output;

    struct program program = {0};
    for (char *next; (next = strstr(text, "encoding: [")) != NULL; text = next)
        for (next = strchr(next, '['); *next != ']';)
            program.code[program.size++] = (uint8_t)strtoul(next + 1, &next, 16);
    return program;
}

hexwave_status machine_run(struct machine *machine, const struct program *program)
{
    return harness_run(machine->harness, program->code, program->size, 100000, &machine->error) ? HEXWAVE_OK
                                                                                                : machine->error.status;
}
