/* From a pc to an instruction that is ready to run. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/state/wave.h"

enum { DECODE_CACHE_ENTRIES = 32 };

/* What the reference has decoded lately, by address. What follows an instruction can decide whether it is a prefix, so
 * those bytes are kept too. */
struct decode_cache {
    struct decoded_bytes {
        uint8_t bytes[AMDGPU_MAX_INSTRUCTION_SIZE];
        bool is_valid;
        uint32_t mode, agpr_offset, vgpr_end;
        struct amdgpu_instruction instruction;
    } entries[DECODE_CACHE_ENTRIES];
};

enum fetch_result { FETCH_OK, FETCH_NO_CODE, FETCH_MISALIGNED, FETCH_INVALID, FETCH_UNALLOCATED_VGPR };

/* Decodes, puts the AGPRs after the VGPRs, and applies `mode`: its high bits for the numbers of VGPRs, VGPR indexing
 * and VSKIP. */
enum fetch_result gang_fetch(const struct gang *gang, uint64_t pc, uint32_t mode,
                             struct amdgpu_instruction *instruction);

/* An s_set_vgpr_msb that the device drops is fetched as the tail of the instruction before it. */
bool drops_vgpr_msb_setting(const struct amdgpu_instruction *instruction);

/* Reports why the instruction at the wave's pc could not be fetched. */
bool wave_fail_fetch(struct wave *wave, enum fetch_result result);
