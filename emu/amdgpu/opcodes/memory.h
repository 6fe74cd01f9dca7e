/* What a memory opcode does, as opcodes.txt binds it. */
#pragma once

#include "isa/amdgpu/opcodes.h"
#include "semantics/reference/amdgpu/atomic.h"

enum memory_action {
    ACTION_NONE, /* not an opcode of this family */
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,
    ACTION_LOAD_BLOCK, /* up to 32 registers, chosen by M0 */
    ACTION_STORE_BLOCK,
    ACTION_LOAD_TRANSPOSED,
    ACTION_COPY_TO_LDS,
    ACTION_COPY_FROM_LDS,
    ACTION_COUNT_LANES, /* one atomic for the wave, whose operand is the number of active lanes */
    ACTION_LOAD_SCALAR,
    ACTION_LOAD_SCALAR_BUFFER,
    ACTION_LOAD_TEXEL, /* with format conversion, from a buffer or an image */
    ACTION_STORE_TEXEL,
    ACTION_DESCRIBE_IMAGE,
    ACTION_LOAD_TENSOR,
    ACTION_STORE_TENSOR,
    ACTION_FENCE,
    ACTION_NOTHING,
    ACTION_OUT_OF_SCOPE,
};

enum register_half { WHOLE_REGISTER, LOW_HALF, HIGH_HALF };

enum transposition { TRANSPOSE_16, TRANSPOSE_8, TRANSPOSE_8_LDS, TRANSPOSE_6, TRANSPOSE_4 };

struct memory_opcode {
    uint16_t bits;         /* for each lane and address */
    uint8_t action;        /* enum memory_action */
    uint8_t half;          /* enum register_half */
    uint8_t atomic;        /* enum atomic_operation */
    uint8_t transposition; /* enum transposition */
    uint8_t pair_stride;   /* two addresses, whose offsets count this many elements; else 0 */
    uint8_t channels;      /* of a buffer's texel, as a mask */
    bool is_signed;
    bool adds_lane; /* the address is four times the lane's number, in place of a VGPR */
    bool is_typed;  /* the instruction gives the format, not the descriptor */
    bool has_level, unconverted;
};

extern const struct memory_opcode memory_opcodes[AMDGPU_OPCODE_COUNT];

enum { MAX_LANE_BYTES = 16 };

static inline unsigned opcode_bytes(const struct memory_opcode *opcode) { return opcode->bits / 8u; }
static inline unsigned opcode_dwords(const struct memory_opcode *opcode) { return (opcode->bits + 31u) / 32; }
static inline unsigned opcode_addresses(const struct memory_opcode *opcode) { return opcode->pair_stride ? 2 : 1; }

/* gfx1250's registers have ECC, so a load of one half fills the other with zeros. */
static inline bool loads_keep_other_half(enum amdgpu_generation generation) { return generation != GFX12_5; }

/* LLVM widens 8- and 16-bit loads and atomics to these, on the aligned dword that holds them. */
static inline bool opcode_may_be_widened(const struct memory_opcode *opcode)
{
    switch (opcode->action) {
    case ACTION_LOAD:
    case ACTION_LOAD_SCALAR:
    case ACTION_LOAD_SCALAR_BUFFER: return opcode->bits == 32;
    default: return opcode->bits == 32 && opcode->atomic == ATOMIC_COMPARE_SWAP;
    }
}

/* The instruction's own offset in bytes, for the first or second of its addresses. */
static inline int32_t immediate_offset(const struct amdgpu_operation *operation, unsigned which)
{
    const struct memory_opcode *opcode = &memory_opcodes[operation->opcode];
    if (!opcode->pair_stride)
        return operation->memory.offset;
    return (int32_t)((which ? operation->memory.offset1 : operation->memory.offset0) * opcode->pair_stride *
                     opcode_bytes(opcode));
}

/* Whether the vector hosts have micro-ops for it. Image atomics, which leave `bits` to dmask, have none. */
static inline bool opcode_has_fast_form(const struct memory_opcode *opcode)
{
    switch (opcode->action) {
    case ACTION_LOAD:
    case ACTION_STORE: return !opcode->adds_lane;
    case ACTION_COPY_TO_LDS:
    case ACTION_COPY_FROM_LDS:
    case ACTION_LOAD_SCALAR:
    case ACTION_LOAD_SCALAR_BUFFER:
    case ACTION_LOAD_TEXEL:
    case ACTION_STORE_TEXEL:
    case ACTION_FENCE:
    case ACTION_NOTHING: return true;
    case ACTION_ATOMIC: return opcode->bits && !opcode->pair_stride && opcode->atomic != ATOMIC_ARRIVE_ONCE;
    case ACTION_LOAD_TRANSPOSED: return opcode->transposition <= TRANSPOSE_8_LDS;
    default: return false;
    }
}
