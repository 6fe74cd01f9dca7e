/* Statements about registers: which hold copies, and which are dead. */
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_COPIES = 10, MAX_RELATIVE = 3, ATTEMPTS = 8 };

void observe(struct program *program, unsigned code)
{
    EMIT(&program->as, OP_V_XAD_U32, vgpr_code(CHECKSUM_VGPR), vgpr_code(CHECKSUM_VGPR), code, any_input(program));
}

static void observe_operand(struct program *program, const struct amdgpu_operand *operand)
{
    for (unsigned i = 0; i < operand->count && (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_SGPR); i++)
        observe(program, operand->kind == OPERAND_VGPR ? vgpr_code(operand->index + i) : operand->index + i);
}

static void observe_last_results(struct program *program)
{
    if (program->as.has_failed)
        return;
    const struct amdgpu_instruction *last = &program->instructions[program->as.count - 1];
    for (unsigned i = 0; i < last->count; i++) {
        observe_operand(program, &last->operations[i].dst);
        observe_operand(program, &last->operations[i].sdst);
    }
}

/* Random instructions will name this VGPR and the next few. */
static void focus_on(struct program *program, unsigned code)
{
    program->as.rules.first_vgpr = code - CODE_VGPR;
    program->as.rules.first_sgpr = below(program, WORK_SGPRS - RANDOM_SGPRS);
}

static unsigned focused_vgpr(struct program *program)
{
    return vgpr_code(program->as.rules.first_vgpr + below(program, RANDOM_VGPRS));
}
static unsigned focused_sgpr(struct program *program)
{
    return program->as.rules.first_sgpr + below(program, RANDOM_SGPRS);
}

static void observe_focus(struct program *program)
{
    for (unsigned i = 0; i < RANDOM_VGPRS; i++)
        if (!one_in(program, 4))
            observe(program, vgpr_code(program->as.rules.first_vgpr + i));
}

/* Any instruction at all, with a VGPR as the given operand if it can have one there. */
static void write_random_with(struct program *program, size_t member, unsigned code)
{
    struct assembler *as = &program->as;
    focus_on(program, work_range(program, RANDOM_VGPRS));
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct encoder encoder = encode_random(as, number_list_draw(&as->pool->plain, as->draw));
        if (encoder_takes_vgpr(&encoder, member)) {
            encoder_set_operand(&encoder, member, code);
            if (try_to_assemble(as, encoder))
                return;
        }
    }
}

/* Makes a register's value count, often in a way that an optimiser could overlook. */
static void use(struct program *program, unsigned code)
{
    struct assembler *as = &program->as;
    unsigned distance = below(program, MAX_RELATIVE + 1);
    switch (code >= vgpr_code(MAX_RELATIVE) ? below(program, 8) : UINT32_MAX) {
    case 0:
    case 4:
        EMIT(as, OP_S_MOV_B32, SGPR_M0, constant_code(distance));
        EMIT(as, OP_V_MOVRELS_B32, vgpr_code(SPARE_VGPR), code - distance);
        break;
    case 1: EMIT(as, OP_V_READLANE_B32, SGPR_M0, code, constant_code(below(program, WAVE_LANES))); break;
    case 2: store_vgpr(program, code); return;
    case 3: write_random_with(program, MEMBER(src) + distance % 3 * sizeof(struct amdgpu_operand), code); break;
    default: observe(program, code); return;
    }
    observe_last_results(program);
}

static void overwrite(struct program *program, unsigned code)
{
    struct assembler *as = &program->as;
    if (code == SOURCE_SCC)
        EMIT(as, OP_S_BITCMP1_B32, any_mask(program), constant_code(0));
    else if (code < CODE_VGPR)
        EMIT(as, OP_S_MOV_B32, code, any_scalar_input(program));
    else if (one_in(program, 2))
        EMIT(as, OP_V_MOV_B32, code, any_input(program));
    else
        EMIT(as, OP_V_MUL_F32, code, CODE_INLINE_HALF, any_input(program));
}

static void overwrite_conditionally(struct program *program, unsigned sgpr)
{
    if (one_in(program, 2))
        EMIT(&program->as, OP_S_CMOV_B32, sgpr, any_scalar_input(program));
    else /* as a lane mask */
        EMIT(&program->as, OP_V_CMP_LT_U32, sgpr, any_work(program), vgpr_code(INPUT_VGPR));
}

/* The lanes are off on all paths, or only on one that joins the other before the write. */
static void overwrite_some_lanes(struct program *program, unsigned code)
{
    if (program->is_straight || program->is_narrowed || one_in(program, 2)) {
        toggle_lanes(program);
    } else {
        EMIT(&program->as, OP_S_MOV_B32, FULL_EXEC_SGPR, SGPR_EXEC_LO);
        uint32_t skip = write_skip(program);
        toggle_lanes(program);
        assemble_label(&program->as, skip);
    }
    overwrite(program, code);
    toggle_lanes(program);
}

