#include "emu/tools/fuzz/hexagon/undefined.h"

#include "emu/tools/fuzz/hexagon/addressing.h"
#include "semantics/bits.h"
#include "semantics/reference/hexagon/status.h"

enum { USR_FLOAT_FLAGS = 2 * USR_INEXACT - (1 << USR_FLOAT_FLAGS_SHIFT) };

struct dynamic_instruction dynamic_instruction_at(const struct thread *t, const struct hex_packet *packet, int index)
{
    const struct hex_instruction *instruction = &packet->instructions[index];
    return (struct dynamic_instruction){t, packet, instruction, instruction->info, instruction->opcode};
}

struct byte_range bytes_accessed(const struct dynamic_instruction *now)
{
    const struct byte_range all = {0, CASE_MEMORY_BYTES};
    const uint32_t *operands = now->instruction->operands;
    struct addressing addressing = hexagon_addressing(now->opcode);
    bool is_vector = now->info->flags & HEX_VECTOR_ACCESS;
    uint32_t size = is_vector ? VREG_BYTES : now->info->access_size;
    if (addressing.mode != ADDRESS_BASED || addressing.base == HEX_NO_OPERAND || size == 0 ||
        now->info->implicit_reads & HEX_USES_FRAMELIMIT)
        return all;
    uint32_t start = now->t->r[operands[addressing.base]] - CASE_MEMORY;
    if (addressing.offset != HEX_NO_OPERAND)
        start += operands[addressing.offset] * (is_vector ? size : 1);
    if (addressing.index != HEX_NO_OPERAND)
        start += now->t->r[operands[addressing.index]] << operands[addressing.shift];
    return (struct byte_range){start & -size, start + size}; /* whether or not the low bits count */
}

static bool is_predicate_view(struct hex_span span) { return span.file == HEX_FILE_C && span.members & 1 << HEX_P3_0; }

static const struct hex_span all_predicates = {HEX_FILE_P, (1 << PREDICATE_REGISTERS) - 1};

void undefine_registers(struct undefined *undefined, struct hex_span span, uint32_t bits)
{
    if (is_predicate_view(span))
        undefine_registers(undefined, all_predicates, bits);
    for (; span.members; span.members &= span.members - 1) {
        unsigned location = hexagon_location_of(span.file, __builtin_ctz(span.members));
        if (location != NO_LOCATION)
            undefined->registers[location] |= bits;
    }
}

static uint32_t undefined_bits(const struct undefined *undefined, struct hex_span span)
{
    uint32_t bits = is_predicate_view(span) ? undefined_bits(undefined, all_predicates) : 0;
    for (; span.members; span.members &= span.members - 1) {
        unsigned location = hexagon_location_of(span.file, __builtin_ctz(span.members));
        bits |= location == NO_LOCATION ? 0 : undefined->registers[location];
    }
    return bits;
}

void undefine_bytes(struct undefined *undefined, struct byte_range range)
{
    for (uint32_t byte = range.start; byte < range.end && byte < CASE_MEMORY_BYTES; byte++)
        undefined->bytes[byte] = true;
}

static bool has_undefined_byte(const struct undefined *undefined, struct byte_range range)
{
    for (uint32_t byte = range.start; byte < range.end && byte < CASE_MEMORY_BYTES; byte++)
        if (undefined->bytes[byte])
            return true;
    return false;
}

void undefine_results(struct undefined *undefined, const struct dynamic_instruction *now)
{
    const struct hex_opcode_info *info = now->info;
    struct addressing addressing = hexagon_addressing(now->opcode);
    struct hex_register_set written = hex_written_registers(now->instruction);
    if (info->flags & HEX_TEMPORARY)
        written.files[HEX_FILE_V] |= hex_operand_span(now->instruction, 0).members;
    if (info->type == HEX_TYPE_CVI_HIST)
        written.files[HEX_FILE_V] = UINT32_MAX;
    /* An increment does not depend on the data, though it does on a condition. */
    if (addressing.base != HEX_NO_OPERAND && !(info->flags & HEX_PREDICATED) &&
        info->operands[addressing.base].access & HEX_WRITTEN)
        written.files[HEX_FILE_R] &= ~hex_operand_span(now->instruction, addressing.base).members;
    for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
        undefine_registers(undefined, (struct hex_span){file, written.files[file]}, UINT32_MAX);

    uint32_t flags = info->flags & HEX_FLOAT ? USR_FLOAT_FLAGS : 0;
    flags |= info->implicit_writes & (HEX_USES_OVERFLOW | HEX_USES_USR) && !flags ? USR_OVERFLOW : 0;
    undefine_registers(undefined, (struct hex_span){HEX_FILE_C, 1 << CONTROL_USR}, flags);
    if (info->flags & HEX_STORE && !(info->implicit_writes & HEX_USES_VTMP))
        undefine_bytes(undefined, bytes_accessed(now));
    undefined->everything |= (info->flags & HEX_BRANCH) != 0;

    for (int i = 0; i < now->packet->count; i++) {
        struct dynamic_instruction other = dynamic_instruction_at(now->t, now->packet, i);
        if (other.instruction->producer == now->instruction - now->packet->instructions)
            undefine_results(undefined, &other);
    }
}

