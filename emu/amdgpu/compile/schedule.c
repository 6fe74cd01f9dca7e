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

/* Has no value if nothing that is live has changed. `exec` is as the segment leaves it, or none if that is not known.
 */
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
            own->is_used && (node->is_loose || node->kind == NODE_RARE ||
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
    schedule->of[id].row = (uint16_t)schedule->row_count;
    schedule->row_count += node->domain == PART_ROW ? graph->host->part_count : node->domain != IN_LOOP;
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
    /* On another way, it may not be written at all. */
    const bool may_be_kept =
        graph->has_ways && (ir_registers_count(&before->on, vgpr) || ir_registers_count(&before->off, vgpr));
    const bool waits = schedule->may_miss ? old || !has_sure_lanes || (may_be_kept && graph->late_way_count)
                                          : old && schedule->stage_count > 1;
    const struct node node = {NODE_STORE, TYPE_NOTHING, IN_LOOP, .in = {output.value, output.mask, old}};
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
    if (waits)
        schedule->staged_vgprs[schedule->staged_count++] = output.vgpr;
    note_use(schedule, output.vgpr, may_be_kept || (output.mask && output.mask != graph->first_exec),
             !output.mask && !old && !may_be_kept && !is_off_live);
}

static void choose_sgprs(struct schedule *schedule, const struct graph *graph)
{
    for (unsigned row = 0; row < ROW_SLOT_EXEC; row++) {
        const bool is_live = ir_registers_has(&graph->step->live_after.on, row) || row == ROW_MODE ||
                             row == SGPR_EXEC_LO || row == SGPR_EXEC_HI; /* which the scheduler reads */
        if (!is_live || !graph->values[row] || is_initial(graph, graph->values[row], NODE_SGPR, row))
            continue;
        schedule->sgprs[row] = graph->values[row];
        schedule->of[graph->values[row]].is_used = true;
    }
    schedule->sgprs[ROW_FIRST_TEMPORARY] = graph->condition;
    schedule->of[graph->condition].is_used = true;
    for (unsigned i = 0; i < graph->late_way_count; i++)
        schedule->may_miss = schedule->of[graph->late_ways[i].bits].is_used = true;
}

/* The most vectors that are wanted at once. */
static unsigned pressure_of(const struct schedule *schedule, const struct graph *graph, unsigned stage)
{
    node_id order[MAX_NODES];
    bool is_live[MAX_NODES] = {0};
    unsigned live = 0, most = 0;
    for (unsigned left = order_nodes(schedule, graph, IN_LOOP, stage, order); left--;) {
        const struct node *node = &graph->nodes[order[left]];
        live -= is_live[order[left]];
        for (unsigned i = 0; i < NODE_INPUTS; i++) {
            const struct node *input = &graph->nodes[node->in[i]];
            const bool is_held = input->domain == IN_LOOP && input->type != TYPE_PLACEMENT &&
                                 input->type != TYPE_MASK &&
                                 (is_leaf(input) || schedule->of[node->in[i]].stage == stage);
            live += is_held && !is_live[node->in[i]];
            is_live[node->in[i]] |= is_held;
        }
        most = MAX(most, live);
    }
    return most;
}

static unsigned most_pressure(const struct schedule *schedule, const struct graph *graph)
{
    unsigned pressure = 1;
    for (unsigned stage = 0; stage < schedule->stage_count; stage++) {
        const unsigned own = pressure_of(schedule, graph, stage);
        pressure = MAX(pressure, own);
    }
    return pressure;
}

