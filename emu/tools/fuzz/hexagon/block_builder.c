#include "emu/tools/fuzz/hexagon/block_builder.h"

#include "emu/tools/fuzz/hexagon/code.h"
#include "isa/hexagon/encode.h"
#include "semantics/reference/hexagon/addressing.h"

#include <stdlib.h>
#include <string.h>

void hexagon_start_block(struct block_builder *b, const struct opcode_pool *pool, struct fuzz_draw *draw,
                         struct fuzz_case *test)
{
    *b = (struct block_builder){.packetizer = hexagon_start_packetizer(pool, draw), .test = test};
    b->packetizer.pointers = BLOCK_ROOTS;
    b->packetizer.index = BLOCK_INDEX;
    b->packetizer.reserved.files[HEX_FILE_R] = BLOCK_RESERVED;
    b->packetizer.reserved.files[HEX_FILE_C] = 1 << CONTROL_GP | 1 << CONTROL_FRAMELIMIT;
}

/* Following pointers */

static bool is_pointer(const struct block_builder *b, unsigned number) { return b->packetizer.pointers >> number & 1; }

static bool stays_pointer(const struct block_builder *b, unsigned number, int32_t step)
{
    return is_pointer(b, number) && step % WIDEST_ACCESS == 0 && b->distances[number] + llabs(step) <= BLOCK_FARTHEST;
}

struct pointers {
    uint32_t registers;
    uint16_t distances[GENERAL_REGISTERS];
};

static void note_sum(const struct block_builder *b, struct pointers *after, unsigned to, unsigned from, int32_t step)
{
    if (!stays_pointer(b, from, step))
        return;
    after->registers |= 1u << to;
    after->distances[to] = b->distances[from] + abs(step);
}

static void note_pointers_made(const struct block_builder *b, struct pointers *after,
                               const struct hex_instruction *instruction)
{
    const uint32_t *operands = instruction->operands;
    const struct addressing *addressing = &b->packetizer.pool->addressing[instruction->opcode];
    if (addressing->mode == ADDRESS_BASED && addressing->increment != HEX_NO_OPERAND) {
        uint32_t base = operands[addressing->base];
        uint32_t unit = instruction->info->flags & HEX_VECTOR_ACCESS ? VREG_BYTES : 1;
        note_sum(b, after, base, base, (int32_t)(operands[addressing->increment] * unit));
    } else if (instruction->opcode == HEX_A2_addi || instruction->opcode == HEX_A2_tfr) {
        note_sum(b, after, operands[0], operands[1], instruction->opcode == HEX_A2_addi ? (int32_t)operands[2] : 0);
    } else if (instruction->opcode == HEX_A2_combinew) {
        note_sum(b, after, operands[0] + 1, operands[1], 0);
        note_sum(b, after, operands[0], operands[2], 0);
    }
}

static void note_writes(struct block_builder *b, const struct hex_packet *packet)
{
    struct pointers after = {b->packetizer.pointers};
    memcpy(after.distances, b->distances, sizeof after.distances);
    for (const struct hex_instruction *each = packet->instructions; each < packet->instructions + packet->count;
         each++) {
        after.registers &= ~hex_written_registers(each).files[HEX_FILE_R];
        note_pointers_made(b, &after, each);
        if (each->info->operands[0].access & HEX_WRITTEN)
            b->last_result = hex_operand_span(each, 0);
    }
    /* The other reserved registers change behind the packetizer's back, as when a loop repeats. */
    b->packetizer.pointers = (after.registers & ~BLOCK_RESERVED) | BLOCK_ROOTS;
    memcpy(b->distances, after.distances, sizeof after.distances);
}

/* Appending */

void hexagon_append_packet(struct block_builder *b, struct hex_packet *packet)
{
    uint8_t code[HEX_MAX_PACKET_BYTES];
    packet->address = hexagon_next_address(b);
    b->has_failed |= !fuzz_case_add_code(b->test, code, hex_encode(packet, code));
    hexagon_add_sources(&b->sources, packet);
    note_writes(b, packet);
}

void hexagon_append_instruction(struct block_builder *b, enum hex_opcode opcode,
                                const uint32_t operands[HEX_MAX_OPERANDS])
{
    struct hex_packet packet = {0};
    struct hex_instruction *instruction = hex_append(&packet, opcode);
    memcpy(instruction->operands, operands, sizeof instruction->operands);
    instruction->is_extended = opcode == HEX_A2_tfrsi && (int32_t)operands[1] != (int16_t)operands[1];
    hexagon_append_packet(b, &packet);
}

void hexagon_derive_pointer(struct block_builder *b, unsigned number)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    unsigned from = hexagon_draw_member(draw, b->packetizer.pointers);
    int32_t step = (int32_t)fuzz_below(draw, 5) - 2;
    step *= fuzz_one_in(draw, 2) ? WIDEST_ACCESS : VREG_BYTES;
    if (stays_pointer(b, from, step) && step != 0)
        APPEND(b, A2_addi, number, from, step);
    else
        APPEND(b, A2_tfr, number, from);
}

