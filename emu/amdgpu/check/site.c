#include "emu/amdgpu/check/site.h"

#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/reference/lanewise.h"
#include "emu/amdgpu/reference/memory/ordering.h"

#include <string.h>

/* Uses */

struct lister {
    struct checked_site *site;
    const struct amdgpu_operation *operation;
    unsigned index; /* of the operation */
    struct use writes[MAX_USES];
    unsigned write_count;
};

enum direction { READS, WRITES };

static void add_register(struct lister *lister, enum direction direction, unsigned reg, unsigned halves, enum role role)
{
    struct use use = {(uint16_t)reg, halves, lister->index, (uint8_t)role};
    if (reg == SGPR_NULL || lister->site->read_count + lister->write_count == MAX_USES)
        return;
    if (direction == READS)
        lister->site->uses[lister->site->read_count++] = use;
    else
        lister->writes[lister->write_count++] = use;
}

static void add_dword(struct lister *lister, enum direction direction, const struct amdgpu_operand *operand,
                      unsigned dword, unsigned halves, enum role role)
{
    if (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_SGPR)
        add_register(lister, direction, operand->index + dword + (operand->kind == OPERAND_VGPR ? FIRST_VGPR : 0),
                     halves, role);
    else if (operand->kind == OPERAND_SPECIAL && operand->index == SOURCE_SCC)
        add_register(lister, direction, ROW_SCC, HALF_BOTH, ROLE_VALUE);
    else if (operand->kind == OPERAND_SPECIAL && operand->index == SOURCE_VCCZ)
        add_register(lister, direction, SGPR_VCC_LO, HALF_BOTH, ROLE_VALUE);
}

static void add_operand(struct lister *lister, enum direction direction, const struct amdgpu_operand *operand,
                        unsigned halves, enum role role)
{
    for (unsigned dword = 0; dword < operand->count; dword++)
        add_dword(lister, direction, operand, dword, halves, role);
}

static unsigned half_at(bool high) { return high ? HALF_HIGH : HALF_LOW; }

/* Arithmetic */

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

static void add_source(struct lister *lister, const struct amdgpu_operand *source, const struct binding *binding,
                       unsigned number)
{
    enum lane_type type = binding->sources[number];
    enum role role = type == LANE_MASK                  ? ROLE_MASK
                     : !is_selection(lister->operation) ? ROLE_VALUE
                     : number == 0                      ? ROLE_IF_CLEAR
                                                        : ROLE_IF_SET;
    if (holds_two_halves(type, binding)) {
        add_operand(lister, READS, source, half_at(source->high) | half_at(source->high_for_high), role);
    } else if (is_16_bit(type) || (binding->flags & BINDING_MIXED && source->high_for_high)) {
        add_dword(lister, READS, source, 0, half_at(source->high), role);
    } else if (binding->flags & BINDING_PACKED) {
        add_dword(lister, READS, source, source->kind == OPERAND_VGPR && source->high, HALF_BOTH, role);
        add_dword(lister, READS, source, source->kind == OPERAND_VGPR && source->high_for_high, HALF_BOTH, role);
    } else {
        for (unsigned dword = 0; dword < source->count; dword++)
            add_dword(lister, READS, source, dword, HALF_BOTH,
                      dword && is_wide_sum(lister->operation->meaning) ? ROLE_UPPER : role);
    }
}

