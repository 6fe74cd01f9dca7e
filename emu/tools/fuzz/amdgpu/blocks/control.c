/* The tree of statements: branches, loops, calls, barriers, and changes of EXEC and MODE. */
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_REPEATS = 6 };

static void write_statement(struct program *program);

static unsigned saved_sgpr(const struct program *program) { return SAVED_SGPR + 2 * program->depth; }

/* The statements within another, which run `trips` times for each time that it does. */
static void write_body(struct program *program, bool is_uniform, unsigned trips)
{
    bool was_uniform = program->is_uniform;
    program->is_uniform &= is_uniform;
    program->repeats *= trips;
    program->depth++;
    do
        write_statement(program);
    while (program->as.count < program->length && !program->as.has_failed && one_in(program, 2));
    program->depth--;
    program->repeats /= trips;
    program->is_uniform = was_uniform;
}

/* Before gfx10, v_cmpx has a destination too. */
static void compare_into_exec(struct program *program, uint32_t opcode, unsigned a, unsigned b)
{
    const struct amdgpu_row *row = &amdgpu_rows[opcode_pool_find(&program->pool, opcode)->rows[0]];
    if (amdgpu_forms[row->form].flags & ROW_EXEC)
        EMIT(&program->as, opcode, one_in(program, 2) ? SGPR_VCC_LO : SGPR_EXEC_LO, a, b);
    else
        EMIT(&program->as, opcode, a, b);
}

/* Leaves the EXEC from before in an SGPR. */
static void narrow_exec(struct program *program, unsigned saved)
{
    struct assembler *as = &program->as;
    unsigned mask = any_mask(program), lanes = constant_code(2 + below(program, 2));
    switch (below(program, program->layout->wave_size == 64 ? 5 : 4)) {
    case 0:
        move_mask(program, saved, SGPR_EXEC_LO);
        compare_into_exec(program, OP_V_CMPX_GT_U32, lanes, vgpr_code(LANE_TRIPS_VGPR));
        break;
    case 1:
        move_mask(program, saved, SGPR_EXEC_LO);
        EMIT(as, mask_wide(program, OP_S_AND_B32, OP_S_AND_B64), SGPR_EXEC_LO, SGPR_EXEC_LO, mask);
        break;
    case 4: /* one half alone */
        move_mask(program, saved, SGPR_EXEC_LO);
        EMIT(as, OP_S_MOV_B32, SGPR_EXEC_LO + below(program, MAX_HALVES), constant_code(0));
        break;
    default: EMIT(as, mask_wide(program, OP_S_AND_SAVEEXEC_B32, OP_S_AND_SAVEEXEC_B64), saved, mask); break;
    }
}

static void widen_exec(struct program *program, unsigned saved)
{
    if (one_in(program, 2))
        EMIT(&program->as, mask_wide(program, OP_S_OR_B32, OP_S_OR_B64), SGPR_EXEC_LO, SGPR_EXEC_LO, saved);
    else
        move_mask(program, SGPR_EXEC_LO, saved);
}

void toggle_lanes(struct program *program)
{
    (program->is_narrowed ? widen_exec : narrow_exec)(program, FULL_EXEC_SGPR);
    program->is_narrowed = !program->is_narrowed;
}

static uint32_t write_condition(struct program *program)
{
    if (one_in(program, 4))
        return assemble_conditional_branch(&program->as);
    unsigned mask = any_mask(program);
    EMIT(&program->as, OP_S_BITCMP1_B32, mask, constant_code(below(program, WAVE_LANES)));
    return assemble_branch(&program->as, one_in(program, 2) ? OP_S_CBRANCH_SCC0 : OP_S_CBRANCH_SCC1);
}

/* What is skipped may lie on either path of the condition. */
uint32_t write_skip(struct program *program)
{
    uint32_t taken = write_condition(program);
    if (!one_in(program, 3))
        return taken;
    uint32_t skip = assemble_branch(&program->as, OP_S_BRANCH);
    assemble_label(&program->as, taken);
    return skip;
}

