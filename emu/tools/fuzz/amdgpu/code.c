/* The code of a case: its subject alone, or among other instructions, branches and a loop. */
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/tools/fuzz/amdgpu/generator.h"
#include "isa/amdgpu/decode.h"

enum { SEQUENCE_ODDS = 4, ATTEMPTS = 32, MAX_ACCESS_STEP = 16 };

enum { HWREG_MODE = 1, HWREG_STATUS = 2, HWREG_ID_BITS = 6, WORKGROUP_BARRIER = 0xffff };

struct writer {
    struct generator *generator;
    struct fuzz_draw *draw;
    struct fuzz_case *test;
};

static unsigned pick(struct fuzz_draw *draw, const struct number_list *list)
{
    return list->numbers[fuzz_below(draw, list->count)];
}

static struct draft start_draft(const struct writer *writer, uint32_t opcode)
{
    const struct opcode_plan *plan = &writer->generator->plans[opcode];
    struct draft draft = {0};
    draft_use_row(&draft, &amdgpu_rows[plan->rows[fuzz_below(writer->draw, plan->row_count)]]);
    return draft;
}

static struct draft draw_draft(const struct writer *writer, uint32_t opcode)
{
    struct generator *generator = writer->generator;
    struct draft draft = start_draft(writer, opcode);
    const struct amdgpu_format *format = &amdgpu_formats[draft.row->format];
    draft_draw_fields(&draft, &generator->pools, writer->draw);
    if (format->encoding == ENCODING_VOPD || format->encoding == ENCODING_VOPD3) {
        const struct number_list *others =
            &generator->half_rows[format->encoding == ENCODING_VOPD3][!format->is_second_half];
        draft_use_row(&draft, &amdgpu_rows[pick(writer->draw, others)]);
        draft_draw_fields(&draft, &generator->pools, writer->draw);
    }
    return draft;
}

/* Hosts must agree on a pair that breaks the bank rules too, but not on one that writes a register twice. */
static bool is_usable(const struct generator *generator, const struct amdgpu_instruction *instruction)
{
    if (instruction->count == 1)
        return true;
    const struct amdgpu_operand *x = &instruction->operations[0].dst, *y = &instruction->operations[1].dst;
    if (generator->pools.is_portable)
        return !amdgpu_pair_violation(instruction);
    return x->index >= y->index + y->count || y->index >= x->index + x->count;
}

static bool is_m0(const struct amdgpu_operand *operand)
{
    return operand->kind == OPERAND_SGPR && operand->index == SGPR_M0;
}

/* Other addresses lie in registers that nothing draws. */
static bool moves_shared_address(const struct writer *writer, const struct amdgpu_operation *operation)
{
    const struct memory_opcode *subject = memory_of(writer->test->opcode);
    bool is_in_m0 = subject->adds_lane || subject->action == ACTION_COUNT_LANES;
    return is_in_m0 && waves_could_race(writer->generator, writer->test->opcode) &&
           (is_m0(&operation->dst) || is_m0(&operation->sdst));
}

static bool append(struct writer *writer, const struct draft *draft)
{
    struct generator *generator = writer->generator;
    struct amdgpu_instruction *instruction = &generator->instructions[generator->instruction_count];
    if (generator->instruction_count == MAX_CASE_INSTRUCTIONS ||
        !amdgpu_decode(generator->pools.features, (const uint8_t *)draft->words, sizeof draft->words, instruction) ||
        !is_usable(generator, instruction) || moves_shared_address(writer, instruction->operations) ||
        !fuzz_case_add_code(writer->test, draft->words, instruction->size))
        return false;
    generator->instruction_count++;
    return true;
}

static bool append_subject(struct writer *writer, const struct draft *draft)
{
    writer->generator->subject = writer->generator->instruction_count;
    return append(writer, draft);
}

static bool append_with_immediate(struct writer *writer, uint32_t opcode, uint32_t immediate)
{
    struct draft draft = start_draft(writer, opcode);
    draft_set_modifier(&draft, MEMBER(immediate), immediate);
    return append(writer, &draft);
}

static bool append_plain(struct writer *writer)
{
    const struct generator *generator = writer->generator;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        bool is_common = generator->common_opcodes.count && !fuzz_one_in(writer->draw, 3);
        struct draft draft =
            draw_draft(writer, pick(writer->draw, is_common ? &generator->common_opcodes : &generator->plain_opcodes));
        if (append(writer, &draft))
            return true;
    }
    return false;
}

/* Appends an instruction, and makes the branch before it jump over it. */
static bool append_skipped(struct writer *writer)
{
    uint32_t start = writer->test->code_size;
    if (!append_plain(writer))
        return false;
    uint16_t dwords = (writer->test->code_size - start) / 4;
    memcpy(writer->test->code + start - 4, &dwords, sizeof dwords);
    return true;
}

