/* The passes that serve any back end. */
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/translate/builder.h"

enum {
    /* Looking past the end of a block means decoding more code, which must have something to gain. */
    COPIES_WORTH_A_SEARCH = 3,
    MAX_OPEN_GUARDS = 32,
};

/* Liveness */

bool summarise_instruction(const struct gang *gang, struct ir_place place, const struct amdgpu_instruction *instruction,
                           struct ir_summary *summary)
{
    summary->count = instruction->count;
    for (unsigned i = 0; i < instruction->count; i++) {
        summary->ops[i] = (struct ir_op){0};
        describe_operation(&summary->ops[i], 0, instruction->features, &instruction->operations[i]);
    }
    const bool sets_mode = change_mode(&place.mode, instruction);
    const unsigned opcode = instruction->operations->opcode;
    translation *const family = amdgpu_translations[opcode];
    summary->next = (struct ir_place){place.pc + instruction->size, place.mode};
    summary->target = (struct ir_place){branch_target(place.pc, instruction), place.mode};
    summary->jumps = family == translate_branch;
    summary->falls_through = opcode != OP_S_BRANCH && family != translate_end;
    if (family == translate_end)
        return !gang->dispatch->keeps_registers;
    return !(summary->ops->effects & IR_EXITS) || sets_mode || summary->jumps || family == translate_barrier ||
           family == translate_barrier_wait;
}

static bool summarise(const void *gang, struct ir_place place, struct ir_summary *summary)
{
    struct amdgpu_instruction instruction;
    return gang_fetch(gang, place.pc, place.mode, &instruction) == FETCH_OK &&
           summarise_instruction(gang, place, &instruction, summary);
}

/* The search starts at the instruction that ends the block, if one does. */
void prove_dead_after(struct ir_dead_registers *dead, const struct ir_block *block, const struct gang *gang,
                      uint32_t last_mode)
{
    ir_prove_dead(dead, (struct ir_place){block->ops[block->count - 1].pc, last_mode}, summarise, gang);
}

/* Copies. Compilers make them to suit operand rules and packed instructions, which no back end has. */

static bool is_vgpr_copy(const struct ir_op *op)
{
    return op->opcode == IR_COPY && op->out[0].file == IR_VECTOR && op->out[0].index < MAX_VGPRS;
}

/* Lists the copies and high words that the rest of the block leaves alone, and returns the number of such copies. */
static unsigned find_unread(const struct ir_block *block, struct ir_dead_registers *unread)
{
    struct ir_registers touched = {0};
    unsigned copies = 0;
    *unread = (struct ir_dead_registers){.mask = exec_mask()};
    for (unsigned left = block->count; left && !(block->ops[left - 1].effects & IR_READS_ANY); left--) {
        const struct ir_op *op = &block->ops[left - 1];
        const struct ir_value spare = op->out[is_vgpr_copy(op) ? 0 : OUT_HIGH_WORD];
        if (spare.file == IR_VECTOR && !ir_registers_count(&touched, spare)) {
            const bool is_under_last_mask = !ir_registers_count(&touched, exec_mask());
            ir_registers_add(is_under_last_mask ? &unread->under_mask : &unread->wholly, spare);
            copies += op->opcode == IR_COPY;
        }
        for (unsigned i = 0; i < IR_OUTPUTS; i++)
            ir_registers_add(&touched, op->out[i]);
        for (unsigned i = 0; i < IR_INPUTS; i++)
            if (op->in[i].file == IR_VECTOR)
                ir_registers_add(&touched, op->in[i]);
    }
    return copies;
}

static bool has_carry(const struct ir_op *op)
{
    return kind_of(op) == IR_LANEWISE && op->out[0].file == IR_VECTOR && op->out[1].file == IR_SCALAR;
}

static void remove_copies(struct ir_block *block, const struct gang *gang, uint32_t last_mode)
{
    bool has_copies = false, has_spare_results = false;
    for (const struct ir_op *op = block->ops; op < block->ops + block->count; op++) {
        has_copies |= is_vgpr_copy(op);
        has_spare_results |= op->out[OUT_HIGH_WORD].file == IR_VECTOR || has_carry(op);
    }
    const unsigned forwarded = has_copies ? ir_propagate_copies(block) : 0;
    if (!forwarded && !has_spare_results) /* compilers leave no other dead code */
        return;
    struct ir_dead_registers dead;
    if (forwarded >= COPIES_WORTH_A_SEARCH && find_unread(block, &dead) >= COPIES_WORTH_A_SEARCH)
        prove_dead_after(&dead, block, gang, last_mode);
    else
        dead = (struct ir_dead_registers){0};
    ir_registers_add(&dead.wholly, ir_scalar(ROW_FIRST_TEMPORARY, ROW_FIRST_CONSTANT - ROW_FIRST_TEMPORARY));
    ir_registers_add(&dead.wholly, ir_vector(FIRST_VECTOR_TEMPORARY, VECTOR_TEMPORARIES));
    ir_remove_dead_code(block, &dead);
}

/* Address guards */

static bool have_one_address(const struct ir_op *a, const struct ir_op *b)
{
    const struct guard_fields first = immediate_of(a).guard, second = immediate_of(b).guard;
    return ir_same(a->in[IN_ADDRESS], b->in[IN_ADDRESS]) && ir_same(a->in[IN_BASE], b->in[IN_BASE]) &&
           first.encoding == second.encoding && first.shift == second.shift;
}

static bool spoils(const struct ir_op *op, const struct ir_op *guard)
{
    return op->effects & (IR_WRITES_ANY | EFFECT_SYNCHRONISES) || ir_writes(op, guard->in[IN_ADDRESS]) ||
           ir_writes(op, guard->in[IN_BASE]) || ir_writes(op, guard->mask);
}

/* One guard serves every access to its address until that changes. A descriptor may clip one access and not another,
 * so those to buffers share nothing. */
static void share_guards(struct ir_block *block)
{
    const struct ir_op *open[MAX_OPEN_GUARDS];
    unsigned count = 0;
    for (struct ir_op *op = block->ops; op < block->ops + block->count; op++) {
        for (unsigned i = count; i--;)
            if (spoils(op, open[i]))
                open[i] = open[--count];
        if (op->opcode != IR_GUARD || immediate_of(op).guard.encoding == ENCODING_BUFFER)
            continue;
        unsigned i = 0;
        while (i < count && !have_one_address(op, open[i]))
            i++;
        if (i < count) {
            union immediate of_access = immediate_of(op + 1);
            of_access.guard = immediate_of(open[i]).guard;
            op[1].immediate = of_access.bits;
            op->opcode = IR_NOTHING;
        } else if (count < MAX_OPEN_GUARDS) {
            open[count++] = op;
        }
    }
    ir_compact(block);
}

void optimise_block(struct ir_block *block, const struct gang *gang, uint32_t last_mode)
{
    share_guards(block);
    remove_copies(block, gang, last_mode);
}
