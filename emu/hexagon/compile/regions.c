/* Parts a graph into regions, each of which becomes one function: a loop with those inside it, or else blocks with one
 * entry and no circle. Compilers take more than linear time over a function, so regions are kept small. */
#include "emu/hexagon/compile/graph.h"

enum { MAX_SCALAR_LOOP_WEIGHT = 400, MAX_VECTOR_LOOP_WEIGHT = MAX_REGION_WEIGHT, MAX_ACYCLIC_WEIGHT = 200 };
enum { UNSEEN = 0, SEEN = UINT32_MAX };

static struct block *unseen_successor(const struct block *block)
{
    for (int i = 0; i < block->last->exit_count; i++) {
        struct block *next = successor_by(&block->last->exits[i]);
        if (next && next->order == UNSEEN)
            return next;
    }
    return NULL;
}

/* Depth first, with `next` for the stack. It fills `ordered` from the end, and gives how much of that is left. */
static unsigned visit(struct graph *graph, struct block *top, unsigned left)
{
    for (top->order = SEEN; top;) {
        struct block *next = unseen_successor(top);
        if (next) {
            next->order = SEEN;
            next->next = top;
        } else {
            graph->ordered[--left] = top;
            next = top->next;
            top->next = NULL;
        }
        top = next;
    }
    return left;
}

/* A circle that no entry leads to gets one. */
static void put_in_order(struct graph *graph)
{
    struct block *const end = graph->blocks + graph->block_count;
    unsigned left = graph->block_count;
    for (struct block *block = graph->blocks; block < end; block++)
        if (block->order == UNSEEN && block->first->predecessors == 0)
            left = visit(graph, block, left);
    for (int is_last_resort = 0; is_last_resort < 2; is_last_resort++)
        for (struct block *block = graph->blocks; block < end; block++)
            if (block->order == UNSEEN && (block->first->is_entry || is_last_resort)) {
                block->first->is_entry = true;
                left = visit(graph, block, left);
            }
    for (unsigned i = 0; i < graph->block_count; i++)
        graph->ordered[i]->order = i;
}

/* A loop's head tests the budget, so the run must be able to go on from there. */
static void mark_loop_heads(struct graph *graph)
{
    for (const struct block *block = graph->blocks; block < graph->blocks + graph->block_count; block++)
        for (int i = 0; i < block->last->exit_count; i++) {
            struct block *next = successor_by(&block->last->exits[i]);
            if (next && next->order <= block->order)
                next->is_loop_head = next->first->is_entry = true;
        }
}

struct loop {
    bool members[MAX_NODES]; /* by order */
    unsigned weight;
    bool is_nest, uses_vectors, is_taken;
};

static void add_to_loop(struct loop *loop, const struct block *head, const struct block *block)
{
    loop->members[block->order] = true;
    loop->weight += block->weight;
    loop->is_nest |= block->is_loop_head && block != head;
    loop->uses_vectors |= block->uses_vectors;
    loop->is_taken |= block->region != NULL;
}

static bool jumps_to(const struct block *block, const struct block *target)
{
    for (int i = 0; i < block->last->exit_count; i++)
        if (successor_by(&block->last->exits[i]) == target)
            return true;
    return false;
}

static bool leads_into_body(const struct loop *loop, const struct block *head, const struct block *block)
{
    for (int i = 0; i < block->last->exit_count; i++) {
        const struct block *next = successor_by(&block->last->exits[i]);
        if (next && next != head && loop->members[next->order])
            return true;
    }
    return false;
}

/* An inner loop of vector code needs all of the host's registers for itself. */
static bool suits_region(const struct loop *loop)
{
    if (loop->is_taken || (loop->uses_vectors && loop->is_nest))
        return false;
    return loop->weight <= (loop->uses_vectors ? MAX_VECTOR_LOOP_WEIGHT : MAX_SCALAR_LOOP_WEIGHT);
}

/* The blocks after the head that lead back to it through `latch`, or through any block if that is NULL. */
static void find_loop(const struct graph *graph, const struct block *head, const struct block *latch, struct loop *loop)
{
    *loop = (struct loop){0};
    add_to_loop(loop, head, head);
    for (bool has_grown = latch != head; has_grown;) {
        has_grown = false;
        for (unsigned i = graph->block_count; --i > head->order;) {
            const struct block *block = graph->ordered[i];
            if (!loop->members[i] &&
                ((latch ? block == latch : jumps_to(block, head)) || leads_into_body(loop, head, block))) {
                add_to_loop(loop, head, block);
                has_grown = true;
            }
        }
    }
}

/* Loops that nest may share a head, as when the graph starts in the inner one. */
static void find_smallest_loop(const struct graph *graph, const struct block *head, struct loop *smallest)
{
    struct loop loop;
    for (unsigned i = head->order; i < graph->block_count; i++)
        if (jumps_to(graph->ordered[i], head)) {
            find_loop(graph, head, graph->ordered[i], &loop);
            if (loop.weight < smallest->weight)
                *smallest = loop;
        }
}

static void take_loop(struct graph *graph, struct block *head)
{
    struct loop loop;
    find_loop(graph, head, NULL, &loop);
    if (loop.uses_vectors || !suits_region(&loop))
        find_smallest_loop(graph, head, &loop);
    for (unsigned i = head->order; suits_region(&loop) && i < graph->block_count; i++)
        if (loop.members[i]) {
            graph->ordered[i]->region = head;
            graph->ordered[i]->is_in_loop = true;
        }
}

/* A block joins the region of all its predecessors, which have each offered it by then in `next`. Until the regions
 * are listed, a head's weight is that of its whole region. */
static void take_other_block(struct block *block)
{
    struct block *offered = block->next;
    const bool joins = offered && !block->first->is_entry && offered->weight + block->weight <= MAX_ACYCLIC_WEIGHT;
    block->region = joins && offered != block ? offered : block;
    if (block->region != block)
        offered->weight += block->weight;
}

static void offer_region(const struct block *block)
{
    for (int i = 0; i < block->last->exit_count; i++) {
        struct block *next = successor_by(&block->last->exits[i]);
        if (next && !next->region)
            next->next = block->is_in_loop || (next->next && next->next != block->region) ? next : block->region;
    }
}

static void list_regions(struct graph *graph)
{
    for (struct block *block = graph->blocks; block < graph->blocks + graph->block_count; block++)
        block->next = NULL;
    for (unsigned i = graph->block_count; i-- > 0;) {
        struct block *block = graph->ordered[i];
        if (block != block->region) {
            block->next = block->region->next;
            block->region->next = block;
        }
        for (const struct exit *exit = block->last->exits; exit < block->last->exits + block->last->exit_count; exit++)
            if (exit->target && exit->target->block->region != block->region)
                exit->target->is_entry = true;
    }
}

void graph_find_regions(struct graph *graph)
{
    put_in_order(graph);
    mark_loop_heads(graph);
    for (unsigned i = 0; i < graph->block_count; i++)
        if (graph->ordered[i]->is_loop_head && !graph->ordered[i]->region)
            take_loop(graph, graph->ordered[i]);
    for (unsigned i = 0; i < graph->block_count; i++) {
        if (!graph->ordered[i]->region)
            take_other_block(graph->ordered[i]);
        offer_region(graph->ordered[i]);
    }
    list_regions(graph);
}
