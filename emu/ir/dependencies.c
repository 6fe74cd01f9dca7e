#include "emu/ir/passes.h"

static bool effects_conflict(uint32_t a, uint32_t b)
{
    enum { MEMORY = IR_READS_MEMORY | IR_WRITES_MEMORY | IR_MAY_FAULT };
    return (a | b) & (IR_EXITS | IR_READS_ANY | IR_WRITES_ANY) || a & b & (IR_MAY_FAULT | IR_UNNAMED) ||
           (a & MEMORY && b & MEMORY && (a | b) & IR_WRITES_MEMORY);
}

bool ir_depends(const struct ir_op *later, const struct ir_op *earlier)
{
    if (effects_conflict(later->effects, earlier->effects))
        return true;
    for (unsigned i = 0; i < IR_OUTPUTS; i++)
        if ((earlier->out[i].count && (ir_reads(later, earlier->out[i]) || ir_writes(later, earlier->out[i]))) ||
            (later->out[i].count && ir_reads(earlier, later->out[i])))
            return true;
    return false;
}