static bool has_undefined_operand(const struct undefined *undefined, const struct dynamic_instruction *now, int operand)
{
    return operand != HEX_NO_OPERAND && now->info->operands[operand].access & HEX_READ &&
           undefined_bits(undefined, hex_operand_span(now->instruction, operand));
}

static bool has_undefined_address(const struct undefined *undefined, const struct dynamic_instruction *now)
{
    struct addressing addressing = hexagon_addressing(now->opcode);
    return has_undefined_operand(undefined, now, addressing.base) ||
           has_undefined_operand(undefined, now, addressing.index) ||
           has_undefined_operand(undefined, now, addressing.modifier);
}

static bool has_undefined_input(const struct undefined *undefined, const struct dynamic_instruction *now)
{
    const struct hex_opcode_info *info = now->info;
    struct hex_register_set implicit = hex_implicit_registers(info->implicit_reads);
    implicit.files[HEX_FILE_C] |= info->implicit_reads & HEX_USES_FRAMEKEY ? 1 << CONTROL_FRAMEKEY : 0;
    implicit.files[HEX_FILE_V] = info->type == HEX_TYPE_CVI_HIST ? UINT32_MAX : 0;
    bool found = info->flags & HEX_LOAD && has_undefined_byte(undefined, bytes_accessed(now));
    found |= info->flags & HEX_FLOAT &&
             undefined_bits(undefined, (struct hex_span){HEX_FILE_C, 1 << CONTROL_USR}) & USR_ROUNDING;
    for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
        found |= undefined_bits(undefined, (struct hex_span){file, implicit.files[file]}) != 0;
    for (int i = 0; i < info->operand_count; i++)
        found |= has_undefined_operand(undefined, now, i);
    return found;
}

/* Whether the instruction can read a result of its own packet. */
static bool reads_new_values(const struct dynamic_instruction *now)
{
    uint32_t passed = 0;
    for (int i = 0; i < now->packet->count; i++)
        passed |= now->packet->instructions[i].info->flags & (HEX_CURRENT | HEX_TEMPORARY);
    return now->info->flags & (HEX_PREDICATE_NEW | HEX_LOAD) || (passed && now->info->flags & HEX_HVX);
}

void undefined_propagate(struct undefined *undefined, const struct undefined *before, const struct thread *t,
                         const struct hex_packet *packet)
{
    for (int round = 0; round < packet->count; round++) {
        for (int i = 0; i < packet->count; i++) {
            struct dynamic_instruction now = dynamic_instruction_at(t, packet, i);
            undefined->everything |= has_undefined_address(before, &now);
            if (has_undefined_input(reads_new_values(&now) ? undefined : before, &now))
                undefine_results(undefined, &now);
        }
    }
}

static uint32_t bits_of_dword(const struct undefined *undefined, uint32_t location, uint32_t index)
{
    uint32_t bits = location == LOCATION_MEMORY ? 0 : undefined->registers[location];
    for (unsigned byte = 0; location == LOCATION_MEMORY && byte < sizeof bits; byte++)
        bits |= (undefined->bytes[sizeof bits * index + byte] ? 0xffu : 0) << 8 * byte;
    return bits;
}

bool undefined_covers(const struct undefined *undefined, const struct fuzz_case *wanted, const struct fuzz_case *given)
{
    if (undefined->everything || given->status != HEXWAVE_OK)
        return undefined->everything || undefined->ending;
    for (uint32_t location = 0; location <= LOCATION_MEMORY; location++)
        for (uint32_t i = 0; i < wanted->layout->locations[location].size / sizeof(uint32_t); i++)
            if ((fuzz_dword(wanted, location, i) ^ fuzz_dword(given, location, i)) &
                ~bits_of_dword(undefined, location, i))
                return false;
    return true;
}
