#include "emu/amdgpu/compile/schedule.h"

#include <stdlib.h>
#include <sys/param.h>

/* A VGPR gets `value` in the lanes of `mask`, or if that is none, in all. */
struct output {
    node_id value, mask;
    uint16_t vgpr;
};

static bool is_initial(const struct graph *graph, node_id value, enum node_kind kind, unsigned number)
{
    return graph->nodes[value].kind == kind && graph->nodes[value].number == number;
}

/* Has no value if nothing that is live has changed. `exec` is as the segment leaves it, if that is known. */
static struct output output_for(const struct graph *graph, unsigned vgpr, node_id exec)
{
    const struct live_registers *live = &graph->step->live_after;
    const bool is_on_live = ir_registers_count(&live->on, ir_vector(vgpr, 1)),
               is_off_live = ir_registers_count(&live->off, ir_vector(vgpr, 1));
    node_id value = is_on_live || is_off_live ? graph->values[IR_SCALARS + vgpr] : 0;
    if (exec && !is_off_live)
        value = seen_under(graph, value, exec);
    while (exec && !is_on_live && graph->nodes[value].kind == NODE_SELECT &&
           is_within(graph, graph->nodes[value].in[0], exec))
        value = graph->nodes[value].in[2];
    const struct node *node = &graph->nodes[value];
    if (node->kind == NODE_SELECT && is_initial(graph, node->in[2], NODE_VGPR, vgpr))
        return (struct output){node->in[1], node->in[0], (uint16_t)vgpr};
    return (struct output){is_initial(graph, value, NODE_VGPR, vgpr) ? 0 : value, 0, (uint16_t)vgpr};
}

static int by_value(const void *a, const void *b)
{
    const struct output *first = a, *second = b;
    return first->value != second->value ? first->value - second->value : first->vgpr - second->vgpr;
}

/* The loop needs only the address of a loaded scalar. */
static node_id needed_for(const struct graph *graph, const struct node *node, unsigned input)
{
    const struct node *source = &graph->nodes[node->in[input]];
    return source->kind == NODE_SCALAR && computed_in(node) == IN_LOOP ? source->in[1] : node->in[input];
}

/* Inputs come before their readers, so one walk back finds all that is used. */
static void mark_used(struct schedule *schedule, const struct graph *graph)
{
    for (unsigned id = graph->node_count; --id;) {
        const struct node *node = &graph->nodes[id];
        schedule->of[id].is_used |= node->kind >= NODE_GUARD;
        for (unsigned i = 0; i < NODE_INPUTS && schedule->of[id].is_used; i++)
            schedule->of[needed_for(graph, node, i)].is_used = true;
    }
}

static void find_stages(struct schedule *schedule, const struct graph *graph)
{
    for (unsigned id = 1; id < graph->node_count; id++) {
        const struct node *node = &graph->nodes[id];
        struct scheduled *own = &schedule->of[id];
        for (unsigned i = 0; i < NODE_INPUTS && own->is_used; i++) {
            const struct scheduled *input = &schedule->of[node->in[i]];
            own->stage = (uint16_t)MAX(own->stage, input->stage + (node->kind == NODE_FETCH && i == 0));
            own->height = (uint16_t)MAX(own->height, input->height + 1);
        }
        schedule->stage_count = MAX(schedule->stage_count, own->stage + 1U);
        schedule->may_miss |=
            own->is_used && (node->is_loose || node->kind >= NODE_RARE ||
                             (node->kind == NODE_GUARD && graph->nodes[node->in[0]].kind != NODE_ROW_GUARD));
        schedule->has_part_rows |= own->is_used && node->domain == PART_ROW;
    }
}

static void keep(struct schedule *schedule, const struct graph *graph, node_id id)
{
    const struct node *node = &graph->nodes[id];
    if (schedule->of[id].is_kept || node->kind == NODE_CONSTANT || node->kind == NODE_SGPR || is_leaf(node))
        return;
    schedule->of[id].is_kept = true;
    unsigned *count = node->kind == NODE_FIRST_LANES ? &schedule->first_lane_rows : &schedule->row_count;
    schedule->of[id].row = (uint16_t)*count;
    *count += node->domain == PART_ROW ? graph->host->part_count : node->domain != IN_LOOP;
}