/* Likewise. */
static void overwrite_in_other_bank(struct program *program, unsigned code)
{
    uint32_t skip = program->is_straight || one_in(program, 2) ? 0 : write_skip(program);
    assemble_immediate(&program->as, OP_S_SET_VGPR_MSB, 1 << 2 * MSB_DST);
    if (skip)
        assemble_label(&program->as, skip);
    overwrite(program, code);
    assemble_immediate(&program->as, OP_S_SET_VGPR_MSB, 0);
}

/* By an instruction that does not have the register as its destination. */
static void overwrite_covertly(struct program *program, unsigned code)
{
    if (code == vgpr_code(0) || one_in(program, 2)) {
        EMIT(&program->as, OP_V_SWAP_B32, any_work(program), code);
        return;
    }
    EMIT(&program->as, OP_S_MOV_B32, SGPR_M0, constant_code(1));
    EMIT(&program->as, OP_V_MOVRELD_B32, code - 1, any_input(program));
}

/* So that an optimiser could mistake what is left of the old value: on one path, in some lanes, or in some bits. */
static void overwrite_subtly(struct program *program, unsigned code)
{
    if (!program->is_straight && one_in(program, code < CODE_VGPR ? 2 : 4)) {
        uint32_t skip = write_skip(program);
        overwrite(program, code);
        assemble_label(&program->as, skip);
        return;
    }
    if (code < CODE_VGPR) {
        if (code != SOURCE_SCC && one_in(program, 2))
            overwrite_conditionally(program, code);
        return;
    }
    switch (below(program, program->as.rules.features->vgpr_msb ? 9 : 7)) {
    case 0:
    case 1: overwrite_some_lanes(program, code); break;
    case 2: overwrite_covertly(program, code); break;
    case 3: load_half(program, code); break;
    case 4: {
        uint32_t opcode = one_in(program, 2) ? OP_V_MOV_B16 : OP_V_CVT_F16_F32;
        EMIT(&program->as, opcode, code, any_input(program));
        break;
    }
    case 5: write_random_with(program, MEMBER(dst), code); break;
    case 6: break;
    default: overwrite_in_other_bank(program, code); break;
    }
}

void retire(struct program *program, unsigned first_code, unsigned count)
{
    unsigned survivors[] = {below(program, count + count / 2), UINT32_MAX};
    survivors[1] = one_in(program, 2) ? below(program, count) : UINT32_MAX;
    bool leaves_the_dead = program->discards_registers && one_in(program, 3);
    for (unsigned boundaries = (below(program, 5) + 1) / 2; boundaries > 0; boundaries--)
        end_basic_block(program);
    for (unsigned i = 0; i < count && !leaves_the_dead; i++)
        if (i != survivors[0] && i != survivors[1])
            overwrite(program, first_code + i);
    for (unsigned i = 0; i < ARRAY_LEN(survivors); i++) {
        if (survivors[i] >= count)
            continue;
        overwrite_subtly(program, first_code + survivors[i]);
        if (!one_in(program, 4)) /* or else it may live to the end */
            use(program, first_code + survivors[i]);
        if (one_in(program, 2))
            overwrite(program, first_code + survivors[i]);
    }
}

void interfere(struct program *program, unsigned first_code, unsigned count)
{
    unsigned code = first_code + below(program, count);
    switch (below(program, 13)) {
    case 0:
    case 1: toggle_lanes(program); break;
    case 2:
    case 3:
    case 4: overwrite_loaded(program); break;
    case 5: move_pointer(program, program->last_load.pointer); break;
    case 6: overwrite(program, code); break;
    case 7: overwrite_subtly(program, code); break;
    case 8:
    case 9:
    case 11: use(program, code); break;
    case 10: end_basic_block(program); break;
    default: assemble_immediate(&program->as, one_in(program, 2) ? OP_S_NOP : OP_S_DELAY_ALU, 0); break;
    }
}

static void write_random_or_move(struct program *program)
{
    unsigned vgpr = focused_vgpr(program), sgpr = focused_sgpr(program);
    switch (below(program, 8)) {
    case 0:
    case 1: EMIT(&program->as, OP_V_MOV_B32, vgpr, focused_vgpr(program)); break;
    case 2: EMIT(&program->as, OP_V_MOV_B32, vgpr, sgpr); break;
    case 3: EMIT(&program->as, OP_S_MOV_B32, sgpr, one_in(program, 2) ? CODE_LITERAL : focused_sgpr(program)); break;
    default: assemble_random(&program->as); break;
    }
}

void write_arithmetic(struct program *program)
{
    focus_on(program, work_range(program, RANDOM_VGPRS));
    for (unsigned count = 4 + below(program, 12); count > 0; count--) {
        write_random_or_move(program);
        if (one_in(program, 4))
            observe_last_results(program);
    }
    observe_focus(program);
}

void write_matrix(struct program *program)
{
    struct assembler *as = &program->as;
    focus_on(program, work_range(program, RANDOM_VGPRS));
    uint32_t opcode = number_list_draw(&as->pool->matrix, as->draw);
    write_random_or_move(program);
    for (unsigned count = 1 + below(program, 3); count > 0; count--)
        try_to_assemble(as, encode_random(as, opcode));
    observe_last_results(program);
}

