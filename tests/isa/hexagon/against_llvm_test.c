/* Seeded packets, legal or not, must get llvm-mc's verdict. HEXWAVE_TEST_SEED picks other ones. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/hexagon/decode.h"
#include "isa/hexagon/encode.h"
#include "isa/hexagon/legality.h"
#include "isa/hexagon/print.h"
#include "isa/hexagon/registers.h"
#include "tests/support/process.h"

enum { PACKETS = 20000, SHOWN = 10, TYPES = HEX_TYPE_V4LDST + 1 };

struct sample {
    uint8_t code[HEX_MAX_PACKET_BYTES];
    size_t size;
    bool llvm_refuses;
};

static unsigned short seed[3];
static uint32_t below(uint32_t limit) { return (uint32_t)nrand48(seed) % limit; }

/* Types are drawn evenly, so that the rare resources meet as often as the common ones. */
static enum hex_opcode any_opcode(const struct target *target, unsigned type)
{
    for (;;) {
        enum hex_opcode opcode = below(HEX_OPCODE_COUNT);
        const struct hex_opcode_info *info = &hex_opcodes[opcode];
        bool is_in_scope = info->extension <= HEX_NEEDS_CABAC && (info->since <= target->version || below(8) == 0);
        if (is_in_scope && !(info->flags & HEX_UNKNOWN_TO_LLVM) && (info->type == type || below(4000) == 0))
            return opcode;
    }
}

static void add_instruction(struct hex_packet *packet, enum hex_opcode opcode)
{
    int index = packet->count;
    struct hex_instruction *instruction = hex_append(packet, opcode);
    const struct hex_opcode_info *info = instruction->info;
    for (int i = 0; i < info->operand_count; i++) {
        uint32_t number = below(below(4) ? 32 : 4);
        switch (info->operands[i].kind) {
        case HEX_CLASS_IMM:
        case HEX_CLASS_TARGET: number = (uint32_t)jrand48(seed); break;
        case HEX_CLASS_C: number %= 20; break; /* LLVM has no c20 to c29 */
        case HEX_CLASS_CC: number = number % 20 & ~1u; break;
        case HEX_CLASS_RR: number &= ~1u; break;
        case HEX_CLASS_VV: number &= below(8) ? ~1u : ~0u; break;
        case HEX_CLASS_P: number %= below(2) ? 4 : 1; break;
        default: break;
        }
        instruction->operands[i] = number;
    }
    if (info->extendable != HEX_NO_OPERAND)
        instruction->is_extended = (below(8) == 0) != ((info->flags & HEX_ALWAYS_EXTENDED) != 0);
    if (info->new_value != HEX_NO_OPERAND && index > 0) {
        instruction->producer = (int8_t)below(index);
        const struct hex_instruction *producer = &packet->instructions[instruction->producer];
        enum hex_class kind = producer->info->operands[0].kind;
        /* LLVM's disassembler would take a new value from a register of another file; its assembler cannot ask that. */
        if ((producer->info->flags ^ info->flags) & HEX_HVX || kind == HEX_CLASS_Q || kind == HEX_CLASS_C)
            instruction->producer = HEX_NO_INSTRUCTION;
        bool is_gather = producer->info->implicit_writes & HEX_USES_VTMP;
        instruction->operands[info->new_value] = is_gather ? HEX_VTMP : producer->operands[0] ^ (below(4) == 0);
    }
}

static void make_sample(const struct target *target, struct sample *sample)
{
    do {
        struct hex_packet packet = {.ends_loop0 = below(10) == 0, .ends_loop1 = below(20) == 0};
        bool has_duplex = below(6) == 0, is_scalar = below(2);
        for (unsigned count = 1 + below(has_duplex ? 3 : 4); count > 0;) {
            unsigned type = below(TYPES);
            bool is_vector = type >= HEX_TYPE_CVI_4SLOT_MPY && type <= HEX_TYPE_CVI_ZW;
            if (type == HEX_TYPE_SUBINSN || type == HEX_TYPE_CVI_4SLOT_MPY || type == HEX_TYPE_CVI_ZW ||
                (is_scalar && is_vector))
                continue;
            add_instruction(&packet, any_opcode(target, type));
            count--;
        }
        for (int half = 0; has_duplex && half < 2; half++)
            add_instruction(&packet, any_opcode(target, HEX_TYPE_SUBINSN));
        sample->size = hex_encode(&packet, sample->code);
    } while (!sample->size);
}