static void write_barrier(struct program *program)
{
    struct assembler *as = &program->as;
    if (opcode_pool_has(as->pool, OP_S_BARRIER)) {
        assemble_immediate(as, OP_S_BARRIER, 0);
        return;
    }
    EMIT(as, OP_S_BARRIER_SIGNAL, CODE_INLINE_MINUS_ONE);
    if (one_in(program, 4))
        observe(program, any_input(program));
    assemble_immediate(as, OP_S_BARRIER_WAIT, WORKGROUP_BARRIER);
}

/* For assemble_label, like a branch. */
static uint32_t assemble_call(struct program *program, unsigned return_sgpr)
{
    enum { ADD_AND_BRANCH_BYTES = 8 };
    struct assembler *as = &program->as;
    uint32_t call = either(program, OP_S_CALL_B64, OP_S_CALL_I64);
    if (opcode_pool_has(as->pool, call)) {
        EMIT(as, call, return_sgpr);
        return as->test->code_size;
    }
    EMIT(as, OP_S_GETPC_B64, return_sgpr);
    EMIT(as, OP_S_ADD_U32, return_sgpr, return_sgpr, constant_code(ADD_AND_BRANCH_BYTES));
    return assemble_branch(as, OP_S_BRANCH);
}

/* A function lies in line, and its return comes back to a branch over it. */
uint32_t enter_function(struct program *program, unsigned return_sgpr)
{
    uint32_t call = assemble_call(program, return_sgpr), over = assemble_branch(&program->as, OP_S_BRANCH);
    assemble_label(&program->as, call);
    return over;
}

void leave_function(struct program *program, unsigned return_sgpr, uint32_t function)
{
    EMIT(&program->as, either(program, OP_S_SETPC_B64, OP_S_SET_PC_I64), return_sgpr);
    assemble_label(&program->as, function);
}

void end_basic_block(struct program *program)
{
    if (program->is_straight)
        return;
    unsigned choice = below(program, 8);
    if (choice == 0)
        leave_function(program, RETURN_SGPR, enter_function(program, RETURN_SGPR));
    else if (choice <= 2 && program->is_uniform)
        write_barrier(program);
    else if (choice <= 4)
        assemble_branch(&program->as, OP_S_BRANCH);
    else
        assemble_conditional_branch(&program->as);
}

/* Waves come from two places, so they meet in the function and part at its return. */
static void write_call(struct program *program)
{
    struct assembler *as = &program->as;
    uint32_t skip = write_skip(program), first_call = assemble_call(program, saved_sgpr(program));
    observe(program, any_input(program));
    uint32_t end = assemble_branch(as, OP_S_BRANCH);
    assemble_label(as, skip);
    uint32_t function = enter_function(program, saved_sgpr(program));
    assemble_label(as, first_call);
    write_body(program, true, 1);
    leave_function(program, saved_sgpr(program), function);
    assemble_label(as, end);
}

static void write_wave_if(struct program *program)
{
    struct assembler *as = &program->as;
    uint32_t skip = write_skip(program);
    write_body(program, false, 1);
    if (one_in(program, 8)) {
        write_results(program);
        assemble_immediate(as, OP_S_ENDPGM, 0);
    } else if (one_in(program, 2)) {
        uint32_t over_else = assemble_branch(as, OP_S_BRANCH);
        assemble_label(as, skip);
        write_body(program, false, 1);
        skip = over_else;
    }
    assemble_label(as, skip);
}

static void write_masked_body(struct program *program)
{
    if (one_in(program, 2)) {
        write_body(program, true, 1);
        return;
    }
    uint32_t skip = assemble_branch(&program->as, OP_S_CBRANCH_EXECZ);
    write_body(program, false, 1);
    assemble_label(&program->as, skip);
}

