/* Draws encodings of every row, and holds the printer to LLVM's disassembler. */
#include "emu/tools/fuzz/amdgpu/encoder.h"
#include "isa/amdgpu/constants.h"
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"
#include "isa/amdgpu/print.h"
#include "tests/isa/amdgpu/llvm_attributes.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum { DRAWS_FOR_EACH_ROW = 6, MAX_TRIES = 1000, TEXT_SIZE = 400 };

TestSuite(print, .init = enter_scratch_folder);

/* Some half that can stand beside `row`'s. */
static const struct amdgpu_row *partner_of(const struct amdgpu_row *row)
{
    unsigned format = row->format + (amdgpu_formats[row->format].is_second_half ? -1 : 1);
    const struct amdgpu_row *partner = amdgpu_rows;
    while (partner->opcode != OP_V_DUAL_ADD_F32 || partner->format != format)
        partner++;
    return partner;
}

/* LLVM 22 would refuse them. */
static void reset_added_modifiers(struct encoder *encoder, const struct amdgpu_form *form)
{
    const struct amdgpu_modifier_form *modifier = &amdgpu_modifier_forms[form->first_modifier];
    for (unsigned i = 0; i < form->modifier_count; i++, modifier++)
        for (unsigned piece = 0; modifier->is_added && piece < modifier->piece_count; piece++)
            encoder_set_bits(encoder, modifier->pieces[piece], strcmp(modifier->name, "op_sel_hi") == 0);
}

static bool draw_instruction(const struct amdgpu_row *row, const struct amdgpu_features *features,
                             struct fuzz_draw *draw, struct amdgpu_instruction *instruction)
{
    struct operand_rules rules = {features, .first_vgpr = 2 * fuzz_below(draw, 80), 8, .is_portable = true};
    struct encoder encoder = {features};
    encoder_use_row(&encoder, row);
    encoder_draw_fields(&encoder, &rules, draw);
    encoder_set_modifier(&encoder, MEMBER(memory.gds), 1); /* some opcodes insist on it */
    reset_added_modifiers(&encoder, &amdgpu_forms[row->form]);
    if (amdgpu_formats[row->format].encoding == ENCODING_VOPD ||
        amdgpu_formats[row->format].encoding == ENCODING_VOPD3) {
        encoder_use_row(&encoder, partner_of(row));
        encoder_draw_fields(&encoder, &rules, draw);
    }
    return amdgpu_decode(features, (const uint8_t *)encoder.words, sizeof encoder.words, instruction);
}

static void write_bytes(FILE *file, const struct amdgpu_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->size; i++)
        fprintf(file, "%s0x%02x", i ? "," : "[", ((const uint8_t *)instruction->words)[i]);
    fputs("]\n", file);
}

static void squeeze(char *line)
{
    char *kept = line;
    for (; *line && *line != ';'; line++)
        if (*line != ' ' && *line != '\t')
            *kept++ = *line;
    *kept = '\0';
}

/* LLVM has no form for many mixes of these fields, and then prints registers that the instruction does not use. */
static bool has_too_few_forms(const struct amdgpu_row *row)
{
    return amdgpu_formats[row->format].encoding == ENCODING_IMAGE;
}

/* False for what LLVM 22 refuses or misreads. */
static bool is_known_to_llvm(const struct amdgpu_instruction *instruction)
{
    enum { MEMORY_ACC_BIT = 55 };
    const struct amdgpu_operation *operation = instruction->operations;
    const bool has_acc_bit = amdgpu_optional_bit(instruction->words, MEMORY_ACC_BIT);
    switch (operation->mnemonic) {
    case OP_V_FMA_MIXLO_F16:
    case OP_V_FMA_MIXHI_F16: return operation->dpp.kind == DPP_NONE; /* it drops a bit of the control, or crashes */
    case OP_V_MADMK_F32: return !amdgpu_is_inline_code(operation->src[1].value); /* it takes the literal for a code */
    case OP_BUFFER_STORE_LDS_DWORD: return operation->memory.lds;
    case OP_GLOBAL_ATOMIC_ADD_F32:
    case OP_GLOBAL_ATOMIC_PK_ADD_F16: return operation->dst.index < FIRST_AGPR;
    default: return !(operation->memory.lds && has_acc_bit);
    }
}