static void describe_lanewise(struct lister *lister, const struct binding *binding)
{
    const struct amdgpu_operation *operation = lister->operation;
    struct amdgpu_operand sources[MAX_LANE_SOURCES];
    collect_sources(operation, binding, sources);
    for (unsigned i = 0; i < binding->source_count; i++)
        add_source(lister, &sources[i], binding, i);

    bool is_vector = binding->shape == SHAPE_VECTOR;
    bool is_half = is_vector && is_16_bit(binding->result) && !(binding->flags & BINDING_PACKED);
    unsigned halves = is_half ? half_at(operation->dst.high || binding->flags & BINDING_HIGH) : HALF_BOTH;
    for (unsigned dword = 0; dword < operation->dst.count; dword++)
        add_dword(lister, WRITES, &operation->dst, dword, halves, dword ? ROLE_UPPER : ROLE_VALUE);
    if (is_vector && binding->has_flag)
        add_dword(lister, WRITES, &operation->sdst, 0, HALF_BOTH, ROLE_MASK);
    else if (binding->has_flag || binding->flags & BINDING_NONZERO)
        add_register(lister, WRITES, ROW_SCC, HALF_BOTH, ROLE_UPPER);
    if (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC))
        add_operand(lister, WRITES, &sources[binding->flags & BINDING_REVERSED ? 0 : 1], HALF_BOTH, ROLE_VALUE);

    struct checked_site *site = lister->site;
    site->kind = !is_vector ? SITE_SCALAR : operation->dpp.kind == DPP_NONE ? SITE_VECTOR : SITE_ACROSS;
    site->spreads = (lister->index == 0 || site->spreads) && operation_spreads(operation, binding);
}

/* Memory */

