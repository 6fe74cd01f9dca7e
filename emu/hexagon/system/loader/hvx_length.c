/* Data may always be aligned more than its vectors need, so a clue to 64 bytes is worth more than one to 128. */
#include "emu/hexagon/system/loader/hvx_length.h"

#include "emu/hexagon/state/thread.h"
#include "emu/hexagon/system/loader/file.h"
#include "emu/runtime/debug/debug_info.h"
#include "emu/support/error.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/registers.h"

#include <dwarf.h>
#include <string.h>
#include <strings.h>

enum { SHORT = 64, LONG = 128, LONG_BY_DEFAULT_SINCE = 66 };

static void prove(struct hvx_clues *clues, unsigned length, const char *proof)
{
    clues->proven |= length;
    clues->proof = proof;
}

/* The code */

/* What is known part-way through a function, along the path that takes no branch. */
struct scan {
    struct hvx_clues *clues;
    const struct hexagon_file *file;
    uint32_t constants[GENERAL_REGISTERS], known; /* the latter has a bit for each */
    uint32_t frame_bytes, frame_alignment;
    uint32_t frame_vectors; /* up to the last that is reached from SP */
};

static uint32_t section_alignment(const struct hexagon_file *file, uint32_t address)
{
    for (size_t i = 1; i < file->elf->section_count; i++) {
        const GElf_Shdr *section = &file->elf->sections[i].header;
        if (section->sh_flags & SHF_ALLOC && address - file->section_addresses[i] < section->sh_size)
            return section->sh_addralign;
    }
    return 0;
}

static uint32_t operand(const struct hex_instruction *instruction, enum hex_class kind, char letter, uint32_t otherwise)
{
    int index = hex_find_operand(instruction->info, kind, letter);
    return index == HEX_NO_OPERAND ? otherwise : instruction->operands[index];
}

/* A masked store is how 128-byte code writes a shorter or unaligned vector, so its address says nothing. */
static void scan_access(struct scan *scan, const struct hex_instruction *instruction)
{
    bool is_masked = hex_find_operand(instruction->info, HEX_CLASS_Q, 'v') != HEX_NO_OPERAND;
    scan->clues->has_masked_store |= is_masked;
    if (is_masked || !strstr(hex_opcode_syntax(instruction->opcode), "vmem("))
        return;
    uint32_t base = operand(instruction, HEX_CLASS_R, 't', operand(instruction, HEX_CLASS_R, 'x', 0));
    int32_t vectors = (int32_t)operand(instruction, HEX_CLASS_IMM, 'i', 0) + 1;
    if (base == HEX_SP && scan->frame_alignment && vectors > (int32_t)scan->frame_vectors)
        scan->frame_vectors = vectors;
    if (scan->known >> base & 1 && section_alignment(scan->file, scan->constants[base]) == SHORT)
        scan->clues->suggested |= SHORT;
}

static void scan_uses(struct scan *scan, const struct hex_instruction *instruction)
{
    uint32_t immediate = operand(instruction, HEX_CLASS_IMM, 'i', 0);
    bool is_on_stack = operand(instruction, HEX_CLASS_R, 'd', 0) == HEX_SP;
    scan->clues->is_used |= (instruction->info->flags & HEX_HVX) != 0;
    if (instruction->info->flags & HEX_VECTOR_ACCESS)
        scan_access(scan, instruction);
    else if (instruction->opcode == HEX_S2_allocframe || instruction->opcode == HEX_SS2_allocframe)
        scan->frame_bytes = immediate;
    else if (instruction->opcode == HEX_A2_addi && is_on_stack && (int32_t)immediate < 0)
        scan->frame_bytes -= immediate;
    else if (instruction->opcode == HEX_A2_andir && is_on_stack)
        scan->frame_alignment = -immediate;
    else if (instruction->opcode == HEX_V6_pred_scalar2 && scan->known >> instruction->operands[1] & 1 &&
             scan->constants[instruction->operands[1]] == SHORT)
        scan->clues->suggested |= LONG; /* or the mask would be empty */
}

static void scan_writes(struct scan *scan, const struct hex_instruction *instruction, uint32_t address)
{
    scan->known &= ~hex_written_registers(instruction).files[HEX_FILE_R];
    if (instruction->opcode == HEX_A2_tfrsi || instruction->opcode == HEX_C4_addipc) {
        scan->known |= 1u << instruction->operands[0];
        scan->constants[instruction->operands[0]] =
            instruction->operands[1] + (instruction->opcode == HEX_C4_addipc ? address : 0);
    }
}

/* A frame is aligned for its widest variable, which in 64-byte code may be a pair. A frame of 256 bytes whose lowest
 * two vectors are reached may hold such a pair, and so suits both lengths. */
static void judge_frame(const struct scan *scan)
{
    if (scan->frame_vectors == 0)
        return;
    if (scan->frame_alignment == SHORT)
        prove(scan->clues, SHORT, "the alignment of a stack frame");
    else if (scan->frame_bytes >= scan->frame_vectors * SHORT && scan->frame_bytes < scan->frame_vectors * LONG)
        scan->clues->suggested |= SHORT;
    else if (scan->frame_alignment == LONG && !(scan->frame_vectors == 2 && scan->frame_bytes == 2 * LONG))
        scan->clues->suggested |= LONG;
}

/* Decoding all of a program would take longer than most runs, so words are first told by their top five bits. */
static bool may_have_clues(const struct hvx_clues *clues, const uint8_t *code, uint32_t size)
{
    enum { PARSE_BITS = 0xc000, CLASS_SHIFT = 27, VECTOR_OPERATION = 3, VECTOR_ACCESS = 5 };
    for (uint32_t at = 0, word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, code + at, sizeof word);
        uint32_t class = word & PARSE_BITS ? word >> CLASS_SHIFT : 0;
        if (class == VECTOR_ACCESS || (class == VECTOR_OPERATION && !clues->is_used))
            return true;
    }
    return false;
}