/* Preparing for a drawn packet */

static bool is_reserved(const struct block_builder *b, unsigned number)
{
    return b->packetizer.reserved.files[HEX_FILE_R] >> number & 1;
}

static bool provide_pointer(struct block_builder *b, unsigned number)
{
    if (!is_pointer(b, number) && !is_reserved(b, number))
        hexagon_derive_pointer(b, number);
    return is_pointer(b, number);
}

/* One count leaves seven bits of a word, and of a halfword. */
static void shorten_offsets(struct block_builder *b, const struct hex_instruction *access, int operand)
{
    enum { SHIFT = 25 };
    bool has_halves = hexagon_has_halfword_offsets(access->info, operand);
    APPEND(b, A2_tfrsi, BLOCK_SCRATCH, SHIFT);
    for (uint32_t rest = hex_operand_span(access, operand).members; rest; rest &= rest - 1) {
        uint32_t operands[HEX_MAX_OPERANDS] = {__builtin_ctz(rest), __builtin_ctz(rest), BLOCK_SCRATCH};
        hexagon_append_instruction(b, has_halves ? HEX_V6_vlsrh : HEX_V6_vlsrw, operands);
    }
}

static bool prepare_access(struct block_builder *b, const struct hex_instruction *access)
{
    const struct addressing *addressing = &b->packetizer.pool->addressing[access->opcode];
    struct fuzz_draw *draw = b->packetizer.draw;
    enum address_mode mode = addressing->mode;
    if (mode == ADDRESS_NONE || mode == ADDRESS_ABSOLUTE || mode == ADDRESS_GLOBAL || mode == ADDRESS_SCALED)
        return true;
    bool has_length = mode == ADDRESS_REGION || mode == ADDRESS_COPY;
    if (has_length || (addressing->modifier != HEX_NO_OPERAND && fuzz_one_in(draw, 2))) {
        APPEND(b, A2_tfrsi, BLOCK_SCRATCH, fuzz_below(draw, 2 * VREG_BYTES));
        APPEND(b, A2_tfrrcr, CONTROL_M0 + access->operands[addressing->modifier], BLOCK_SCRATCH);
    }
    if (mode == ADDRESS_REGION)
        shorten_offsets(b, access, addressing->index);
    if (mode == ADDRESS_COPY && !provide_pointer(b, access->operands[addressing->index]))
        return false;
    unsigned base = hexagon_base_register(access, addressing);
    if (mode != ADDRESS_REVERSED)
        return provide_pointer(b, base);
    APPEND(b, A2_tfrsi, base, scalar_reverse_address(hexagon_draw_near_address(draw)));
    return true;
}

static bool prepare_branch(struct block_builder *b, const struct hex_instruction *branch)
{
    if (hexagon_code_address(branch) != HEX_NO_OPERAND)
        return true;
    unsigned holder = hexagon_target_register(branch);
    if (is_reserved(b, holder))
        return false;
    APPEND(b, A2_tfrsi, holder, CASE_CODE);
    return true;
}

static bool is_allowed(const struct block_builder *b, const struct hex_instruction *instruction)
{
    struct hex_register_set written = hex_written_registers(instruction);
    for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
        if (written.files[file] & b->packetizer.reserved.files[file])
            return false;
    return !(instruction->info->flags & HEX_BRANCH && instruction->info->flags & HEX_LOAD);
}

bool hexagon_append_drawn(struct block_builder *b, struct hex_packet *packet)
{
    struct hex_instruction *end = packet->instructions + packet->count;
    for (struct hex_instruction *each = packet->instructions; each < end; each++)
        if (!is_allowed(b, each))
            return false;
    for (struct hex_instruction *each = packet->instructions; each < end; each++)
        if (!(each->info->flags & HEX_BRANCH ? prepare_branch(b, each) : prepare_access(b, each)))
            return false;
    if (packet->count > 0)
        hexagon_append_packet(b, packet);
    return packet->count > 0;
}

/* Labels */

uint32_t hexagon_place_label(struct block_builder *b)
{
    b->packetizer.pointers = BLOCK_ROOTS;
    return hexagon_next_address(b);
}

void hexagon_resolve_branches(struct block_builder *b, uint32_t start, uint32_t end, uint32_t target)
{
    struct hex_packet packet, encoded;
    for (size_t offset = start - CASE_CODE; offset < end - CASE_CODE && hexagon_packet_at(b->test, offset, &packet);
         offset += packet.size) {
        for (int i = 0; i < packet.count; i++) {
            int operand = hexagon_code_address(&packet.instructions[i]);
            if (operand == HEX_NO_OPERAND)
                continue;
            packet.instructions[i].operands[operand] = target;
            hex_encode(&packet, b->test->code + offset);
            b->has_failed |=
                !hexagon_packet_at(b->test, offset, &encoded) || encoded.instructions[i].operands[operand] != target;
        }
    }
}
