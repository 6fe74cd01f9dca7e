/* Dense kernels load values only to multiply them once. Such a load may leave its registers unwritten, and the FMA
 * chains read memory in their place. This finds the loads for which nothing could tell. */
#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "emu/amdgpu/opcodes/memory.h"

enum {
    MAX_READS_OF_A_DWORD = 2, /* beyond that, a register is the cheaper place */
    READS_WORTH_A_SEARCH = 4,
    NOT_FOLDED = UINT16_MAX,
};

/* Loads are named by their positions, which count from 1. */
struct folding {
    struct ir_op *ops;
    uint16_t load_in[IR_VECTORS];           /* whose value each register holds, or 0 */
    uint16_t reads[MAX_BLOCK_OPS + 1];      /* of each load's values, as factors; or NOT_FOLDED */
    uint16_t load_of[MAX_BLOCK_OPS + 1][2]; /* each operation's factors */
    unsigned latest_store;                  /* memory still holds what the loads after it have read */
    unsigned latest_refusal;                /* of all the loads whose values were then in registers */
};

static bool is_foldable(const struct ir_op *op)
{
    if (op->opcode != IR_ACCESS || op->effects & EFFECT_POLLS)
        return false;
    const struct memory_opcode *opcode = memory_of(operation_of(op)->opcode);
    return opcode->action == ACTION_LOAD && opcode->bits >= 32;
}

static void refuse(struct folding *folding, struct ir_value value)
{
    for (unsigned i = 0; value.file == IR_VECTOR && i < value.count; i++)
        folding->reads[folding->load_in[value.index + i]] = NOT_FOLDED;
}

/* Refuses the loads whose values are in registers. */
static void refuse_all(struct folding *folding, unsigned position)
{
    for (unsigned load = folding->latest_refusal + 1; load <= position; load++)
        if (folding->reads[load] != NOT_FOLDED)
            refuse(folding, folding->ops[load - 1].out[0]);
    folding->latest_refusal = position;
}

static void pass_over(struct folding *folding, unsigned position)
{
    const struct ir_op *op = &folding->ops[position - 1];
    const unsigned factors = is_chainable(op) ? 2 : 0;
    folding->reads[position] = is_foldable(op) ? 0 : NOT_FOLDED;
    folding->load_of[position][0] = folding->load_of[position][1] = 0;
    for (unsigned i = 0; i < IR_INPUTS; i++) {
        const unsigned load = i < factors && op->in[i].file == IR_VECTOR ? folding->load_in[op->in[i].index] : 0;
        if (load > folding->latest_store && folding->reads[load] != NOT_FOLDED) {
            folding->load_of[position][i] = (uint16_t)load;
            folding->reads[load]++;
        } else {
            refuse(folding, op->in[i]);
        }
    }
    /* After a change of EXEC, a write would leave some lanes as they were loaded. */
    if (op->effects & (IR_READS_ANY | IR_WRITES_ANY) || ir_writes(op, exec_mask()))
        refuse_all(folding, position);
    for (const struct ir_value *out = op->out; out < op->out + IR_OUTPUTS; out++) {
        if (op->effects & IR_MERGES || (ir_is_masked(op) && !ir_same(op->mask, exec_mask())))
            refuse(folding, *out);
        for (unsigned i = 0; out->file == IR_VECTOR && i < out->count; i++)
            folding->load_in[out->index + i] = folding->reads[position] == NOT_FOLDED ? 0 : (uint16_t)position;
    }
    if (op->effects & (IR_WRITES_MEMORY | EFFECT_SYNCHRONISES))
        folding->latest_store = position;
}

/* Lists the registers that hold values of the loads that are worth folding, and returns how many reads those have. */
static unsigned choose_loads(struct folding *folding, unsigned count, struct ir_registers *held)
{
    unsigned total = 0;
    for (unsigned load = 1; load <= count; load++) {
        const struct ir_value out = folding->ops[load - 1].out[0];
        if (folding->reads[load] == 0 || folding->reads[load] > MAX_READS_OF_A_DWORD * out.count) {
            folding->reads[load] = NOT_FOLDED;
            continue;
        }
        total += folding->reads[load];
        for (unsigned vgpr = out.index; vgpr < out.index + out.count; vgpr++)
            if (folding->load_in[vgpr] == load)
                ir_registers_add(held, ir_vector(vgpr, 1));
    }
    return total;
}

static void mark_folded(struct folding *folding, unsigned count, const struct ir_registers *dead)
{
    for (unsigned position = 1; position <= count; position++) {
        struct ir_op *op = &folding->ops[position - 1];
        for (unsigned i = 0; i < op->out[0].count && folding->reads[position] != NOT_FOLDED; i++) {
            const struct ir_value vgpr = ir_vector(op->out[0].index + i, 1);
            if (folding->load_in[vgpr.index] == position && !ir_registers_count(dead, vgpr))
                folding->reads[position] = NOT_FOLDED;
        }
        if (folding->reads[position] != NOT_FOLDED)
            op->opcode = IR_FOLDED_LOAD;
        for (unsigned i = 0; i < 2; i++)
            if (folding->reads[folding->load_of[position][i]] != NOT_FOLDED)
                op->in[i].type |= TYPE_FOLDED;
    }
}

void fold_loads(const struct rewriter *rewriter)
{
    const struct ir_block *block = rewriter->block;
    unsigned factors = 0;
    for (unsigned i = 0; i < block->count && factors < READS_WORTH_A_SEARCH; i++)
        factors += 2 * is_chainable(&block->ops[i]);
    if (factors < READS_WORTH_A_SEARCH)
        return;

    struct folding folding;
    folding.ops = block->ops;
    folding.latest_store = folding.latest_refusal = 0;
    folding.reads[0] = NOT_FOLDED;
    memset(folding.load_in, 0, sizeof folding.load_in);
    for (unsigned position = 1; position <= block->count; position++)
        pass_over(&folding, position);
    struct ir_dead_registers dead = {.mask = exec_mask()};
    if (choose_loads(&folding, block->count, &dead.under_mask) < READS_WORTH_A_SEARCH)
        return;
    prove_dead_after(&dead, block, rewriter->gang, rewriter->last_mode);
    mark_folded(&folding, block->count, &dead.under_mask);
}
