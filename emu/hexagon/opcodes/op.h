/* Hexagon's operations, values and effects in the IR. Every value is one register, so a pair is two, its low half
 * first. A mask is a predicate, of which bit 0 says whether the operation runs. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/ir/ir.h"

enum memory_type {
    MEMORY_I8,
    MEMORY_U8,
    MEMORY_I16,
    MEMORY_U16,
    MEMORY_U32,
    MEMORY_U64,
    MEMORY_VECTOR, /* all vector accesses but the next ignore the low bits of their address */
    MEMORY_UNALIGNED,
    MEMORY_WHERE_SET, /* the bytes that a Q register selects; the others are not touched, and so cannot fault */
    MEMORY_WHERE_CLEAR,
    MEMORY_TYPES,
};

/* IR_COPY takes a vector's hidden bits along. Any other write clears them, unless it has OP_WRITES_HIDDEN. */
enum hexagon_op {
    OP_LOAD = IR_FIRST_GUEST_OPCODE, /* plus an enum memory_type, as is the next */
    OP_STORE = OP_LOAD + MEMORY_TYPES,
    OP_JUMP = OP_STORE + MEMORY_TYPES, /* to in[0] */
    OP_REQUEST,                        /* see struct request */
    OP_SYNCHRONISE,                    /* what follows is fetched afresh */

    /* The translator adds these. */
    OP_END_LOOP0,
    OP_END_LOOP1,
    OP_STEP,  /* exits, and has the reference run the packet at in[0] */
    OP_PROBE, /* a tool's; see interpreter/probe.h */

    /* Each distinct formula of the scalar rows is an operation. These are the ones that C needs to name. */
    OP_ADD,
    OP_AND,
    OP_EQUAL,
    OP_COMBINE, /* its inputs are the high half, then the low */
    OP_FIRST_UNNAMED_FORMULA,

    /* Plus an enum hex_opcode. Its values are the instruction's operands and immediates in the decoder's order, so an
     * accumulator is both out[0] and in[0]. */
    OP_HVX = 1024,
    OP_FIRST_OF_BACK_END = OP_HVX + HEX_OPCODE_COUNT,
};

/* Beside the IR's own. Sticky flags in USR are IR_UNNAMED. A gather has IR_MERGES: out[0] is vtmp, which the packet's
 * store then takes. A histogram has IR_WRITES_ANY, and the vector of the packet's .tmp load as its last input. */
enum hexagon_effect {
    OP_READS_HIDDEN = IR_FIRST_GUEST_EFFECT << 0,  /* of its vector inputs */
    OP_WRITES_HIDDEN = IR_FIRST_GUEST_EFFECT << 1, /* of its vector outputs */
    /* The translator sets these, on a scalar store whose packet may yet fault and on what may then do so. */
    OP_UNDOABLE = IR_FIRST_GUEST_EFFECT << 2,
    OP_UNDOES_STORE = IR_FIRST_GUEST_EFFECT << 3,
};

/* An access is to base + immediate, or to base + (index << shift). With an increment, the base then moves on. */
enum access_input { IN_BASE, IN_INDEX, IN_DATA, IN_DATA_HIGH, IN_INCREMENT, IN_SHIFT, IN_SELECTION = IN_DATA_HIGH };
enum access_output { OUT_DATA, OUT_DATA_HIGH, OUT_BASE };

static inline bool op_is_load(const struct ir_op *op) { return op->opcode >= OP_LOAD && op->opcode < OP_STORE; }
static inline bool op_is_store(const struct ir_op *op) { return op->opcode >= OP_STORE && op->opcode < OP_JUMP; }
static inline bool op_is_access(const struct ir_op *op) { return op->opcode >= OP_LOAD && op->opcode < OP_JUMP; }
static inline enum memory_type op_memory_type(const struct ir_op *op)
{
    return (enum memory_type)(op->opcode - (op->opcode >= OP_STORE ? OP_STORE : OP_LOAD));
}

/* A copy, or what a row's formula or semantic does. */
static inline bool op_is_computation(const struct ir_op *op)
{
    return op->opcode == IR_COPY || (op->opcode >= OP_ADD && op->opcode < OP_FIRST_OF_BACK_END);
}
static inline bool op_copies_vector(const struct ir_op *op)
{
    return op->opcode == IR_COPY && op->out[0].file == IR_VECTOR;
}

static inline bool is_vector_type(enum memory_type type) { return type >= MEMORY_VECTOR; }
static inline unsigned scalar_size_log2(enum memory_type type)
{
    return type == MEMORY_U64 ? 3 : type == MEMORY_U32 ? 2 : type >= MEMORY_I16;
}
static inline unsigned access_size(const struct thread *t, enum memory_type type)
{
    return is_vector_type(type) ? t->machine.vector_bytes : 1U << scalar_size_log2(type);
}

/* Scalars are numbered as the words of struct thread, and vectors from v[0] on. */
#define SCALAR_INDEX(member) (offsetof(struct thread, member) / sizeof(uint32_t))
#define VECTOR_INDEX(member) ((offsetof(struct thread, member) - offsetof(struct thread, v)) / sizeof(vreg))
#define SCALAR_OF(member) ir_scalar(SCALAR_INDEX(member), 1)
#define VECTOR_OF(member) ir_vector(VECTOR_INDEX(member), 1)

enum { VECTOR_VALUES = VECTOR_INDEX(hidden) };

_Static_assert(SCALAR_INDEX(v) <= IR_SCALARS, "the IR must have a number for each scalar");

static inline struct ir_value constant_value(struct thread *t, uint32_t number)
{
    uint16_t *known = &t->constant_indexes[(number ^ number >> 11 ^ number >> 22) % CONSTANT_BUCKETS];
    if (*known >= t->constant_count || t->constants[*known] != number) {
        *known = (uint16_t)t->constant_count++;
        t->constants[*known] = number;
    }
    return ir_constant(*known, 1);
}
