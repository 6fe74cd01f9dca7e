/* AMDGPU's part of the IR: its values, its opcodes and their immediates. See docs/internals/amdgpu.md. */
#pragma once

#include "emu/amdgpu/opcodes/binding.h"
#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/reference/lane_permutation.h"
#include "isa/amdgpu/opcodes.h"

/* A scalar is numbered by its row, and a vector as a VGPR. Temporaries follow the registers in both files, and each
 * instruction starts again from the first. Translation leaves the last few vectors to the back end. */
enum {
    FIRST_VECTOR_TEMPORARY = MAX_VGPRS,
    FIRST_BACK_END_TEMPORARY = FIRST_VECTOR_TEMPORARY + VECTOR_TEMPORARIES - 2 * MAX_LANE_SOURCES,
};

/* The `type` of a lanewise operation's or a modifier's value is a lane_type, with this bit for an upper half. A
 * 16-bit result zeroes the other half, unless the operation has IR_MERGES. */
enum { TYPE_HIGH = 1 << 4, FIRST_FREE_TYPE_BIT = TYPE_HIGH << 1 };

static inline enum lane_type type_of(struct ir_value value) { return value.type % TYPE_HIGH; }

/* What IR_CONSTANT values index. It outlasts a block; a constant that does not fit is set in a temporary. */
struct constant_pool {
    uint32_t count, words[GANG_ROWS - ROW_FIRST_CONSTANT];
};

enum amdgpu_ir_opcode {
    IR_SET = IR_FIRST_GUEST_OPCODE, /* a scalar = immediate */

    /* wave64. A lanewise operation takes and gives a lane mask in one temporary, which holds each slot's own half. */
    IR_SPLIT_MASK, /* from a pair to such a temporary */
    IR_JOIN_MASK,  /* and back */

    /* Modifiers, on vectors or on scalars. */
    IR_SIGNS,   /* `masks` applied to in[0], or to its upper dword */
    IR_HALVES,  /* `masks` applied to a pair of halves, in[0] and in[1] */
    IR_WIDEN,   /* f16 to f32 */
    IR_FLUSH,   /* denormals to zero; for f16, in the halves where the immediate has ones */
    IR_SUBWORD, /* part of in[0] to a place in out[0]: see struct subword_move */
    IR_FINISH,  /* omod and clamp */

    IR_DPP,      /* moves in[0] between lanes; out[1] gets those that it wrote */
    IR_EXCHANGE, /* each lane reads another of in[0], as `exchange` says */

    /* Whole instructions. in[i] is src[i], other reads follow those, and the rest is in `instruction`. */
    IR_SWIZZLE,
    IR_PERMUTE_ROWS,
    IR_PERMUTE_GROUPS,
    IR_GATHER_LANES,
    IR_SCATTER_LANES,
    IR_READ_LANE,
    IR_READ_FIRST_LANE,
    IR_WRITE_LANE,
    IR_MOVE_RELATIVE,
    IR_MATRIX,
    IR_TUPLE,
    IR_ACCESS, /* to the addresses that its guard has checked */
    IR_SCRATCH,
    IR_SCALAR_LOAD,
    IR_TEXELS,
    IR_SIGNAL, /* the workgroup's barrier */

    IR_GUARD, /* checks and translates the address for the accesses that have its number */
    IR_FENCE,
    IR_READ_CLUSTER_ID,
    IR_REFERENCE, /* the reference runs `instruction` */

    /* A block ends with one of these, or with a reference operation that has IR_EXITS. */
    IR_FALL_THROUGH,
    IR_BRANCH, /* to `immediate`, if its mask is not zero */
    IR_JUMP,   /* to in[0] */
    IR_WAIT,   /* at the workgroup's barrier */
    IR_END,

    IR_FIRST_BACK_END_OPCODE,

