/* The guest code of one unit, as a control-flow graph of IR. */
#pragma once

#include "emu/hexagon/translate/translate.h"

/* A bit for each register that outlasts a packet: the scalars, then the vectors. */
typedef unsigned __int128 register_set;

enum { LASTING_SCALARS = SCALAR_INDEX(reserved[2]), LASTING_VECTORS = VECTOR_INDEX(vector_temporaries) };

#define ALL_REGISTERS (((register_set)1 << (LASTING_SCALARS + LASTING_VECTORS)) - 1)
#define SCALAR_REGISTERS (((register_set)1 << LASTING_SCALARS) - 1)

/* Empty for a temporary or a constant. */
static inline register_set set_of(struct ir_value value)
{
    if (value.file == IR_SCALAR && value.index < LASTING_SCALARS)
        return (register_set)1 << value.index;
    return value.file == IR_VECTOR && value.index < LASTING_VECTORS ? (register_set)1 << (LASTING_SCALARS + value.index)
                                                                    : 0;
}

/* The set is not empty. */
static inline struct ir_value first_of(register_set set)
{
    unsigned bit = (uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll((uint64_t)(set >> 64));
    return bit < LASTING_SCALARS ? ir_scalar(bit, 1) : ir_vector(bit - LASTING_SCALARS, 1);
}

enum {
    /* The immediate may be a symbol's address, so what it is added to need not point into the same region. */
    OP_HAS_SYMBOL = OP_UNDOES_STORE << 1,
    OP_ROAMS = OP_HAS_SYMBOL << 1, /* the interpreter has seen this access reach more than one region */
};

enum { MAX_EXITS = 3 };

struct exit {
    const struct ir_op *op;
    bool is_direct; /* it goes to `address`. The end of a loop is only expected to */
    bool is_call;
    uint32_t address;
    struct node *target; /* NULL unless that is in the graph */
};

/* One packet. */
struct node {
    uint32_t address;
    uint8_t size, instruction_count, exit_count;
    uint16_t opcodes[HEX_MAX_INSTRUCTIONS];
    const struct ir_op *ops; /* before its exits */
    unsigned op_count;
    struct exit exits[MAX_EXITS]; /* the last is always taken */
    unsigned weight;              /* its size in a region: no less than its instructions */
    bool uses_vectors;
    bool stores, loads_after_storing;

    bool is_entry;
    uint8_t loops_started; /* a bit for each hardware loop that is known to start here */
    unsigned predecessors;
    register_set live;          /* before it */
    register_set written_later; /* in its block */
    struct block *block;
    struct node *previous, *next; /* in that */
};

/* A basic block, which may run through jumps that are always taken. */
struct block {
    struct node *first, *last;
    unsigned weight;
    bool uses_vectors;
    register_set reads, writes;

    unsigned order;       /* in reverse postorder, where a call is no edge */
    bool is_loop_head;    /* a block that comes no earlier jumps here */
    struct block *region; /* the first block of its region */
    struct block *next;   /* in that */
    bool is_in_loop;      /* its region is a loop */
    /* As it starts: the registers that are in locals, and those of them that the thread does not have yet. */
    register_set held, dirty;
};

enum { MAX_NODES = 4096, MAX_GRAPH_OPS = 3 * MAX_NODES, MAX_GRAPH_CONSTANTS = 1 << 15, NODE_SLOTS = 4 * MAX_NODES };

/* No more instructions than this run between two tests of the budget. */
enum { MAX_REGION_WEIGHT = 4096 };

struct graph {
    struct thread *t;
    unsigned node_count, block_count, op_count, constant_count;
    unsigned work;    /* for the compiler, where a scalar operation is 1 */
    uint32_t effects; /* of all its operations */
    bool uses_vectors, has_writable_code;
    struct node nodes[MAX_NODES];
    struct block blocks[MAX_NODES];
    struct block *ordered[MAX_NODES];
    struct node *slots[NODE_SLOTS]; /* a hash table by address */
    struct ir_op ops[MAX_GRAPH_OPS];
    uint32_t constants[MAX_GRAPH_CONSTANTS]; /* the operations' own, in place of the thread's */

    struct loop_start {
        uint32_t address;
        unsigned loop;
    } loop_starts[MAX_NODES]; /* that its packets set */
    unsigned loop_start_count;

    struct superblock superblock;
    struct ir_op superblock_ops[MAX_SUPERBLOCK_OPS];
};

/* Release it with `free`. No micro-op may run while packets are added. */
struct graph *graph_create(struct thread *t);
struct node *graph_find(struct graph *graph, uint32_t address);

/* Adds the packets that the interpreter runs from `address`, if it takes no side exit for so many instructions. It
 * stops at an entry of another unit. Gives how many of them are left to the interpreter. */
unsigned graph_add_path(struct graph *graph, uint32_t address, unsigned instructions);
void graph_add_entry(struct graph *graph, uint32_t address);
/* Adds what the graph's jumps lead to, nearest first, until its work reaches `limit`. */
void graph_add_surroundings(struct graph *graph, unsigned limit, bool follows_calls);
/* Once all packets are there: finds the edges, the entries and the blocks. */
void graph_link(struct graph *graph);

/* After that, in this order. */
void graph_find_regions(struct graph *graph);
void graph_place_registers(struct graph *graph);

static inline bool op_ends_loop(const struct ir_op *op)
{
    return op->opcode == OP_END_LOOP0 || op->opcode == OP_END_LOOP1;
}

/* NULL for a call, and for an exit that leaves the graph. */
static inline struct block *successor_by(const struct exit *exit)
{
    return exit->target && !exit->is_call ? exit->target->block : NULL;
}

/* What may be read after an exit is taken. */
static inline register_set live_after(const struct exit *exit)
{
    return exit->target && !op_ends_loop(exit->op) ? exit->target->live : ALL_REGISTERS;
}
