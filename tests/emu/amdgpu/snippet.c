#include "tests/emu/amdgpu/snippet.h"

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/amdgpu/system/harness.h"
#include "tests/support/process.h"

#include <elf.h>
#include <stdio.h>

enum { LDS_BYTES = 256, MAX_INSTRUCTIONS = 4000000 };

struct code {
    const char *bytes;
    size_t size;
};

static struct harness_options options_for(const char *name)
{
    char processor[32];
    const char *suffix = strstr(name, "-w64");
    snprintf(processor, sizeof processor, "%.*s", suffix ? (int)(suffix - name) : (int)strlen(name), name);
    const struct target *target = target_named(processor);
    cr_assert(target, "%s", name);
    return (struct harness_options){.target = target, .wave64 = suffix || features_of(target)->wave64};
}

/* Each piece goes in a section of its own, so that one run of the assembler serves them all. */
static void assemble(const char *target, const struct snippet *snippets, size_t count, struct code *codes)
{
    FILE *source = fopen("snippets.s", "w");
    cr_assert(source);
    for (size_t i = 0; i < count; i++) {
        fprintf(source, "\n.section .snippet%zu,\"a\"\n", i);
        for (const char *c = snippets[i].code; *c; c++)
            fputc(*c == '|' ? '\n' : *c, source);
    }
    fclose(source);
    const struct harness_options options = options_for(target);
    must_succeed(
        RUN("llvm-mc-22", "-triple=amdgcn", "-mcpu", options.target->name,
            strncmp(target, "gfx11", 5) != 0 && strncmp(target, "gfx12", 5) != 0 ? "-mattr=" : "-mattr=+real-true16",
            options.wave64 ? "-mattr=+wavefrontsize64" : "-mattr=", "-filetype=obj", "snippets.s", "-o", "snippets.o"));

    const char *object = read_file("snippets.o", NULL);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object + header->e_shoff);
    size_t found = 0;
    for (unsigned i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_flags == SHF_ALLOC && found < count)
            codes[found++] = (struct code){object + sections[i].sh_offset, sections[i].sh_size};
    cr_assert_eq(found, count);
}

static struct harness *new_harness(const char *name, enum host host, unsigned waves)
{
    struct harness_options options = options_for(name);
    const unsigned addressable = features_of(options.target)->addressable_vgprs;
    options.host = host;
    options.wave_count = waves;
    options.vgpr_count = addressable > FIRST_AGPR || strstr(name, "gfx9") ? MAX_VGPRS : 64;
    options.lds_bytes = LDS_BYTES;
    hexwave_error error;
    struct harness *harness = harness_create(&options, &error);
    cr_assert(harness, "%s", error.message);
    return harness;
}

static void check_answers(const struct snippet *snippet, const struct wave *wave, enum host host)
{
    for (const struct answer *answer = snippet->answers; answer < snippet->answers + MAX_ANSWERS && answer->place;
         answer++) {
        uint32_t got =
            answer->place == IN_ROW ? wave_sgpr(wave, answer->number) : *wave_lane(wave, answer->number, answer->lane);
        cr_expect_eq(got, answer->value, "%s (%s): %c%u[%u] is %#x, want %#x", snippet->why, host_name(host),
                     answer->place == IN_ROW ? 's' : 'v', answer->number, answer->lane, got, answer->value);
    }
}

static struct code assemble_one(const char *target, const char *text)
{
    struct code code;
    assemble(target, &(struct snippet){.code = text}, 1, &code);
    return code;
}

void check_snippets(const char *target, const struct snippet *snippets, size_t count)
{
    struct code codes[count];
    assemble(target, snippets, count, codes);
    for (enum host host = 0; host < HOST_COUNT; host++)
        for (size_t i = 0; i < count && host_available(host); i++) {
            struct harness *harness = new_harness(target, host, 1);
            hexwave_error error;
            cr_expect(harness_run(harness, codes[i].bytes, codes[i].size, MAX_INSTRUCTIONS, &error), "%s: %s",
                      snippets[i].why, error.message);
            check_answers(&snippets[i], harness_wave(harness, 0), host);
            harness_destroy(harness);
        }
}

void check_failure(const char *target, const char *text, unsigned waves, hexwave_status status, const char *message)
{
    struct code code = assemble_one(target, text);
    for (enum host host = 0; host < HOST_COUNT; host++) {
        if (!host_available(host))
            continue;
        struct harness *harness = new_harness(target, host, waves);
        hexwave_error error;
        cr_assert_not(harness_run(harness, code.bytes, code.size, MAX_INSTRUCTIONS / 100, &error), "%s ran to its end",
                      text);
        cr_expect_eq(error.status, status, "%s", error.message);
        cr_expect(strstr(error.message, message), "no \"%s\" in: %s", message, error.message);
        harness_destroy(harness);
    }
}

