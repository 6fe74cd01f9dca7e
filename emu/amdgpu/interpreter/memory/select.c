/* Handler selection for address guards and vector accesses. */
#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/interpreter/memory/gather.h"
#include "emu/amdgpu/reference/memory/float_atomics.h"

#include <stdlib.h>

void HOST_NAME(select_guard)(struct selector *selector, const struct ir_op *op)
{
    const struct guard_fields fields = immediate_of(op).guard;
    const uint32_t sign_bit = UINT32_C(1) << 31;
    struct address_guard *guard = selector->guards[fields.number] = code_cache_allocate(selector->cache, sizeof *guard);
    guard->address = offset_of(op->in[IN_ADDRESS]);
    guard->base = offset_of(op->in[IN_BASE]);
    guard->scalar_offset = offset_of(op->in[IN_SCALAR_OFFSET]);
    guard->shift = fields.shift;
    guard->is_flat = fields.encoding == ENCODING_FLAT;
    guard->reach_start = guard->prefetched_offset = INT32_MAX;
    guard->reach_end = INT32_MIN;
    uop_handler *handler = HOST_NAME(guard_pointers);
    if (fields.encoding == ENCODING_DS) {
        guard->sign_bit = sign_bit;
        handler = instruction_of(op)->features->m0_limits_lds ? HOST_NAME(guard_limited_lds) : HOST_NAME(guard_lds);
    } else if (fields.encoding == ENCODING_BUFFER) {
        guard->is_indexed = operation_of(op)->memory.idxen;
        guard->has_offsets = operation_of(op)->memory.offen;
        guard->indices = offset_of(op->in[IN_DATA]);
        handler = guard->is_indexed ? HOST_NAME(guard_indexed_buffer) : HOST_NAME(guard_buffer);
    } else if (op->in[IN_ADDRESS].count == 1) {
        guard->sign_bit = instruction_of(op)->features->signed_gvs_offset ? sign_bit : 0;
        handler = HOST_NAME(guard_offsets);
    }
    code_cache_emit(selector->cache, handler)->data = guard;
}

/* Has its guard check what the access needs. One that is alone is neither folded nor in a group. */
static void extend_guard(struct vector_access *access, bool is_alone)
{
    struct address_guard *guard = access->guard;
    for (unsigned which = 0; which < access->address_count; which++) {
        const int32_t start = access->offsets[which], end = start + access->bytes;
        guard->reach_start = start < guard->reach_start ? start : guard->reach_start;
        guard->reach_end = end > guard->reach_end ? end : guard->reach_end;
    }
    const enum memory_action action = access->opcode.action;
    const bool writes = action == ACTION_STORE || action == ACTION_ATOMIC || action == ACTION_COPY_FROM_LDS;
    access->prefetches = llabs((int64_t)access->offsets[0] - guard->prefetched_offset) >= CACHE_LINE_BYTES / 4;
    if (access->prefetches)
        guard->prefetched_offset = access->offsets[0];
    guard->rights |= writes ? ACCESS_WRITE : ACCESS_READ;
    if (action == ACTION_LOAD && element_in(access->bytes) > guard->picked_bytes)
        guard->picked_bytes = (uint8_t)element_in(access->bytes);
    guard->needs_all_lanes |= action != ACTION_LOAD || !is_alone || access->is_coherent;
    if (action == ACTION_ATOMIC)
        guard->alignment_mask |= access->bytes - 1U;
}

static int32_t register_of(struct ir_value value) { return value.file == IR_VECTOR ? offset_of(value) : NO_REGISTER; }

