/* A segment as a graph of values, each computed once. See "The compiled tier" in docs/internals/amdgpu.md. */
#pragma once

#include "emu/amdgpu/compile/flow.h"
#include "emu/amdgpu/compile/host_back_end.h"

typedef uint16_t node_id; /* 0 for none */

/* Where a value is computed. A row has an element for each slot, and is computed for the whole gang at once. */
enum domain {
    EARLY_ROW, /* before the loop over the waves */
    PART_ROW,  /* likewise, but once for each part of a VGPR: from the first lanes of that part */
    IN_LOOP,   /* for one part of one wave */
    LATE_ROW,  /* after that loop, from lane masks that it has made */
};

enum node_type { TYPE_VEC, TYPE_VEC64, TYPE_MASK, TYPE_ADDRESSES, TYPE_PLACEMENT, TYPE_DWORDS, TYPE_NOTHING };

enum node_kind {
    NODE_PLAIN,    /* its text, and no more */
    NODE_CONSTANT, /* `number` */
    NODE_SGPR,     /* the register `number`, as the segment finds it */
    NODE_VGPR,
    NODE_SELECT, /* in[1] where the mask in[0] is set, else in[2] */
    NODE_LOW,    /* of a vec64 */
    NODE_HIGH,
    NODE_FLAGS, /* the mask that a row's bits are */
    NODE_BITS,  /* and the row that a mask is */
    NODE_SPLIT, /* wave64, as in operations.h */
    NODE_JOIN_LOW,
    NODE_JOIN_HIGH,
    NODE_LOGIC,      /* bitwise, on masks or on rows; `number` is an enum logic */
    NODE_FETCH,      /* reads other lanes of in[0] */
    NODE_ARITHMETIC, /* on f32: a NaN among its inputs gives a NaN. Its last input is the lanes that count */
    NODE_COMPARISON, /* of f32: all NaNs are alike to it */
    NODE_LOAD,
    NODE_SCALAR,      /* a loaded one, which the loop reads from memory: `number` bytes past the guard in[1] */
    NODE_FIRST_LANES, /* of the VGPR `number`. Its text lists the differences that the other lanes must have */
    /* From here on, they stay even if nothing reads them. */
    NODE_GUARD,      /* `number` is its own */
    NODE_ROW_GUARD,  /* for first lanes, or for scalar loads: the offsets in its window */
    NODE_ASSUMPTION, /* of strides.c. The slots of its mask miss */
    NODE_STRAY,      /* they do too, by the caution `number` */
    NODE_WRITE,      /* of a VGPR, or of what is staged */
    NODE_RARE,       /* a miss if its mask has any lane */
    NODE_ALL_LANES,  /* and if it lacks any */
};

enum { NODE_INPUTS = 10 };

struct node {
    uint8_t kind;   /* enum node_kind */
    uint8_t type;   /* enum node_type */
    uint8_t domain; /* enum domain */
    bool is_loose;  /* where it is a NaN, it may be the wrong one */
    node_id in[NODE_INPUTS];
    uint32_t number;
    uint8_t truth_table;
    bool flushes_f32;              /* and does no more */
    const struct binding *binding; /* whose kernel it calls, if any */
    /* A C expression. In it, $N is input N, @N the array of all that input's parts or the first part's row, and #N a
     * row's element. A backquote follows the name of a variable that each part in hand has its own of. */
    const char *text;
};

struct guard {
    struct guard_site site;
    struct lane_pattern pattern;
    unsigned shift;
    bool has_pattern;
    bool stages, stores_at_once, adds;
    bool has_rows;      /* its window stays as it is in the loop */
    const void *region; /* that the interpreter saw it reach */
    bool is_shared;     /* all the parts of a wave have the same addresses */
    node_id addresses;
    bool needs_layout; /* the host's struct pattern */
    node_id node;
};

/* A cache line that an access is likely to reach, from its guard's origin. */
struct line {
    uint8_t guard;
    bool is_stored;
    int32_t offset;
};

struct store {
    uint8_t guard, bytes, half_shift, address_count;
    bool adds;
    bool is_staged; /* until the whole gang has run; else only until its wave cannot miss */
    int32_t offsets[2];
};

static inline unsigned stored_dwords(const struct store *store)
{
    return (store->bytes + 3U) / 4 * store->address_count;
}

enum { MAX_NODES = 1 << 12, MAX_GUARDS = 64, MAX_STORES = 64, MAX_STORED_DWORDS = 96, GRAPH_TEXT_BYTES = 1 << 19 };

/* A C compiler's time grows faster than the size of a function. */
enum { MAX_SEGMENT_INSTRUCTIONS = 640, MAX_LATE_BRANCHES = 8, MAX_LINES = 128 };

/* A branch on a mask that the loop makes. A wave misses unless it has some lane in that, or none. */
struct late_branch {
    node_id bits;
    bool has_any;
};

