/* What of a segment's graph is computed, in which order, and where each value is kept. */
#pragma once

#include "emu/amdgpu/compile/graph.h"

struct scheduled {
    bool is_used;
    bool is_checked; /* for NaNs */
    bool is_kept;    /* beyond its own stage, or a row beyond its own domain */
    uint16_t stage;  /* each goes over all of a wave's parts; a move between lanes starts a new one */
    uint16_t height; /* of the longest chain that leads to it */
    uint16_t row;    /* in the workspace, if it is a row that is kept; or among the first lanes */
};

struct schedule {
    struct scheduled of[MAX_NODES];
    unsigned stage_count, row_count, first_lane_rows, loop_nodes, statement_count;
    unsigned ways;        /* the parts that the loop has in hand at once, to overlap their chains */
    unsigned group_slots; /* that it commits together: a whole wave, or two */
    unsigned pressure;    /* the most vectors that one way wants at once */
    size_t stack_bytes;   /* an estimate */
    bool may_miss, checks_nans, has_part_rows;
    bool keeps_order;        /* of the float arithmetic, which in a tile needs the fewer registers */
    unsigned nodes_per_line; /* between prefetches; 0 for none */
    bool skips_idle;         /* nothing need be computed for parts that start with no lane on */

    /* A VGPR that the segment reads is overwritten only once its wave cannot miss. */
    uint16_t staged_vgprs[MAX_VGPRS];
    unsigned staged_count;
    node_id sgprs[ROW_FIRST_TEMPORARY + 1]; /* what is written to each, if anything */
    struct first_uses uses[VGPR_WORDS];
    struct vgpr_filter written, settled; /* as in a struct segment */
};

/* Adds the nodes that write the VGPRs which are live afterwards. */
void schedule_segment(struct schedule *schedule, struct graph *graph);

/* Lists the nodes that one domain computes, or in the loop one stage of it. Returns how many there are. */
unsigned order_nodes(const struct schedule *schedule, const struct graph *graph, enum domain domain, unsigned stage,
                     node_id order[MAX_NODES]);

/* Sets `ways`, `group_slots`, `keeps_order` and `pressure`. */
void choose_ways(struct schedule *schedule, const struct graph *graph);

/* One that is read anew wherever it is needed. */
static inline bool is_leaf(const struct node *node) { return node->kind == NODE_VGPR || node->kind == NODE_FLAGS; }
/* The loop writes the bits of a mask, though only later rows read them. */
static inline enum domain computed_in(const struct node *node)
{
    return node->kind == NODE_BITS ? IN_LOOP : node->domain;
}
