/* Handler selection for a block, with the handlers that belong to no family. */
#include "emu/amdgpu/interpreter/select.h"

#include "emu/amdgpu/interpreter/turn.h"
#include "emu/amdgpu/reference/memory/ordering.h"
#include "emu/amdgpu/state/barrier.h"
#include "emu/runtime/trace/block_counters.h"

struct reference_call {
    uint64_t pc;
    struct amdgpu_instruction instruction;
};

static const struct uop *run_by_reference(struct gang *gang, const struct uop *uop)
{
    const struct reference_call *call = uop->data;
    for (slot_set rest = lower_slots(gang, gang->active); rest;) {
        struct wave *wave = &gang->waves[take_lowest(&rest)];
        wave->pc = call->pc;
        if (!wave_execute(wave, &call->instruction))
            return NULL;
    }
    NEXT(gang, uop);
}

static const struct uop *note_exec(struct gang *gang, const struct uop *uop)
{
    gang_note_exec(gang);
    NEXT(gang, uop);
}

static const struct uop *fence(struct gang *gang, const struct uop *uop)
{
    fence_guest_memory(gang);
    NEXT(gang, uop);
}

static const struct uop *signal_workgroups(struct gang *gang, const struct uop *uop)
{
    gang_signal_workgroups(gang, gang->active);
    NEXT(gang, uop);
}

static const struct uop *copy_every_lane(struct gang *gang, const struct uop *uop)
{
    for (slot_set rest = gang->active; rest;) {
        const unsigned slot = take_lowest(&rest);
        *gang_vgpr(gang, slot, uop->dst) = *gang_vgpr(gang, slot, uop->src[0]);
    }
    NEXT(gang, uop);
}

static const struct uop *count_run(struct gang *gang, const struct uop *uop)
{
    struct block_counter *counter = uop->data;
    unsigned lanes = 0;
    if (gang->full_exec)
        lanes = (unsigned)__builtin_popcount(gang->active) * WAVE_LANES;
    else
        for (slot_set rest = gang->active; rest;)
            lanes += (unsigned)__builtin_popcount(gang->rows[ROW_SLOT_EXEC][take_lowest(&rest)]);
    counter->runs += count_waves(gang, gang->active);
    counter->lanes += lanes;
    NEXT(gang, uop);
}

SCALAR_HANDLER(set_row, put_row32(at, splat_i32(at->constant)))
SCALAR_HANDLER(split_mask, put_row32(at, own_halves(gang, at->part, row64(at, 0).low, row64(at, 0).high)))
SCALAR_HANDLER(join_mask,
               put_row64(at, ((struct vec64){from_lower_slots(row32(at, 0)), from_upper_slots(row32(at, 0))})))
SCALAR_HANDLER(read_cluster_id, put_row32(at, splat_i32(gang->dispatch->cluster[0] != 0)))

static int32_t destination_of(struct ir_value out)
{
    return out.file == IR_NONE ? row_offset(ROW_DISCARD) : offset_of(out);
}

struct uop *HOST_NAME(emit_with_operands)(struct selector *selector, uop_handler *handler, const struct ir_op *op)
{
    struct uop *uop = code_cache_emit(selector->cache, handler);
    uop->dst = destination_of(op->out[0]);
    uop->mask_dst = destination_of(op->out[1]);
    uop->exec = ir_is_masked(op) && !ir_same(op->mask, exec_mask()) ? offset_of(op->mask) : row_offset(ROW_SLOT_EXEC);
    uop->high = op->out[0].type & TYPE_HIGH ? 1 << DST_HALF : 0;
    uop->high |= op->effects & IR_MERGES ? 1 << DST_MERGES : 0;
    for (unsigned i = 0; i < MAX_LANE_SOURCES; i++) {
        uop->src[i] = offset_of(op->in[i]);
        uop->high |= !!(op->in[i].type & TYPE_HIGH) << i;
        uop->in_rows |= (op->in[i].file != IR_VECTOR) << i;
    }
    return uop;
}

