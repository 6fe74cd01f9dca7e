/* Lanes that each read a row of a matrix do so by several wide loads in a row. As a group, those can run wave by wave,
 * while the rows are in the cache. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "emu/amdgpu/opcodes/memory.h"

static bool is_widest_load(const struct ir_op *op)
{
    if (op->opcode != IR_ACCESS)
        return false;
    const struct memory_opcode *opcode = memory_of(operation_of(op)->opcode);
    return opcode->action == ACTION_LOAD && opcode_bytes(opcode) == MAX_LANE_BYTES && !is_coherent(op->instruction);
}

void group_row_loads(const struct rewriter *rewriter)
{
    for (struct ir_op *op = rewriter->block->ops, *end = op + rewriter->block->count; op < end; op++) {
        if (!is_widest_load(op))
            continue;
        for (struct ir_op *next = op + 1;
             is_widest_load(next) && immediate_of(next).guard.number == immediate_of(op).guard.number; next++) {
            op->opcode = IR_ROW_LOADS;
            next->opcode = IR_MEMBER;
        }
    }
}