static unsigned memory_queues(const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    switch (opcode->action) {
    case ACTION_COPY_TO_LDS:
    case ACTION_COPY_FROM_LDS: return 1 << QUEUE_ASYNC;
    case ACTION_LOAD_TENSOR:
    case ACTION_STORE_TENSOR: return 1 << QUEUE_TENSOR;
    case ACTION_FENCE: return operation->opcode == OP_GLOBAL_INV ? 1 << QUEUE_VECTOR : 0;
    default: break;
    }
    if (operation->encoding == ENCODING_SMEM)
        return operation->dst.kind == OPERAND_SGPR ? 1 << QUEUE_SCALAR : 0;
    if (operation->encoding == ENCODING_DS)
        return 1 << QUEUE_LDS;
    return (operation->dst.kind == OPERAND_VGPR ? 1 << QUEUE_VECTOR : 0) |
           (operation->encoding == ENCODING_FLAT ? 1 << QUEUE_LDS : 0);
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

static void add_addresses(struct lister *lister, const struct memory_opcode *opcode)
{
    const struct amdgpu_operation *operation = lister->operation;
    if (operation->encoding == ENCODING_TENSOR) {
        for (unsigned i = 0; i < operation->source_count; i++) /* the later groups have fields that may go unused */
            add_operand(lister, READS, &operation->src[i], HALF_BOTH, i == 0 ? ROLE_ADDRESS : ROLE_VALUE);
        return;
    }
    for (unsigned i = 0; i < operation->image_address_count; i++)
        add_register(lister, READS, FIRST_VGPR + operation->image_addresses[i],
                     operation->memory.a16 ? HALF_LOW : HALF_BOTH, ROLE_ADDRESS);
    if (operation->encoding != ENCODING_IMAGE)
        add_operand(lister, READS, &operation->address, HALF_BOTH, ROLE_ADDRESS);
    add_operand(lister, READS, &operation->base, HALF_BOTH, ROLE_ADDRESS);
    add_operand(lister, READS, &operation->scalar_offset, HALF_BOTH, ROLE_ADDRESS);
    if (operation->encoding == ENCODING_DS && (opcode->adds_lane || opcode->action == ACTION_COUNT_LANES))
        add_register(lister, READS, SGPR_M0, HALF_LOW, ROLE_ADDRESS);
}

static void describe_memory(struct lister *lister)
{
    struct checked_site *site = lister->site;
    const struct amdgpu_operation *operation = lister->operation;
    const struct memory_opcode *opcode = site->memory;
    site->queues = (uint8_t)memory_queues(operation, opcode);
    site->kind = opcode->action == ACTION_NOTHING ? SITE_CONTROL : SITE_MEMORY;
    if (opcode->action == ACTION_NOTHING || opcode->action == ACTION_FENCE)
        return;
    site->is_overheard = !has_plain_addresses(operation, opcode);
    site->synchronises = opcode->action != ACTION_ATOMIC && is_coherent(&site->instruction);
    site->is_lds_load = operation->encoding == ENCODING_DS && opcode->action == ACTION_LOAD && !opcode->adds_lane;
    add_addresses(lister, opcode);
    if (operation->encoding == ENCODING_TENSOR)
        return;

    bool is_copy = site->queues == 1 << QUEUE_ASYNC, is_narrow = opcode->bits && opcode->bits <= 16 && !is_copy;
    bool is_half = opcode->half != WHOLE_REGISTER && opcode->channels <= 1;
    unsigned half = half_at(opcode->half == HIGH_HALF);
    add_operand(lister, READS, &operation->data, is_narrow || is_half ? half : HALF_BOTH,
                is_copy ? ROLE_ADDRESS : ROLE_VALUE);
    if (operation->encoding == ENCODING_DS)
        add_operand(lister, READS, &operation->data1, HALF_BOTH, ROLE_VALUE);
    add_operand(lister, WRITES, &operation->dst,
                is_half && loads_keep_other_half(site->instruction.generation) ? half : HALF_BOTH, ROLE_VALUE);
}

/* Waits */

/* gfx11 counts LDS and scalar operations together. Scalar ones return in any order, so they count for nothing towards
 * the return of others, and only a wait for zero covers them. */
static void wait_for_lds_and_scalar(uint8_t *limits, unsigned count)
{
    limits[QUEUE_LDS] = (uint8_t)count;
    limits[QUEUE_SCALAR] = (uint8_t)count;
}

static bool describe_wait(struct checked_site *site)
{
    enum { COUNT_BITS = 6, LGKM_SHIFT = 4, VM_SHIFT = 10, FIRST_OF_TWO_SHIFT = 8 };
    const struct amdgpu_operation *operation = site->instruction.operations;
    uint8_t *limits = memset(site->wait_for, NO_WAIT, sizeof site->wait_for);
    uint8_t count = (uint8_t)bit_field(operation->immediate, 0, COUNT_BITS);
    bool is_idle = operation->opcode == OP_S_WAITCNT && site->instruction.generation >= GFX12;
    switch (is_idle ? OP_S_WAIT_IDLE : operation->opcode) {
    case OP_S_WAIT_IDLE: memset(limits, 0, sizeof site->wait_for); break;
    case OP_S_WAITCNT:
        limits[QUEUE_VECTOR] = (uint8_t)bit_field(operation->immediate, VM_SHIFT, COUNT_BITS);
        wait_for_lds_and_scalar(limits, (unsigned)bit_field(operation->immediate, LGKM_SHIFT, COUNT_BITS));
        break;
    case OP_S_WAITCNT_LGKMCNT: wait_for_lds_and_scalar(limits, count); break;
    case OP_S_WAITCNT_VMCNT:
    case OP_S_WAIT_LOADCNT: limits[QUEUE_VECTOR] = count; break;
    case OP_S_WAITCNT_VSCNT:
    case OP_S_WAIT_STORECNT: limits[QUEUE_STORE] = count; break;
    case OP_S_WAIT_DSCNT: limits[QUEUE_LDS] = count; break;
    case OP_S_WAIT_KMCNT: limits[QUEUE_SCALAR] = count; break;
    case OP_S_WAIT_ASYNCCNT: limits[QUEUE_ASYNC] = count; break;
    case OP_S_WAIT_TENSORCNT: limits[QUEUE_TENSOR] = count; break;
    case OP_S_WAIT_LOADCNT_DSCNT:
    case OP_S_WAIT_STORECNT_DSCNT:
        limits[operation->opcode == OP_S_WAIT_LOADCNT_DSCNT ? QUEUE_VECTOR : QUEUE_STORE] =
            (uint8_t)bit_field(operation->immediate, FIRST_OF_TWO_SHIFT, COUNT_BITS);
        limits[QUEUE_LDS] = count;
        break;
    default: return false;
    }
    return true;
}

/* The rest */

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

static void describe_call(struct lister *lister, wave_step *step)
{
    struct checked_site *site = lister->site;
    const struct amdgpu_operation *operation = lister->operation;
    site->kind = kind_of_call(operation, step);
    if (site->kind == SITE_RELATIVE) {
        add_register(lister, READS, SGPR_M0, HALF_LOW, ROLE_ADDRESS);
        return;
    }
    bool is_half = operation->opcode == OP_V_SWAP_B16, is_jump = step == step_jump || step == step_add_pc;
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
        add_operand(lister, READS, &operation->src[i], is_half ? half_at(operation->src[i].high) : HALF_BOTH,
                    is_jump ? ROLE_ADDRESS : ROLE_VALUE);
    unsigned halves = is_half ? half_at(operation->dst.high) : HALF_BOTH;
    add_operand(lister, WRITES, &operation->dst, halves, ROLE_VALUE);
    if (step == step_swap || step == step_swap_rows) {
        add_operand(lister, READS, &operation->dst, halves, ROLE_VALUE);
        add_operand(lister, WRITES, &operation->src[0], is_half ? half_at(operation->src[0].high) : HALF_BOTH,
                    ROLE_VALUE);
    }
    if (step == step_branch)
        add_register(lister, READS, branch_condition(operation->opcode).row, HALF_BOTH, ROLE_CONDITION);
    if (operation->opcode == OP_S_BARRIER_SIGNAL_ISFIRST || operation->opcode == OP_S_BARRIER_LEAVE ||
        step == step_allocate_vgprs)
        add_register(lister, WRITES, ROW_SCC, HALF_BOTH, ROLE_VALUE);
    if (operation->encoding == ENCODING_DS)
        site->queues = 1 << QUEUE_LDS;
    else if (step == step_query || operation->opcode == OP_S_GET_BARRIER_STATE)
        site->queues = 1 << QUEUE_SCALAR;
}

void site_describe(struct checked_site *site)
{
    struct lister lister = {.site = site};
    site->kind = SITE_CONTROL;
    site->read_count = 0;
    site->memory = memory_of(site->instruction.operations[0].opcode);
    for (; lister.index < site->instruction.count; lister.index++) {
        lister.operation = &site->instruction.operations[lister.index];
        const struct binding *binding = binding_of_operation(lister.operation);
        if (binding->shape == SHAPE_MEMORY)
            describe_memory(&lister);
        else if (binding->shape == SHAPE_UNSUPPORTED || binding->shape == SHAPE_NOTHING)
            site->kind = describe_wait(site) ? SITE_WAIT : SITE_CONTROL;
        else if (binding->shape == SHAPE_CALL)
            describe_call(&lister, binding->step);
        else
            describe_lanewise(&lister, binding);
    }
    memcpy(&site->uses[site->read_count], lister.writes, lister.write_count * sizeof *lister.writes);
    site->use_count = (uint8_t)(site->read_count + lister.write_count);
}

/* Atomic loads from LDS, and those of workgroup scope, are encoded as plain ones: only their surroundings tell. */

enum { LOOK_AHEAD = 12, MAX_POLL_BYTES = 96 };

static bool overlap(const struct amdgpu_operand *a, const struct amdgpu_operand *b)
{
    return a->kind == b->kind && a->index < b->index + b->count && b->index < a->index + a->count;
}

/* Whether nothing from `pc` to `end` but the load reaches memory, and nothing changes its address. */
static bool only_polls(const struct checked_site *site, const struct gang *gang, uint64_t pc, uint64_t end)
{
    const struct amdgpu_operation *load = site->instruction.operations;
    struct amdgpu_instruction other;
    for (; pc < end; pc += other.size) {
        if (gang_fetch(gang, pc, site->mode, &other) != FETCH_OK)
            return false;
        for (const struct amdgpu_operation *op = other.operations; op < other.operations + other.count; op++)
            if ((pc != site->pc && is_memory_operation(op)) || overlap(&op->dst, &load->address) ||
                (load->base.kind == OPERAND_SGPR && overlap(&op->dst, &load->base)))
                return false;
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