static void compare_with_llvm(const char *target, unsigned lanes)
{
    static struct fuzz_draw draw;
    const struct amdgpu_features *features = features_with_lanes(target_named(target), lanes);
    FILE *bytes = fopen("bytes.txt", "w"), *ours = fopen("ours.txt", "w");
    for (const struct amdgpu_row *row = amdgpu_rows; row < amdgpu_rows + amdgpu_row_count; row++) {
        if (!is_in_families(features, row->families) || amdgpu_opcodes[row->opcode].graphics || has_too_few_forms(row))
            continue;
        for (unsigned i = 0; i < DRAWS_FOR_EACH_ROW; i++) {
            struct amdgpu_instruction instruction;
            char line[TEXT_SIZE];
            struct text text = text_in(line, sizeof line);
            for (unsigned tries = 0;
                 !draw_instruction(row, features, &draw, &instruction) || !is_known_to_llvm(&instruction); tries++)
                cr_assert_lt(tries, MAX_TRIES, "%s", amdgpu_opcodes[row->opcode].name);
            amdgpu_print(&instruction, &text);
            fprintf(ours, "%s\n", line);
            write_bytes(bytes, &instruction);
        }
    }
    fclose(bytes);
    fclose(ours);

    struct outcome llvm =
        RUN("llvm-mc-22", "-triple=amdgcn", llvm_attributes(features), "-mcpu", target, "-disassemble", "bytes.txt");
    cr_assert_null(strstr(llvm.errors, "invalid"), "%.400s", llvm.errors);
    char *printed = read_file("ours.txt", NULL);
    size_t count = 0;
    for (char *line = strsep(&printed, "\n"); *line; line = strsep(&printed, "\n"), count++) {
        char *wanted = strsep(&llvm.output, "\n");
        cr_assert_not_null(wanted);
        squeeze(line);
        squeeze(wanted);
        /* Not imitated: LLVM's comment on an illegal value, and its putting v_cndmask's mask inside |src1|. */
        if (!strstr(wanted, "/*") && !strstr(wanted, ",vcc_lo|") && !strstr(wanted, ",vcc|") &&
            strcmp(line, wanted) != 0)
            cr_expect_fail("%s\nLLVM prints\n%s", line, wanted);
    }
    cr_expect_gt(count, 1000 * DRAWS_FOR_EACH_ROW);
}

Test(print, gfx803) { compare_with_llvm("gfx803", 64); }
Test(print, gfx810) { compare_with_llvm("gfx810", 64); }
Test(print, gfx900) { compare_with_llvm("gfx900", 64); }
Test(print, gfx904) { compare_with_llvm("gfx904", 64); }
Test(print, gfx906) { compare_with_llvm("gfx906", 64); }
Test(print, gfx908) { compare_with_llvm("gfx908", 64); }
Test(print, gfx90a) { compare_with_llvm("gfx90a", 64); }
Test(print, gfx942) { compare_with_llvm("gfx942", 64); }
Test(print, gfx950) { compare_with_llvm("gfx950", 64); }
Test(print, gfx1010) { compare_with_llvm("gfx1010", 32); }
Test(print, gfx1011) { compare_with_llvm("gfx1011", 32); }
Test(print, gfx1013) { compare_with_llvm("gfx1013", 32); }
Test(print, gfx1030) { compare_with_llvm("gfx1030", 32); }
Test(print, gfx1100) { compare_with_llvm("gfx1100", 32); }
Test(print, gfx1151) { compare_with_llvm("gfx1151", 32); }
Test(print, gfx1201) { compare_with_llvm("gfx1201", 32); }
Test(print, gfx1250) { compare_with_llvm("gfx1250", 32); }
Test(print, gfx1030_wave64) { compare_with_llvm("gfx1030", 64); }
Test(print, gfx1100_wave64) { compare_with_llvm("gfx1100", 64); }
Test(print, gfx1201_wave64) { compare_with_llvm("gfx1201", 64); }
