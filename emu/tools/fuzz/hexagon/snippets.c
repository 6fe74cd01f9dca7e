#include "emu/tools/fuzz/hexagon/snippets.h"

#include "isa/hexagon/encode.h"
#include "semantics/bits.h"

enum { VECTOR_CHECKSUM = 15 };

/* clang-format off */
static const uint16_t common_arithmetic[] = {
    HEX_A2_tfr, HEX_A2_tfrsi, HEX_A2_combinew, HEX_A2_add, HEX_A2_addi, HEX_A2_sub, HEX_A2_and, HEX_A2_or, HEX_A2_xor,
    HEX_S2_asl_i_r, HEX_S2_lsr_i_r, HEX_S2_asr_i_r, HEX_S2_addasl_rrri, HEX_S2_lsr_i_r_xacc, HEX_S2_asl_i_r_or,
    HEX_M2_acci, HEX_M2_mpyi, HEX_M2_maci, HEX_A2_sxth, HEX_S2_extractu, HEX_C2_mux,
    HEX_C2_cmpeq, HEX_C2_cmpgt, HEX_C2_cmpgtu, HEX_S2_tstbit_i, HEX_C2_bitsclr,
};
static const uint16_t common_loads[] = {
    HEX_L2_loadrb_io, HEX_L2_loadrub_io, HEX_L2_loadrh_io, HEX_L2_loadruh_io, HEX_L2_loadri_io, HEX_L2_loadrd_io,
    HEX_L4_loadrub_rr, HEX_L4_loadri_rr, HEX_L2_loadrub_pi, HEX_L2_loadri_pi, HEX_L2_ploadrit_io,
};
static const uint16_t common_stores[] = {
    HEX_S2_storerb_io, HEX_S2_storeri_io, HEX_S2_storerd_io, HEX_S4_storeri_rr, HEX_S2_storerb_pi, HEX_S2_storeri_pi,
    HEX_S2_pstorerit_io,
};
static const uint16_t common_vectors[] = {
    HEX_V6_vassign, HEX_V6_vassign, HEX_V6_vcombine, HEX_V6_vaddw, HEX_V6_vxor, HEX_V6_vaddw_dv, HEX_V6_vrmpyub_acc,
    HEX_V6_vmpyh_acc, HEX_V6_vshuffvdd, HEX_V6_valignb, HEX_V6_vgtw, HEX_V6_vmux, HEX_V6_lvsplatw, HEX_V6_vshuff,
    HEX_V6_vL32b_ai, HEX_V6_vL32b_ai, HEX_V6_vL32b_pi, HEX_V6_vL32Ub_ai, HEX_V6_vL32b_cur_ai, HEX_V6_vL32b_tmp_ai,
    HEX_V6_vS32b_ai, HEX_V6_vS32b_pi, HEX_V6_vS32b_qpred_ai,
};
/* clang-format on */

enum hex_opcode hexagon_draw_common_scalar(struct fuzz_draw *draw)
{
    uint32_t choice =
        fuzz_below(draw, ARRAY_LEN(common_arithmetic) + ARRAY_LEN(common_loads) + ARRAY_LEN(common_stores));
    if (choice < ARRAY_LEN(common_arithmetic))
        return common_arithmetic[choice];
    choice -= ARRAY_LEN(common_arithmetic);
    return choice < ARRAY_LEN(common_loads) ? common_loads[choice] : common_stores[choice - ARRAY_LEN(common_loads)];
}

static enum hex_opcode draw_for_role(const struct block_builder *b, enum role role)
{
    return hexagon_draw_opcode(b->packetizer.pool, role, b->packetizer.draw);
}

static void add_alone(struct block_builder *b, struct hex_instruction instruction)
{
    struct hex_packet packet = {0};
    hexagon_add_instruction(&b->packetizer, &packet, instruction);
    hexagon_append_drawn(b, &packet);
}

static unsigned draw_tries(const struct block_builder *b, unsigned most)
{
    return b->fills_packets ? 2 * most : 1 + fuzz_below(b->packetizer.draw, most);
}

