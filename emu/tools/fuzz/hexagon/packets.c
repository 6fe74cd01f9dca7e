#include "emu/tools/fuzz/hexagon/packets.h"

#include "emu/tools/fuzz/hexagon/locations.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/encode.h"
#include "isa/hexagon/encoding.h"
#include "isa/hexagon/itinerary.h"
#include "isa/hexagon/legality.h"
#include "semantics/bits.h"

enum { HOT_REGISTERS = 4, LOOP_PREDICATE = 3 };

struct packetizer hexagon_start_packetizer(const struct opcode_pool *pool, struct fuzz_draw *draw)
{
    static const uint8_t hot_ranges[] = {0, 4, 16, 20, 28};
    return (struct packetizer){pool, draw, DRAW_FROM(draw, hot_ranges)};
}

/* Operands */

unsigned hexagon_draw_member(struct fuzz_draw *draw, uint32_t members)
{
    for (unsigned passed = fuzz_below(draw, __builtin_popcount(members)); passed > 0; passed--)
        members &= members - 1;
    return __builtin_ctz(members);
}

uint32_t hexagon_draw_near_address(struct fuzz_draw *draw)
{
    return CASE_MEMORY + CASE_MEMORY_BYTES / 2 - VREG_BYTES + (fuzz_below(draw, VREG_BYTES) & -WIDEST_ACCESS);
}

static uint32_t draw_immediate(struct fuzz_draw *draw, const struct hex_operand *operand, bool is_extended)
{
    if (is_extended)
        return (uint32_t)fuzz_value(draw, FUZZ_I32);
    uint32_t sign = 1u << (__builtin_popcount(operand->bits) - 1);
    uint32_t nearby = fuzz_below(draw, 5) - 2, field = (uint32_t)fuzz_bits(draw);
    switch (fuzz_below(draw, 4)) {
    case 0: return nearby << operand->scale;
    case 1: return (sign + nearby) << operand->scale;
    default: return field << operand->scale;
    }
}

static uint32_t draw_control_register(struct fuzz_draw *draw)
{
    if (fuzz_one_in(draw, 4))
        return fuzz_one_in(draw, 2) ? CONTROL_P3_0 : CONTROL_PC;
    return case_controls[fuzz_below(draw, CASE_CONTROLS)];
}

static uint32_t draw_register(const struct packetizer *packetizer, enum hex_class kind)
{
    struct fuzz_draw *draw = packetizer->draw;
    if (kind == HEX_CLASS_C)
        return draw_control_register(draw);
    if (kind == HEX_CLASS_CC) /* never c5:4, whose upper half is reserved */
        return case_controls[fuzz_below(draw, CASE_CONTROLS)] & ~1u;
    uint32_t number = fuzz_one_in(draw, 2) ? packetizer->first_hot + fuzz_below(draw, HOT_REGISTERS)
                                           : fuzz_below(draw, GENERAL_REGISTERS);
    if ((kind == HEX_CLASS_R || kind == HEX_CLASS_RR) && packetizer->reserved.files[HEX_FILE_R] >> number & 1)
        number = packetizer->first_hot + number % HOT_REGISTERS;
    bool may_reverse = packetizer->pool->layout->target->version >= FIRST_WITH_REVERSED_PAIRS;
    switch (kind) {
    case HEX_CLASS_RR: return number & ~1u;
    case HEX_CLASS_VV: return may_reverse && fuzz_one_in(draw, 4) ? number : number & ~1u;
    case HEX_CLASS_P:
    case HEX_CLASS_Q: return number % PREDICATE_REGISTERS;
    default: return number;
    }
}

static void aim_at_memory(const struct packetizer *packetizer, struct hex_instruction *instruction)
{
    const struct addressing *addressing = &packetizer->pool->addressing[instruction->opcode];
    enum address_mode mode = addressing->mode;
    if (mode == ADDRESS_ABSOLUTE || mode == ADDRESS_SCALED || (mode == ADDRESS_GLOBAL && instruction->is_extended)) {
        uint32_t size = mode == ADDRESS_SCALED ? WIDEST_ACCESS : instruction->info->access_size;
        instruction->is_extended = true;
        instruction->operands[addressing->offset] =
            CASE_MEMORY + fuzz_below(packetizer->draw, CASE_MEMORY_BYTES / size) * size;
    }
    if (packetizer->is_in_loop && addressing->increment != HEX_NO_OPERAND)
        instruction->operands[addressing->increment] = (fuzz_one_in(packetizer->draw, 4) ? UINT32_MAX : 1)
                                                       << instruction->info->operands[addressing->increment].scale;
}