static void find_places(struct schedule *schedule, const struct graph *graph)
{
    for (unsigned id = 1; id < graph->node_count; id++) {
        const struct node *node = &graph->nodes[id];
        if (!schedule->of[id].is_used)
            continue;
        schedule->loop_nodes += computed_in(node) == IN_LOOP && node->kind != NODE_FLAGS;
        if (node->kind == NODE_BITS || node->kind == NODE_FIRST_LANES)
            keep(schedule, graph, (node_id)id);
        for (unsigned i = 0; i < NODE_INPUTS; i++) {
            const node_id input = needed_for(graph, node, i);
            const struct node *source = &graph->nodes[input];
            if (input && (computed_in(source) != computed_in(node) ||
                          (source->domain == IN_LOOP && schedule->of[input].stage != schedule->of[id].stage)))
                keep(schedule, graph, input);
            if (source->is_loose && node->kind != NODE_ARITHMETIC && node->kind != NODE_COMPARISON)
                schedule->checks_nans = schedule->of[input].is_checked = true;
        }
    }
}

static void note_use(struct schedule *schedule, unsigned vgpr, bool is_needed, bool is_whole)
{
    struct first_uses *uses = &schedule->uses[vgpr / VGPRS_PER_WORD];
    uses->named |= UINT32_C(1) << vgpr % VGPRS_PER_WORD;
    uses->overwritten |= (uint32_t)is_whole << vgpr % VGPRS_PER_WORD;
    uses->needed |= (uint32_t)is_needed << vgpr % VGPRS_PER_WORD;
}

/* A wave that misses runs the instructions again. So a write need not wait, if the register is not read and the lanes
 * are sure to be right. */
static void add_write(struct schedule *schedule, struct graph *graph, struct output output, node_id old)
{
    const bool has_sure_lanes = !output.mask || graph->nodes[output.mask].kind == NODE_FLAGS;
    const struct live_registers *before = &graph->first->live_before;
    const struct ir_value vgpr = ir_vector(output.vgpr, 1);
    const bool is_off_live = ir_registers_count(&before->off, vgpr);
    /* If the wave strays, it may not be written at all. */
    const bool may_be_kept = graph->has_branches && (is_off_live || ir_registers_count(&before->on, vgpr));
    const bool waits = schedule->may_miss ? old || !has_sure_lanes || (may_be_kept && graph->strays_late)
                                          : old && schedule->stage_count > 1;
    const struct node node = {NODE_WRITE, TYPE_NOTHING, IN_LOOP, .in = {output.value, output.mask, old}};
    if (waits && output.mask)
        add_node(graph, node, "staged[%u][i`] = select_i32($1, $0, vgprs`[%u * VREG_PARTS])", schedule->staged_count,
                 output.vgpr);
    else if (waits)
        add_node(graph, node, "staged[%u][i`] = $0", schedule->staged_count);
    else if (output.mask && old)
        add_node(graph, node, "vgprs`[%u * VREG_PARTS] = select_i32($1, $0, $2)", output.vgpr);
    else if (output.mask)
        add_node(graph, node, "put_lanes(&vgprs`[%u * VREG_PARTS], $1, $0)", output.vgpr);
    else
        add_node(graph, node, "vgprs`[%u * VREG_PARTS] = $0", output.vgpr);
    vgpr_filter_add(&schedule->written, output.vgpr);
    if (waits)
        schedule->staged_vgprs[schedule->staged_count++] = output.vgpr;
    note_use(schedule, output.vgpr, may_be_kept || (output.mask && output.mask != graph->first_exec),
             !output.mask && !old && !may_be_kept && !is_off_live);
}

static bool is_changed(const struct graph *graph, unsigned row)
{
    const struct node *node = &graph->nodes[graph->values[row]];
    if (row - SGPR_EXEC_LO <= is_wave64(graph) && has_all_lanes(graph, graph->first_exec))
        return node->kind != NODE_CONSTANT || node->number != ALL_LANES;
    return graph->values[row] && !is_initial(graph, graph->values[row], NODE_SGPR, row);
}

static void choose_sgprs(struct schedule *schedule, const struct graph *graph)
{
    for (unsigned row = 0; row < ROW_SLOT_EXEC; row++) {
        const bool is_live = ir_registers_has(&graph->step->live_after.on, row) || row == ROW_MODE ||
                             row == SGPR_EXEC_LO || row == SGPR_EXEC_HI; /* which the scheduler reads */
        if (!is_live || !is_changed(graph, row))
            continue;
        schedule->sgprs[row] = graph->values[row];
        schedule->of[graph->values[row]].is_used = true;
    }
    schedule->sgprs[ROW_FIRST_TEMPORARY] = graph->condition;
    schedule->of[graph->condition].is_used = true;
    for (unsigned i = 0; i < graph->late_branch_count; i++)
        schedule->may_miss = schedule->of[graph->late_branches[i].bits].is_used = true;
}

static bool can_skip_idle(const struct schedule *schedule, const struct graph *graph, node_id last_exec)
{
    enum { NODES_WORTH_A_TEST = 24 };
    bool can = schedule->loop_nodes >= NODES_WORTH_A_TEST && !graph->reaches_idle_lanes &&
               is_within(graph, last_exec, graph->first_exec);
    for (unsigned id = 1; id < graph->node_count; id++)
        if (graph->nodes[id].kind == NODE_BITS && schedule->of[id].is_used)
            can &= is_within(graph, graph->nodes[id].in[0], graph->first_exec);
    return can;
}

