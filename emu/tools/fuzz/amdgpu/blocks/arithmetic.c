/* Statements that work on registers alone. */
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_COPIES = 10 };

static unsigned focused_vgpr(struct program *program)
{
    return vgpr_code(program->as.rules.first_vgpr + below(program, RANDOM_VGPRS));
}
static unsigned focused_sgpr(struct program *program)
{
    return program->as.rules.first_sgpr + below(program, RANDOM_SGPRS);
}

static void observe_mask(struct program *program, unsigned sgpr)
{
    for (unsigned half = 0; half < layout_halves(program->layout); half++)
        observe(program, sgpr + half);
}

static void observe_focus(struct program *program)
{
    for (unsigned i = 0; i < RANDOM_VGPRS; i++)
        if (!one_in(program, 4))
            observe(program, vgpr_code(program->as.rules.first_vgpr + i));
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
    choose_focus(program);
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
    choose_focus(program);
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
    choose_focus(program);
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
        unsigned unread = has_null_register(as->rules.features) ? SGPR_NULL : WORK_SGPRS;
        unsigned carry = one_in(program, 4) ? SGPR_VCC_LO : unread, input = any_input(program);
        uint32_t opcode = either(program, OP_V_MAD_U64_U32, OP_V_MAD_CO_U64_U32);
        struct encoder product = encode(as, opcode, OPERANDS(code, carry, sources[0], input, work_range(program, 2)));
        encoder_set_modifier(&product, MEMBER(clamp), one_in(program, 3));
        assemble(as, product);
        if (carry != unread)
            observe_mask(program, carry);
        observe(program, code);
        if (one_in(program, 2))
            overwrite(program, code + 1);
        return 2;
    }
    if (choice == 3 && code % 2 == 0 && opcode_pool_has(as->pool, OP_V_MOV_B64)) {
        EMIT(as, OP_V_MOV_B64, code, sources[0] == CODE_LITERAL ? CODE_LITERAL : sources[0] & ~1u);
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
    if (one_in(program, 4)) { /* the other lanes keep values from this same block */
        for (unsigned i = 0; i < count; i++)
            overwrite(program, first + i);
        toggle_lanes(program);
    }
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
    if (program->is_narrowed) {
        toggle_lanes(program);
        observe(program, first + below(program, count));
    }
}

/* Carries, lane masks and SCC, which are results that often nothing reads. */
void write_flags(struct program *program)
{
    struct assembler *as = &program->as;
    unsigned flag = one_in(program, 2) ? SGPR_VCC_LO : aligned_for_mask(program, below(program, WORK_SGPRS));
    unsigned result = any_work(program), source = any_work(program), scalar = any_scalar_input(program);
    switch (below(program, 4)) {
    case 0: EMIT(as, OP_V_ADD_CO_U32, result, flag, source, any_input(program)); break;
    case 1: EMIT(as, OP_V_ADD_CO_CI_U32, result, flag, source, any_input(program), flag); break;
    case 2: EMIT(as, OP_V_CMP_LT_U32, flag, source, any_input(program)); break;
    default:
        EMIT(as, mask_wide(program, OP_S_AND_B32, OP_S_AND_B64), flag, aligned_for_mask(program, scalar),
             any_mask(program));
        flag = one_in(program, 2) ? SOURCE_SCC : flag;
        break;
    }
    observe(program, result);
    if (flag != SOURCE_SCC && one_in(program, 3)) { /* a mask is read as one, maybe with a half that a scalar has set */
        if (one_in(program, 3))
            overwrite(program, flag + below(program, layout_halves(program->layout)));
        EMIT(as, OP_V_CNDMASK_B32, result, source, any_input(program), flag);
        observe(program, result);
    }
    retire(program, flag, flag == SOURCE_SCC ? 1 : layout_halves(program->layout));
}

/* Lanes read what other lanes have just written, maybe while some of those are off. */
void write_permutes(struct program *program)
{
    struct assembler *as = &program->as;
    choose_focus(program);
    for (unsigned count = 1 + below(program, 3); count > 0; count--) {
        write_random_or_move(program);
        if (one_in(program, 4))
            toggle_lanes(program);
        try_to_assemble(as, encode_random(as, number_list_draw(&as->pool->cross_lane, as->draw)));
        observe_last_results(program);
    }
    observe_focus(program);
}
