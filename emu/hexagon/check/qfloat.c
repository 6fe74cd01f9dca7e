/* From v79, a qfloat has hidden bits that only a qfloat operand reads. Anything else that carries its value loses them,
 * which matters once the value is used as a qfloat again, or leaves as a result. */
#include "emu/hexagon/check/state.h"

#include <stdio.h>

uint8_t find_qfloat_inputs(const struct hex_instruction *instruction)
{
    const struct hex_opcode_info *info = instruction->info;
    unsigned inputs = 0, next = 0;
    for (uint8_t i = 0; i < info->operand_count; i++) {
        if (info->operands[i].access == HEX_WRITTEN)
            continue;
        char spelling[sizeof "%255.qf"];
        snprintf(spelling, sizeof spelling, "%%%u.qf", i);
        unsigned registers = info->operands[i].kind == HEX_CLASS_VV || info->operands[i].kind == HEX_CLASS_RR ? 2 : 1;
        inputs |= strstr(hex_opcode_syntax(instruction->opcode), spelling) ? (unsigned)low_bits(registers) << next : 0;
        next += registers;
    }
    return (uint8_t)inputs;
}

static void report_loss(struct checker *check, uint32_t address, uint32_t other, const char *here, const char *there)
{
    if (!finding_begin(check->findings, FINDING_HIDDEN_BITS, address, other, "a qfloat %s", here))
        return;
    finding_add_other(check->findings, other, "%s", there);
    finding_end(check->findings);
}

/* The assembler's `Vd = #0` and `Vdd = #0`. */
static bool only_clears(const struct checked_op *checked)
{
    const struct ir_op *op = &checked->op;
    return (op->opcode == OP_HVX + HEX_V6_vxor && ir_same(op->in[0], op->in[1])) ||
           (op->opcode == OP_HVX + HEX_V6_vsubw_dv && ir_same(op->in[0], op->in[2]));
}

struct qfloat_result follow_qfloats(struct checker *check, const struct checked_op *checked)
{
    const struct ir_op *op = &checked->op;
    struct qfloat_result result = {0};
    for (int i = 0; i < UOP_INPUTS; i++) {
        uint32_t flags = op->in[i].file == IR_VECTOR ? *shadow_of(check, op->in[i]) : 0;
        if (flags & HAS_LOST_BITS)
            result = (struct qfloat_result){HAS_LOST_BITS, check->vectors[op->in[i].index].qfloat_at};
        else if (flags & IS_QFLOAT)
            result = (struct qfloat_result){HAS_LOST_BITS, checked->address};
        if (flags & HAS_LOST_BITS && checked->qfloat_inputs >> i & 1)
            report_loss(check, checked->address, result.address, "is used after it has lost its hidden bits",
                        "they were lost here");
    }
    if (op->effects & OP_WRITES_HIDDEN)
        return (struct qfloat_result){IS_QFLOAT, checked->address};
    return op->effects & OP_READS_HIDDEN || only_clears(checked) ? (struct qfloat_result){0} : result;
}

static unsigned spill_bucket(uint32_t address) { return address / (VREG_BYTES / 2) % SPILL_BUCKETS; }

void follow_qfloat_store(struct checker *check, const struct checked_op *checked, uint32_t address)
{
    struct ir_value data = checked->op.in[IN_DATA];
    uint32_t flags = *shadow_of(check, data), earlier = check->vectors[data.index].qfloat_at;
    if (flags & (IS_QFLOAT | HAS_LOST_BITS) && is_on_stack(address)) {
        check->spills[spill_bucket(address)] = (struct spill){address, flags & IS_QFLOAT ? checked->address : earlier};
        check->has_spills = true;
    } else if (flags & IS_QFLOAT) {
        report_loss(check, checked->address, earlier, "loses its hidden bits in a store", "it was made here");
    }
}

struct qfloat_result follow_qfloat_load(const struct checker *check, uint32_t address)
{
    struct spill spill = check->spills[spill_bucket(address)];
    return (struct qfloat_result){spill.address == address ? HAS_LOST_BITS : 0, spill.stored_at};
}

void forget_spills(struct checker *check, uint32_t address, uint32_t size)
{
    enum { GRAIN = VREG_BYTES / 2 };
    if (!check->has_spills || !is_on_stack(address))
        return;
    for (uint32_t at = address / GRAIN * GRAIN; at < address + size; at += GRAIN)
        check->spills[spill_bucket(at)].address = 0;
}
