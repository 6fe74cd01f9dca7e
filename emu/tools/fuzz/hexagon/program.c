#include "emu/tools/fuzz/hexagon/program.h"

#include "emu/support/error.h"
#include "emu/support/file.h"
#include "semantics/bits.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

enum { MACHINE_HEXAGON = 164, HEXAGON_V67 = 0x67, PAGE = 0x10000, SEGMENTS = 3, WORD = sizeof(uint32_t) };

/* The headers have a page of the file to themselves, so that the text keeps its alignment. */
struct headers {
    Elf32_Ehdr file;
    Elf32_Phdr segments[SEGMENTS];
};

static struct headers headers_for(uint32_t machine, uint32_t size)
{
    return (struct headers){
        .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_EXEC,
                 .e_machine = MACHINE_HEXAGON,
                 .e_version = EV_CURRENT,
                 .e_entry = HARNESS_TEXT,
                 .e_phoff = offsetof(struct headers, segments),
                 .e_flags = machine,
                 .e_ehsize = sizeof(Elf32_Ehdr),
                 .e_phentsize = sizeof(Elf32_Phdr),
                 .e_phnum = SEGMENTS},
        .segments = {{PT_LOAD, 0, CASE_CODE, CASE_CODE, sizeof(struct headers), PAGE, PF_R | PF_W | PF_X, PAGE},
                     {PT_LOAD, 0, HARNESS_DATA, HARNESS_DATA, 0, HARNESS_DATA_BYTES, PF_R | PF_W, PAGE},
                     {PT_LOAD, PAGE, HARNESS_TEXT, HARNESS_TEXT, size - PAGE, size - PAGE, PF_R | PF_X, PAGE}},
    };
}

static bool is_q_location(uint32_t location)
{
    return location >= LOCATION_Q && location < LOCATION_Q + VECTOR_PREDICATES;
}

static uint32_t offset_in_image(uint32_t location)
{
    return location < LOCATION_V ? WORD * location : IMAGE_VECTORS + (location - LOCATION_V) * VREG_BYTES;
}

static void write_patch(FILE *file, uint32_t address, const void *bytes, uint32_t size)
{
    fwrite((uint32_t[]){address, size / WORD}, WORD, 2, file);
    fwrite(bytes, 1, size, file);
}

static void write_locations(FILE *file, uint32_t image, const struct fuzz_case *test)
{
    for (uint32_t i = 0; i < test->listed_count; i++) {
        uint32_t location = test->listed[i];
        const struct fuzz_location *facts = &test->layout->locations[location];
        const uint32_t *dwords = (const uint32_t *)(test->image + facts->offset);
        if (is_q_location(location)) {
            uint8_t mask[VREG_BYTES];
            hexagon_spread_predicate(mask, dwords, VREG_BYTES);
            write_patch(file, image + offset_in_image(location), mask, sizeof mask);
        } else if (!facts->is_internal) {
            write_patch(file, image + offset_in_image(location), dwords, facts->size);
        }
    }
}

static void write_code(FILE *file, const struct harness *harness, const struct fuzz_case *test)
{
    uint32_t words[HARNESS_CASE_BYTES / WORD], count = test->code_size / WORD;
    memcpy(words, test->code, test->code_size);
    for (unsigned exit = 0; exit < HARNESS_EXITS; exit++, count++)
        words[count] = hexagon_jump_word(CASE_CODE + WORD * count, harness->exits[exit]);
    write_patch(file, CASE_CODE, words, WORD * count);
}

static void write_message(FILE *file, const struct fuzz_case *test, size_t index)
{
    struct {
        uint32_t length;
        char text[HARNESS_MESSAGE_BYTES - WORD];
    } message = {0};
    struct text text = text_in(message.text, sizeof message.text);
    text_add(&text, "case %zu differs: ", index);
    fuzz_case_print_code(test, " ", &text);
    message.text[text.length] = '\n';
    message.length = text.length + 1;
    write_patch(file, HARNESS_MESSAGE, &message, WORD + align_up(message.length, WORD));
}

bool hexagon_build_program(struct case_program *program, const struct fuzz_case *cases, const struct fuzz_case *answers,
                           size_t count, hexwave_error *error)
{
    static const uint8_t zeros[PAGE];
    *program = (struct case_program){0};
    if (cases->layout->setting != VREG_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "a Linux program has only 128-byte HVX");
    for (size_t i = 0; i < count; i++)
        if (cases[i].code_size > FUZZ_SHORT_CODE_BYTES)
            return fail(error, HEXWAVE_BAD_INPUT, "a Linux program has room for %d bytes of code in a case",
                        FUZZ_SHORT_CODE_BYTES);
    FILE *file = open_memstream(&program->bytes, &program->size);
    if (!file)
        return fail_no_memory(error);

    struct harness harness;
    hexagon_assemble_harness(&harness, answers != NULL);
    fwrite(zeros, 1, PAGE, file);
    fwrite(harness.text, 1, sizeof harness.text, file);
    for (size_t i = 0; i < count; i++) {
        write_code(file, &harness, &cases[i]);
        write_locations(file, HARNESS_STATE, &cases[i]);
        if (answers) {
            write_locations(file, HARNESS_EXPECTED, &answers[i]);
            write_message(file, &cases[i], i);
        }
        fwrite(zeros, WORD, 1, file);
    }
    fwrite(zeros, WORD, 1, file);
    if (!close_stream(file))
        return fail_no_memory(error);

    struct headers headers = headers_for(answers ? cases->layout->target->elf_machine : HEXAGON_V67, program->size);
    memcpy(program->bytes, &headers, sizeof headers);
    return true;
}

void hexagon_read_image(const uint8_t image[IMAGE_BYTES], struct fuzz_case *answer)
{
    for (uint32_t location = 0; location <= LOCATION_MEMORY; location++) {
        uint32_t dwords[CASE_MEMORY_BYTES / WORD], size = answer->layout->locations[location].size;
        if (is_q_location(location))
            hexagon_pack_predicate(dwords, image + offset_in_image(location), VREG_BYTES);
        else
            memcpy(dwords, image + offset_in_image(location), size);
        if (answer->is_listed[location] || !fuzz_location_is_initial(&answer->layout->locations[location], dwords))
            memcpy(fuzz_location(answer, location), dwords, size);
    }
}
