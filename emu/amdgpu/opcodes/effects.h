/* The one statement of what an operation reads, writes and does besides. It may overstate, and never understates:
 * tests/emu/amdgpu/effects_test.c holds it to the reference. */
#pragma once

#include "emu/ir/ir.h"
#include "isa/amdgpu/instruction.h"

/* Beside enum ir_effect. */
enum amdgpu_effect {
    /* A lane's result may come from any lane of the sources, inactive ones included. */
    EFFECT_CROSS_LANE = IR_FIRST_GUEST_EFFECT,
    /* It looks like part of a spin-wait: a sleep, an atomic that returns, or a load that bypasses a cache. */
    EFFECT_POLLS = IR_FIRST_GUEST_EFFECT << 1,
    /* It orders accesses to global memory, as ordering_of (waits.h) tells. */
    EFFECT_FENCE = IR_FIRST_GUEST_EFFECT << 2,
    FIRST_FREE_EFFECT = IR_FIRST_GUEST_EFFECT << 3,
};

/* The 16-bit halves of a register. */
enum half_set { HALF_LOW = 1, HALF_HIGH = 2, HALF_BOTH = 3 };

static inline uint32_t bits_of_halves(unsigned halves)
{
    return (halves & HALF_LOW ? UINT16_MAX : 0) | (halves & HALF_HIGH ? ~(uint32_t)UINT16_MAX : 0);
}

enum use_role {
    USE_VALUE,
    USE_MASK,      /* an SGPR, or in wave64 a pair, with a bit for each lane */
    USE_ADDRESS,   /* of memory or of code, or the index of a register */
    USE_CONDITION, /* of a branch */
    USE_IMPLICIT,  /* EXEC, MODE or M0, where it steers the operation and is no operand; or a possible coordinate */
};

struct register_use {
    struct ir_value value; /* a scalar is numbered by its row (state/wave.h), so SCC and MODE are among them */
    uint8_t halves;        /* enum half_set, of each of the registers */
    uint8_t role;          /* enum use_role */
    uint8_t source;        /* of a read by a lanewise operation: which of the semantic's sources it is */
};

enum { MAX_READS = AMDGPU_MAX_IMAGE_ADDRESSES + 4, MAX_WRITES = IR_OUTPUTS };

/* As an operation's mask, EXEC has both its rows, whatever the wave size. */
static inline struct ir_value exec_mask(void) { return ir_scalar(SGPR_EXEC_LO, 2); }

struct effects {
    const struct amdgpu_features *features;
    /* enum ir_effect and enum amdgpu_effect. Under IR_MERGES the result depends on what the written VGPRs held, though
     * `reads` does not list them. IR_READS_ANY and IR_WRITES_ANY reach only the VGPRs if it is a vector
     * operation, and else only the SGPRs. */
    uint32_t flags;
    /* EXEC, if VGPRs are written and memory is reached only in its lanes; `reads` then lists it too. Scalar results are
     * written whatever it holds. */
    struct ir_value mask;
    uint8_t read_count, write_count;
    struct register_use reads[MAX_READS], writes[MAX_WRITES];
};

/* Of a whole instruction, or of half a pair. Its VGPRs must have their final numbers: that MODE supplies their high
 * bits is not stated here. An unsupported operation names no register, and has IR_MAY_FAULT and IR_EXITS. */
void effects_of(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                struct effects *effects);

/* None for a constant, null or a special source. */
static inline struct ir_value operand_registers(const struct amdgpu_operand *operand)
{
    switch (operand->kind) {
    case OPERAND_VGPR: return ir_vector(operand->index, operand->count);
    case OPERAND_SGPR: return ir_scalar(operand->index, operand->count);
    default: return (struct ir_value){0};
    }
}

static inline bool any_use_overlaps(const struct register_use *uses, unsigned count, struct ir_value value)
{
    for (unsigned i = 0; i < count; i++)
        if (ir_overlap(uses[i].value, value))
            return true;
    return false;
}

/* These two go by the registers that are listed. */
static inline bool effects_read(const struct effects *effects, struct ir_value value)
{
    return any_use_overlaps(effects->reads, effects->read_count, value);
}
static inline bool effects_write(const struct effects *effects, struct ir_value value)
{
    return any_use_overlaps(effects->writes, effects->write_count, value);
}

/* Parts of the statement, for those who need no more. */

static inline bool is_memory_operation(const struct amdgpu_operation *operation)
{
    return operation->encoding == ENCODING_SMEM ||
           (operation->encoding >= ENCODING_DS && operation->encoding <= ENCODING_TENSOR);
}

/* Whether it is an access that each half of a wave64 makes for its own lanes, the lower half first. */
bool is_access_by_halves(const struct amdgpu_operation *operation);
/* EFFECT_POLLS. */
bool may_poll(const struct amdgpu_operation *operation);
/* IR_WRITES_MEMORY, for a memory operation that can reach more than LDS and scratch with it. */
bool may_write_global_memory(const struct amdgpu_operation *operation);
/* Whether M0 decides which VGPRs it uses. */
bool indexes_vgprs(uint32_t opcode);
/* Whether an access goes past the caches of its own compute unit, as atomic and volatile ones do. */
bool is_coherent(const struct amdgpu_instruction *instruction);

/* A branch is taken if whether the register at `row` is nonzero equals `on_nonzero`. The row of any other operation is
 * SGPR_NULL. */
struct condition {
    unsigned row;
    bool on_nonzero;
};

struct condition branch_condition(uint32_t opcode);

static inline uint64_t branch_target(uint64_t pc, const struct amdgpu_instruction *instruction)
{
    return pc + instruction->size + (uint64_t)sign_extend(instruction->operations[0].immediate, 16) * sizeof(uint32_t);
}

/* The bits of M0 that a relative move adds to its source's and to its destination's number. */
struct relative_fields {
    uint32_t source_mask, dst_mask;
    unsigned dst_shift;
};

struct relative_fields relative_fields_of(uint32_t opcode);

/* In VGPR indexing mode M0 has the index, and a bit for each source and for the destination that it moves. */
enum { M0_INDEX = 0xff, M0_INDEXED_SHIFT = 12, M0_INDEXES_SRC0 = 1 << M0_INDEXED_SHIFT, M0_INDEXES_DST = 1 << 15 };