/* A dword at a time, by the handlers of the move instructions. */
static void select_copy(struct selector *selector, const struct ir_op *op)
{
    const bool is_vector = op->out[0].file == IR_VECTOR;
    uop_handler *const *moves =
        handlers_of(selector->cache->host, binding_of(is_vector ? OP_V_MOV_B32 : OP_S_MOV_B32), VARIANT_PLAIN);
    uop_handler *handler = !is_vector         ? moves[0]
                           : ir_is_masked(op) ? moves[op->in[0].file != IR_VECTOR]
                                              : copy_every_lane;
    for (unsigned i = 0; i < op->out[0].count; i++) {
        struct uop *uop = HOST_NAME(emit_with_operands)(selector, handler, op);
        uop->dst += is_vector ? vgpr_offset((int)i) : row_offset(i);
        uop->src[0] += op->in[0].file == IR_VECTOR ? vgpr_offset((int)i) : row_offset(i);
    }
}

static enum variant variant_of(const struct host_interpreter *host, const struct ir_op *op,
                               const struct binding *binding)
{
    const struct lane_fields fields = immediate_of(op).fields;
    if (fields.flushes || fields.neg || fields.abs)
        return fields.flushes ? VARIANT_FLUSHING : VARIANT_SIGNED;
    const bool is_flag_unused = op->out[1].file == IR_NONE || op->unused_outputs >> 1 & 1;
    return binding->has_flag && is_flag_unused && has_variant(host, binding, VARIANT_UNFLAGGED) ? VARIANT_UNFLAGGED
                                                                                                : VARIANT_PLAIN;
}

static void broadcast(struct selector *selector, struct ir_op *op, unsigned source)
{
    struct ir_op copy = {IR_COPY, .out = {op->in[source]}, .in = {op->in[source]}, .mask = exec_mask()};
    copy.out[0].file = IR_VECTOR;
    copy.out[0].index = FIRST_BACK_END_TEMPORARY + 2 * source;
    select_copy(selector, &copy);
    op->in[source] = copy.out[0];
}

/* A hot operation has handlers for most sets of scalar sources, and any other takes constants. The scalars that are
 * left become vectors. */
static void select_lanewise(struct selector *selector, struct ir_op op)
{
    const struct host_interpreter *host = selector->cache->host;
    const struct binding *binding = lanewise_binding(&op);
    const bool is_hot = binding->flags & BINDING_HOT;
    uop_handler *const *handlers = handlers_of(host, binding, variant_of(host, &op, binding));
    unsigned scalars = 0;
    for (unsigned i = 0; binding->shape == SHAPE_VECTOR && i < binding->source_count; i++)
        if (binding->sources[i] != LANE_MASK && (op.in[i].file == IR_SCALAR || (is_hot && op.in[i].file != IR_VECTOR)))
            scalars |= 1U << i;
    for (; scalars && !(is_hot && handlers[scalars]); scalars &= scalars - 1)
        broadcast(selector, &op, (unsigned)__builtin_ctz(scalars));
    struct uop *uop = HOST_NAME(emit_with_operands)(selector, handlers[scalars], &op);
    uop->mode = mode_of(&op);
    uop->fields = immediate_of(&op).fields;
}

static void select_reference(struct selector *selector, const struct ir_op *op)
{
    struct reference_call *call = code_cache_allocate(selector->cache, sizeof *call);
    *call = (struct reference_call){op->pc, *instruction_of(op)};
    code_cache_emit(selector->cache, run_by_reference)->data = call;
}

static void select_probe(struct selector *selector, const struct ir_op *op)
{
    const struct probe *probe = (const struct probe *)(uintptr_t)op->immediate;
    code_cache_emit(selector->cache, probe->run)->data = probe->data;
}