/* Up to `most` units either way, so that accesses meet. */
static uint32_t draw_displacement(struct fuzz_draw *draw, const struct hex_operand *operand, uint32_t most)
{
    return (fuzz_below(draw, 2 * most + 1) - (operand->is_signed ? most : 0)) << operand->scale;
}

static void aim_by_pointers(const struct packetizer *packetizer, struct hex_instruction *instruction)
{
    const struct hex_opcode_info *info = instruction->info;
    const struct addressing *addressing = &packetizer->pool->addressing[instruction->opcode];
    struct fuzz_draw *draw = packetizer->draw;
    uint32_t *operands = instruction->operands;
    enum address_mode mode = addressing->mode;
    bool is_vector = info->flags & HEX_VECTOR_ACCESS;
    if (mode == ADDRESS_ABSOLUTE || mode == ADDRESS_SCALED || (mode == ADDRESS_GLOBAL && instruction->is_extended)) {
        instruction->is_extended = true;
        operands[addressing->offset] = hexagon_draw_near_address(draw);
    } else if (addressing->offset != HEX_NO_OPERAND) {
        operands[addressing->offset] = draw_displacement(draw, &info->operands[addressing->offset], is_vector ? 2 : 4);
    }
    if (addressing->increment != HEX_NO_OPERAND && !fuzz_one_in(draw, 4))
        operands[addressing->increment] = (fuzz_below(draw, 3) - 1) * (is_vector ? 1 : WIDEST_ACCESS);
    if (addressing->index != HEX_NO_OPERAND && (mode == ADDRESS_BASED || mode == ADDRESS_SCALED))
        operands[addressing->index] = packetizer->index;
    if (addressing->base == HEX_NO_OPERAND)
        return;
    bool advances = info->operands[addressing->base].access & HEX_WRITTEN;
    uint32_t bases = packetizer->pointers & ~(advances ? packetizer->reserved.files[HEX_FILE_R] : 0);
    if (bases && !fuzz_one_in(draw, 8))
        operands[addressing->base] = hexagon_draw_member(draw, bases);
}

struct hex_instruction hexagon_draw_instruction(const struct packetizer *packetizer, enum hex_opcode opcode)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    struct hex_instruction instruction = {.info = info, .opcode = opcode, .producer = HEX_NO_INSTRUCTION};
    instruction.is_extended =
        info->flags & HEX_ALWAYS_EXTENDED || (info->extendable != HEX_NO_OPERAND && fuzz_one_in(packetizer->draw, 4));
    for (int i = 0; i < info->operand_count; i++) {
        const struct hex_operand *operand = &info->operands[i];
        instruction.operands[i] = operand->access ? draw_register(packetizer, operand->kind)
                                                  : draw_immediate(packetizer->draw, operand,
                                                                   instruction.is_extended && i == info->extendable);
    }
    if (packetizer->pointers)
        aim_by_pointers(packetizer, &instruction);
    else
        aim_at_memory(packetizer, &instruction);
    return instruction;
}

/* Packets that the assembler accepts, but whose result the manuals leave open */

static bool has_slots_in_order(const struct hex_packet *packet, const struct target *target)
{
    uint32_t flags = 0;
    for (int i = 0; i < packet->count; i++)
        flags |= packet->instructions[i].info->flags;
    for (int i = packet->count - 1, slot = 0; i >= 0; i--, slot++) {
        const struct hex_opcode_info *info = packet->instructions[i].info;
        unsigned allowed = hex_itinerary_of(info, hex_core_of(target))->slots >> slot;
        if (!allowed)
            return false;
        slot += __builtin_ctz(allowed);
        if (slot == HEX_SLOT1 && info->flags & HEX_STORE && flags & HEX_SLOT1_NO_STORE)
            return false;
    }
    return true;
}

/* Slot 1 reaches memory only beside a slot 0 that does. */
static bool fills_slot0_first(const struct hex_packet *packet)
{
    const struct hex_opcode_info *last = packet->instructions[packet->count - 1].info;
    for (int i = 0; i < packet->count - 1; i++)
        if (packet->instructions[i].info->flags & (HEX_LOAD | HEX_STORE))
            return last->flags & (HEX_LOAD | HEX_STORE) || last->type == HEX_TYPE_NCJ;
    return true;
}

static bool have_one_condition(const struct hex_instruction *a, const struct hex_instruction *b)
{
    return hex_condition_register(a) == hex_condition_register(b) &&
           !((a->info->flags ^ b->info->flags) & HEX_PREDICATE_NEW);
}