static bool append_companion(struct writer *writer)
{
    static const uint16_t branches[] = {OP_S_CBRANCH_SCC0,  OP_S_CBRANCH_SCC1,  OP_S_CBRANCH_VCCZ,
                                        OP_S_CBRANCH_VCCNZ, OP_S_CBRANCH_EXECZ, OP_S_CBRANCH_EXECNZ};
    static const uint16_t mode_setters[] = {OP_S_ROUND_MODE, OP_S_DENORM_MODE, OP_S_SET_VGPR_MSB};
    const struct generator *generator = writer->generator;
    unsigned choice = fuzz_below(writer->draw, 16), bits = fuzz_below(writer->draw, UINT8_MAX + 1);
    if (choice < 2)
        return append_with_immediate(writer, branches[bits % ARRAY_LEN(branches)], 0) && append_skipped(writer);
    uint32_t setter = mode_setters[fuzz_below(writer->draw, ARRAY_LEN(mode_setters))];
    if (choice == 2 && generator->plans[setter].nature != NATURE_ABSENT &&
        generator->plans[writer->test->opcode].nature != NATURE_MEMORY)
        return append_with_immediate(writer, setter, bits);
    return append_plain(writer);
}

static bool append_companions(struct writer *writer)
{
    for (unsigned count = fuzz_below(writer->draw, 3); count > 0; count--)
        if (!append_companion(writer))
            return false;
    return true;
}

/* Jumps back to the start until its counter has been shifted to zero, which waves may reach at different times. */
static bool append_loop_end(struct writer *writer)
{
    struct draft shift = start_draft(writer, OP_S_LSHR_B32);
    draft_set_operand(&shift, MEMBER(dst), LOOP_SGPR);
    draft_set_operand(&shift, MEMBER(src[0]), LOOP_SGPR);
    draft_set_operand(&shift, MEMBER(src[1]), CODE_INLINE_ZERO + 1);
    return append(writer, &shift) &&
           append_with_immediate(writer, OP_S_CBRANCH_SCC1, -(writer->test->code_size / 4 + 1));
}

static bool write_sequence(struct writer *writer, const struct draft *subject)
{
    return append_companions(writer) && append_subject(writer, subject) && append_companions(writer) &&
           (!fuzz_one_in(writer->draw, 4) || append_loop_end(writer));
}

/* Moves the addresses on, which must undo whatever an interpreter had worked out about them. */
static bool append_address_step(struct writer *writer)
{
    const struct generator *generator = writer->generator;
    /* An image's base counts in 256 bytes, so a step would reach another wave's window. */
    bool base_may_move = generator->instructions[generator->subject].operations[0].encoding != ENCODING_IMAGE ||
                         !waves_could_race(generator, writer->test->opcode);
    bool is_scalar = fuzz_one_in(writer->draw, 3) && base_may_move;
    unsigned code = is_scalar ? BASE_SGPR : CODE_VGPR + ADDRESS_VGPR;
    struct draft step = start_draft(writer, is_scalar ? OP_S_XOR_B32 : OP_V_XOR_B32);
    draft_set_operand(&step, MEMBER(dst), code);
    draft_set_operand(&step, MEMBER(src[0]), CODE_INLINE_ZERO + MAX_ACCESS_STEP);
    draft_set_operand(&step, MEMBER(src[1]), code);
    return append(writer, &step);
}

/* Another access through the subject's address registers. Only a lone wave can afford one that may leave its window. */
static bool append_related_access(struct writer *writer, const struct draft *subject)
{
    const struct generator *generator = writer->generator;
    const struct amdgpu_operation *first = generator->instructions[generator->subject].operations;
    struct draft draft = *subject;
    for (unsigned attempt = 0; generator->layout->setting == 1 && attempt < ATTEMPTS / 4; attempt++) {
        const struct amdgpu_row *row =
            &amdgpu_rows[generator->plans[pick(writer->draw, &generator->memory_opcodes)].rows[0]];
        if (row->format == subject->row->format) {
            draft.row = row;
            draft_set_bits(&draft, amdgpu_formats[row->format].opcode, row->number);
        }
    }
    unsigned vgpr = CODE_VGPR + generator->pools.first_vgpr + 2 * fuzz_below(writer->draw, 3);
    if (first->encoding != ENCODING_SMEM)
        draft_set_operand(&draft, MEMBER(dst), vgpr);
    draft_set_modifier(&draft, MEMBER(memory.offset),
                       first->memory.offset + MAX_ACCESS_STEP * fuzz_below(writer->draw, 4));
    return append(writer, &draft);
}

