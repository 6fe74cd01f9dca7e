/* Runs raw code on wave state of the caller's choosing: for the fuzzer, `hexwave step` and tests. */
#pragma once

#include "emu/amdgpu/state/wave.h"

#define HARNESS_CODE_ADDRESS UINT64_C(0x1000)
enum { HARNESS_MAX_CODE_BYTES = 4096 };

struct harness_options {
    const struct target *target;
    enum host host;
    uint32_t wave_count; /* of each workgroup */
    uint32_t vgpr_count, lds_bytes, scratch_bytes;
    uint32_t workgroup_count; /* 0 stands for 1. All their waves form one gang, so they have at most GANG_SLOTS slots */
    bool wave64;              /* which the target must have. A target without wave32 runs in wave64 either way */
};

struct compiler;
struct harness;

/* Every register starts as zero, but for a full EXEC, the work-item ids in v0, and a MODE that keeps denormals. */
struct harness *harness_create(const struct harness_options *options, hexwave_error *error);
void harness_destroy(struct harness *harness);

/* The lower half, in wave64. Its registers, LDS and scratch are the caller's to set and read. Nothing clears them
 * between runs. */
struct wave *harness_wave(struct harness *harness, unsigned index);
/* The caller adds regions for global memory here, above the code. */
struct space *harness_space(struct harness *harness);

/* They are kept at first. If not, they are dead at s_endpgm, as in a launch. */
void harness_keep_registers(struct harness *harness, bool keeps);

/* Runs every wave from the start of `code`, which is followed by an s_endpgm. Fails as a launch does, also once about
 * `max_instructions` have run. */
bool harness_run(struct harness *harness, const void *code, size_t size, uint64_t max_instructions,
                 hexwave_error *error);

/* For the next run, those of the first VGPRs that hold zero are stale, as in a wave that has just started. */
void harness_make_zeros_stale(struct harness *harness, unsigned vgpr_count);

/* With a forcing compiler, code that it does not have yet is compiled after its first run, which gives the hints. False
 * if there is no memory. */
bool harness_use_compiler(struct harness *harness, struct compiler *compiler);
/* Of the last run. */
uint64_t harness_instructions(const struct harness *harness);
uint64_t harness_compiled_instructions(const struct harness *harness);