/* Counts a .tmp's destination as written. */
static struct hex_register_set results_of(const struct hex_instruction *instruction)
{
    struct hex_register_set results = hex_written_registers(instruction);
    if (instruction->info->flags & HEX_TEMPORARY)
        results.files[HEX_FILE_V] |= hex_operand_span(instruction, 0).members;
    return results;
}

static bool may_both_write(const struct hex_instruction *a, const struct hex_instruction *b)
{
    if (hex_condition_register(a) >= 0 && have_one_condition(a, b) &&
        (a->info->flags ^ b->info->flags) & HEX_PREDICATE_FALSE &&
        !((a->info->flags | b->info->flags) & (HEX_TEMPORARY | HEX_CURRENT)))
        return false;
    struct hex_register_set first = results_of(a), second = results_of(b);
    for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
        if (file != HEX_FILE_P && first.files[file] & second.files[file])
            return true;
    /* Many instructions set USR's flags, and loops set its other fields. */
    return (first.files[HEX_FILE_C] | second.files[HEX_FILE_C]) & 1 << HEX_USR;
}

/* The end of a pipelined loop counts down in USR, and then sets p3. */
static bool writes_loop_state(const struct hex_instruction *instruction)
{
    struct hex_register_set written = hex_written_registers(instruction);
    return written.files[HEX_FILE_P] & 1 << LOOP_PREDICATE ||
           written.files[HEX_FILE_C] & (1 << HEX_P3_0 | 1 << HEX_USR);
}

static bool has_one_meaning(const struct hex_packet *packet)
{
    for (int i = 0; i < packet->count; i++) {
        const struct hex_instruction *instruction = &packet->instructions[i];
        if (instruction->producer != HEX_NO_INSTRUCTION) {
            const struct hex_instruction *producer = &packet->instructions[instruction->producer];
            if (hex_condition_register(producer) >= 0 && !have_one_condition(producer, instruction))
                return false;
        }
        if (packet->ends_loop0 && writes_loop_state(instruction))
            return false;
        for (int j = 0; j < i; j++)
            if (may_both_write(instruction, &packet->instructions[j]))
                return false;
    }
    return true;
}

bool hexagon_settle_packet(struct hex_packet *packet, const struct target *target)
{
    uint8_t code[HEX_MAX_PACKET_BYTES];
    size_t size = hex_encode(packet, code);
    struct hex_packet decoded;
    if (hex_decode(code, size, packet->address, &decoded) != HEX_DECODED || !has_slots_in_order(&decoded, target) ||
        !fills_slot0_first(&decoded) || !has_one_meaning(&decoded) || !hex_packet_is_legal(&decoded, target, NULL))
        return false;
    *packet = decoded;
    return true;
}

/* Placing */

static void insert(struct hex_packet *packet, int position, struct hex_instruction instruction)
{
    for (int i = packet->count++; i > position; i--) {
        packet->instructions[i] = packet->instructions[i - 1];
        packet->instructions[i].producer += packet->instructions[i].producer >= position;
    }
    packet->instructions[position] = instruction;
}

/* Gives the position that the instruction took, or HEX_NO_INSTRUCTION. */
static int place(const struct packetizer *packetizer, struct hex_packet *packet, struct hex_instruction instruction)
{
    int first = instruction.producer + 1, choices = packet->count + 1 - first;
    for (int i = 0, start = (int)fuzz_below(packetizer->draw, choices); packet->count < HEX_SLOTS && i < choices; i++) {
        struct hex_packet trial = *packet;
        int position = first + (start + i) % choices;
        insert(&trial, position, instruction);
        if (hexagon_settle_packet(&trial, packetizer->pool->layout->target)) {
            *packet = trial;
            return position;
        }
    }
    return HEX_NO_INSTRUCTION;
}

static struct hex_instruction draw_for_role(const struct packetizer *packetizer, enum role role)
{
    return hexagon_draw_instruction(packetizer, hexagon_draw_opcode(packetizer->pool, role, packetizer->draw));
}

static bool provide_predicate(const struct packetizer *packetizer, struct hex_packet *packet,
                              const struct hex_instruction *consumer)
{
    int predicate = hex_condition_register(consumer);
    if (!(consumer->info->flags & HEX_PREDICATE_NEW) || predicate < 0)
        return true;
    uint32_t written = hex_written_registers(consumer).files[HEX_FILE_P];
    for (int i = 0; i < packet->count; i++)
        written |= hex_written_registers(&packet->instructions[i]).files[HEX_FILE_P];
    if (written >> predicate & 1)
        return true;
    struct hex_instruction producer = draw_for_role(packetizer, ROLE_PREDICATE_PRODUCER);
    producer.operands[0] = predicate;
    return place(packetizer, packet, producer) != HEX_NO_INSTRUCTION;
}