static void select_operation(struct selector *selector, const struct ir_op *op)
{
    switch (kind_of(op)) {
    case IR_LANEWISE: select_lanewise(selector, *op); break;
    case IR_COPY: select_copy(selector, op); break;
    case IR_SET: HOST_NAME(emit_with_operands)(selector, set_row, op)->constant = (uint32_t)op->immediate; break;
    case IR_SPLIT_MASK: HOST_NAME(emit_with_operands)(selector, split_mask, op); break;
    case IR_JOIN_MASK: HOST_NAME(emit_with_operands)(selector, join_mask, op); break;
    case IR_SIGNS ... IR_FINISH: HOST_NAME(select_modifier)(selector, op); break;
    case IR_FIXUP: HOST_NAME(select_fixup)(selector, op); break;
    case IR_DPP ... IR_MOVE_RELATIVE: HOST_NAME(select_cross_lane)(selector, op); break;
    case IR_MATRIX: HOST_NAME(select_matrix)(selector, op); break;
    case IR_TUPLE: HOST_NAME(select_tuple)(selector, op); break;
    case IR_FMA_CHAIN: HOST_NAME(select_fma_chain)(selector, op); break;
    case IR_FMA_TILE: HOST_NAME(select_fma_tile)(selector, op); break;
    case IR_GUARD: HOST_NAME(select_guard)(selector, op); break;
    case IR_ACCESS:
    case IR_FOLDED_LOAD:
    case IR_SCRATCH: HOST_NAME(select_access)(selector, op); break;
    case IR_ROW_LOADS: HOST_NAME(select_row_loads)(selector, op); break;
    case IR_SCALAR_LOAD: HOST_NAME(select_scalar_load)(selector, op); break;
    case IR_TEXELS: HOST_NAME(select_texels)(selector, op); break;
    case IR_FENCE: code_cache_emit(selector->cache, fence); break;
    case IR_SIGNAL: code_cache_emit(selector->cache, signal_workgroups); break;
    case IR_READ_CLUSTER_ID: HOST_NAME(emit_with_operands)(selector, read_cluster_id, op); break;
    case IR_REFERENCE: select_reference(selector, op); break;
    case IR_PROBE: select_probe(selector, op); break;
    case IR_MEMBER: break;
    }
}

static struct block_exit exit_of(const struct ir_op *op)
{
    switch (op->opcode) {
    case IR_FALL_THROUGH: return (struct block_exit){EXIT_FALL};
    case IR_BRANCH: return (struct block_exit){EXIT_BRANCH, offset_of(op->mask), !op->negated, op->immediate};
    case IR_JUMP: return (struct block_exit){EXIT_JUMP, offset_of(op->in[0])};
    case IR_WAIT: return (struct block_exit){EXIT_BARRIER};
    case IR_END: return (struct block_exit){EXIT_END};
    default: return (struct block_exit){EXIT_REFERENCE, .pc = op->pc};
    }
}

static void select_handlers(struct code_cache *cache, struct block *block, const struct ir_block *ir,
                            uint32_t vgpr_count)
{
    struct selector selector;
    selector.cache = cache;
    selector.block = block;
    selector.is_flushing = false;
    selector.last = &ir->ops[ir->count - 1];
    selector.vgpr_count = vgpr_count;
    memset(selector.settled_vgprs, 0, sizeof selector.settled_vgprs);
    HOST_NAME(select_stale_zeroing)(&selector, ir->ops);
    for (const struct ir_op *op = ir->ops; op < selector.last; op++) {
        select_operation(&selector, op);
        if (may_change_exec(op)) {
            code_cache_emit(cache, note_exec);
            HOST_NAME(select_stale_zeroing)(&selector, op + 1);
        }
    }
    code_cache_emit(cache, end_block);
    block->exit = exit_of(selector.last);
}

extern const struct kernels *const HOST_NAME(amdgpu_kernel_tables)[];

const struct host_interpreter HOST_NAME(amdgpu_interpreter) = {HOST_NAME(gang_take_turn), select_handlers,
                                                               HOST_NAME(amdgpu_kernel_tables), count_run};
