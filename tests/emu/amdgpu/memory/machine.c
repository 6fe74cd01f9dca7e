#include "tests/emu/amdgpu/memory/machine.h"

#include "emu/amdgpu/state/scratch.h"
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

enum { MAX_NAME = 32 };

/* Returns whether it asks for wave64. */
static bool split_name(const char *target, char processor[MAX_NAME])
{
    snprintf(processor, MAX_NAME, "%.*s", (int)strcspn(target, "-"), target);
    return strstr(target, "-w64") != NULL;
}

struct machine *machine_create(const char *target, enum host host, unsigned wave_count)
{
    struct machine *machine = calloc(1, sizeof *machine);
    cr_assert(machine);
    char processor[MAX_NAME];
    const bool wave64 = split_name(target, processor);
    struct harness_options options = {target_named(processor), host, wave_count, VGPR_COUNT, LDS_BYTES, SCRATCH_BYTES,
                                      .wave64 = wave64};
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
        uint32_t words[4];
        private_segment_buffer(words, wave->gang->features);
        for (unsigned n = 0; n < ARRAY_LEN(words); n++)
            wave_set_sgpr(wave, 48 + n, words[n]);
        for (unsigned lane = 0; lane < wave_lanes(wave); lane++)
            *wave_lane(wave, 0, lane) = lane;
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
    char *lines = strdup(source), processor[MAX_NAME], option[2 * MAX_NAME];
    cr_assert(lines);
    for (char *bar; (bar = strchr(lines, '|')) != NULL;)
        *bar = '\n';
    write_text("test.s", lines);
    free(lines);
    const char *wave_size = split_name(target, processor) ? "-mattr=+wavefrontsize64" : "-mattr=";
    snprintf(option, sizeof option, "-mcpu=%s", processor);
    const char *text =
        must_succeed(RUN("llvm-mc-22", "-triple=amdgcn", option, wave_size, "-show-encoding", "test.s")).output;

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