static void describe_access(struct vector_access *access, const struct selector *selector, const struct ir_op *op)
{
    const struct amdgpu_features *features = instruction_of(op)->features;
    const struct amdgpu_operation *operation = operation_of(op);
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const struct guard_fields fields = immediate_of(op).guard;
    const bool is_load = opcode->action == ACTION_LOAD || opcode->action == ACTION_LOAD_TRANSPOSED;
    int32_t first = register_of(is_load ? op->out[0] : op->in[IN_DATA]), second = first;
    if (is_load || atomic_has_second_operand(opcode->atomic))
        second += vgpr_offset((int)opcode_dwords(opcode));
    if (op->in[IN_DATA1].file == IR_VECTOR)
        second = offset_of(op->in[IN_DATA1]);
    const bool is_buffer = fields.encoding == ENCODING_BUFFER;
    *access = (struct vector_access){
        .guard = op->opcode == IR_SCRATCH ? NULL : selector->guards[fields.number],
        .pc = op->pc,
        .registers = {first, second},
        .offsets = {immediate_offset(operation, 0), immediate_offset(operation, 1)},
        .result = register_of(op->out[0]),
        .address = op->opcode == IR_SCRATCH || is_buffer || op->in[IN_ADDRESS].count == 2
                       ? register_of(op->in[IN_ADDRESS])
                       : NO_REGISTER,
        .base = offset_of(op->in[IN_BASE]),
        .scalar_offset = offset_of(op->in[IN_SCALAR_OFFSET]),
        .address_count = (uint8_t)opcode_addresses(opcode),
        .bytes = (uint8_t)opcode_bytes(opcode),
        .shift = fields.shift,
        .is_lds = fields.encoding == ENCODING_DS,
        .is_flat = fields.encoding == ENCODING_FLAT,
        .is_buffer = is_buffer,
        .is_coherent = is_coherent(op->instruction),
        .opcode = *opcode,
        .kept_bits = kept_by_load(opcode, features),
    };
    for (unsigned in_lds = 0; opcode->action == ACTION_ATOMIC && in_lds < 2; in_lds++)
        access->rules[in_lds] = with_float_rules((struct atomic_rule){opcode->atomic, (uint8_t)opcode->bits}, operation,
                                                 in_lds, mode_of(op), features);
    if (!access->guard)
        return;
    extend_guard(access, op->opcode == IR_ACCESS);
    access->listed = (struct guarded_access){op->pc, access->guard, selector->block->accesses};
    selector->block->accesses = &access->listed;
}

static uop_handler *handler_for(const struct ir_op *op, const struct vector_access *access)
{
    if (op->opcode != IR_ACCESS)
        return op->opcode == IR_SCRATCH ? HOST_NAME(scratch_handler)(access) : HOST_NAME(fold_or_load);
    switch (access->opcode.action) {
    case ACTION_LOAD: return HOST_NAME(load_handler)(access);
    case ACTION_STORE: return HOST_NAME(store_handler)(access);
    case ACTION_ATOMIC: return HOST_NAME(atomic_handler)(access);
    case ACTION_LOAD_TRANSPOSED: return HOST_NAME(load_transposed);
    case ACTION_LOAD_TO_LDS: return HOST_NAME(load_to_lds);
    default: return HOST_NAME(copy_with_lds);
    }
}

void HOST_NAME(select_access)(struct selector *selector, const struct ir_op *op)
{
    struct vector_access *access = code_cache_allocate(selector->cache, sizeof *access);
    describe_access(access, selector, op);
    code_cache_emit(selector->cache, handler_for(op, access))->data = access;
    for (unsigned i = 0; op->opcode == IR_FOLDED_LOAD && i < op->out[0].count; i++)
        selector->folded_into[op->out[0].index + i] = access;
}

void HOST_NAME(select_row_loads)(struct selector *selector, const struct ir_op *op)
{
    const unsigned count = group_size(op);
    struct row_loads *group = code_cache_allocate(selector->cache, sizeof *group + count * sizeof *group->loads);
    group->count = count;
    for (unsigned i = 0; i < count; i++)
        describe_access(&group->loads[i], selector, &op[i]);
    code_cache_emit(selector->cache, HOST_NAME(load_rows))->data = group;
}
