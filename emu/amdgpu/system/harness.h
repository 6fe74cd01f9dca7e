/* Runs raw code on wave state of the caller's choosing: for the fuzzer, `hexwave step` and tests. */
#pragma once

#include "emu/amdgpu/state/wave.h"

#define RIG_CODE_ADDRESS UINT64_C(0x1000)
enum { RIG_MAX_CODE_BYTES = 4096 };

struct rig_options {
    const struct target *target;
    enum host host;
    uint32_t wave_count; /* of each workgroup */
    uint32_t vgpr_count, lds_bytes, scratch_bytes;
    uint32_t workgroup_count; /* 0 stands for 1. All their waves form one gang, so there are at most GANG_SLOTS */
};

struct rig;

/* Every register starts as zero, but for a full EXEC, the work-item ids in v0, and a MODE that keeps denormals. */
struct rig *rig_create(const struct rig_options *options, hexwave_error *error);
void rig_destroy(struct rig *rig);

/* Its registers, LDS and scratch are the caller's to set and read. Nothing clears them between runs. */
struct wave *rig_wave(struct rig *rig, unsigned index);
/* The caller adds regions for global memory here, above the code. */
struct space *rig_space(struct rig *rig);

/* They are kept at first. If not, they are dead at s_endpgm, as in a launch. */
void rig_keep_registers(struct rig *rig, bool keeps);

/* Runs every wave from the start of `code`, which is followed by an s_endpgm. Fails as a launch does, also once about
 * `max_instructions` have run. */
bool rig_run(struct rig *rig, const void *code, size_t size, uint64_t max_instructions, hexwave_error *error);
