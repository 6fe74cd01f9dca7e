#include "emu/amdgpu/compile/lower.h"

#include "emu/amdgpu/reference/memory/ordering.h"
#include "emu/amdgpu/translate/builder.h"

enum { SPARE_NODES = MAX_VGPRS + 64 }; /* for the writes */

static void lower_copy(struct graph *graph, const struct ir_op *op)
{
    const node_id mask = mask_of_op(graph, op);
    node_id values[MAX_LANE_BYTES];
    graph->has_failed |= op->out[0].count > ARRAY_LEN(values);
    for (unsigned i = 0; i < op->out[0].count && !graph->has_failed; i++)
        values[i] = read_dword(graph, op->in[0], i, mask);
    for (unsigned i = 0; i < op->out[0].count && !graph->has_failed; i++)
        write_dword(graph, op->out[0], i, mask, values[i]);
}

static void lower_join(struct graph *graph, const struct ir_op *op)
{
    const node_id halves = read_dword(graph, op->in[0], 0, 0);
    write_dword(graph, op->out[0], 0, 0,
                add_node(graph, (struct node){NODE_JOIN_LOW, .in = {halves}}, "from_lower_slots($0)"));
    write_dword(graph, op->out[0], 1, 0,
                add_node(graph, (struct node){NODE_JOIN_HIGH, .in = {halves}}, "from_upper_slots($0)"));
}

/* The segment goes on to one of its ends. False if it cannot tell in time which a wave would go to. */
static bool pass_branch(struct graph *graph, const struct ir_op *op, bool is_taken)
{
    const bool is_nonzero = is_taken != op->negated;
    if (op->mask.index == SGPR_NULL)
        return !is_nonzero;
    const node_id tested = read_dword(graph, op->mask, 0, 0);
    const struct node node = graph->nodes[tested];
    if (node.domain == EARLY_ROW) {
        add_node(graph, (struct node){NODE_STRAY, TYPE_NOTHING, .in = {tested}, .number = CAUTION_BRANCHES},
                 "%s_i32($0, (vec){0})", is_nonzero ? "eq" : "ne");
        return true;
    }
    if (op->mask.index == ROW_SCC || graph->late_branch_count == MAX_LATE_BRANCHES)
        return false;
    const node_id mask = is_wave64(graph) ? mask_of_pair(graph, node.in[0], node.in[1]) : mask_of_row(graph, tested);
    graph->late_branches[graph->late_branch_count] = (struct late_branch){bits_node(graph, mask), is_nonzero};
    const bool is_known = !graph->has_failed;
    graph->late_branch_count += is_known;
    graph->strays_late |= is_known;
    graph->has_failed = false;
    return is_known;
}

static void note_last_sgprs(struct graph *graph)
{
    for (unsigned row = 0; row < ARRAY_LEN(graph->last_sgprs); row++) {
        const node_id value = graph->values[row], last = graph->last_sgprs[row];
        const bool is_exec = row - SGPR_EXEC_LO <= is_wave64(graph); /* which stays empty */
        graph->last_sgprs[row] = !graph->goes_on || value == last || is_exec
                                     ? value
                                     : add_node(graph, (struct node){.in = {graph->goes_on, value, last}},
                                                "select_i32(overlap_i32($0, $0), $1, $2)");
    }
}

static void begin_optional_trip(struct graph *graph, const struct ir_op *op)
{
    note_last_sgprs(graph);
    graph->optional_trips++;
    graph->goes_on = read_dword(graph, op->mask, 0, 0);
    add_node(graph,
             (struct node){NODE_WRITE, TYPE_NOTHING, LATE_ROW, .in = {graph->goes_on}, .number = graph->optional_trips},
             "count_trips(gang, state, $0, part, active & ~missed)");
}

/* `next` is where the segment would go on, or NULL. */
static void lower_branch(struct graph *graph, const struct ir_op *op, const struct flow_step *next)
{
    if (next == graph->first && graph->hints.may_idle) {
        begin_optional_trip(graph, op);
        return;
    }
    if (next && pass_branch(graph, op, next->place.pc == op->immediate)) {
        graph->has_branches = true;
        return;
    }
    graph->exit =
        (struct segment_exit){EXIT_BRANCH, !op->negated, .taken = (int64_t)(op->immediate - graph->flow->start)};
    graph->condition = read_dword(graph, op->mask, 0, 0);
}