static bool provide_new_value(const struct packetizer *packetizer, struct hex_packet *packet,
                              struct hex_instruction *consumer)
{
    if (consumer->info->new_value == HEX_NO_OPERAND)
        return true;
    struct hex_instruction producer =
        draw_for_role(packetizer, consumer->info->flags & HEX_HVX ? ROLE_VECTOR_PRODUCER : ROLE_SCALAR_PRODUCER);
    if (producer.info->predicate != HEX_NO_OPERAND && consumer->info->predicate != HEX_NO_OPERAND)
        producer.operands[producer.info->predicate] = consumer->operands[consumer->info->predicate];
    bool takes_high_half = producer.info->operands[0].kind == HEX_CLASS_VV && fuzz_one_in(packetizer->draw, 2);
    consumer->operands[consumer->info->new_value] = producer.operands[0] ^ takes_high_half;
    consumer->producer = (int8_t)place(packetizer, packet, producer);
    return consumer->producer != HEX_NO_INSTRUCTION;
}

static bool add_duplex(const struct packetizer *packetizer, struct hex_packet *packet, struct hex_instruction half)
{
    struct hex_instruction other = draw_for_role(packetizer, ROLE_SUBINSTRUCTION);
    if (!provide_predicate(packetizer, packet, &other) || packet->count > HEX_SLOTS - 2)
        return false;
    bool is_upper = half.is_extended || fuzz_one_in(packetizer->draw, 2);
    packet->instructions[packet->count++] = is_upper ? half : other;
    packet->instructions[packet->count++] = is_upper ? other : half;
    return hexagon_settle_packet(packet, packetizer->pool->layout->target);
}

static bool add_gather(const struct packetizer *packetizer, struct hex_packet *packet, struct hex_instruction gather)
{
    struct hex_instruction store = hexagon_draw_instruction(
        packetizer, fuzz_one_in(packetizer->draw, 2) ? HEX_V6_vS32b_new_ai : HEX_V6_vS32b_new_pi);
    store.operands[store.info->new_value] = HEX_VTMP;
    store.producer = (int8_t)place(packetizer, packet, gather);
    return store.producer != HEX_NO_INSTRUCTION && place(packetizer, packet, store) != HEX_NO_INSTRUCTION;
}

static bool add_with_needs(const struct packetizer *packetizer, struct hex_packet *packet,
                           struct hex_instruction instruction)
{
    const struct hex_opcode_info *info = instruction.info;
    if (!provide_predicate(packetizer, packet, &instruction) || !provide_new_value(packetizer, packet, &instruction))
        return false;
    if (info->flags & HEX_SUBINSTRUCTION)
        return add_duplex(packetizer, packet, instruction);
    if (info->implicit_writes & HEX_USES_VTMP)
        return add_gather(packetizer, packet, instruction);
    if (info->type == HEX_TYPE_CVI_HIST && !hexagon_add_to_packet(packetizer, packet, HEX_V6_vL32b_tmp_ai))
        return false;
    return place(packetizer, packet, instruction) != HEX_NO_INSTRUCTION;
}

bool hexagon_add_instruction(const struct packetizer *packetizer, struct hex_packet *packet,
                             struct hex_instruction instruction)
{
    struct hex_packet trial = *packet;
    if (!add_with_needs(packetizer, &trial, instruction))
        return false;
    *packet = trial;
    return true;
}

bool hexagon_add_to_packet(const struct packetizer *packetizer, struct hex_packet *packet, enum hex_opcode opcode)
{
    return hexagon_add_instruction(packetizer, packet, hexagon_draw_instruction(packetizer, opcode));
}

/* The marks lie in the parse bits of the first words, so the packet may need nops. */
bool hexagon_end_loops(const struct packetizer *packetizer, struct hex_packet *packet, bool loop0, bool loop1)
{
    while (packet->size < (loop1 ? 3 : 2) * HEX_WORD_BYTES)
        if (!hexagon_add_to_packet(packetizer, packet, HEX_A2_nop))
            return false;
    packet->ends_loop0 = loop0;
    packet->ends_loop1 = loop1;
    return hexagon_settle_packet(packet, packetizer->pool->layout->target);
}
