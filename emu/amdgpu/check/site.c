#include "emu/amdgpu/check/site.h"

#include "emu/amdgpu/opcodes/binding.h"
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/fetch.h"

static bool is_wide_sum(uint32_t opcode)
{
    switch (opcode) {
    case OP_V_MAD_U64_U32:
    case OP_V_MAD_CO_U64_U32:
    case OP_V_MAD_NC_U64_U32:
    case OP_V_MAD_I64_I32:
    case OP_V_MAD_CO_I64_I32:
    case OP_V_MAD_NC_I64_I32:
    case OP_V_ADD_NC_U64:
    case OP_S_ADD_NC_U64: return true;
    default: return false;
    }
}

static bool is_selection(const struct amdgpu_operation *operation)
{
    return (operation->meaning == OP_V_CNDMASK_B32 || operation->meaning == OP_V_CNDMASK_B16) &&
           operation->dpp.kind == DPP_NONE;
}

static bool is_float(enum lane_type type)
{
    return type == LANE_F16 || type == LANE_BF16 || type == LANE_F32 || type == LANE_F64;
}

static bool operation_spreads(const struct amdgpu_operation *operation, const struct binding *binding)
{
    switch (operation->meaning) {
    case OP_V_MOV_B32:
    case OP_V_MOV_B16:
    case OP_S_MOV_B32:
    case OP_V_ADD_NC_U32:
    case OP_V_ADD3_U32: return true;
    default: break;
    }
    bool is_arithmetic = is_float(binding->result) && is_float(binding->sources[0]);
    return is_selection(operation) || is_wide_sum(operation->meaning) || binding->result == LANE_NONE ||
           (is_arithmetic && !(binding->flags & BINDING_PACKED));
}

static bool has_plain_addresses(const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    switch (opcode->action) {
    case ACTION_LOAD:
    case ACTION_STORE:
    case ACTION_LOAD_BLOCK:
    case ACTION_STORE_BLOCK:
    case ACTION_LOAD_TRANSPOSED:
    case ACTION_COPY_TO_LDS:
    case ACTION_LOAD_SCALAR:
    case ACTION_FENCE:
    case ACTION_NOTHING: return true;
    case ACTION_ATOMIC: return operation->encoding != ENCODING_IMAGE;
    default: return false;
    }
}

static enum site_kind kind_of_call(const struct amdgpu_operation *operation, wave_step *step)
{
    switch (operation->opcode) {
    case OP_S_BARRIER:
    case OP_S_BARRIER_SIGNAL:
    case OP_S_BARRIER_SIGNAL_ISFIRST:
    case OP_S_BARRIER_WAIT: return SITE_BARRIER;
    default: break;
    }
    if (step == step_end)
        return SITE_END;
    if (step == step_read_lane || step == step_read_first_lane)
        return SITE_READ_LANE;
    if (step == step_write_lane)
        return SITE_WRITE_LANE;
    if (step == step_move_relative || step == step_scalar_move_relative)
        return SITE_RELATIVE;
    if (operation->dst.kind != OPERAND_VGPR)
        return SITE_CONTROL;
    return operation->encoding == ENCODING_VOP3P || operation->encoding == ENCODING_VOP3PX ? SITE_MATRIX : SITE_ACROSS;
}

static void add_uses(struct checked_site *site, unsigned half, const struct register_use *listed, unsigned count,
                     bool are_reads)
{
    const struct amdgpu_operation *operation = &site->instruction.operations[half];
    for (const struct register_use *use = listed; use < listed + count; use++) {
        if (use->role == USE_IMPLICIT || (site->kind == SITE_RELATIVE && use->role != USE_ADDRESS))
            continue;
        const bool is_chosen = are_reads && use->source < 2 && is_selection(operation);
        const unsigned first = use->value.index + (use->value.file == IR_VECTOR ? FIRST_VGPR : 0);
        for (unsigned dword = 0; dword < use->value.count; dword++)
            site->uses[site->use_count++] = (struct use){
                .reg = (uint16_t)(first + dword),
                .halves = use->halves,
                .operation = half,
                .if_clear = is_chosen && use->source == 0,
                .if_set = is_chosen && use->source == 1,
                .is_upper = is_wide_sum(operation->meaning) && (dword > 0 || use->role == USE_MASK),
                .role = use->role,
            };
    }
}

static void classify_access(struct checked_site *site)
{
    const struct amdgpu_operation *operation = site->instruction.operations;
    const struct memory_opcode *opcode = site->memory;
    site->kind = opcode->action == ACTION_NOTHING ? SITE_CONTROL : SITE_MEMORY;
    if (opcode->action == ACTION_NOTHING || opcode->action == ACTION_FENCE)
        return;
    site->is_overheard = !has_plain_addresses(operation, opcode);
    site->synchronises = opcode->action != ACTION_ATOMIC && is_coherent(&site->instruction);
    site->is_lds_load = operation->encoding == ENCODING_DS && opcode->action == ACTION_LOAD && !opcode->adds_lane;
}