static void lower_op(struct graph *graph, const struct ir_op *op, const struct flow_step *next)
{
    if (ir_same(op->mask, exec_mask()) && op->opcode != IR_BRANCH)
        graph->reaches_idle_lanes |= !is_within(graph, exec_node(graph), graph->first_exec);
    switch (kind_of(op)) {
    case IR_LANEWISE: lower_lanewise(graph, op); break;
    case IR_FIXUP: lower_fixup(graph, op); break;
    case IR_COPY: lower_copy(graph, op); break;
    case IR_SET: write_dword(graph, op->out[0], 0, 0, constant_node(graph, (uint32_t)op->immediate)); break;
    case IR_SPLIT_MASK:
        write_dword(graph, op->out[0], 0, 0,
                    split_node(graph, read_dword(graph, op->in[0], 0, 0), read_dword(graph, op->in[0], 1, 0)));
        break;
    case IR_JOIN_MASK: lower_join(graph, op); break;
    case IR_SIGNS ... IR_FINISH: lower_modifier(graph, op); break;
    case IR_DPP ... IR_PERMUTE_ROWS:
    case IR_GATHER_LANES: lower_cross_lane(graph, op); break;
    case IR_GUARD: break; /* its access has all that it has */
    case IR_ACCESS: lower_access(graph, op); break;
    case IR_SCALAR_LOAD: lower_scalar_load(graph, op); break;
    case IR_READ_CLUSTER_ID:
        write_dword(graph, op->out[0], 0, 0,
                    add_node(graph, (struct node){0}, "splat_i32(gang->dispatch->cluster[0] != 0)"));
        break;
    case IR_BRANCH: lower_branch(graph, op, next); break;
    case IR_SIGNAL:
        graph->has_failed |= graph->signals;
        graph->signals = true;
        break;
    case IR_WAIT: graph->exit.kind = EXIT_BARRIER; break;
    case IR_END: graph->exit.kind = EXIT_END; break;
    default: graph->has_failed = true;
    }
}

static void lower_instruction(struct graph *graph, struct translator *translator, const struct flow_step *step,
                              const struct flow_step *next)
{
    const struct amdgpu_operation *operation = step->instruction.operations;
    translator->block.count = 0;
    graph->constants.count = 0;
    graph->step = step;
    /* Compiled code may be used at another address. */
    translation *const family = amdgpu_translations[operation->opcode];
    graph->has_failed = family == translate_get_pc || family == translate_call || may_poll(operation);
    translate_instruction(translator, step->place.pc, &step->instruction, false);
    for (unsigned i = 0; i < translator->block.count && !graph->has_failed; i++)
        lower_op(graph, &translator->block.ops[i], next);
    graph->has_failed |= graph->node_count > MAX_NODES - SPARE_NODES;
}

/* Waves with a lane off miss here, so that what follows needs no masks. */
static void assume_all_lanes(struct graph *graph, const struct flow_step *step)
{
    if (graph->hints.cautions >> CAUTION_LANES & 1 || graph->hints.may_idle || !flow_has_all_lanes(step))
        return;
    const node_id exec = exec_node(graph);
    graph->has_failed = false; /* that EXEC need not be known */
    if (!exec)
        return;
    const struct node *node = &graph->nodes[exec];
    if (node->kind != NODE_FLAGS) {
        add_node(graph, (struct node){NODE_ALL_LANES, TYPE_NOTHING, .in = {exec}}, "$0");
        graph->strays_late = true;
    } else if (!has_all_lanes(graph, exec)) {
        add_node(graph, (struct node){NODE_STRAY, TYPE_NOTHING, .in = {node->in[0]}, .number = CAUTION_LANES},
                 "ne_i32($0, splat_i32(ALL_LANES))");
    }
    graph->has_branches |= graph->instruction_count && !has_all_lanes(graph, exec);
    graph->reaches_idle_lanes = true;
    for (unsigned half = 0; half <= is_wave64(graph); half++)
        write_dword(graph, exec_mask(), half, 0, constant_node(graph, ALL_LANES));
}

static bool closes_loop(const struct graph *graph, const struct flow_step *step)
{
    return step->summary.jumps && flow_at(graph->flow, step->summary.target) == graph->first;
}

static void lower_up_to(struct graph *graph, const struct flow_step *step, unsigned limit, unsigned trips)
{
    struct ir_op ops[MAX_OPS_PER_INSTRUCTION];
    struct translator translator = {
        {ops, 0, ARRAY_LEN(ops)}, &graph->constants, HOST_ORDERING, step->place.mode, step->place.mode};
    translator.has_private_buffer =
        graph->flow->gang->features->sets_up_scratch && graph->flow->gang->dispatch->scratch_bytes;
    graph_clear(graph);
    graph->first = step;
    assume_all_lanes(graph, step);
    graph->first_exec = exec_node(graph);
    for (const struct flow_step *next; step && graph->exit.kind == EXIT_FALL && limit; step = next) {
        next = --limit ? flow_next(graph->flow, step, !(graph->hints.cautions >> CAUTION_BRANCHES & 1)) : NULL;
        if (limit && closes_loop(graph, step))
            next = --trips ? graph->first : NULL;
        assume_all_lanes(graph, next && step->summary.jumps ? next : step); /* which settles a branch on EXEC */
        lower_instruction(graph, &translator, step, next);
        if (graph->has_failed)
            return;
        graph->steps[graph->instruction_count++] = step;
        graph->operation_count += translator.block.count != 0;
        graph->exit.fallen = (int64_t)(step->summary.next.pc - graph->flow->start);
    }
    if (graph->optional_trips) {
        note_last_sgprs(graph);
        memcpy(graph->values, graph->last_sgprs, sizeof graph->last_sgprs);
    }
    graph->owes_fence = translator.owes_fence;
    graph->exit.mode = translator.mode;
    if (translator.mode != translator.stored_mode)
        write_dword(graph, ir_scalar(ROW_MODE, 1), 0, 0, constant_node(graph, translator.mode));
}

void lower_segment(struct graph *graph, const struct flow_step *first, unsigned limit, unsigned trips)
{
    lower_up_to(graph, first, limit, trips);
    if (graph->has_failed) /* which has left part of an instruction behind */
        lower_up_to(graph, first, graph->instruction_count, trips);
}
