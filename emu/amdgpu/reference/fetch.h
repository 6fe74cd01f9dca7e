/* From a pc to an instruction that is ready to run, and what the schedulers need to know of it. */
#pragma once

#include "emu/amdgpu/state/wave.h"

enum fetch_result { FETCH_OK, FETCH_NO_CODE, FETCH_MISALIGNED, FETCH_INVALID, FETCH_UNALLOCATED_VGPR };

/* Decodes, and extends the VGPR numbers by the bits in `mode`. */
enum fetch_result gang_fetch(const struct gang *gang, uint64_t pc, uint32_t mode,
                             struct amdgpu_instruction *instruction);

/* An s_set_vgpr_msb that the device drops is fetched as the tail of the instruction before it. */
bool drops_vgpr_msb_setting(const struct amdgpu_instruction *instruction);

/* Reports why the instruction at the wave's pc could not be fetched. */
bool wave_fail_fetch(struct wave *wave, enum fetch_result result);

static inline bool is_memory_operation(const struct amdgpu_operation *operation)
{
    return operation->encoding == ENCODING_SMEM ||
           (operation->encoding >= ENCODING_DS && operation->encoding <= ENCODING_TENSOR);
}

/* Whether M0 decides which VGPRs it uses. */
bool indexes_vgprs(uint32_t opcode);

/* Whether it looks like part of a spin-wait: a sleep, an atomic that returns, or a load that bypasses a cache. */
bool may_poll(const struct amdgpu_operation *operation);