static void add_packet(struct block_builder *b, unsigned most,
                       enum hex_opcode (*draw_opcode)(const struct block_builder *))
{
    struct hex_packet packet = {0};
    for (unsigned tries = draw_tries(b, most); tries > 0; tries--)
        hexagon_add_to_packet(&b->packetizer, &packet, draw_opcode(b));
    hexagon_append_drawn(b, &packet);
}

static enum hex_opcode common_scalar(const struct block_builder *b)
{
    return hexagon_draw_common_scalar(b->packetizer.draw);
}

static enum hex_opcode common_vector(const struct block_builder *b)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    if (!fuzz_one_in(draw, 4))
        return DRAW_FROM(draw, common_vectors);
    return fuzz_one_in(draw, 4) ? HEX_L2_loadri_io : DRAW_FROM(draw, common_arithmetic);
}

static enum hex_opcode any_scalar(const struct block_builder *b)
{
    return draw_for_role(b, fuzz_one_in(b->packetizer.draw, 3) ? ROLE_SCALAR_MEMORY : ROLE_SCALAR);
}

static enum hex_opcode any_vector(const struct block_builder *b)
{
    return draw_for_role(b, fuzz_one_in(b->packetizer.draw, 3) ? ROLE_VECTOR_MEMORY : ROLE_VECTOR);
}

/* Every other write clears the hidden bits, but for a few kinds of copy. */
static enum hex_opcode qfloat_or_other(const struct block_builder *b)
{
    static const uint16_t others[] = {HEX_V6_vassign, HEX_V6_vcmov, HEX_V6_vccombine, HEX_V6_vL32b_pred_ai};
    struct fuzz_draw *draw = b->packetizer.draw;
    return fuzz_one_in(draw, 4) ? DRAW_FROM(draw, others) : draw_for_role(b, ROLE_QFLOAT);
}

static enum hex_opcode compound(const struct block_builder *b)
{
    static const uint16_t opcodes[] = {HEX_L4_add_memopw_io, HEX_L2_loadbzw4_io, HEX_C2_ccombinewt, HEX_C2_ccombinewf};
    return DRAW_FROM(b->packetizer.draw, opcodes);
}

void hexagon_add_common_scalar(struct block_builder *b) { add_packet(b, 1, common_scalar); }
void hexagon_add_common_packet(struct block_builder *b) { add_packet(b, HEX_SLOTS, common_scalar); }
void hexagon_add_common_vectors(struct block_builder *b) { add_packet(b, HEX_SLOTS, common_vector); }
void hexagon_add_any_scalars(struct block_builder *b) { add_packet(b, HEX_SLOTS, any_scalar); }
void hexagon_add_any_vectors(struct block_builder *b) { add_packet(b, HEX_SLOTS, any_vector); }
void hexagon_add_qfloats(struct block_builder *b) { add_packet(b, 2, qfloat_or_other); }
void hexagon_add_compounds(struct block_builder *b) { add_packet(b, 2 * HEX_SLOTS, compound); }

void hexagon_add_locked_update(struct block_builder *b)
{
    APPEND(b, L2_loadw_locked, BLOCK_SCRATCH, BLOCK_ROOT + fuzz_one_in(b->packetizer.draw, 8));
    APPEND(b, S2_storew_locked, 0, BLOCK_ROOT, BLOCK_CHECKSUM);
}

void hexagon_add_conditionals(struct block_builder *b)
{
    enum { SENSE = HEX_PREDICATE_FALSE | HEX_PREDICATE_NEW };
    struct fuzz_draw *draw = b->packetizer.draw;
    uint32_t predicate = fuzz_below(draw, PREDICATE_REGISTERS), sense = fuzz_bits(draw) & SENSE;
    struct hex_packet packet = {0};
    for (unsigned tries = draw_tries(b, HEX_SLOTS); tries > 0; tries--) {
        /* Most conditional opcodes are accesses, so arithmetic is asked for by itself. */
        bool wants_access = fuzz_one_in(draw, 2);
        enum hex_opcode opcode;
        do
            opcode = draw_for_role(b, ROLE_CONDITIONAL);
        while (((hex_opcodes[opcode].flags & SENSE) != sense ||
                wants_access != ((hex_opcodes[opcode].flags & (HEX_LOAD | HEX_STORE)) != 0)) &&
               !fuzz_one_in(draw, 64));
        struct hex_instruction instruction = hexagon_draw_instruction(&b->packetizer, opcode);
        if (instruction.info->predicate != HEX_NO_OPERAND)
            instruction.operands[instruction.info->predicate] = predicate;
        hexagon_add_instruction(&b->packetizer, &packet, instruction);
    }
    hexagon_append_drawn(b, &packet);
}