static void classify(struct checked_site *site, unsigned half)
{
    const struct amdgpu_operation *operation = &site->instruction.operations[half];
    const struct binding *binding = binding_of_operation(operation);
    if (binding->shape == SHAPE_MEMORY) {
        classify_access(site);
    } else if (binding->shape == SHAPE_UNSUPPORTED || binding->shape == SHAPE_NOTHING) {
        site->kind = wait_limits(site->instruction.features, operation, site->wait_for) ? SITE_WAIT : SITE_CONTROL;
    } else if (binding->shape == SHAPE_CALL) {
        site->kind = kind_of_call(operation, binding->step);
    } else {
        site->kind = binding->shape == SHAPE_SCALAR    ? SITE_SCALAR
                     : operation->dpp.kind == DPP_NONE ? SITE_VECTOR
                                                       : SITE_ACROSS;
        site->spreads = (half == 0 || site->spreads) && operation_spreads(operation, binding);
    }
}

void site_describe(struct checked_site *site)
{
    const struct amdgpu_instruction *instruction = &site->instruction;
    struct effects effects[ARRAY_LEN(instruction->operations)];
    site->memory = memory_of(instruction->operations->opcode);
    site->counters = (uint8_t)counters_raised_by(instruction->operations);
    site->use_count = 0;
    for (unsigned half = 0; half < instruction->count; half++) {
        classify(site, half);
        effects_of(instruction->features, &instruction->operations[half], &effects[half]);
        add_uses(site, half, effects[half].reads, effects[half].read_count, true);
    }
    site->read_count = site->use_count;
    for (unsigned half = 0; half < instruction->count; half++)
        add_uses(site, half, effects[half].writes, effects[half].write_count, false);
}

/* Atomic loads from LDS, and those of workgroup scope, are encoded as plain ones: only their surroundings tell. */

enum { LOOK_AHEAD = 12, MAX_POLL_BYTES = 96 };

/* Whether nothing from `pc` to `end` but the load reaches memory, and nothing changes its address. */
static bool only_polls(const struct checked_site *site, const struct gang *gang, uint64_t pc, uint64_t end)
{
    struct effects load, effects;
    effects_of(gang->features, site->instruction.operations, &load);
    struct amdgpu_instruction other;
    for (; pc < end; pc += other.size) {
        if (gang_fetch(gang, pc, site->mode, &other) != FETCH_OK ||
            (pc != site->pc && is_memory_operation(other.operations)))
            return false;
        for (unsigned half = 0; half < other.count; half++) {
            effects_of(gang->features, &other.operations[half], &effects);
            for (const struct register_use *read = load.reads; read < load.reads + load.read_count; read++)
                if (read->role == USE_ADDRESS && effects_write(&effects, read->value))
                    return false;
        }
    }
    return true;
}

bool site_looks_atomic(const struct checked_site *site, const struct gang *gang)
{
    if (site->memory->action != ACTION_LOAD || site->memory->bits > 64 || site->memory->pair_stride)
        return false;
    struct amdgpu_instruction next;
    uint64_t pc = site->pc + site->instruction.size;
    for (unsigned i = 0; i < LOOK_AHEAD && gang_fetch(gang, pc, site->mode, &next) == FETCH_OK; i++, pc += next.size) {
        const struct amdgpu_operation *operation = next.operations;
        const struct binding *binding = binding_of_operation(operation);
        if (is_memory_operation(operation))
            return is_invalidation(operation->opcode);
        if (binding->shape != SHAPE_CALL)
            continue;
        enum site_kind kind = kind_of_call(operation, binding->step);
        if (kind == SITE_BARRIER || kind == SITE_END)
            return false;
        uint64_t target = branch_target(pc, &next);
        if (binding->step == step_branch && target <= site->pc)
            return pc - target <= MAX_POLL_BYTES && only_polls(site, gang, target, pc);
    }
    return false;
}

bool site_leads_to_swap(const struct checked_site *site, const struct gang *gang)
{
    enum { LONGEST_SWAP_LOOP = 128 }; /* unoptimised, with spills */
    struct amdgpu_instruction next;
    uint64_t pc = site->pc;
    for (unsigned i = 0; i < LONGEST_SWAP_LOOP && gang_fetch(gang, pc, site->mode, &next) == FETCH_OK; i++) {
        const struct memory_opcode *opcode = memory_of(next.operations->opcode);
        if (opcode->action == ACTION_ATOMIC && opcode_may_be_widened(opcode))
            return true;
        if (next.operations->opcode == OP_S_ENDPGM)
            break;
        pc += next.size;
    }
    return false;
}
