/* The code of an opcode's case. Its subject is the instruction with that opcode, and stands alone or in a short
 * sequence. Each class of opcode has one function here, which writes what such a subject needs around it. */
#include "emu/amdgpu/opcodes/effects.h"
#include "emu/tools/fuzz/amdgpu/generator.h"

enum { SEQUENCE_ODDS = 4, LOOP_ODDS = 4, ACCESS_STEP = 16 };

static void assemble_subject(struct generator *generator, struct encoder subject)
{
    generator->subject = generator->as.count;
    assemble(&generator->as, subject);
}

static const struct amdgpu_operation *subject_of(const struct generator *generator)
{
    return generator->instructions[generator->subject].operations;
}

/* A random instruction, which a branch may skip, or else a change of mode. */
static void write_neighbour(struct assembler *as)
{
    static const uint16_t mode_setters[] = {OP_S_ROUND_MODE, OP_S_DENORM_MODE, OP_S_SET_VGPR_MSB};
    uint32_t setter = DRAW_FROM(as->draw, mode_setters);
    /* Other high register bits would give an access other address registers. */
    bool may_set = opcode_pool_has(as->pool, setter) && as->pool->opcodes[as->test->opcode].class != OPCODE_MEMORY;
    if (may_set && fuzz_one_in(as->draw, 16)) {
        assemble_immediate(as, setter, (uint8_t)fuzz_bits(as->draw));
    } else if (fuzz_one_in(as->draw, 8)) {
        uint32_t skip = assemble_conditional_branch(as);
        assemble_random(as);
        assemble_label(as, skip);
    } else {
        assemble_random(as);
    }
}

static void write_neighbours(struct assembler *as)
{
    for (unsigned count = fuzz_below(as->draw, 3); count > 0; count--)
        write_neighbour(as);
}

/* Repeats all the code until a counter has been shifted to zero, which waves may reach at different times. */
static void maybe_loop(struct assembler *as)
{
    if (!fuzz_one_in(as->draw, LOOP_ODDS))
        return;
    EMIT(as, OP_S_LSHR_B32, LOOP_SGPR, LOOP_SGPR, constant_code(1));
    assemble_branch_back(as, OP_S_CBRANCH_SCC1, 0);
}

static void write_plain(struct generator *generator, struct encoder subject, bool in_sequence)
{
    if (!in_sequence) {
        assemble_subject(generator, subject);
        return;
    }
    write_neighbours(&generator->as);
    assemble_subject(generator, subject);
    write_neighbours(&generator->as);
    maybe_loop(&generator->as);
}

/* Moves the subject's addresses, which must undo whatever an interpreter had worked out about them. */
static void write_address_step(struct generator *generator)
{
    struct assembler *as = &generator->as;
    /* An image's base counts in 256 bytes, so a step would reach another wave's window. */
    bool base_may_move =
        subject_of(generator)->encoding != ENCODING_IMAGE || !waves_could_race(generator, as->test->opcode);
    if (base_may_move && fuzz_one_in(as->draw, 3))
        EMIT(as, OP_S_XOR_B32, BASE_SGPR, constant_code(ACCESS_STEP), BASE_SGPR);
    else
        EMIT(as, OP_V_XOR_B32, vgpr_code(ADDRESS_VGPR), constant_code(ACCESS_STEP), vgpr_code(ADDRESS_VGPR));
}

/* Gives an access the opcode of some load or store of its format, if one turns up soon. */
static void vary_opcode(struct assembler *as, struct encoder *access)
{
    enum { ATTEMPTS = 8 };
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint32_t opcode = number_list_draw(&as->pool->loads_and_stores, as->draw);
        const struct amdgpu_row *row = &amdgpu_rows[as->pool->opcodes[opcode].rows[0]];
        if (row->format == access->row->format && !encoder_reaches_lds(access) &&
            !(amdgpu_forms[row->form].flags & ROW_TO_LDS)) {
            access->row = row;
            encoder_set_opcode(access);
        }
    }
}

/* Another access through the subject's address registers. */
static void write_related_access(struct generator *generator, struct encoder access)
{
    struct assembler *as = &generator->as;
    const struct amdgpu_operation *subject = subject_of(generator);
    if (!waves_could_race(generator, as->test->opcode)) /* another opcode may leave the window */
        vary_opcode(as, &access);
    if (subject->encoding != ENCODING_SMEM)
        encoder_set_operand(&access, MEMBER(dst), vgpr_code(as->rules.first_vgpr + 2 * fuzz_below(as->draw, 3)));
    encoder_set_modifier(&access, MEMBER(memory.offset),
                         subject->memory.offset + ACCESS_STEP * fuzz_below(as->draw, 4));
    assemble(as, access);
}