void hexagon_add_dual_access(struct block_builder *b)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    struct hex_packet packet = {0};
    hexagon_add_to_packet(&b->packetizer, &packet, DRAW_FROM(draw, common_stores));
    hexagon_add_to_packet(&b->packetizer, &packet,
                          fuzz_one_in(draw, 4)   ? draw_for_role(b, ROLE_VECTOR_MEMORY)
                          : fuzz_one_in(draw, 2) ? DRAW_FROM(draw, common_stores)
                                                 : DRAW_FROM(draw, common_loads));
    if (fuzz_one_in(draw, 2))
        hexagon_add_to_packet(&b->packetizer, &packet, DRAW_FROM(draw, common_arithmetic));
    hexagon_append_drawn(b, &packet);
}

void hexagon_add_address_arithmetic(struct block_builder *b)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    struct hex_instruction pair = hexagon_draw_instruction(&b->packetizer, HEX_A2_combinew);
    if (fuzz_one_in(draw, 4)) {
        pair.operands[1] = hexagon_draw_member(draw, b->packetizer.pointers);
        pair.operands[2] = hexagon_draw_member(draw, b->packetizer.pointers);
        add_alone(b, pair);
    } else if (fuzz_one_in(draw, 8)) {
        APPEND(b, A2_tfrsi, BLOCK_INDEX, hexagon_draw_index(draw));
    } else if (!(b->packetizer.reserved.files[HEX_FILE_R] >> pair.operands[1] & 1)) {
        hexagon_derive_pointer(b, pair.operands[1]);
    }
}

void hexagon_add_to_checksum(struct block_builder *b)
{
    struct hex_span result = b->last_result;
    for (; result.members; result.members &= result.members - 1) {
        unsigned number = __builtin_ctz(result.members);
        if (result.file == HEX_FILE_R)
            APPEND(b, A2_sub, BLOCK_CHECKSUM, number, BLOCK_CHECKSUM);
        else if (result.file == HEX_FILE_P)
            APPEND(b, A2_paddit, BLOCK_CHECKSUM, number, BLOCK_CHECKSUM, 1);
        else if (result.file == HEX_FILE_V)
            APPEND(b, V6_vsubw, VECTOR_CHECKSUM, number, VECTOR_CHECKSUM);
        else if (result.file == HEX_FILE_Q)
            APPEND(b, V6_vaddbq, VECTOR_CHECKSUM, number, VECTOR_CHECKSUM);
    }
    b->last_result.members = 0;
}

/* A histogram changes vectors that it does not name, and so parts a copy from its source. */
void hexagon_add_copy_across_histogram(struct block_builder *b)
{
    const struct hex_instruction copy = hexagon_draw_instruction(&b->packetizer, HEX_V6_vassign);
    add_alone(b, copy);
    add_alone(b, hexagon_draw_instruction(&b->packetizer, HEX_V6_vhist));
    APPEND(b, V6_vsubw, VECTOR_CHECKSUM, copy.operands[0], VECTOR_CHECKSUM);
}

/* The accumulator's user needs only the second load, but the first must still be the one that faults. */
void hexagon_add_loads_amid_sums(struct block_builder *b)
{
    const struct hex_instruction sum = hexagon_draw_instruction(&b->packetizer, HEX_V6_vrmpyub_acc);
    APPEND(b, V6_vrmpyub_acc, VECTOR_CHECKSUM, sum.operands[1], BLOCK_CHECKSUM);
    APPEND(b, L2_loadri_io, BLOCK_CHECKSUM, BLOCK_ROOT + 1, 0);
    APPEND(b, L2_loadri_io, BLOCK_SCRATCH, BLOCK_ROOT + 1, sizeof(uint32_t));
    APPEND(b, V6_vrmpyub_acc, VECTOR_CHECKSUM, sum.operands[1], BLOCK_SCRATCH);
}

