/* Which registers are live before each packet, and which each block expects to find in locals. */
#include "emu/hexagon/compile/graph.h"

/* An operation that may not run keeps its outputs, and so reads them. */
static register_set read_by(const struct ir_op *op)
{
    register_set set = set_of(op->mask);
    for (int i = 0; i < IR_INPUTS; i++)
        set |= set_of(op->in[i]);
    for (int i = 0; i < IR_OUTPUTS && ir_is_masked(op); i++)
        set |= set_of(op->out[i]);
    return set;
}

/* The end of loop 0 seldom sets P3, and does so in the thread. */
static register_set written_by(const struct ir_op *op)
{
    return set_of(op->out[0]) | (op_ends_loop(op) ? 0 : set_of(op->out[1]) | set_of(op->out[2]));
}

static register_set live_before(const struct node *node)
{
    register_set live = 0;
    for (int i = 0; i < node->exit_count; i++)
        live |= live_after(&node->exits[i]) | read_by(node->exits[i].op);
    for (const struct ir_op *op = node->ops + node->op_count; op-- > node->ops;)
        live = (live & ~written_by(op)) | read_by(op);
    return live;
}

static bool update_block(const struct block *block)
{
    const register_set before = block->first->live;
    for (struct node *node = block->last; node; node = node->previous)
        node->live = live_before(node);
    return block->first->live != before;
}

/* Code that may yet be overwritten could come to read anything. */
static void find_live_registers(struct graph *graph)
{
    for (struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        node->live = graph->has_writable_code ? ALL_REGISTERS : 0;
    for (bool has_changed = !graph->has_writable_code; has_changed;) {
        has_changed = false;
        for (unsigned i = graph->block_count; i-- > 0;)
            has_changed |= update_block(graph->ordered[i]);
    }
}

static void find_uses(struct block *block)
{
    for (struct node *node = block->last; node; node = node->previous) {
        node->written_later = block->writes;
        for (const struct ir_op *op = node->ops; op < node->ops + node->op_count + node->exit_count; op++) {
            block->reads |= read_by(op);
            block->writes |= written_by(op);
        }
    }
}

/* All that a loop uses is loaded as it is entered, and what it writes is stored only as it is left. */
static void place_for_loop(struct block *head)
{
    register_set reads = 0, writes = 0;
    for (const struct block *block = head; block; block = block->next) {
        reads |= block->reads;
        writes |= block->writes;
    }
    for (struct block *block = head; block; block = block->next) {
        block->held = (reads | writes) & block->first->live;
        block->dirty = writes & block->first->live;
    }
}

/* Elsewhere each block stores what it writes, which keeps its many exits short. */
static void place_for_acyclic(struct block *head)
{
    for (struct block *block = head->next; block; block = block->next)
        block->held = block->first->live;
    for (const struct block *block = head; block; block = block->next)
        for (int i = 0; i < block->last->exit_count; i++) {
            struct block *next = successor_by(&block->last->exits[i]);
            if (next && next->region == head)
                next->held &= block->held | block->reads | block->writes;
        }
}

void graph_place_registers(struct graph *graph)
{
    struct block *const end = graph->blocks + graph->block_count;
    find_live_registers(graph);
    for (struct block *block = graph->blocks; block < end; block++)
        find_uses(block);
    for (struct block *block = graph->blocks; block < end; block++)
        if (block->region == block)
            (block->is_in_loop ? place_for_loop : place_for_acyclic)(block);
}