/* Marks the samples that llvm-mc refuses. */
static void ask_llvm(const struct target *target, struct sample *samples)
{
    FILE *input = fopen("packets.txt", "w");
    cr_assert_not_null(input);
    for (int i = 0; i < PACKETS; i++) {
        for (size_t byte = 0; byte < samples[i].size; byte++)
            fprintf(input, "%c0x%02x", byte ? ',' : '[', samples[i].code[byte]);
        fputs("]\n", input);
    }
    fclose(input);
    char cpu[32], features[96];
    snprintf(cpu, sizeof cpu, "-mcpu=%s", target->name);
    snprintf(features, sizeof features, "-mattr=+hvxv%u,+hvx-length128b,+hvx-ieee-fp,+hvx-qfloat,+audio,+cabac",
             target->version);
    struct outcome outcome = RUN("llvm-mc-22", "-triple=hexagon", cpu, features, "-disassemble", "packets.txt");
    for (char *rest, *line = strtok_r(outcome.errors, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (strstr(line, ":2: warning: invalid instruction encoding"))
            samples[strtol(line + strlen("packets.txt:"), NULL, 10) - 1].llvm_refuses = true;
}

/* LLVM misses two kinds of conflicting write: to the base register of a .tmp load, and to predicates through c5:4.
 * And where a .tmp has the same number as a new value, it can take the wrong one for the producer. */
static bool is_oversight(const struct hex_packet *packet, const char *why)
{
    for (int i = 0; i < packet->count; i++) {
        const struct hex_instruction *instruction = &packet->instructions[i];
        char conflict[32];
        snprintf(conflict, sizeof conflict, "; r%u is written", instruction->operands[1]);
        if (instruction->info->flags & HEX_TEMPORARY && strstr(why, conflict))
            return true;
        char stored[32];
        snprintf(stored, sizeof stored, "= v%u.new", instruction->operands[0]);
        if (instruction->info->flags & HEX_TEMPORARY && packet->count > 2 && strstr(why, stored))
            return true;
        if (instruction->opcode == HEX_A4_tfrpcp && instruction->operands[0] == HEX_P3_0 && strstr(why, "problem; p"))
            return true;
    }
    return false;
}

static void compare_verdicts(const char *name)
{
    const struct target *target = target_named(name);
    const char *chosen_seed = getenv("HEXWAVE_TEST_SEED");
    seed[1] = chosen_seed ? strtol(chosen_seed, NULL, 10) : 1;
    seed[2] = target->elf_machine;
    struct sample *samples = calloc(PACKETS, sizeof *samples);
    cr_assert_not_null(samples);
    for (int i = 0; i < PACKETS; i++)
        make_sample(target, &samples[i]);
    enter_scratch_folder();
    ask_llvm(target, samples);

    int legal = 0, differences = 0;
    for (int i = 0; i < PACKETS; i++) {
        char buffer[1024];
        struct text text = text_in(buffer, sizeof buffer);
        struct hex_packet packet;
        enum hex_decode_status status = hex_decode(samples[i].code, samples[i].size, 0, &packet);
        hex_print_packet(&packet, &text);
        text_add(&text, ": %s; ", hex_decode_problem(status));
        bool is_legal = status == HEX_DECODED && hex_packet_is_legal(&packet, target, &text);
        legal += is_legal;
        if (is_legal == samples[i].llvm_refuses && !is_oversight(&packet, buffer) && differences++ < SHOWN)
            cr_expect_fail("%s: LLVM %s %s", name, is_legal ? "refuses" : "accepts", buffer);
    }
    free(samples);
    cr_expect_eq(differences, 0, "%s: %d differences", name, differences);
    cr_expect(legal > PACKETS / 5 && legal < PACKETS * 4 / 5, "%d legal packets are too one-sided", legal);
}

Test(against_llvm, v60) { compare_verdicts("hexagonv60"); }
Test(against_llvm, v66) { compare_verdicts("hexagonv66"); }
Test(against_llvm, v67t) { compare_verdicts("hexagonv67t"); }
Test(against_llvm, v68) { compare_verdicts("hexagonv68"); }
Test(against_llvm, v73) { compare_verdicts("hexagonv73"); }
Test(against_llvm, v81) { compare_verdicts("hexagonv81"); }
