#include "emu/hexagon/compile/selection.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FEW_PACKETS = 200, MOST_SURROUNDING_WORK = 300 };
/* Leaving one packet or built-in routine to the interpreter costs what so many compiled instructions save. */
enum { DETOUR_HEAT = 24 };

double estimate_compile_seconds(unsigned work, bool uses_vectors)
{
    return (uses_vectors ? 0.17 : 0.03) + work * SECONDS_FOR_WORK;
}

uint64_t select_hot_code(struct graph *graph, const struct profile *profile, unsigned limit, double least_heat)
{
    size_t count;
    struct sample *ranked = profile_rank(profile, &count);
    uint64_t heat = 0, lost = 0;
    for (const struct sample *sample = ranked; sample < ranked + count; sample++) {
        const bool is_worth_adding = graph->work < limit && sample->heat >= least_heat * sample->extent;
        if (is_worth_adding)
            lost += (uint64_t)sample->runs * DETOUR_HEAT * graph_add_path(graph, sample->address, sample->extent);
        struct node *node = graph_find(graph, sample->address);
        heat += node || is_worth_adding ? sample->heat : 0;
        if (!node)
            continue;
        node->is_entry |= sample->is_jumped_to;
        node->loops_started |= sample->loops_started;
    }
    free(ranked);
    /* Paths that no sample has caught would each cost a trip through the interpreter, or a unit of their own. */
    if (graph->node_count < FEW_PACKETS)
        graph_add_surroundings(graph, graph->work + MIN(limit / 4, MOST_SURROUNDING_WORK), false);
    return heat - MIN(lost, heat);
}

void select_all_code(struct graph *graph, uint32_t address)
{
    graph_add_entry(graph, address);
    graph_add_surroundings(graph, UINT32_MAX, true);
}