static void write_access(struct generator *generator, struct encoder subject, bool in_sequence)
{
    struct assembler *as = &generator->as;
    amdgpu_constrain_access(generator, &subject, in_sequence, as->draw);
    assemble_subject(generator, subject);
    if (!in_sequence || as->has_failed)
        return;
    struct effects effects;
    effects_of(as->rules.features, subject_of(generator), &effects);
    /* All other addresses lie in registers that no random instruction names. */
    if (waves_could_race(generator, as->test->opcode) && effects_read(&effects, ir_scalar(SGPR_M0, 1)))
        as->protected_sgpr = ir_scalar(SGPR_M0, 1);
    for (unsigned count = 1 + fuzz_below(as->draw, 3); count > 0; count--) {
        switch (fuzz_below(as->draw, 4)) {
        case 0: write_neighbour(as); break;
        case 1: write_address_step(generator); break;
        default: break;
        }
        write_related_access(generator, subject);
    }
    maybe_loop(as);
}

static void write_branch(struct generator *generator, struct encoder subject)
{
    struct assembler *as = &generator->as;
    write_neighbours(as);
    assemble_subject(generator, subject);
    uint32_t skip = as->test->code_size;
    assemble_random(as);
    assemble_label(as, skip);
}

/* The state makes it lead to the next instruction, or past that. */
static void write_jump(struct generator *generator, struct encoder subject)
{
    encoder_set_operand(&subject, MEMBER(src[0]), JUMP_SGPR);
    assemble_subject(generator, subject);
    assemble_random(&generator->as);
}

/* Both paths of a fork, and their join. The state gives that a depth of 0. */
static void write_fork(struct generator *generator, struct encoder subject)
{
    struct assembler *as = &generator->as;
    const uint32_t opcode = as->test->opcode;
    as->rules.first_sgpr += as->rules.first_sgpr < FORK_STACK_SGPRS ? FORK_STACK_SGPRS : 0;
    encoder_set_operand(&subject, MEMBER(src[1]), JUMP_SGPR);
    if (opcode == OP_S_CBRANCH_JOIN)
        EMIT(as, OP_S_CBRANCH_I_FORK, SGPR_VCC_LO);
    else
        assemble_subject(generator, subject);
    const uint32_t fork = as->test->code_size;
    assemble_random(as);
    const uint32_t to_join = assemble_branch(as, OP_S_BRANCH);
    generator->fork_target = as->test->code_size;
    if (opcode != OP_S_CBRANCH_G_FORK)
        assemble_label(as, fork);
    assemble_random(as);
    assemble_label(as, to_join);
    struct encoder join = encode(as, OP_S_CBRANCH_JOIN, OPERANDS(OFFSET_SGPR));
    if (opcode == OP_S_CBRANCH_JOIN)
        assemble_subject(generator, join);
    else
        assemble(as, join);
}

/* What several waves learn about a barrier depends on their order, unless they go on to wait for one another. */
static void write_barrier(struct generator *generator, struct encoder subject)
{
    struct assembler *as = &generator->as;
    uint32_t opcode = as->test->opcode;
    bool is_alone = generator->layout->setting == 1;
    encoder_set_modifier(&subject, MEMBER(immediate), WORKGROUP_BARRIER);
    encoder_set_operand(&subject, MEMBER(src[0]),
                        is_alone && fuzz_one_in(as->draw, 2) ? SGPR_M0 : CODE_INLINE_MINUS_ONE);
    if (!is_alone)
        encoder_set_operand(&subject, MEMBER(dst), SGPR_NULL);

    assemble_random(as);
    if (opcode == OP_S_BARRIER_WAIT)
        EMIT(as, OP_S_BARRIER_SIGNAL, CODE_INLINE_MINUS_ONE);
    assemble_subject(generator, subject);
    if (opcode == OP_S_BARRIER_SIGNAL || opcode == OP_S_BARRIER_SIGNAL_ISFIRST)
        assemble_immediate(as, OP_S_BARRIER_WAIT, WORKGROUP_BARRIER);
    assemble_random(as);
}