/* What a segment's earlier form has shown, and the like. */
struct hints {
    bool is_minor;     /* too little of the run to be worth copies of its code */
    bool may_idle;     /* it is a loop whose trips change only scalars once EXEC is empty, and which then ends */
    uint32_t cautions; /* a bit for each enum caution */
    const uint32_t *general_guards; /* the offsets of their accesses */
    size_t general_count;
};

struct graph {
    const struct flow *flow;
    const struct host_back_end *host;
    struct hints hints;

    bool has_failed;                   /* the instruction in hand cannot be part of the segment */
    bool has_stored[2], has_staged[2]; /* to global memory, and to LDS */
    bool owes_fence, signals;
    bool reaches_idle_lanes;                     /* some operation works on lanes that were off at the start */
    const struct flow_step *first, *step;        /* the latter is in hand, or else the last */
    uint32_t instruction_count, operation_count; /* the latter without waits and hints */
    uint32_t flushed_terms;                      /* multiply-adds that go on with a sum, and flush denormals */
    node_id first_exec;
    unsigned late_branch_count, line_count;
    bool is_unrolled;
    /* In a loop that ends when EXEC is empty, a wave may idle through the last trips. These are from before them. */
    unsigned optional_trips;
    node_id goes_on;                   /* not zero in the slots that have begun the latest trip */
    node_id last_sgprs[ROW_SLOT_EXEC]; /* what each wave had after the last trip that it made */
    bool has_branches;                 /* it goes on past a branch */
    bool strays_late;                  /* only the loop tells whether a wave goes that way, and with which lanes */
    struct segment_exit exit;
    node_id condition; /* of that */
    unsigned node_count, guard_count, store_count, stored_dwords, text_bytes;
    node_id values[IR_REGISTERS]; /* by ir_register_number; none for one that has not been written */
    struct constant_pool constants;

    node_id masks[MAX_NODES]; /* that rows have been found to be */
    struct node nodes[MAX_NODES];
    const struct flow_step *steps[MAX_SEGMENT_INSTRUCTIONS];
    struct late_branch late_branches[MAX_LATE_BRANCHES];
    struct line lines[MAX_LINES];
    struct guard guards[MAX_GUARDS];
    struct store stores[MAX_STORES];
    char texts[GRAPH_TEXT_BYTES];
};

static inline enum kernel kernel_of(const struct node *node)
{
    return node->binding ? expression_of(node->binding)->kernel : NO_KERNEL;
}

static inline bool is_wave64(const struct graph *graph) { return graph->flow->gang->features->wave64; }

void graph_clear(struct graph *graph);

/* Gives an equal node if there is one. Its domain is the latest of its own and its inputs'. Whatever cannot be done
 * sets `has_failed`, and gives none. */
node_id add_node(struct graph *graph, struct node node, const char *format, ...) __attribute__((format(printf, 3, 4)));
node_id constant_node(struct graph *graph, uint32_t value);
node_id vgpr_node(struct graph *graph, uint32_t number);
node_id select_node(struct graph *graph, node_id mask, node_id chosen, node_id other);
node_id low_of(struct graph *graph, node_id pair);
node_id high_of(struct graph *graph, node_id pair);
node_id bits_node(struct graph *graph, node_id mask);
node_id split_node(struct graph *graph, node_id low, node_id high);
node_id logic_node(struct graph *graph, enum logic logic, node_id a, node_id b);

bool has_all_lanes(const struct graph *graph, node_id mask);
/* Whether a mask is known to have no lane that the other lacks. None stands for all lanes. */
bool is_within(const struct graph *graph, node_id mask, node_id other);
/* A simpler node that is equal in those lanes. */
node_id seen_under(const struct graph *graph, node_id value, node_id mask);

/* One dword of a value, of which only the lanes of `mask` matter. */
node_id read_dword(struct graph *graph, struct ir_value value, unsigned dword, node_id mask);
void write_dword(struct graph *graph, struct ir_value value, unsigned dword, node_id mask, node_id result);

/* The lane mask that a scalar holds, in the form that lanewise operations take. */
node_id mask_of_row(struct graph *graph, node_id row);
node_id mask_of_pair(struct graph *graph, node_id low, node_id high);
node_id exec_node(struct graph *graph);
/* The lanes that an operation writes. */
node_id mask_of_op(struct graph *graph, const struct ir_op *op);
void write_mask(struct graph *graph, struct ir_value value, node_id mask);

typedef void lowering(struct graph *graph, const struct ir_op *op);

/* Each adds the nodes for one family of operations. */
lowering lower_lanewise, lower_modifier, lower_fixup, lower_cross_lane, lower_access, lower_scalar_load;

/* Whether accesses of that width make one row in each part. */
bool is_adjacent(const struct guard *guard, unsigned bytes);