static bool write_accesses(struct writer *writer, struct draft *subject, bool in_sequence)
{
    amdgpu_tame_access(writer->generator, subject, in_sequence, writer->draw);
    if (!append_subject(writer, subject))
        return false;
    for (unsigned count = in_sequence ? 1 + fuzz_below(writer->draw, 3) : 0; count > 0; count--) {
        unsigned between = fuzz_below(writer->draw, 4);
        if ((between == 0 && !append_companion(writer)) || (between == 1 && !append_address_step(writer)) ||
            !append_related_access(writer, subject))
            return false;
    }
    return !in_sequence || !fuzz_one_in(writer->draw, 4) || append_loop_end(writer);
}

static bool append_signal(struct writer *writer)
{
    struct draft signal = start_draft(writer, OP_S_BARRIER_SIGNAL);
    draft_set_operand(&signal, MEMBER(src[0]), CODE_INLINE_MINUS_ONE);
    return append(writer, &signal);
}

/* What several waves learn about a barrier depends on their order, unless they go on to wait for one another. */
static bool write_barrier(struct writer *writer, struct draft *subject)
{
    uint32_t opcode = writer->test->opcode;
    bool is_alone = writer->generator->layout->setting == 1;
    draft_set_modifier(subject, MEMBER(immediate), WORKGROUP_BARRIER);
    draft_set_operand(subject, MEMBER(src[0]),
                      is_alone && fuzz_one_in(writer->draw, 2) ? SGPR_M0 : CODE_INLINE_MINUS_ONE);
    if (!is_alone)
        draft_set_operand(subject, MEMBER(dst), SGPR_NULL);
    if (!append_plain(writer) || (opcode == OP_S_BARRIER_WAIT && !append_signal(writer)) ||
        !append_subject(writer, subject))
        return false;
    bool has_signalled = opcode == OP_S_BARRIER_SIGNAL || opcode == OP_S_BARRIER_SIGNAL_ISFIRST;
    return (!has_signalled || append_with_immediate(writer, OP_S_BARRIER_WAIT, WORKGROUP_BARRIER)) &&
           append_plain(writer);
}

/* Most values of these immediates would only stop the wave. */
static bool write_control(struct writer *writer, struct draft *subject)
{
    enum { FIRST_RETURNING_MESSAGE = 0x80, MESSAGES = 4 };
    uint32_t opcode = writer->test->opcode, bits = fuzz_bits(writer->draw);
    const char *name = amdgpu_opcodes[opcode].name;
    if (strstr(name, "barrier"))
        return write_barrier(writer, subject);
    if (fuzz_one_in(writer->draw, 8))
        return append_subject(writer, subject);
    if (strstr(name, "etreg")) {
        unsigned number = opcode == OP_S_GETREG_B32 && bits >> 31 ? HWREG_STATUS : HWREG_MODE;
        draft_set_modifier(subject, MEMBER(immediate), bits << HWREG_ID_BITS | number);
    } else if (strstr(name, "sendmsg")) {
        draft_set_modifier(subject, MEMBER(immediate),
                           (strstr(name, "_rtn") ? FIRST_RETURNING_MESSAGE : 0) + bits % MESSAGES);
    }
    return append_plain(writer) && append_subject(writer, subject) && append_plain(writer);
}

static bool write_code(struct writer *writer)
{
    const struct generator *generator = writer->generator;
    struct draft subject = draw_draft(writer, writer->test->opcode);
    bool in_sequence = generator->purpose == FOR_HOSTS && fuzz_one_in(writer->draw, SEQUENCE_ODDS);
    switch (generator->plans[writer->test->opcode].nature) {
    case NATURE_MEMORY: return write_accesses(writer, &subject, in_sequence);
    case NATURE_BRANCH: return append_companions(writer) && append_subject(writer, &subject) && append_skipped(writer);
    case NATURE_JUMP:
        draft_set_operand(&subject, MEMBER(src[0]), JUMP_SGPR);
        return append_subject(writer, &subject) && append_plain(writer);
    case NATURE_CONTROL: return write_control(writer, &subject);
    default: return in_sequence ? write_sequence(writer, &subject) : append_subject(writer, &subject);
    }
}

bool amdgpu_draw_code(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = opaque;
    generator->pools.features = features_of(generator->layout->target);
    generator->pools.is_portable = generator->purpose != FOR_HOSTS;
    generator->pools.first_vgpr = fuzz_below(draw, ADDRESS_VGPR - VGPR_POOL_SPAN);
    generator->pools.first_sgpr = fuzz_below(draw, BASE_SGPR - SGPR_POOL_SPAN);
    generator->instruction_count = 0;
    draw->distribution = VALUES_MIXED;
    if (!write_code(&(struct writer){generator, draw, test}))
        return false;
    amdgpu_plan_state(generator, draw);
    return true;
}
