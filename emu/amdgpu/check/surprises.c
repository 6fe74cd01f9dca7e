#include "emu/amdgpu/check/surprises.h"

#include "emu/amdgpu/opcodes/binding.h"
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/reference/lane_permutation.h"
#include "isa/amdgpu/constants.h"
#include "isa/amdgpu/opcodes.h"

enum { LOOK_AHEAD = 256 };

static bool is_control(const struct amdgpu_instruction *decoded)
{
    return binding_of_operation(decoded->operations)->flags & BINDING_CONTROL;
}

static bool reads_low_half_of_bf16_constant(const struct amdgpu_operation *operation)
{
    for (const struct amdgpu_operand *source = operation->src; source < operation->src + operation->source_count;
         source++)
        if ((source->type == VALUE_BF16 || source->type == VALUE_PK_BF16) && !source->high &&
            amdgpu_is_inline_f32(source))
            return true;
    return false;
}

/* LLVM pull requests 104395 and 208459. */
static bool takes_unsupported_constant(const struct amdgpu_operation *operation)
{
    return operation->encoding == ENCODING_VOP3 && operation->dst.kind == OPERAND_SGPR &&
           operation->src[0].type == VALUE_F16 && operation->src[0].kind == OPERAND_INLINE;
}

static bool names(const struct amdgpu_operand *operand, struct ir_value vgpr)
{
    return ir_overlap(operand_registers(operand), vgpr);
}

static bool uses_vgprs(const struct gang *gang, const struct amdgpu_operation *operation, struct ir_value vgprs)
{
    struct effects effects;
    effects_of(gang->features, operation, &effects);
    return effects_read(&effects, vgprs) || effects_write(&effects, vgprs);
}

/* The ways in which a packed word is joined to others, or stored. */
static bool passes_on_upper_half(const struct amdgpu_operation *operation, struct ir_value vgpr)
{
    const struct memory_opcode *memory = memory_of(operation->opcode);
    if (memory->action == ACTION_STORE)
        return memory->bits >= 32 && names(&operation->data, vgpr);
    if (operation->opcode == OP_V_LSHL_OR_B32)
        return names(&operation->src[2], vgpr);
    return (operation->opcode == OP_V_OR_B32 || operation->opcode == OP_V_OR3_B32) &&
           (names(&operation->src[0], vgpr) || names(&operation->src[1], vgpr) || names(&operation->src[2], vgpr));
}

/* Code may keep a value of its own in the upper half, but not where that half is what is left of a source. */
static bool keeps_stale_upper_half(const struct gang *gang, const struct checked_insn *insn)
{
    enum { OP_SEL_DST = 8 };
    const struct amdgpu_operation *pack = insn->decoded.operations;
    const struct ir_value vgpr = operand_registers(&pack->dst);
    if ((pack->opcode != OP_V_ASHR_PK_I8_I32 && pack->opcode != OP_V_ASHR_PK_U8_I32) || (pack->op_sel & OP_SEL_DST) ||
        !(names(&pack->src[0], vgpr) || names(&pack->src[1], vgpr)))
        return false;
    struct amdgpu_instruction next;
    uint32_t mode = insn->mode;
    uint64_t pc = insn->pc + insn->decoded.size;
    for (unsigned i = 0; i < LOOK_AHEAD && gang_fetch(gang, pc, mode, &next) == FETCH_OK; i++, pc += next.size) {
        for (const struct amdgpu_operation *half = next.operations; half < next.operations + next.count; half++)
            if (uses_vgprs(gang, half, vgpr))
                return passes_on_upper_half(half, vgpr);
        if (!change_mode(&mode, &next) && is_control(&next))
            break;
    }
    return false;
}

static bool moves_second_source(const struct amdgpu_operation *operation)
{
    if (operation->dpp.kind == DPP_NONE || operation->dpp.source != 1)
        return false;
    struct lane_permutation permutation = dpp_permutation(&operation->dpp);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        if (permutation.sources[lane] != lane)
            return true;
    return false;
}

static bool uses_high_vgprs(const struct gang *gang, const struct amdgpu_instruction *decoded)
{
    enum { PIECE = 128 }; /* that an ir_value can count */
    for (unsigned half = 0; half < decoded->count; half++)
        for (unsigned first = UINT8_MAX + 1; first < MAX_VGPRS; first += PIECE)
            if (uses_vgprs(gang, &decoded->operations[half], ir_vector(first, PIECE)))
                return true;
    return false;
}

/* clang puts the VGPR high bits that it wants next into an immediate on purpose. So it takes the next s_set_vgpr_msb
 * to show that the code did not know: that sets the bits that hold already, or names the lost ones as the previous. */
static bool loses_vgpr_msb(const struct gang *gang, const struct checked_insn *insn)
{
    const struct amdgpu_instruction *setreg = &insn->decoded;
    uint32_t after = insn->mode;
    bool is_constant = change_mode(&after, setreg);
    unsigned lost = vgpr_msb_immediate(insn->mode), gained = vgpr_msb_immediate(after);
    if (!strays_into_vgpr_msb(setreg) || (is_constant && gained == lost))
        return false;

    struct amdgpu_instruction next;
    bool is_used = false;
    uint64_t pc = insn->pc + setreg->size;
    for (unsigned i = 0; i < LOOK_AHEAD && gang_fetch(gang, pc, insn->mode, &next) == FETCH_OK; i++, pc += next.size) {
        const struct amdgpu_operation *operation = next.operations;
        if (operation->opcode == OP_S_SET_VGPR_MSB && is_constant)
            return is_used && (bit_field(operation->immediate, 0, 8) == gained || operation->immediate >> 8 == lost);
        if (operation->opcode == OP_S_SET_VGPR_MSB || is_control(&next))
            break;
        is_used |= uses_high_vgprs(gang, &next);
    }
    return is_used && !is_constant;
}

/* NULL if there is none. */
static const char *surprise_of(const struct gang *gang, const struct checked_insn *insn)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    if (reads_low_half_of_bf16_constant(operation))
        return "gfx1250 puts a bf16 inline constant in the upper half, and this reads the lower, as clang 22's code "
               "does; pick the upper half with op_sel, or keep the constant in a register";
    if (takes_unsupported_constant(operation))
        return "the devices support no inline constant in an f16 v_s_* instruction, though LLVM 22 encodes one; put "
               "the constant in an SGPR";
    if (keeps_stale_upper_half(gang, insn))
        return "v_ashr_pk keeps the upper half of its destination, which clang 22 takes for zero; mask the result "
               "with 0xffff";
    if (moves_second_source(operation))
        return "DPP moves source 1 of an integer subrev, and before gfx11 of a shift, and not source 0, which clang 22 "
               "overlooks; move the value with v_mov_b32_dpp first";
    if (drops_vgpr_msb_setting(&insn->decoded))
        return "gfx1250 drops the s_set_vgpr_msb that follows this write of MODE; put an s_nop between them";
    if (loses_vgpr_msb(gang, insn))
        return "gfx1250 takes the VGPR high bits from bits 12 to 19 of any value written to MODE, so what follows uses "
               "other registers; repeat s_set_vgpr_msb after an s_nop";
    return NULL;
}

void report_surprises(const struct gang *gang, const struct checked_insn *insn)
{
    struct findings *findings = gang->shadow->check->findings;
    const char *surprise = surprise_of(gang, insn);
    if (surprise && finding_begin(findings, FINDING_SURPRISE, insn->pc, insn->pc, "surprising result: %s", surprise))
        finding_end(findings);
}
