#include "emu/tools/fuzz/hexagon/harness.h"

#include "isa/hexagon/encode.h"

#include <string.h>

enum { R0, R1, R2, R3, R4, R5, R6, P0 = 0, V0 = 0 };
enum { SYSTEM_WRITE = 64, SYSTEM_EXIT_GROUP = 94, STANDARD_OUTPUT = 1, CACHE_LINE = 32 };
enum { CURSOR = HARNESS_DATA, STATUS = CURSOR + 4, SPARE = STATUS + 4, WORD = 4 };
enum label { NEXT_CASE, CLEAR, NEXT_PATCH, COPY, PATCHED, FLUSH, SAVE, COMPARE, DIFFERENT, FINISH, LABEL_COUNT };

/* A second pass knows the labels that the first one placed. */
struct assembler {
    uint8_t *text;
    uint32_t address, labels[LABEL_COUNT];
};

/* One instruction to a packet. Any immediate that can be extended is, so that sizes do not depend on values. */
static void assemble(struct assembler *as, enum hex_opcode opcode, const uint32_t operands[HEX_MAX_OPERANDS])
{
    struct hex_packet packet = {.address = as->address};
    struct hex_instruction *instruction = hex_append(&packet, opcode);
    memcpy(instruction->operands, operands, sizeof instruction->operands);
    instruction->is_extended = instruction->info->extendable != HEX_NO_OPERAND;
    as->address += hex_encode(&packet, as->text + (as->address - HARNESS_TEXT));
}
#define EMIT(as, opcode, ...) assemble(as, HEX_##opcode, (const uint32_t[HEX_MAX_OPERANDS]){__VA_ARGS__})

static void place_label(struct assembler *as, enum label label) { as->labels[label] = as->address; }

static void jump_if_zero(struct assembler *as, unsigned reg, enum label label)
{
    EMIT(as, C2_cmpeqi, P0, reg, 0);
    EMIT(as, J2_jumpt, P0, as->labels[label]);
}

static void count_down(struct assembler *as, unsigned reg, enum label label)
{
    EMIT(as, A2_addi, reg, reg, UINT32_MAX);
    EMIT(as, C2_cmpeqi, P0, reg, 0);
    EMIT(as, J2_jumpf, P0, as->labels[label]);
}

static void call_system(struct assembler *as, unsigned number)
{
    EMIT(as, A2_tfrsi, R6, number);
    EMIT(as, J2_trap0, 1);
}

static void clear_images(struct assembler *as)
{
    EMIT(as, V6_vxor, V0, V0, V0);
    EMIT(as, A2_tfrsi, R1, HARNESS_STATE);
    EMIT(as, A2_tfrsi, R2, 2 * IMAGE_BYTES / VREG_BYTES);
    place_label(as, CLEAR);
    EMIT(as, V6_vS32b_pi, R1, 1, V0);
    count_down(as, R2, CLEAR);
}

static void apply_patches(struct assembler *as)
{
    EMIT(as, A2_tfrsi, R5, CURSOR);
    EMIT(as, L2_loadri_io, R0, R5, 0);
    EMIT(as, L2_loadri_io, R1, R0, 0);
    jump_if_zero(as, R1, FINISH);
    place_label(as, NEXT_PATCH);
    EMIT(as, L2_loadri_pi, R1, R0, WORD);
    jump_if_zero(as, R1, PATCHED);
    EMIT(as, L2_loadri_pi, R2, R0, WORD);
    place_label(as, COPY);
    EMIT(as, L2_loadri_pi, R3, R0, WORD);
    EMIT(as, S2_storeri_pi, R1, WORD, R3);
    count_down(as, R2, COPY);
    EMIT(as, J2_jump, as->labels[NEXT_PATCH]);
    place_label(as, PATCHED);
    EMIT(as, S2_storeri_io, R5, 0, R0);
}

/* QEMU remembers a locked load until the next locked store, and the slots that a packet cancelled until the next
 * conditional one. Either would let a case change the answer to a later one. */
static void forget_last_case(struct assembler *as)
{
    EMIT(as, A2_tfrsi, R0, SPARE);
    EMIT(as, S2_storew_locked, P0, R0, R0);
    EMIT(as, C2_cmpeq, P0, R0, R0);
    EMIT(as, S2_pstorerit_io, P0, R0, 0, R0);
}

/* Hardware does not notice new code by itself. */
static void flush_case_code(struct assembler *as)
{
    EMIT(as, A2_tfrsi, R1, CASE_CODE);
    EMIT(as, A2_tfrsi, R2, HARNESS_CASE_BYTES / CACHE_LINE);
    place_label(as, FLUSH);
    EMIT(as, Y2_dccleaninva, R1);
    EMIT(as, Y2_syncht, 0);
    EMIT(as, Y2_icinva, R1);
    EMIT(as, A2_addi, R1, R1, CACHE_LINE);
    count_down(as, R2, FLUSH);
    EMIT(as, Y2_isync, 0);
}

