#include "emu/tools/fuzz/hexagon/code.h"

#include "emu/tools/fuzz/hexagon/locations.h"
#include "emu/tools/fuzz/hexagon/packets.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/encode.h"

bool hexagon_packet_at(const struct fuzz_case *test, size_t offset, struct hex_packet *packet)
{
    return offset < test->code_size &&
           hex_decode(test->code + offset, test->code_size - offset, CASE_CODE + offset, packet) == HEX_DECODED;
}

int hexagon_code_address(const struct hex_instruction *instruction)
{
    if (instruction->opcode == HEX_A2_tfrsi && instruction->operands[1] - CASE_CODE <= FUZZ_MAX_CODE_BYTES)
        return 1;
    return hex_find_operand(instruction->info, HEX_CLASS_TARGET, 'i');
}

/* Where an address goes when `size` bytes are removed at `offset`. */
static uint32_t after_removal(uint32_t address, size_t offset, size_t size)
{
    uint32_t start = CASE_CODE + offset;
    return address <= start ? address : address < start + size ? start : address - size;
}

/* Encodes the packet where it lies, as it must be once `size` bytes are removed at `offset`. */
static void relocate(struct fuzz_case *test, struct hex_packet packet, size_t offset, size_t size)
{
    uint8_t *code = test->code + (packet.address - CASE_CODE);
    packet.address = after_removal(packet.address, offset, size);
    for (struct hex_instruction *each = packet.instructions; each < packet.instructions + packet.count; each++) {
        int operand = hexagon_code_address(each);
        if (operand != HEX_NO_OPERAND)
            each->operands[operand] = after_removal(each->operands[operand], offset, size);
    }
    hex_encode(&packet, code);
}

/* Puts `replacement`, which is no longer and may be NULL, in the place of the packets in `size` bytes at `offset`. */
static void replace(struct fuzz_case *test, size_t offset, size_t size, const struct hex_packet *replacement)
{
    size_t kept = replacement ? replacement->size : 0;
    struct hex_packet packet;
    for (size_t at = 0; hexagon_packet_at(test, at, &packet); at += packet.size)
        relocate(test, replacement && at == offset ? *replacement : packet, offset + kept, size - kept);
    fuzz_case_remove_code(test, offset + kept, size - kept);
}

void hexagon_remove_code(struct fuzz_case *test, size_t offset, size_t size) { replace(test, offset, size, NULL); }

/* Way `count` is to end no loop. The others each drop an instruction. */
static bool simplify_packet(struct hex_packet *packet, int way, const struct target *target)
{
    if (way == packet->count) {
        bool ends_loop = packet->ends_loop0 || packet->ends_loop1;
        packet->ends_loop0 = packet->ends_loop1 = false;
        return ends_loop;
    }
    packet->count--;
    for (int i = way; i < packet->count; i++) {
        struct hex_instruction *instruction = &packet->instructions[i];
        *instruction = instruction[1];
        if (instruction->producer == way)
            return false;
        instruction->producer -= instruction->producer > way;
    }
    return hexagon_settle_packet(packet, target);
}

bool hexagon_simplify_case(struct fuzz_case *test, unsigned attempt)
{
    struct hex_packet packet;
    for (size_t offset = 0; hexagon_packet_at(test, offset, &packet); offset += packet.size) {
        for (int way = 0; way <= packet.count; way++) {
            struct hex_packet simpler = packet;
            if (simplify_packet(&simpler, way, test->layout->target) && attempt-- == 0) {
                replace(test, offset, packet.size, &simpler);
                return true;
            }
        }
    }
    return false;
}