void hexagon_add_aligning_loads(struct block_builder *b)
{
    static const uint16_t opcodes[] = {HEX_V6_valignb, HEX_V6_vlalignb, HEX_V6_valignbi, HEX_V6_vlalignbi};
    struct fuzz_draw *draw = b->packetizer.draw;
    const struct hex_instruction align = hexagon_draw_instruction(&b->packetizer, DRAW_FROM(draw, opcodes));
    const uint32_t root = BLOCK_ROOT + fuzz_below(draw, 2), first = -fuzz_below(draw, 2);
    APPEND(b, V6_vL32b_ai, align.operands[2], root, first);
    if (fuzz_one_in(draw, 2))
        APPEND(b, V6_vS32b_ai, root, first, VECTOR_CHECKSUM);
    APPEND(b, V6_vL32b_ai, align.operands[1], root, first + (fuzz_one_in(draw, 8) ? 0 : 1));
    add_alone(b, align);
    hexagon_add_to_checksum(b);
}

void hexagon_add_fusible_products(struct block_builder *b)
{
    enum { RESULT, FIRST_FACTOR, SECOND_FACTOR };
    static const uint16_t pairs[][2] = {
        {HEX_V6_vmpyewuh, HEX_V6_vmpyowh_sacc},      {HEX_V6_vmpyewuh, HEX_V6_vmpyowh_rnd_sacc},
        {HEX_V6_vmpyewuh_64, HEX_V6_vmpyowh_64_acc}, {HEX_V6_vrmpyub_acc, HEX_V6_vrmpyub_acc},
        {HEX_V6_vrmpyubv_acc, HEX_V6_vrmpybv_acc},   {HEX_V6_vrmpybv_acc, HEX_V6_vrmpyubv_acc},
    };
    struct fuzz_draw *draw = b->packetizer.draw;
    const uint16_t *opcodes = DRAW_FROM(draw, pairs);
    const struct hex_instruction first = hexagon_draw_instruction(&b->packetizer, opcodes[0]);
    struct hex_instruction second = hexagon_draw_instruction(&b->packetizer, opcodes[1]);
    for (int i = RESULT; i <= SECOND_FACTOR; i++)
        if (!fuzz_one_in(draw, 5))
            second.operands[i] = first.operands[i];
    if (fuzz_one_in(draw, 3)) { /* the most negative word, whose square alone saturates */
        APPEND(b, A2_tfrsi, BLOCK_SCRATCH, 1);
        APPEND(b, S2_asl_i_r, BLOCK_SCRATCH, BLOCK_SCRATCH, 31);
        for (int i = FIRST_FACTOR; i <= SECOND_FACTOR; i++)
            APPEND(b, V6_lvsplatw, first.operands[i], BLOCK_SCRATCH);
    }
    add_alone(b, first);
    if (fuzz_one_in(draw, 4))
        hexagon_add_common_vectors(b);
    add_alone(b, second);
    if (!fuzz_one_in(draw, 4))
        hexagon_add_to_checksum(b);
}

void hexagon_add_mixed_pair(struct block_builder *b)
{
    struct hex_instruction sums[3];
    for (size_t i = 0; i < ARRAY_LEN(sums); i++)
        sums[i] = hexagon_draw_instruction(&b->packetizer, HEX_A2_addp);
    add_alone(b, sums[0]);
    add_alone(b, sums[1]);
    struct hex_instruction move = hexagon_draw_instruction(&b->packetizer, HEX_A2_tfr);
    move.operands[0] = sums[0].operands[0] + fuzz_below(b->packetizer.draw, 2);
    move.operands[1] = sums[1].operands[0] + fuzz_below(b->packetizer.draw, 2);
    add_alone(b, move);
    sums[2].operands[1] = sums[0].operands[0];
    add_alone(b, sums[2]);
    hexagon_add_to_checksum(b);
}

/* Dependency chains */