static void load_registers(struct assembler *as)
{
    EMIT(as, A2_tfrsi, R0, HARNESS_STATE + IMAGE_VECTORS + VECTOR_REGISTERS * VREG_BYTES);
    EMIT(as, A2_tfrsi, R1, UINT32_MAX);
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++) {
        EMIT(as, V6_vL32b_pi, V0, R0, 1);
        EMIT(as, V6_vandvrt, i, V0, R1);
    }
    EMIT(as, A2_tfrsi, R0, HARNESS_STATE + IMAGE_VECTORS);
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        EMIT(as, V6_vL32b_pi, i, R0, 1);
    EMIT(as, A2_tfrsi, R0, HARNESS_STATE);
    for (unsigned location = LOCATION_P; location < LOCATION_EXIT; location++) {
        EMIT(as, L2_loadri_io, R1, R0, WORD * location);
        if (location < LOCATION_CONTROL)
            EMIT(as, C2_tfrrp, location - LOCATION_P, R1);
        else
            EMIT(as, A2_tfrrcr, case_controls[location - LOCATION_CONTROL], R1);
    }
    for (unsigned i = GENERAL_REGISTERS; i-- > 0;)
        EMIT(as, L2_loadri_io, i, R0, WORD * i);
}

/* Every register is in use, so the first store gets its address and frees r0 at once. */
static void assemble_exits(struct assembler *as, uint32_t exits[HARNESS_EXITS])
{
    for (unsigned i = 0; i < HARNESS_EXITS; i++) {
        exits[i] = as->address;
        EMIT(as, S4_storeri_ap, R0, HARNESS_STATE, R0);
        EMIT(as, S2_storeri_io, R0, WORD * R1, R1);
        EMIT(as, A2_tfrsi, R1, WORD * i);
        EMIT(as, J2_jump, as->labels[SAVE]);
    }
}

static void save_registers(struct assembler *as)
{
    place_label(as, SAVE);
    EMIT(as, S2_storeri_io, R0, WORD * LOCATION_EXIT, R1);
    for (unsigned i = R2; i < GENERAL_REGISTERS; i++)
        EMIT(as, S2_storeri_io, R0, WORD * i, i);
    for (unsigned location = LOCATION_P; location < LOCATION_EXIT; location++) {
        if (location < LOCATION_CONTROL)
            EMIT(as, C2_tfrpr, R1, location - LOCATION_P);
        else
            EMIT(as, A2_tfrcrr, R1, case_controls[location - LOCATION_CONTROL]);
        EMIT(as, S2_storeri_io, R0, WORD * location, R1);
    }
    EMIT(as, A2_tfrsi, R0, HARNESS_STATE + IMAGE_VECTORS);
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        EMIT(as, V6_vS32b_pi, R0, 1, i);
    EMIT(as, A2_tfrsi, R1, UINT32_MAX);
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++) {
        EMIT(as, V6_vandqrt, V0, i, R1);
        EMIT(as, V6_vS32b_pi, R0, 1, V0);
    }
}

/* Goes on to the next case if the images agree, and else leaves the message in r1 and r2. */
static void compare_images(struct assembler *as)
{
    EMIT(as, A2_tfrsi, R0, HARNESS_STATE);
    EMIT(as, A2_tfrsi, R2, IMAGE_BYTES / WORD);
    place_label(as, COMPARE);
    EMIT(as, L2_loadri_io, R3, R0, IMAGE_BYTES);
    EMIT(as, L2_loadri_pi, R4, R0, WORD);
    EMIT(as, C2_cmpeq, P0, R3, R4);
    EMIT(as, J2_jumpf, P0, as->labels[DIFFERENT]);
    count_down(as, R2, COMPARE);
    EMIT(as, J2_jump, as->labels[NEXT_CASE]);
    place_label(as, DIFFERENT);
    EMIT(as, A2_tfrsi, R0, STATUS);
    EMIT(as, S4_storeiri_io, R0, 0, 1);
    EMIT(as, A2_tfrsi, R1, HARNESS_MESSAGE);
    EMIT(as, L2_loadri_pi, R2, R1, WORD);
}

static void assemble_pass(struct assembler *as, struct harness *harness, bool checks)
{
    as->address = HARNESS_TEXT;
    EMIT(as, A2_tfrsi, R0, CURSOR);
    EMIT(as, S4_storeiri_io, R0, 0, HARNESS_PATCHES);
    place_label(as, NEXT_CASE);
    clear_images(as);
    apply_patches(as);
    flush_case_code(as);
    if (!checks) /* a program for hardware has no locked store */
        forget_last_case(as);
    load_registers(as);
    EMIT(as, J2_jump, CASE_CODE);
    assemble_exits(as, harness->exits);
    save_registers(as);
    if (checks) {
        compare_images(as);
    } else {
        EMIT(as, A2_tfrsi, R1, HARNESS_STATE);
        EMIT(as, A2_tfrsi, R2, IMAGE_BYTES);
    }
    EMIT(as, A2_tfrsi, R0, STANDARD_OUTPUT);
    call_system(as, SYSTEM_WRITE);
    EMIT(as, J2_jump, as->labels[NEXT_CASE]);
    place_label(as, FINISH);
    EMIT(as, L2_loadri_io, R0, R5, STATUS - CURSOR);
    call_system(as, SYSTEM_EXIT_GROUP);
}

void hexagon_assemble_harness(struct harness *harness, bool checks)
{
    struct assembler as = {harness->text};
    memset(harness->text, 0, sizeof harness->text);
    assemble_pass(&as, harness, checks);
    assemble_pass(&as, harness, checks);
}

uint32_t hexagon_jump_word(uint32_t address, uint32_t target)
{
    struct hex_packet packet = {.address = address};
    uint8_t code[HEX_MAX_PACKET_BYTES];
    uint32_t word;
    hex_append(&packet, HEX_J2_jump)->operands[0] = target;
    hex_encode(&packet, code);
    memcpy(&word, code, sizeof word);
    return word;
}
