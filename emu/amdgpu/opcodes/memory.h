/* What follows from the row of a memory opcode. */
#pragma once

#include "emu/amdgpu/opcodes/binding.h"
#include "isa/amdgpu/opcodes.h"
#include "semantics/reference/amdgpu/atomic.h"

static inline const struct memory_opcode *memory_of(uint32_t opcode) { return &binding_of(opcode)->memory; }

enum { MAX_LANE_BYTES = 16 };

static inline unsigned opcode_bytes(const struct memory_opcode *opcode) { return opcode->bits / 8u; }
static inline unsigned opcode_dwords(const struct memory_opcode *opcode) { return (opcode->bits + 31u) / 32; }
static inline unsigned opcode_addresses(const struct memory_opcode *opcode) { return opcode->pair_stride ? 2 : 1; }

/* The bits of its register that a load of one half leaves alone. */
static inline uint32_t kept_by_load(const struct memory_opcode *opcode, const struct amdgpu_features *features)
{
    return features->sram_ecc ? 0 : opcode->half == HIGH_HALF ? UINT16_MAX : ~(uint32_t)UINT16_MAX;
}

/* From one lane's place in LDS to the next's, where M0 gives the first. A narrow value is extended to a dword. */
static inline unsigned lds_lane_stride(const struct memory_opcode *opcode) { return opcode->bits > 32 ? 16 : 4; }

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
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    if (!opcode->pair_stride)
        return operation->memory.offset;
    return (int32_t)((which ? operation->memory.offset1 : operation->memory.offset0) * opcode->pair_stride *
                     opcode_bytes(opcode));
}