void check_waves(const char *target, const char *text, unsigned waves, const uint32_t *s0)
{
    struct code code = assemble_one(target, text);
    for (enum host host = 0; host < HOST_COUNT; host++) {
        if (!host_available(host))
            continue;
        struct harness *harness = new_harness(target, host, waves);
        hexwave_error error;
        cr_assert(harness_run(harness, code.bytes, code.size, MAX_INSTRUCTIONS, &error), "%s", error.message);
        for (unsigned i = 0; i < waves; i++)
            cr_expect_eq(wave_sgpr(harness_wave(harness, i), 0), s0[i], "wave %u (%s): s0 is %#x, want %#x", i,
                         host_name(host), wave_sgpr(harness_wave(harness, i), 0), s0[i]);
        harness_destroy(harness);
    }
}

enum { VARIED_REGISTERS = 16 };

/* Floats near 1, whose sums show the order of their terms, and now and then a NaN with a payload. */
static uint32_t varied_value(uint64_t *random)
{
    return next_random(random) % 64 ? (next_random(random) & 0x80ffffff) | 0x3f000000
                                    : next_random(random) | 0x7f800001;
}

static struct harness *run_varied(const char *target, enum host host, struct code code, uint64_t seed)
{
    unsigned waves = 1 + seed % (GANG_SLOTS >> options_for(target).wave64);
    struct harness *harness = new_harness(target, host, waves);
    uint64_t random = seed;
    for (unsigned i = 0; i < waves; i++) {
        struct wave *wave = harness_wave(harness, i);
        for (unsigned half = 0; seed % 3 == 0 && half < halves_of(wave->gang->features); half++)
            wave_set_sgpr(wave, SGPR_EXEC_LO + half, next_random(&random));
        for (unsigned number = 0; number < VARIED_REGISTERS; number++) {
            wave_set_sgpr(wave, number,
                          i && number % 2 ? wave_sgpr(harness_wave(harness, 0), number) : varied_value(&random));
            for (unsigned lane = 0; lane < wave_lanes(wave); lane++)
                *wave_lane(wave, number, lane) = varied_value(&random);
        }
    }
    hexwave_error error;
    cr_assert(harness_run(harness, code.bytes, code.size, MAX_INSTRUCTIONS, &error), "%s", error.message);
    return harness;
}

static bool same_registers(const struct wave *a, const struct wave *b)
{
    bool same = memcmp(a->vgprs, b->vgprs, a->gang->dispatch->vgpr_count * sizeof(vreg)) == 0;
    for (unsigned row = 0; row <= ROW_MODE; row++)
        same &= wave_sgpr(a, row) == wave_sgpr(b, row);
    return same;
}

void check_hosts_agree(const char *target, const struct snippet *snippets, size_t count)
{
    struct code codes[count];
    assemble(target, snippets, count, codes);
    for (size_t i = 0; i < count; i++) {
        struct harness *reference = run_varied(target, HOST_scalar, codes[i], i);
        for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++) {
            if (!host_available(host))
                continue;
            struct harness *harness = run_varied(target, host, codes[i], i);
            for (unsigned slot = 0; slot < GANG_SLOTS && harness_wave(harness, 0)[slot].vgprs; slot++)
                cr_assert(same_registers(harness_wave(reference, 0) + slot, harness_wave(harness, 0) + slot),
                          "%s differs in slot %u on: %s", host_name(host), slot, snippets[i].code);
            harness_destroy(harness);
        }
        harness_destroy(reference);
    }
}

void check_rewritten(const char *target, const char *text, const uint16_t *opcodes)
{
    struct code code;
    assemble(target, &(struct snippet){.code = text}, 1, &code);
    for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++) {
        if (!host_available(host))
            continue;
        struct harness *harness = new_harness(target, host, 1);
        hexwave_error error;
        harness_keep_registers(harness, false);
        cr_assert(harness_run(harness, code.bytes, code.size, MAX_INSTRUCTIONS, &error), "%s", error.message);
        const struct ir_op *ops = harness_wave(harness, 0)->gang->thread->code->ops;
        size_t i = 0;
        for (; opcodes[i] != IR_NOTHING; i++)
            cr_assert_eq(ops[i].opcode, opcodes[i], "operation %zu is %u, not %u: %s", i, ops[i].opcode, opcodes[i],
                         text);
        cr_assert_eq(ops[i].opcode, IR_END, "there are more than %zu operations: %s", i, text);
        harness_destroy(harness);
    }
}
