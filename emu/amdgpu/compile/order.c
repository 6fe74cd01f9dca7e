/* GPU code loads early and interleaves its chains, which would need more registers than a host has. So each value is
 * computed just before it is first needed, and the chains of several parts are interleaved instead. */
#include "emu/amdgpu/compile/schedule.h"

#include <sys/param.h>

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
void choose_ways(struct schedule *schedule, const struct graph *graph)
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
    schedule->pressure = pressure;
    schedule->group_slots = is_wave64(graph) || schedule->ways > graph->host->part_count ? 2 : 1;
}