static void scan_function(struct scan scan, const uint8_t *code, uint32_t address, uint32_t size)
{
    if (!may_have_clues(scan.clues, code, size))
        return;
    for (uint32_t at = 0; at < size;) {
        struct hex_packet packet;
        if (hex_decode(code + at, size - at, address + at, &packet) != HEX_DECODED)
            packet = (struct hex_packet){.size = sizeof(uint32_t)};
        bool leaves = false;
        for (const struct hex_instruction *each = packet.instructions; each < packet.instructions + packet.count;
             each++)
            scan_uses(&scan, each);
        for (const struct hex_instruction *each = packet.instructions; each < packet.instructions + packet.count;
             each++) {
            scan_writes(&scan, each, packet.address);
            leaves |= each->info->flags & HEX_CALL || (each->info->flags & (HEX_BRANCH | HEX_PREDICATED)) == HEX_BRANCH;
            if (each->opcode == HEX_L4_return || each->opcode == HEX_SL2_return) {
                judge_frame(&scan);
                scan.frame_vectors = scan.frame_alignment = 0;
            }
        }
        scan.known = leaves ? 0 : scan.known;
        at += packet.size;
    }
    judge_frame(&scan);
}

void hexagon_find_hvx_clues(struct hexagon_module *module, const struct hexagon_file *file)
{
    const struct scan fresh = {.clues = &module->hvx, .file = file};
    const hexwave_module *base = &module->base;
    module->hvx.version = hexagon_file_hvx_version(file);
    for (const struct code_section *section = base->sections; section < base->sections + base->section_count;
         section++) {
        if (!may_have_clues(&module->hvx, section->bytes, (uint32_t)section->size))
            continue;
        uint64_t start = section->address, end = start + section->size;
        for (size_t next = 0; start < end; next++) {
            uint64_t stop = next < base->kernel_count ? module->kernel_addresses[next] : end;
            stop = stop < end ? stop : end;
            if (stop <= start)
                continue;
            scan_function(fresh, section->bytes + (start - section->address), (uint32_t)start,
                          (uint32_t)(stop - start));
            start = stop;
        }
    }
}

/* DWARF */

static unsigned size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 && size <= UINT16_MAX ? (unsigned)size : 0;
}

/* Gives the size of the unit's widest vector type. Its command line is there with -grecord-command-line. */
static unsigned read_unit(struct hvx_clues *clues, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute)), *flag = NULL;
    for (const char *found = producer; found && (found = strstr(found, "-mhvx-length=")); found++)
        flag = strchr(found, '=') + 1;
    if (flag)
        prove(clues, strncasecmp(flag, "64b", strlen("64b")) == 0 ? SHORT : LONG, "the command line in its DWARF");

    unsigned widest = 0;
    Dwarf_Die type;
    for (int status = dwarf_child(unit, &type); status == 0; status = dwarf_siblingof(&type, &type)) {
        int tag = dwarf_tag(&type);
        if (tag == DW_TAG_array_type && dwarf_hasattr(&type, DW_AT_GNU_vector) && size_of(&type) > widest)
            widest = size_of(&type);
        const char *name = tag == DW_TAG_typedef ? dwarf_diename(&type) : NULL;
        if (name && strcmp(name, "HVX_Vector") == 0 && (size_of(&type) == SHORT || size_of(&type) == LONG))
            prove(clues, size_of(&type), "the size of HVX_Vector in its DWARF");
    }
    return widest;
}

/* A type of 128 bytes is a pair as well as a vector, and one of 64 may be half of a vector that masked stores write. */
static void read_dwarf(struct hexagon_module *module)
{
    Dwarf *dwarf = debug_info_lock(&module->base);
    if (!dwarf)
        return;
    struct hvx_clues *clues = &module->hvx;
    unsigned widest = 0;
    Dwarf_Die unit;
    for (Dwarf_CU *each = NULL; dwarf_get_units(dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;) {
        unsigned size = read_unit(clues, &unit);
        widest = size > widest ? size : widest;
    }
    debug_info_unlock(&module->base);
    if (widest == SHORT && clues->suggested == 0)
        clues->suggested = clues->has_masked_store ? SHORT | LONG : SHORT;
}

static bool ask(const struct hexagon_module *module, const char *why, hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT,
                "%s %s; give --hvx-length 64 or 128, as it was compiled (clang's default is 64 before v66)",
                module->base.name, why);
}

bool hexagon_settle_hvx_length(struct hexagon_module *module, hexwave_error *error)
{
    struct hvx_clues *clues = &module->hvx;
    if (module->vector_bytes)
        return true;
    if (clues->is_used)
        read_dwarf(module);
    if (clues->given && clues->proven && !(clues->proven & clues->given))
        return fail(
            error, HEXWAVE_BAD_INPUT,
            "the HVX length is given as %u, but %s is for %u bytes, by %s; leave the length out, or build it again",
            clues->given, module->base.name, clues->proven, clues->proof);
    unsigned length = clues->given ?: clues->proven ?: clues->suggested;
    if (length == (SHORT | LONG))
        return ask(module, "shows signs of both HVX lengths", error);
    if (length == 0 && clues->is_used && clues->version < LONG_BY_DEFAULT_SINCE)
        return ask(module, "uses HVX and does not show its length", error);
    module->vector_bytes = length ?: LONG;
    return true;
}