/* One chain after another needs a second part to overlap with, even at the price of spills. */
static void choose_ways(struct schedule *schedule, const struct graph *graph)
{
    enum { MOST_WAYS = 4, MOST_COPIED_NODES = 1500, MOST_MINOR_NODES = 48, SPARE_REGISTERS = 2 };
    const unsigned registers = graph->host->register_count - SPARE_REGISTERS, chained = most_pressure(schedule, graph);
    schedule->keeps_order = true;
    const unsigned ordered = most_pressure(schedule, graph);
    schedule->keeps_order = 2 * chained > registers && (ordered < chained || ordered <= registers);
    const unsigned pressure = schedule->keeps_order ? ordered : chained;
    schedule->ways = MOST_WAYS * (pressure + schedule->staged_count) <= registers ? MOST_WAYS
                     : schedule->keeps_order && 2 * pressure > registers          ? 1
                                                                                  : 2;
    const unsigned most_nodes = graph->hints.is_minor ? MOST_MINOR_NODES : MOST_COPIED_NODES;
    while (schedule->ways > 1 && schedule->ways * schedule->loop_nodes > most_nodes)
        schedule->ways /= 2;
    schedule->group_slots = is_wave64(graph) || schedule->ways > graph->host->part_count ? 2 : 1;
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

void schedule_segment(struct schedule *schedule, struct graph *graph)
{
    memset(schedule, 0, sizeof *schedule);
    const node_id exec = exec_node(graph);
    graph->has_failed = false;
    struct output outputs[MAX_VGPRS];
    unsigned count = 0;
    for (unsigned vgpr = 0; vgpr < MAX_VGPRS; vgpr++) {
        const struct output output = outputs[count] = output_for(graph, vgpr, exec);
        count += output.value != 0;
        schedule->of[output.value].is_used |= graph->nodes[output.value].domain == IN_LOOP;
        schedule->of[output.mask].is_used = true;
    }
    qsort(outputs, count, sizeof *outputs, by_value);
    choose_sgprs(schedule, graph);
    schedule->of[graph->first_exec].is_used = true;
    mark_used(schedule, graph);
    find_stages(schedule, graph);

    node_id reads[MAX_VGPRS] = {0};
    for (unsigned id = 1; id < graph->node_count; id++)
        if (graph->nodes[id].kind == NODE_VGPR && schedule->of[id].is_used) {
            reads[graph->nodes[id].number] = (node_id)id;
            note_use(schedule, graph->nodes[id].number, true, false);
        }
    for (unsigned id = 1; id < graph->node_count; id++)
        if (graph->nodes[id].kind == NODE_FIRST_LANES && schedule->of[id].is_used) {
            /* The interpreter would read it, if the wave were to miss. */
            const unsigned vgpr = graph->nodes[id].number;
            reads[vgpr] = vgpr_node(graph, vgpr);
            note_use(schedule, vgpr, true, false);
        }
    for (unsigned i = 0; i < count; i++)
        add_write(schedule, graph, outputs[i], reads[outputs[i].vgpr]);
    mark_used(schedule, graph);
    find_stages(schedule, graph);
    find_places(schedule, graph);
    for (unsigned row = 0; row < ARRAY_LEN(schedule->sgprs); row++)
        if (schedule->sgprs[row] && graph->nodes[schedule->sgprs[row]].domain == EARLY_ROW)
            keep(schedule, graph, schedule->sgprs[row]);
    choose_ways(schedule, graph);
    for (unsigned id = 1; id < graph->node_count; id++)
        if (schedule->of[id].is_used)
            schedule->statement_count += graph->nodes[id].domain == IN_LOOP ? schedule->ways : 1;
    /* A burst of prefetches stalls the host just as the accesses would. */
    enum { FEWEST_NODES_PER_LINE = 10 };
    const unsigned spacing = graph->line_count && !graph->is_unrolled ? schedule->loop_nodes / graph->line_count : 0;
    schedule->nodes_per_line = spacing >= FEWEST_NODES_PER_LINE ? spacing - spacing / 4 : 0;
    schedule->skips_idle = schedule->ways <= graph->host->part_count && can_skip_idle(schedule, graph, exec);
}

/* Order. GPU code loads early and interleaves its chains, which would need more registers than a host has. So each
 * value is computed just before it is first needed, and the host overlaps the chains by itself. */

struct listing {
    const struct schedule *schedule;
    const struct graph *graph;
    enum domain domain;
    unsigned stage;
    bool is_listed[MAX_NODES];
};

static bool is_due(const struct listing *listing, node_id id)
{
    const struct node *node = &listing->graph->nodes[id];
    return id && !listing->is_listed[id] && computed_in(node) == listing->domain && node->kind != NODE_CONSTANT &&
           node->kind != NODE_SGPR &&
           (listing->domain != IN_LOOP || is_leaf(node) || listing->schedule->of[id].stage == listing->stage);
}

/* The one at the end of the longest chain, or none. */
static node_id next_input(const struct listing *listing, node_id id)
{
    const struct scheduled *of = listing->schedule->of;
    node_id best = 0;
    for (unsigned i = 0; i < NODE_INPUTS; i++) {
        const node_id input = listing->graph->nodes[id].in[i];
        if (is_due(listing, input) && (!best || of[input].height > of[best].height))
            best = input;
    }
    return best;
}

unsigned order_nodes(const struct schedule *schedule, const struct graph *graph, enum domain domain, unsigned stage,
                     node_id order[MAX_NODES])
{
    struct listing listing = {schedule, graph, domain, stage};
    unsigned count = 0, top = MAX_NODES; /* those that wait for inputs are stacked from the far end */
    for (unsigned id = 1; id < graph->node_count; id++) {
        const struct scheduled *own = &schedule->of[id];
        const bool is_wanted =
            domain == IN_LOOP ? own->is_kept || graph->nodes[id].kind >= NODE_GUARD ||
                                    (schedule->keeps_order && own->is_used && graph->nodes[id].kind == NODE_ARITHMETIC)
                              : own->is_used;
        if (is_wanted && is_due(&listing, (node_id)id))
            order[--top] = (node_id)id;
        while (top < MAX_NODES) {
            const node_id input = next_input(&listing, order[top]);
            if (input) {
                order[--top] = input;
            } else {
                listing.is_listed[order[top]] = true;
                order[count++] = order[top++];
            }
        }
    }
    return count;
}
