/* Ways to read a register and to end its life, of which many could mislead an analysis of liveness. */
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_RELATIVE = 3, ATTEMPTS = 8 };

void observe(struct program *program, unsigned code)
{
    const unsigned checksum = vgpr_code(CHECKSUM_VGPR);
    if (code >= CODE_AGPR) {
        EMIT(&program->as, OP_V_ACCVGPR_READ_B32, vgpr_code(SPARE_VGPR), code);
        code = vgpr_code(SPARE_VGPR);
    }
    EMIT(&program->as, either(program, OP_V_XAD_U32, OP_V_SAD_U32), checksum, checksum, code, any_input(program));
}

void move_relative(struct program *program, unsigned to, unsigned from, unsigned distance, bool moves_source)
{
    enum { INDEXES_SRC0 = 1, INDEXES_DST = 8 };
    struct assembler *as = &program->as;
    bool has_both = opcode_pool_has(as->pool, OP_V_MOVRELS_B32) && opcode_pool_has(as->pool, OP_S_SET_GPR_IDX_ON);
    if (has_both ? one_in(program, 2) : opcode_pool_has(as->pool, OP_V_MOVRELS_B32)) {
        EMIT(as, OP_S_MOV_B32, SGPR_M0, constant_code(distance));
        EMIT(as, moves_source ? OP_V_MOVRELS_B32 : OP_V_MOVRELD_B32, to, from);
        return;
    }
    assemble(as, with_immediate(encode(as, OP_S_SET_GPR_IDX_ON, OPERANDS(constant_code(distance))),
                                moves_source ? INDEXES_SRC0 : INDEXES_DST));
    EMIT(as, OP_V_MOV_B32, to, from);
    assemble_immediate(as, OP_S_SET_GPR_IDX_OFF, 0);
}

void swap_vgprs(struct program *program, unsigned first, unsigned second)
{
    if (opcode_pool_has(&program->pool, OP_V_SWAP_B32))
        EMIT(&program->as, OP_V_SWAP_B32, first, second);
    else
        EMIT(&program->as, OP_V_MOV_B32, second, first);
}

static void observe_operand(struct program *program, const struct amdgpu_operand *operand)
{
    for (unsigned i = 0; i < operand->count && (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_SGPR); i++)
        observe(program, operand->kind == OPERAND_VGPR ? vgpr_code(operand->index + i) : operand->index + i);
}

void observe_last_results(struct program *program)
{
    if (program->as.has_failed)
        return;
    const struct amdgpu_instruction *last = &program->instructions[program->as.count - 1];
    for (unsigned i = 0; i < last->count; i++) {
        observe_operand(program, &last->operations[i].dst);
        observe_operand(program, &last->operations[i].sdst);
    }
}

/* Any instruction at all, with a VGPR as the given operand if it can have one there. */
static void write_random_with(struct program *program, size_t member, unsigned code)
{
    struct assembler *as = &program->as;
    choose_focus(program);
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct encoder encoder = encode_random(as, number_list_draw(&as->pool->plain, as->draw));
        if (encoder_takes_vgpr(&encoder, member)) {
            encoder_set_operand(&encoder, member, code);
            if (try_to_assemble(as, encoder))
                return;
        }
    }
}

static void move_with_dpp(struct program *program, unsigned to, unsigned from)
{
    struct encoder encoder = encode(&program->as, OP_V_MOV_B32, OPERANDS(to, from));
    encoder_draw_dpp(&encoder, from, program->as.draw);
    assemble(&program->as, encoder);
}

static void observe_in_function(struct program *program, unsigned code)
{
    uint32_t function = enter_function(program, RETURN_SGPR);
    observe(program, code);
    leave_function(program, RETURN_SGPR, function);
}

void use(struct program *program, unsigned code)
{
    struct assembler *as = &program->as;
    unsigned distance = below(program, MAX_RELATIVE + 1);
    switch (code >= vgpr_code(MAX_RELATIVE) ? below(program, 10) : UINT32_MAX) {
    case 0:
    case 1:
        move_relative(program, vgpr_code(SPARE_VGPR), code - distance, distance, true);
        observe(program, vgpr_code(SPARE_VGPR));
        return;
    case 2:
        EMIT(as, OP_V_READLANE_B32, SGPR_M0, code, constant_code(below(program, program->layout->wave_size)));
        break;
    case 3: store_vgpr(program, code); return;
    case 4: write_random_with(program, MEMBER(src) + distance % 3 * sizeof(struct amdgpu_operand), code); break;
    case 5: move_with_dpp(program, vgpr_code(SPARE_VGPR), code); break;
    case 6: (program->is_straight ? observe : observe_in_function)(program, code); return;
    default: observe(program, code); return;
    }
    observe_last_results(program);
}

void overwrite(struct program *program, unsigned code)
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
        EMIT(&program->as, OP_V_CMP_LT_U32, aligned_for_mask(program, sgpr), any_work(program), vgpr_code(INPUT_VGPR));
}

/* The path that was not skipped falls through to the other, or also comes by a branch. */
static void join(struct program *program, uint32_t skip)
{
    if (!one_in(program, 4))
        assemble_branch(&program->as, OP_S_BRANCH);
    assemble_label(&program->as, skip);
}

/* The lanes are off on all paths, or only on one that joins the other before the write. */
static void overwrite_some_lanes(struct program *program, unsigned code)
{
    if (program->is_straight || program->is_narrowed || one_in(program, 2)) {
        toggle_lanes(program);
    } else {
        move_mask(program, FULL_EXEC_SGPR, SGPR_EXEC_LO);
        uint32_t skip = write_skip(program);
        toggle_lanes(program);
        join(program, skip);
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
        join(program, skip);
    overwrite(program, code);
    assemble_immediate(&program->as, OP_S_SET_VGPR_MSB, 0);
}

/* By an instruction that does not have the register as its destination. */
static void overwrite_covertly(struct program *program, unsigned code)
{
    if (code == vgpr_code(0) || one_in(program, 2))
        swap_vgprs(program, any_work(program), code);
    else
        move_relative(program, code - 1, any_input(program), 1, false);
}

void overwrite_subtly(struct program *program, unsigned code)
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
    switch (below(program, program->as.rules.features->vgpr_msb ? 10 : 8)) {
    case 0:
    case 1: overwrite_some_lanes(program, code); break;
    case 2: overwrite_covertly(program, code); break;
    case 3: load_half(program, code); break;
    case 4: {
        uint32_t opcode = one_in(program, 2) ? either(program, OP_V_MOV_B16, OP_V_FLOOR_F16) : OP_V_CVT_F16_F32;
        EMIT(&program->as, opcode, code, any_input(program));
        break;
    }
    case 5: write_random_with(program, MEMBER(dst), code); break;
    case 6: move_with_dpp(program, code, any_input(program)); break;
    case 7: break;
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
    switch (below(program, 14)) {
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
    case 10: use(program, code); break;
    case 11: end_basic_block(program); break;
    case 12: move_with_dpp(program, code, any_input(program)); break;
    default:
        assemble_immediate(&program->as, one_in(program, 2) ? OP_S_NOP : either(program, OP_S_DELAY_ALU, OP_S_WAITCNT),
                           0);
        break;
    }
}
