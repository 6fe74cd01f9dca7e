#include "emu/tools/fuzz/hexagon/sequence.h"

#include "emu/tools/fuzz/hexagon/code.h"
#include "emu/tools/fuzz/hexagon/locations.h"
#include "emu/tools/fuzz/hexagon/packets.h"
#include "isa/hexagon/encode.h"
#include "isa/hexagon/encoding.h"
#include "semantics/bits.h"

enum shape { SHAPE_ALONE, SHAPE_PACKET, SHAPE_SEQUENCE, SHAPE_LOOP };
enum { MOST_PACKETS = 4, INSTRUCTIONS_TRIED = 4 };

static enum role draw_role(struct fuzz_draw *draw, bool has_vectors)
{
    static const uint8_t scalar[] = {ROLE_SCALAR,        ROLE_SCALAR,         ROLE_SCALAR, ROLE_SCALAR_MEMORY,
                                     ROLE_SCALAR_MEMORY, ROLE_SUBINSTRUCTION, ROLE_BRANCH, ROLE_PREDICATE_PRODUCER};
    if (has_vectors && !fuzz_one_in(draw, 4))
        return fuzz_one_in(draw, 3) ? ROLE_VECTOR_MEMORY : ROLE_VECTOR;
    return DRAW_FROM(draw, scalar);
}

static void fill_packet(const struct packetizer *packetizer, struct hex_packet *packet, bool has_vectors)
{
    for (unsigned tries = 1 + fuzz_below(packetizer->draw, INSTRUCTIONS_TRIED); tries > 0; tries--) {
        enum role role = draw_role(packetizer->draw, has_vectors);
        hexagon_add_to_packet(packetizer, packet, hexagon_draw_opcode(packetizer->pool, role, packetizer->draw));
    }
}

static bool end_loops(const struct packetizer *packetizer, struct hex_packet *packet)
{
    bool ends_loop1 = fuzz_one_in(packetizer->draw, 4), ends_loop0 = !ends_loop1 || fuzz_one_in(packetizer->draw, 2);
    return hexagon_end_loops(packetizer, packet, ends_loop0, ends_loop1);
}

static bool start_loop(const struct packetizer *packetizer, struct hex_packet *packet)
{
    static const uint16_t starters[] = {HEX_J2_loop0i, HEX_J2_loop0i, HEX_J2_ploop1si, HEX_J2_ploop2si,
                                        HEX_J2_ploop3si};
    if (!hexagon_add_to_packet(packetizer, packet, DRAW_FROM(packetizer->draw, starters)))
        return false;
    packet->instructions[0].operands[1] = fuzz_below(packetizer->draw, MAX_LOOP_COUNT + 1);
    return true;
}

uint32_t hexagon_draw_exit(const struct sequence *sequence, struct fuzz_draw *draw)
{
    return sequence->end + HEX_WORD_BYTES * (1 + fuzz_below(draw, SEQUENCE_EXITS));
}

static void set_targets(struct sequence *sequence, struct fuzz_draw *draw)
{
    sequence->end = CASE_CODE;
    for (int i = 0; i < sequence->count; i++) {
        sequence->packets[i].address = sequence->end;
        sequence->end += sequence->packets[i].size;
    }
    for (int i = 0; i < sequence->count; i++) {
        for (int j = 0; j < sequence->packets[i].count; j++) {
            struct hex_instruction *instruction = &sequence->packets[i].instructions[j];
            int target = hex_find_operand(instruction->info, HEX_CLASS_TARGET, 'i');
            if (target == HEX_NO_OPERAND)
                continue;
            int next = i == 0 && sequence->starts_loop ? 1 : i + 1 + (int)fuzz_below(draw, sequence->count - i);
            instruction->operands[target] =
                next < sequence->count ? sequence->packets[next].address : hexagon_draw_exit(sequence, draw);
        }
    }
}

bool hexagon_draw_sequence(const struct opcode_pool *pool, struct fuzz_draw *draw, enum hex_opcode opcode,
                           struct sequence *sequence)
{
    static const uint8_t shapes[] = {SHAPE_ALONE,  SHAPE_ALONE,  SHAPE_ALONE,    SHAPE_ALONE,
                                     SHAPE_PACKET, SHAPE_PACKET, SHAPE_SEQUENCE, SHAPE_LOOP};
    enum shape shape = DRAW_FROM(draw, shapes);
    /* Nothing may read last bits that another implementation is free to choose. */
    if (pool->purpose != FOR_HOSTS && !fuzz_describe_opcode(pool->layout->target, opcode).exact)
        shape = SHAPE_ALONE;
    struct packetizer packetizer = hexagon_start_packetizer(pool, draw);
    packetizer.is_in_loop = shape == SHAPE_LOOP;

    sequence->starts_loop = shape == SHAPE_LOOP && fuzz_one_in(draw, 2);
    int body = shape < SHAPE_SEQUENCE ? 1 : (shape == SHAPE_SEQUENCE) + 1 + (int)fuzz_below(draw, MOST_PACKETS - 1);
    int focus = sequence->starts_loop + (int)fuzz_below(draw, body);
    sequence->count = sequence->starts_loop + body;
    for (int i = 0; i < sequence->count; i++) {
        struct hex_packet *packet = &sequence->packets[i];
        *packet = (struct hex_packet){0};
        if (i == focus && !hexagon_add_to_packet(&packetizer, packet, opcode))
            return false;
        if (i == 0 && sequence->starts_loop)
            start_loop(&packetizer, packet);
        else if (shape != SHAPE_ALONE)
            fill_packet(&packetizer, packet, hex_opcodes[opcode].flags & HEX_HVX);
        if (packet->count == 0)
            return false;
    }
    if (shape == SHAPE_LOOP && !end_loops(&packetizer, &sequence->packets[sequence->count - 1]))
        return false;
    set_targets(sequence, draw);
    return true;
}

void hexagon_decode_sequence(const struct fuzz_case *test, struct sequence *sequence)
{
    uint32_t offset = 0;
    sequence->count = 0;
    while (sequence->count < SEQUENCE_PACKETS && hexagon_packet_at(test, offset, &sequence->packets[sequence->count]))
        offset += sequence->packets[sequence->count++].size;
    sequence->end = CASE_CODE + offset;
    sequence->starts_loop = false;
}

void hexagon_encode_sequence(const struct sequence *sequence, struct fuzz_case *test)
{
    test->code_size = 0;
    for (int i = 0; i < sequence->count; i++)
        test->code_size += hex_encode(&sequence->packets[i], test->code + test->code_size);
}
