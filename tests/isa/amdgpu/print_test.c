/* Draws encodings of every row, and holds the printer to LLVM's disassembler. */
#include "emu/tools/fuzz/amdgpu/encoder.h"
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"
#include "isa/amdgpu/print.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum { DRAWS_FOR_EACH_ROW = 6, TEXT_SIZE = 400 };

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
            encoder_set_bits(encoder, modifier->pieces[piece], amdgpu_bits_of(form->preset, modifier->pieces[piece]));
}

static bool draw_instruction(const struct amdgpu_row *row, const struct amdgpu_features *features,
                             struct fuzz_draw *draw, struct amdgpu_instruction *instruction)
{
    struct operand_rules rules = {features, .first_vgpr = 2 * fuzz_below(draw, 80), 8, .is_portable = true};
    struct encoder encoder = {0};
    encoder_use_row(&encoder, row);
    encoder_draw_fields(&encoder, &rules, draw);
    encoder_set_modifier(&encoder, MEMBER(memory.gds), 1); /* some opcodes insist on it */
    reset_added_modifiers(&encoder, &amdgpu_forms[row->form]);
    if (amdgpu_opcodes[row->opcode].meaning != row->opcode) {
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

/* LLVM 22 drops a bit of these two opcodes' DPP control, and crashes on some values of it. */
static bool is_misread_by_llvm(const struct amdgpu_operation *operation)
{
    return operation->dpp.kind != DPP_NONE &&
           (operation->opcode == OP_V_FMA_MIXLO_F16 || operation->opcode == OP_V_FMA_MIXHI_F16);
}

static void compare_with_llvm(const char *target)
{
    static struct fuzz_draw draw;
    const struct amdgpu_features *features = features_of(target_named(target));
    FILE *bytes = fopen("bytes.txt", "w"), *ours = fopen("ours.txt", "w");
    for (const struct amdgpu_row *row = amdgpu_rows; row < amdgpu_rows + amdgpu_row_count; row++) {
        if (!is_in_families(features, row->families) || amdgpu_opcodes[row->opcode].graphics || has_too_few_forms(row))
            continue;
        for (unsigned i = 0; i < DRAWS_FOR_EACH_ROW; i++) {
            struct amdgpu_instruction instruction;
            char line[TEXT_SIZE];
            struct text text = text_in(line, sizeof line);
            do
                cr_assert(draw_instruction(row, features, &draw, &instruction), "%s", amdgpu_opcodes[row->opcode].name);
            while (is_misread_by_llvm(instruction.operations));
            amdgpu_print(&instruction, &text);
            fprintf(ours, "%s\n", line);
            write_bytes(bytes, &instruction);
        }
    }
    fclose(bytes);
    fclose(ours);

    struct outcome llvm =
        RUN("llvm-mc-22", "-triple=amdgcn", "-mattr=+real-true16", "-mcpu", target, "-disassemble", "bytes.txt");
    cr_assert_null(strstr(llvm.errors, "invalid"), "%.400s", llvm.errors);
    char *printed = read_file("ours.txt", NULL);
    size_t count = 0;
    for (char *line = strsep(&printed, "\n"); *line; line = strsep(&printed, "\n"), count++) {
        char *wanted = strsep(&llvm.output, "\n");
        cr_assert_not_null(wanted);
        squeeze(line);
        squeeze(wanted);
        /* Not imitated: LLVM's comment on an illegal value, and its putting v_cndmask's mask inside |src1|. */
        if (!strstr(wanted, "/*") && !strstr(wanted, ",vcc_lo|") && strcmp(line, wanted) != 0)
            cr_expect_fail("%s\nLLVM prints\n%s", line, wanted);
    }
    cr_expect_gt(count, 1000 * DRAWS_FOR_EACH_ROW);
}

Test(print, gfx1100) { compare_with_llvm("gfx1100"); }
Test(print, gfx1151) { compare_with_llvm("gfx1151"); }
Test(print, gfx1201) { compare_with_llvm("gfx1201"); }
Test(print, gfx1250) { compare_with_llvm("gfx1250"); }
