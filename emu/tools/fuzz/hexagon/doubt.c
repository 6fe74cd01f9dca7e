#include "emu/tools/fuzz/hexagon/doubt.h"

#include "emu/tools/fuzz/hexagon/addressing.h"
#include "semantics/bits.h"
#include "semantics/reference/hexagon/status.h"

enum { USR_FLOAT_FLAGS = 2 * USR_INEXACT - (1 << USR_FLOAT_FLAGS_SHIFT) };

struct moment moment_of(const struct thread *t, const struct hex_packet *packet, int index)
{
    const struct hex_instruction *instruction = &packet->instructions[index];
    return (struct moment){t, packet, instruction, instruction->info, instruction->opcode};
}

struct byte_range bytes_accessed(const struct moment *now)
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

void doubt_registers(struct doubt *doubt, struct hex_span span, uint32_t bits)
{
    if (is_predicate_view(span))
        doubt_registers(doubt, all_predicates, bits);
    for (; span.members; span.members &= span.members - 1) {
        unsigned location = hexagon_location_of(span.file, __builtin_ctz(span.members));
        if (location != NO_LOCATION)
            doubt->registers[location] |= bits;
    }
}

static uint32_t doubtful_bits(const struct doubt *doubt, struct hex_span span)
{
    uint32_t bits = is_predicate_view(span) ? doubtful_bits(doubt, all_predicates) : 0;
    for (; span.members; span.members &= span.members - 1) {
        unsigned location = hexagon_location_of(span.file, __builtin_ctz(span.members));
        bits |= location == NO_LOCATION ? 0 : doubt->registers[location];
    }
    return bits;
}

void doubt_bytes(struct doubt *doubt, struct byte_range range)
{
    for (uint32_t byte = range.start; byte < range.end && byte < CASE_MEMORY_BYTES; byte++)
        doubt->bytes[byte] = true;
}

static bool has_doubtful_byte(const struct doubt *doubt, struct byte_range range)
{
    for (uint32_t byte = range.start; byte < range.end && byte < CASE_MEMORY_BYTES; byte++)
        if (doubt->bytes[byte])
            return true;
    return false;
}

void doubt_results(struct doubt *doubt, const struct moment *now)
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
        doubt_registers(doubt, (struct hex_span){file, written.files[file]}, UINT32_MAX);

    uint32_t flags = info->flags & HEX_FLOAT ? USR_FLOAT_FLAGS : 0;
    flags |= info->implicit_writes & (HEX_USES_OVERFLOW | HEX_USES_USR) && !flags ? USR_OVERFLOW : 0;
    doubt_registers(doubt, (struct hex_span){HEX_FILE_C, 1 << CONTROL_USR}, flags);
    if (info->flags & HEX_STORE && !(info->implicit_writes & HEX_USES_VTMP))
        doubt_bytes(doubt, bytes_accessed(now));
    doubt->everything |= (info->flags & HEX_BRANCH) != 0;

    for (int i = 0; i < now->packet->count; i++) {
        struct moment other = moment_of(now->t, now->packet, i);
        if (other.instruction->producer == now->instruction - now->packet->instructions)
            doubt_results(doubt, &other);
    }
}

static bool has_doubtful_operand(const struct doubt *doubt, const struct moment *now, int operand)
{
    return operand != HEX_NO_OPERAND && now->info->operands[operand].access & HEX_READ &&
           doubtful_bits(doubt, hex_operand_span(now->instruction, operand));
}

static bool has_doubtful_address(const struct doubt *doubt, const struct moment *now)
{
    struct addressing addressing = hexagon_addressing(now->opcode);
    return has_doubtful_operand(doubt, now, addressing.base) || has_doubtful_operand(doubt, now, addressing.index) ||
           has_doubtful_operand(doubt, now, addressing.modifier);
}

static bool has_doubtful_input(const struct doubt *doubt, const struct moment *now)
{
    const struct hex_opcode_info *info = now->info;
    struct hex_register_set implicit = hex_implicit_registers(info->implicit_reads);
    implicit.files[HEX_FILE_C] |= info->implicit_reads & HEX_USES_FRAMEKEY ? 1 << CONTROL_FRAMEKEY : 0;
    implicit.files[HEX_FILE_V] = info->type == HEX_TYPE_CVI_HIST ? UINT32_MAX : 0;
    bool found = info->flags & HEX_LOAD && has_doubtful_byte(doubt, bytes_accessed(now));
    found |=
        info->flags & HEX_FLOAT && doubtful_bits(doubt, (struct hex_span){HEX_FILE_C, 1 << CONTROL_USR}) & USR_ROUNDING;
    for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
        found |= doubtful_bits(doubt, (struct hex_span){file, implicit.files[file]}) != 0;
    for (int i = 0; i < info->operand_count; i++)
        found |= has_doubtful_operand(doubt, now, i);
    return found;
}

/* Whether the instruction can read a result of its own packet. */
static bool reads_new_values(const struct moment *now)
{
    uint32_t passed = 0;
    for (int i = 0; i < now->packet->count; i++)
        passed |= now->packet->instructions[i].info->flags & (HEX_CURRENT | HEX_TEMPORARY);
    return now->info->flags & (HEX_PREDICATE_NEW | HEX_LOAD) || (passed && now->info->flags & HEX_HVX);
}

void doubt_spread(struct doubt *doubt, const struct doubt *before, const struct thread *t,
                  const struct hex_packet *packet)
{
    for (int round = 0; round < packet->count; round++) {
        for (int i = 0; i < packet->count; i++) {
            struct moment now = moment_of(t, packet, i);
            doubt->everything |= has_doubtful_address(before, &now);
            if (has_doubtful_input(reads_new_values(&now) ? doubt : before, &now))
                doubt_results(doubt, &now);
        }
    }
}

static uint32_t bits_of_dword(const struct doubt *doubt, uint32_t location, uint32_t index)
{
    uint32_t bits = location == LOCATION_MEMORY ? 0 : doubt->registers[location];
    for (unsigned byte = 0; location == LOCATION_MEMORY && byte < sizeof bits; byte++)
        bits |= (doubt->bytes[sizeof bits * index + byte] ? 0xffu : 0) << 8 * byte;
    return bits;
}

bool doubt_covers(const struct doubt *doubt, const struct fuzz_case *wanted, const struct fuzz_case *given)
{
    if (doubt->everything || given->status != HEXWAVE_OK)
        return doubt->everything || doubt->ending;
    for (uint32_t location = 0; location <= LOCATION_MEMORY; location++)
        for (uint32_t i = 0; i < wanted->layout->locations[location].size / sizeof(uint32_t); i++)
            if ((fuzz_dword(wanted, location, i) ^ fuzz_dword(given, location, i)) & ~bits_of_dword(doubt, location, i))
                return false;
    return true;
}