static void write_lane_if(struct program *program)
{
    unsigned saved = saved_sgpr(program);
    narrow_exec(program, saved);
    write_masked_body(program);
    if (one_in(program, 2)) {
        EMIT(&program->as, mask_wide(program, OP_S_AND_NOT1_B32, OP_S_AND_NOT1_B64), SGPR_EXEC_LO, saved, SGPR_EXEC_LO);
        write_masked_body(program);
    }
    widen_exec(program, saved);
}

/* Some waves are left with no lane, and so skip scalar work. */
static void write_scalar_if(struct program *program)
{
    struct assembler *as = &program->as;
    unsigned saved = saved_sgpr(program), result = below(program, WORK_SGPRS);
    move_mask(program, saved, SGPR_EXEC_LO);
    compare_into_exec(program, OP_V_CMPX_LT_U32, WAVE_TRIPS_SGPR, vgpr_code(LANE_TRIPS_VGPR));
    uint32_t skip = assemble_branch(as, OP_S_CBRANCH_EXECZ);
    EMIT(as, OP_S_MOV_B32, result, any_scalar_input(program));
    assemble_label(as, skip);
    widen_exec(program, saved);
    observe(program, result);
}

/* A loop's counter has a bit for each trip. */
static void write_wave_loop(struct program *program)
{
    struct assembler *as = &program->as;
    unsigned counter = saved_sgpr(program), trips = 2 + below(program, MAX_TRIPS - 1);
    bool is_uniform = trips < MAX_TRIPS || one_in(program, 2);
    EMIT(as, OP_S_MOV_B32, counter, is_uniform ? constant_code(low_bits(trips)) : WAVE_TRIPS_SGPR);
    uint32_t head = as->test->code_size;
    write_body(program, is_uniform, trips);
    if (one_in(program, 2))
        move_pointer(program, any_readable_pointer(program));
    EMIT(as, OP_S_LSHR_B32, counter, counter, constant_code(1));
    assemble_branch_back(as, OP_S_CBRANCH_SCC1, head);
}

static void write_lane_loop(struct program *program)
{
    struct assembler *as = &program->as;
    unsigned saved = saved_sgpr(program), counter = vgpr_code(COUNTER_VGPR + program->depth);
    move_mask(program, saved, SGPR_EXEC_LO);
    EMIT(as, OP_V_MOV_B32, counter, vgpr_code(LANE_TRIPS_VGPR));
    uint32_t head = as->test->code_size;
    write_body(program, false, MAX_TRIPS);
    EMIT(as, OP_V_LSHRREV_B32, counter, constant_code(1), counter);
    compare_into_exec(program, OP_V_CMPX_LT_U32, constant_code(0), counter);
    assemble_branch_back(as, OP_S_CBRANCH_EXECNZ, head);
    widen_exec(program, saved);
}

/* Waves that take their mode from a register, or do not get the old one back, no longer share one. */
static void write_other_mode(struct program *program)
{
    enum { FLOAT_MODE = HWREG_MODE | (FLOAT_MODE_BITS - 1) << HWREG_WIDTH_SHIFT };
    struct assembler *as = &program->as;
    unsigned saved = saved_sgpr(program);
    assemble(as, with_immediate(encode(as, OP_S_GETREG_B32, OPERANDS(saved)), FLOAT_MODE));
    switch (opcode_pool_has(as->pool, OP_S_ROUND_MODE) ? below(program, 4) : 2 + below(program, 2)) {
    case 0: assemble_immediate(as, OP_S_ROUND_MODE, below(program, 16)); break;
    case 1: assemble_immediate(as, OP_S_DENORM_MODE, below(program, 16)); break;
    case 2: assemble(as, with_immediate(encode(as, OP_S_SETREG_IMM32_B32, OPERANDS(CODE_LITERAL)), FLOAT_MODE)); break;
    default: assemble(as, with_immediate(encode(as, OP_S_SETREG_B32, OPERANDS(any_mask(program))), FLOAT_MODE)); break;
    }
    if (as->rules.features->vgpr_msb) { /* s_setreg writes those bits too, and hides the next instruction's */
        assemble_immediate(as, OP_S_NOP, 0);
        assemble_immediate(as, OP_S_SET_VGPR_MSB, 0);
    }
    write_body(program, true, 1);
    if (!one_in(program, 8))
        assemble(as, with_immediate(encode(as, OP_S_SETREG_B32, OPERANDS(saved)), FLOAT_MODE));
}