/* Marks what they need as used. Returns how many there are. */
static unsigned list_outputs(struct schedule *schedule, const struct graph *graph, node_id exec, struct output *outputs)
{
    unsigned count = 0;
    for (unsigned vgpr = 0; vgpr < MAX_VGPRS; vgpr++) {
        const struct output output = outputs[count] = output_for(graph, vgpr, exec);
        count += output.value != 0;
        schedule->of[output.value].is_used |= graph->nodes[output.value].domain == IN_LOOP;
        schedule->of[output.mask].is_used = true;
    }
    qsort(outputs, count, sizeof *outputs, by_value);
    return count;
}

static void add_writes(struct schedule *schedule, struct graph *graph, const struct output *outputs, unsigned count)
{
    node_id reads[MAX_VGPRS] = {0};
    for (unsigned id = 1; id < graph->node_count; id++) {
        const struct node *node = &graph->nodes[id];
        if ((node->kind == NODE_VGPR || node->kind == NODE_FIRST_LANES) && schedule->of[id].is_used) {
            reads[node->number] = vgpr_node(graph, node->number);
            note_use(schedule, node->number, true, false);
        }
    }
    for (unsigned i = 0; i < count; i++)
        add_write(schedule, graph, outputs[i], reads[outputs[i].vgpr]);
}

/* A test covers only the lanes that are on, so it is good for another run only if that is all of them. */
static void choose_settled(struct schedule *schedule, const struct graph *graph)
{
    if (!schedule->first_lane_rows || !has_all_lanes(graph, graph->first_exec))
        return;
    struct vgpr_filter changing = flow_written_around(graph->flow, graph->first);
    vgpr_filter_add_all(&changing, &schedule->written);
    for (unsigned id = 1; id < graph->node_count; id++) {
        const struct node *node = &graph->nodes[id];
        if (node->kind == NODE_FIRST_LANES && schedule->of[id].is_used && !vgpr_filter_has(&changing, node->number))
            vgpr_filter_add(&schedule->settled, node->number);
    }
}

static void measure(struct schedule *schedule, const struct graph *graph)
{
    unsigned arrays = schedule->staged_count;
    for (unsigned i = 0; i < graph->store_count; i++)
        arrays += graph->stores[i].is_staged ? 0 : stored_dwords(&graph->stores[i]);
    for (unsigned id = 1; id < graph->node_count; id++) {
        const bool is_in_loop = graph->nodes[id].domain == IN_LOOP;
        if (schedule->of[id].is_used)
            schedule->statement_count += is_in_loop ? schedule->ways : 1;
        arrays += is_in_loop && schedule->of[id].is_kept;
    }
    schedule->stack_bytes = (size_t)arrays * schedule->group_slots * VREG_BYTES +
                            (size_t)schedule->pressure * schedule->ways * VREG_BYTES / graph->host->part_count;
    /* A burst of prefetches stalls the host just as the accesses would. */
    enum { FEWEST_NODES_PER_LINE = 10 };
    const unsigned spacing = graph->line_count && !graph->is_unrolled ? schedule->loop_nodes / graph->line_count : 0;
    schedule->nodes_per_line = spacing >= FEWEST_NODES_PER_LINE ? spacing - spacing / 4 : 0;
}

void schedule_segment(struct schedule *schedule, struct graph *graph)
{
    memset(schedule, 0, sizeof *schedule);
    const node_id exec = exec_node(graph);
    graph->has_failed = false; /* that EXEC need not be known */
    struct output outputs[MAX_VGPRS];
    const unsigned count = list_outputs(schedule, graph, exec, outputs);
    choose_sgprs(schedule, graph);
    schedule->of[graph->first_exec].is_used = true;
    mark_used(schedule, graph);
    find_stages(schedule, graph);

    add_writes(schedule, graph, outputs, count); /* whose form depends on the rest */
    mark_used(schedule, graph);
    find_stages(schedule, graph);
    find_places(schedule, graph);
    for (unsigned row = 0; row < ARRAY_LEN(schedule->sgprs); row++)
        if (schedule->sgprs[row] && graph->nodes[schedule->sgprs[row]].domain == EARLY_ROW)
            keep(schedule, graph, schedule->sgprs[row]);
    choose_settled(schedule, graph);
    choose_ways(schedule, graph);
    measure(schedule, graph);
    schedule->skips_idle = schedule->ways <= graph->host->part_count && can_skip_idle(schedule, graph, exec);
}
