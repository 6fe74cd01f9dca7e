#include "emu/amdgpu/compile/lane_bounds.h"

#include "emu/amdgpu/compile/expressions.h"

static const struct lane_bound exec_bound = {true, 1, {SGPR_EXEC_LO}};

static bool is_mask(const struct flow_step *step, const struct amdgpu_operand *operand, unsigned sgpr)
{
    return operand->kind == OPERAND_SGPR && operand->index == sgpr &&
           operand->count == halves_of(step->instruction.features);
}

static bool writes_mask(const struct flow_step *step, unsigned sgpr)
{
    bool writes = !step->is_understood;
    for (const struct ir_op *op = step->summary.ops; op < step->summary.ops + step->summary.count; op++)
        writes |= op->effects & IR_WRITES_ANY || ir_writes(op, ir_scalar(sgpr, halves_of(step->instruction.features)));
    return writes;
}

static struct lane_bound bound_of(const struct flow_step *step, const struct amdgpu_operand *source)
{
    if (is_mask(step, source, source->index))
        return (struct lane_bound){true, 1, {source->index}};
    return (struct lane_bound){source->kind == OPERAND_INLINE && source->value == 0};
}

static struct lane_bound union_of(struct lane_bound a, struct lane_bound b)
{
    if (b.count)
        a.sgprs[a.count++] = b.sgprs[0];
    a.is_known &= b.is_known;
    return a;
}

/* Either would do. EXEC is best, and then VCC, which mostly comes from a comparison. */
static struct lane_bound tighter_of(struct lane_bound a, struct lane_bound b)
{
    return !a.is_known || (b.is_known && b.sgprs[0] > a.sgprs[0]) ? b : a;
}

static enum logic logic_of(const struct amdgpu_operation *operation)
{
    const struct binding *binding = binding_of(operation->opcode);
    return is_lanewise(binding) ? expression_of(binding)->logic : LOGIC_NONE;
}

static struct lane_bound bound_of_logic(enum logic logic, struct lane_bound a, struct lane_bound b)
{
    switch (logic) {
    case LOGIC_MOVE:
    case LOGIC_AND_NOT: return a;
    case LOGIC_AND: return tighter_of(a, b);
    case LOGIC_OR:
    case LOGIC_XOR: return union_of(a, b);
    default: return (struct lane_bound){false};
    }
}

static bool saves_exec(const struct flow_step *step)
{
    const struct amdgpu_operation *operation = step->instruction.operations;
    return binding_of(operation->opcode)->flags & BINDING_SAVEEXEC && operation->dst.index < SGPR_NULL &&
           is_mask(step, &operation->dst, operation->dst.index);
}

struct lane_bound lane_bound_after(const struct flow_step *step, unsigned sgpr)
{
    const struct amdgpu_operation *operation = step->instruction.operations;
    const struct binding *binding = binding_of(operation->opcode);
    const struct lane_bound first = bound_of(step, &operation->src[0]), unknown = {false};
    const bool is_exec = sgpr == SGPR_EXEC_LO;
    if (!writes_mask(step, sgpr))
        return (struct lane_bound){true, 1, {(uint16_t)sgpr}};
    if (!step->is_understood)
        return unknown;
    if (binding->shape == SHAPE_VECTOR &&
        ir_same(step->summary.ops->mask, exec_mask())) /* a lane that is off gives no flag */
        return is_mask(step, &operation->sdst, sgpr) || (is_exec && operation->writes_exec) ? exec_bound : unknown;
    if (saves_exec(step) && is_exec)
        return binding->flags & BINDING_REVERSED ? unknown : bound_of_logic(logic_of(operation), first, exec_bound);
    if (!is_mask(step, &operation->dst, sgpr))
        return unknown;
    if (saves_exec(step))
        return exec_bound;
    return binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC | BINDING_REVERSED)
               ? unknown
               : bound_of_logic(logic_of(operation), first, bound_of(step, &operation->src[1]));
}

bool may_turn_lanes_off(const struct flow_step *step)
{
    const struct amdgpu_operation *operation = step->instruction.operations;
    const bool widens =
        (operation->opcode == OP_S_OR_B32 || operation->opcode == OP_S_OR_B64) &&
        is_mask(step, &operation->dst, SGPR_EXEC_LO) &&
        (is_mask(step, &operation->src[0], SGPR_EXEC_LO) || is_mask(step, &operation->src[1], SGPR_EXEC_LO));
    return writes_mask(step, SGPR_EXEC_LO) && !widens;
}
