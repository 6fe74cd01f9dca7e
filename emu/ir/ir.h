/* The intermediate representation that both guests translate into. An operation is plain data: it names everything that
 * it reads and writes, and its effects say what else it does. See docs/internals/ir.md. */
#pragma once

#include "semantics/bits.h"

enum ir_file { IR_NONE, IR_SCALAR, IR_VECTOR, IR_CONSTANT, IR_FILE_COUNT };

/* A guest numbers its registers and its temporaries from 0 in each file. */
enum { IR_SCALARS = 256, IR_VECTORS = 1024 + 256, IR_REGISTERS = IR_SCALARS + IR_VECTORS };

/* Consecutive registers of one file, or consecutive 32-bit words of the guest's table of constants. */
struct ir_value {
    uint16_t index;
    uint8_t count;
    uint8_t file : 2; /* enum ir_file */
    uint8_t type : 6; /* how the operation reads or writes the bits, in the guest's terms; passes leave it alone */
};

/* The operations whose meaning the passes know. A guest numbers its own from IR_FIRST_GUEST_OPCODE. */
enum ir_opcode {
    IR_NOTHING,       /* what a rewrite leaves of an operation that it drops; see ir_compact */
    IR_COPY,          /* each out[i] = in[i], all at once. A scalar or a constant goes to every lane of a vector */
    IR_ADD_IMMEDIATE, /* out[0] = in[0] + immediate, on 32-bit scalars; it has IR_OFFSETS_INPUT */
    IR_FIRST_GUEST_OPCODE,
};

enum ir_effect {
    IR_READS_MEMORY = 1 << 0,
    IR_WRITES_MEMORY = 1 << 1,
    IR_MAY_FAULT = 1 << 2,     /* registers are unspecified after a fault, but memory is not */
    IR_EXITS = 1 << 3,         /* it may leave the block, once it has written its outputs */
    IR_UNNAMED = 1 << 4,       /* it uses state that no value names, such as a clock or sticky flags */
    IR_MERGES = 1 << 5,        /* its outputs may keep some of their bits or lanes, even where the mask is set */
    IR_READS_ANY = 1 << 6,     /* registers that it does not list, as by an index */
    IR_WRITES_ANY = 1 << 7,    /* the same */
    IR_OFFSETS_INPUT = 1 << 8, /* it uses in[0] only as the 32-bit sum in[0] + immediate */
    IR_FIRST_GUEST_EFFECT = 1 << 9,
};

enum { IR_OUTPUTS = 3, IR_INPUTS = 8 };

/* An operation reads all its inputs before it writes any output. */
struct ir_op {
    uint16_t opcode;
    bool negated; /* it takes effect where the mask is clear */
    /* Within a bundle, a bit for each input, and IR_NEW_MASK, that is read after the bundle's writes to it. */
    uint16_t new_inputs;
    /* For each file, a bit for each input that may be replaced by an equal value of that file. An input that is read
     * outside the mask, as from another lane, accepts none. */
    uint8_t accepts[IR_FILE_COUNT];
    uint8_t unused_outputs; /* a bit for each that ir_remove_dead_code has found nothing to read */
    uint32_t effects;       /* enum ir_effect */
    struct ir_value out[IR_OUTPUTS], in[IR_INPUTS];
    /* A scalar that says which lanes it writes, or else whether it runs at all; none if it always does. A guest uses
     * each mask in only one of these ways. */
    struct ir_value mask;
    uint64_t immediate;
    uint64_t pc;
    const void *instruction; /* the guest's decoded one, which lasts as long as the block */
};

enum { IR_NEW_MASK = 1 << IR_INPUTS };

/* Operations that run in order, with one entry. */
struct ir_block {
    struct ir_op *ops;
    unsigned count, capacity;
};

static inline struct ir_value ir_scalar(unsigned index, unsigned count)
{
    return (struct ir_value){(uint16_t)index, (uint8_t)count, IR_SCALAR};
}
static inline struct ir_value ir_vector(unsigned index, unsigned count)
{
    return (struct ir_value){(uint16_t)index, (uint8_t)count, IR_VECTOR};
}
static inline struct ir_value ir_constant(unsigned index, unsigned count)
{
    return (struct ir_value){(uint16_t)index, (uint8_t)count, IR_CONSTANT};
}

static inline bool ir_is_register(struct ir_value value) { return value.file == IR_SCALAR || value.file == IR_VECTOR; }
/* Numbers the registers of both files together, below IR_REGISTERS. */
static inline unsigned ir_register_number(struct ir_value value)
{
    return value.index + (value.file == IR_VECTOR ? IR_SCALARS : 0);
}

static inline bool ir_same(struct ir_value a, struct ir_value b)
{
    return a.file == b.file && a.index == b.index && a.count == b.count;
}
static inline bool ir_overlap(struct ir_value a, struct ir_value b)
{
    return a.file == b.file && a.index < b.index + b.count && b.index < a.index + a.count;
}

static inline bool ir_is_masked(const struct ir_op *op) { return op->mask.file != IR_NONE; }
static inline bool ir_same_mask(const struct ir_op *a, const struct ir_op *b)
{
    return ir_same(a->mask, b->mask) && a->negated == b->negated;
}

/* These two go by the values that the operation lists. */
static inline bool ir_writes(const struct ir_op *op, struct ir_value value)
{
    return ir_overlap(op->out[0], value) || ir_overlap(op->out[1], value) || ir_overlap(op->out[2], value);
}
static inline bool ir_reads(const struct ir_op *op, struct ir_value value)
{
    for (unsigned i = 0; i < IR_INPUTS; i++)
        if (ir_overlap(op->in[i], value))
            return true;
    return ir_overlap(op->mask, value);
}

/* The block must have room. */
static inline struct ir_op *ir_append(struct ir_block *block, const struct ir_op *op)
{
    block->ops[block->count] = *op;
    return &block->ops[block->count++];
}