    /* An amdgpu_opcode is added to each of these two. */
    IR_LANEWISE = 1 << 12,      /* its semantic and no more, from in[] to out[0], with any mask or SCC in out[1] */
    IR_FIXUP = 2 * IR_LANEWISE, /* the same, exactly, in the lanes where out[0] holds one of its rare_results */
};
_Static_assert((int)AMDGPU_OPCODE_COUNT <= IR_LANEWISE, "the ranges of IR opcodes overlap");

/* The opcode, less any amdgpu_opcode. */
static inline unsigned kind_of(const struct ir_op *op)
{
    return op->opcode < IR_LANEWISE ? op->opcode : op->opcode - op->opcode % IR_LANEWISE;
}

/* The inputs of a memory operation and of a guard. */
enum { IN_ADDRESS, IN_DATA, IN_DATA1, IN_BASE, IN_SCALAR_OFFSET };
/* A 64-bit multiply-add lists its high word apart, since compilers use it for want of a narrower one. */
enum { OUT_HIGH_WORD = 2 };

/* Other waves or the host may change memory, or the address space, before it is over. */
enum { EFFECT_SYNCHRONISES = FIRST_FREE_EFFECT };

struct lane_fields {
    uint32_t truth_table : 8, op_sel : 4, byte_select : 4, signedness : 3, omod : 2, clamp : 1;
    /* Modifiers that a back end has folded into the operation: a bit for each source, and flushing throughout. */
    uint32_t neg : 3, abs : 3, flushes : 1;
};

struct bit_masks {
    uint32_t kept, flipped;
};

/* The result is ((in[0] << left >> right) & mask) | (out[0] & ~mask), where the shift right is arithmetic. Without
 * IR_MERGES, the old bits count as zero. */
struct subword_move {
    uint32_t mask;
    uint8_t left, right;
};

/* Two addresses are alike if their inputs, `encoding` and `shift` are. */
struct guard_fields {
    uint16_t number;
    uint8_t encoding, shift; /* by which the address register is scaled */
};

/* A lane's source differs from it in the bit `distance`. Only the lanes in which that bit is one of `sides` are
 * written. */
struct exchange_fields {
    uint8_t distance;
    bool sides[2];
};

union immediate {
    uint64_t bits;
    struct exchange_fields exchange;
    struct bit_masks masks;
    struct subword_move move;
    struct {
        uint32_t mode; /* the MODE that the operation computes under */
        union {
            struct lane_fields fields;
            struct guard_fields guard;
        };
    };
};

static inline union immediate immediate_of(const struct ir_op *op) { return (union immediate){op->immediate}; }
static inline const struct amdgpu_instruction *instruction_of(const struct ir_op *op) { return op->instruction; }
static inline const struct amdgpu_operation *operation_of(const struct ir_op *op)
{
    return instruction_of(op)->operations;
}
static inline struct alu_mode mode_of(const struct ir_op *op)
{
    return alu_mode_of(immediate_of(op).mode, instruction_of(op)->features);
}

static inline const struct binding *lanewise_binding(const struct ir_op *op)
{
    const struct binding *binding = binding_of(op->opcode % IR_LANEWISE);
    return binding + (immediate_of(op).fields.clamp && (binding->flags & BINDING_HAS_CLAMPED));
}

/* Lanewise operations compute as in the usual mode. Other modes change only results that can be told by their bits. */
enum rare_result {
    RARE_INFINITY = 1,     /* under FP16_OVFL */
    RARE_LEAST_NORMAL = 2, /* where results are flushed */
    RARE_NAN = 4,          /* without the IEEE bit */
};

unsigned rare_results(const struct binding *binding, struct alu_mode mode);

/* A float within a dword is rare if its magnitude equals `exactly` or exceeds `above`. */
struct rare_bits {
    uint32_t magnitude, exactly, above;
};

/* Of a fix-up. Both halves give the same, unless its result holds two floats. */
struct rare_bits rare_bits_of(const struct ir_op *op, unsigned half);

/* Of an operation from IR_DPP to IR_SCATTER_LANES. */
struct lane_permutation permutation_of(const struct ir_op *op);