static bool is_vector_input(const struct hex_operand *operand)
{
    return operand->access & HEX_READ &&
           (operand->kind == HEX_CLASS_V || operand->kind == HEX_CLASS_VV || operand->kind == HEX_CLASS_Q);
}

/* Writes a vector, a pair or a vector predicate, and then perhaps does scalar work. */
static void add_producer(struct block_builder *b, enum hex_class kind, uint32_t number, bool accumulates)
{
    static const uint16_t vectors[] = {HEX_V6_vaddw, HEX_V6_vxor, HEX_V6_vL32b_ai, HEX_V6_vL32Ub_ai};
    static const uint16_t accumulators[] = {HEX_V6_vrmpyub_acc, HEX_V6_vaslw_acc};
    static const uint16_t pairs[] = {HEX_V6_vaddw_dv, HEX_V6_vmpyh_acc, HEX_V6_vshuffvdd};
    struct fuzz_draw *draw = b->packetizer.draw;
    enum hex_opcode opcode = kind == HEX_CLASS_VV  ? DRAW_FROM(draw, pairs)
                             : kind == HEX_CLASS_Q ? (accumulates ? HEX_V6_vgtw_xor : HEX_V6_vgtb)
                             : accumulates         ? DRAW_FROM(draw, accumulators)
                                                   : DRAW_FROM(draw, vectors);
    struct hex_instruction producer = hexagon_draw_instruction(&b->packetizer, opcode);
    producer.operands[0] = number;
    add_alone(b, producer);
    while (fuzz_one_in(draw, 4))
        hexagon_add_common_scalar(b);
}

static bool has_distinct_inputs(const struct hex_instruction *instruction)
{
    struct hex_register_set seen = {0};
    for (int i = 0; i < instruction->info->operand_count; i++) {
        if (!is_vector_input(&instruction->info->operands[i]))
            continue;
        struct hex_span span = hex_operand_span(instruction, i);
        if (seen.files[span.file] & span.members)
            return false;
        seen.files[span.file] |= span.members;
    }
    return true;
}

/* `accumulator` is the operand that is produced first, and `latest` the one of which `half` is produced last. Either
 * may be HEX_NO_OPERAND. */
static void add_chain(struct block_builder *b, enum hex_opcode opcode, int accumulator, int latest, unsigned half)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    const struct hex_operand *operands = hex_opcodes[opcode].operands;
    struct hex_instruction user;
    do
        user = hexagon_draw_instruction(&b->packetizer, opcode);
    while (!has_distinct_inputs(&user) && !fuzz_one_in(draw, 8));
    if (accumulator != HEX_NO_OPERAND)
        add_producer(b, operands[accumulator].kind, user.operands[accumulator], true);
    if (latest != HEX_NO_OPERAND)
        add_producer(b, operands[latest].kind == HEX_CLASS_Q ? HEX_CLASS_Q : HEX_CLASS_V, user.operands[latest] ^ half,
                     false);
    add_alone(b, user);
    if (operands[0].access & HEX_WRITTEN && operands[0].kind >= HEX_CLASS_V && fuzz_one_in(draw, 4))
        add_producer(b, operands[0].kind, user.operands[0], true);
    hexagon_add_to_checksum(b);
}

void hexagon_add_dependency_chains(struct block_builder *b)
{
    enum hex_opcode opcode = draw_for_role(b, fuzz_one_in(b->packetizer.draw, 16) ? ROLE_VECTOR_MEMORY : ROLE_VECTOR);
    const struct hex_operand *operands = hex_opcodes[opcode].operands;
    for (int first = HEX_NO_OPERAND; first < hex_opcodes[opcode].operand_count; first++) {
        if (first != HEX_NO_OPERAND && !(is_vector_input(&operands[first]) && (operands[first].access & HEX_WRITTEN ||
                                                                               operands[first].kind == HEX_CLASS_VV)))
            continue;
        add_chain(b, opcode, first, HEX_NO_OPERAND, 0);
        for (int last = 0; last < hex_opcodes[opcode].operand_count; last++)
            if (last != first && is_vector_input(&operands[last]))
                for (unsigned half = 0; half <= (operands[last].kind == HEX_CLASS_VV); half++)
                    add_chain(b, opcode, first, last, half);
    }
}