/* The state keeps the index small. */
static void write_indexing(struct generator *generator, struct encoder subject)
{
    struct assembler *as = &generator->as;
    uint32_t opcode = as->test->opcode;
    as->protected_sgpr = ir_scalar(SGPR_M0, 1);
    if (opcode != OP_S_SET_GPR_IDX_ON && !fuzz_one_in(as->draw, 8)) {
        const uint32_t indexed = fuzz_bits(as->draw);
        assemble(as, with_immediate(encode(as, OP_S_SET_GPR_IDX_ON, OPERANDS(OFFSET_SGPR)), indexed));
        assemble_random(as);
    }
    encoder_set_operand(&subject, MEMBER(src[0]), fuzz_one_in(as->draw, 2) ? OFFSET_SGPR : constant_code(2));
    assemble_subject(generator, subject);
    if (fuzz_one_in(as->draw, 2) || !try_to_assemble(as, encode_random(as, OP_V_MOV_B32)))
        assemble_random(as);
    write_neighbours(as);
    if (fuzz_one_in(as->draw, 2))
        assemble_immediate(as, OP_S_SET_GPR_IDX_OFF, 0);
}

/* Most hardware registers and messages only stop the wave, so this picks among those that do not. */
static void choose_valid_immediate(struct assembler *as, struct encoder *subject)
{
    enum { FIRST_RETURNING_MESSAGE = 0x80, MESSAGES = 4 };
    uint32_t bits = fuzz_bits(as->draw), field = bits << HWREG_ID_BITS, message = bits % MESSAGES;
    switch (as->test->opcode) {
    case OP_S_GETREG_B32: {
        const uint32_t readable[] = {field | HWREG_MODE, field | HWREG_STATUS, HWREG_CLUSTER_ID};
        encoder_set_modifier(subject, MEMBER(immediate), DRAW_FROM(as->draw, readable));
        break;
    }
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32: encoder_set_modifier(subject, MEMBER(immediate), field | HWREG_MODE); break;
    case OP_S_SENDMSG:
    case OP_S_SENDMSGHALT: encoder_set_modifier(subject, MEMBER(immediate), message); break;
    case OP_S_SENDMSG_RTN_B32:
    case OP_S_SENDMSG_RTN_B64:
        encoder_set_modifier(subject, MEMBER(immediate), FIRST_RETURNING_MESSAGE + message);
        break;
    default: break;
    }
}

static void write_control(struct generator *generator, struct encoder subject)
{
    struct assembler *as = &generator->as;
    if (fuzz_one_in(as->draw, 8)) {
        assemble_subject(generator, subject);
        return;
    }
    as->protected_sgpr = ir_scalar(SGPR_M0, 1); /* s_setreg may make it an index */
    choose_valid_immediate(as, &subject);
    assemble_random(as);
    assemble_subject(generator, subject);
    assemble_random(as);
}

bool amdgpu_draw_code(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = opaque;
    struct assembler *as = &generator->as;
    *as = (struct assembler){
        &generator->pool,
        draw,
        test,
        generator->instructions,
        .capacity = MAX_CASE_INSTRUCTIONS,
        .rules = {layout_features(generator->layout), .is_portable = generator->purpose != FOR_HOSTS}};
    as->rules.first_vgpr = fuzz_below(draw, ADDRESS_VGPR - RANDOM_VGPR_SPAN);
    as->rules.first_sgpr = fuzz_below(draw, BASE_SGPR - RANDOM_SGPR_SPAN);
    draw->distribution = VALUES_MIXED;

    struct encoder subject = encode_random(as, test->opcode);
    bool in_sequence = generator->purpose == FOR_HOSTS && fuzz_one_in(draw, SEQUENCE_ODDS);
    switch (generator->pool.opcodes[test->opcode].class) {
    case OPCODE_MEMORY: write_access(generator, subject, in_sequence); break;
    case OPCODE_BRANCH: write_branch(generator, subject); break;
    case OPCODE_JUMP: write_jump(generator, subject); break;
    case OPCODE_FORK: write_fork(generator, subject); break;
    case OPCODE_BARRIER: write_barrier(generator, subject); break;
    case OPCODE_INDEXING: write_indexing(generator, subject); break;
    case OPCODE_CONTROL: write_control(generator, subject); break;
    default: write_plain(generator, subject, in_sequence); break;
    }
    if (!as->has_failed)
        amdgpu_plan_state(generator, draw);
    return !as->has_failed;
}