/* Waves store, read what their neighbours have stored, and store again once those have read. Some first go through code
 * that lies after all this, so that the others reach the barrier without them. */
static void write_exchange(struct program *program)
{
    struct assembler *as = &program->as;
    uint32_t detour = write_condition(program);
    fill_window(program);
    write_barrier(program);
    program->is_exchanging = true;
    write_accesses(program);
    if (one_in(program, 2))
        write_body(program, true, 1);
    program->is_exchanging = false;
    write_barrier(program);
    fill_window(program);

    uint32_t end = assemble_branch(as, OP_S_BRANCH);
    assemble_label(as, detour);
    observe(program, any_input(program));
    assemble_branch_back(as, OP_S_BRANCH, detour);
    assemble_label(as, end);
}

static statement *choose_statement(struct program *program)
{
    static statement *const simple[] = {write_arithmetic, write_arithmetic,  write_copies,      write_copies,
                                        write_copies,     write_dot_product, write_dot_product, write_dot_product,
                                        write_tile,       write_tile,        write_accesses,    write_accesses,
                                        write_flags,      write_permutes};
    static statement *const compound[] = {write_wave_if,   write_wave_if,   write_lane_if, write_wave_loop,
                                          write_wave_loop, write_lane_loop, write_call,    write_other_mode,
                                          write_exchange,  write_exchange};
    if (program->as.draw->is_for_compiler && one_in(program, 3))
        return !program->is_straight && program->depth < MAX_DEPTH && one_in(program, 8) ? write_scalar_if
                                                                                         : write_indexing;
    if (!program->is_straight && program->depth < MAX_DEPTH && one_in(program, 3 + program->depth)) {
        statement *chosen = DRAW_FROM(program->as.draw, compound);
        bool is_loop = chosen == write_wave_loop || chosen == write_lane_loop;
        if (is_loop ? program->repeats * MAX_TRIPS <= MAX_REPEATS
                    : chosen != write_exchange || (program->is_uniform && !program->is_exchanging))
            return chosen;
    }
    if (program->as.rules.features->vgpr_msb && one_in(program, 12))
        return write_high_registers;
    bool runs_once = program->layout->setting * program->repeats == 1; /* the reference is slow at matrices */
    return runs_once && program->pool.matrix.count && one_in(program, 32) ? write_matrix
                                                                          : DRAW_FROM(program->as.draw, simple);
}

static void write_statement(struct program *program)
{
    if (program->as.rules.features->m0_limits_lds && !one_in(program, 8))
        EMIT(&program->as, OP_S_MOV_B32, SGPR_M0, one_in(program, 8) ? any_mask(program) : CODE_INLINE_MINUS_ONE);
    choose_statement(program)(program);
    if (program->is_narrowed)
        toggle_lanes(program);
}

void write_program(struct program *program)
{
    program->as.protected_sgpr =
        ir_scalar(SGPR_EXEC_LO, layout_halves(program->layout)); /* a random value would soon leave no lane on */
    program->depth = 0;
    program->repeats = 1;
    program->is_uniform = true;
    program->is_exchanging = program->is_narrowed = false;
    while (program->as.count < program->length && !program->as.has_failed)
        write_statement(program);
    if (program->layout->setting == 1 && one_in(program, 8))
        write_overrun(program);
    write_results(program);
}