/* The same numbers name registers in two banks, as s_set_vgpr_msb chooses for each operand. */
void write_high_registers(struct program *program)
{
    enum { LOW_BIT_OF_EACH_FIELD = 0x55 };
    struct assembler *as = &program->as;
    unsigned bank = 1 + below(program, 3);
    focus_on(program, work_range(program, RANDOM_VGPRS));
    for (unsigned count = 4 + below(program, 8); count > 0; count--) {
        if (one_in(program, 2))
            assemble_immediate(as, OP_S_SET_VGPR_MSB, (fuzz_bits(as->draw) & LOW_BIT_OF_EACH_FIELD) * bank);
        write_random_or_move(program);
    }
    assemble_immediate(as, OP_S_SET_VGPR_MSB, bank << 2 * MSB_SRC1);
    observe_focus(program);
    assemble_immediate(as, OP_S_SET_VGPR_MSB, 0);
    observe_focus(program);
}

static unsigned any_source(struct program *program, unsigned near_code)
{
    switch (below(program, 8)) {
    case 0: return any_scalar_input(program);
    case 1: return below(program, WORK_SGPRS);
    case 2: return one_in(program, 2) ? CODE_LITERAL : CODE_INLINE_HALF + below(program, 8);
    case 3: return near_code;
    case 4: return any_input(program);
    default: return any_work(program);
    }
}

/* Gives values to one or two registers, and returns how many. */
static unsigned write_copy(struct program *program, unsigned code, const unsigned sources[2], bool has_room_for_two)
{
    struct assembler *as = &program->as;
    unsigned choice = has_room_for_two ? below(program, 8) : UINT32_MAX;
    if (choice <= 1 &&
        try_to_assemble_pair(as, OP_V_DUAL_MOV_B32, OPERANDS(code, sources[0]), OPERANDS(code + 1, sources[1])))
        return 2;
    if (choice == 2 && code % 2 == 0) { /* a product whose high word may be dead */
        unsigned carry = one_in(program, 4) ? SGPR_VCC_LO : SGPR_NULL, input = any_input(program);
        EMIT(as, opcode_pool_has(as->pool, OP_V_MAD_U64_U32) ? OP_V_MAD_U64_U32 : OP_V_MAD_CO_U64_U32, code, carry,
             sources[0], input, work_range(program, 2));
        if (carry != SGPR_NULL)
            observe(program, carry);
        observe(program, code);
        return 2;
    }
    if (choice == 3 && code % 2 == 0 && opcode_pool_has(as->pool, OP_V_MOV_B64)) {
        EMIT(as, OP_V_MOV_B64, code, sources[0] & ~1u);
        return 2;
    }
    EMIT(as, OP_V_MOV_B32, code, sources[0]);
    return 1;
}

/* Moves, readers that could take the originals, and then the end of the copies' lives. */
void write_copies(struct program *program)
{
    unsigned count = 3 + below(program, MAX_COPIES - 2), first = work_range(program, count), sources[MAX_COPIES + 1];
    for (unsigned i = 0; i <= count; i++)
        sources[i] = any_source(program, first + below(program, count));
    if (one_in(program, 4)) /* in a loop, this reads the last trip's */
        observe(program, first + below(program, count));
    if (one_in(program, 6))
        toggle_lanes(program);
    for (unsigned i = 0; i < count;)
        i += write_copy(program, first + i, &sources[i], i + 1 < count);
    if (program->is_narrowed && one_in(program, 2))
        toggle_lanes(program);
    for (unsigned i = 0; i < count; i++) {
        bool is_work = sources[i] < WORK_SGPRS || (sources[i] >= CODE_VGPR && sources[i] < vgpr_code(WORK_VGPRS));
        if (is_work && one_in(program, 5))
            (one_in(program, 2) ? overwrite : overwrite_subtly)(program, sources[i]);
        if (one_in(program, 12))
            interfere(program, first, count);
        (one_in(program, 4) ? use : observe)(program, first + i);
    }
    retire(program, first, count);
}

/* Carries, lane masks and SCC, which are results that often nothing reads. */
void write_flags(struct program *program)
{
    struct assembler *as = &program->as;
    unsigned flag = one_in(program, 2) ? SGPR_VCC_LO : below(program, WORK_SGPRS);
    unsigned result = any_work(program), source = any_work(program), scalar = any_scalar_input(program);
    switch (below(program, 4)) {
    case 0: EMIT(as, OP_V_ADD_CO_U32, result, flag, source, any_input(program)); break;
    case 1: EMIT(as, OP_V_ADD_CO_CI_U32, result, flag, source, any_input(program), flag); break;
    case 2: EMIT(as, OP_V_CMP_LT_U32, flag, source, any_input(program)); break;
    default:
        EMIT(as, OP_S_AND_B32, flag, scalar, any_mask(program));
        flag = one_in(program, 2) ? SOURCE_SCC : flag;
        break;
    }
    observe(program, result);
    retire(program, flag, 1);
}
