/* Waves with global memory, LDS and scratch, for running a few lines of assembly. */
#pragma once

#include "emu/amdgpu/system/harness.h"

/* Global memory straddles a 4 GiB boundary, where 32-bit address arithmetic carries. */
#define GLOBAL_BASE (UINT64_C(0x200100000000) - GLOBAL_BYTES / 2)
enum { GLOBAL_BYTES = 1 << 15, LDS_BYTES = 1 << 15, SCRATCH_BYTES = 256, VGPR_COUNT = 48 };

struct machine {
    struct harness *harness;
    struct wave *wave; /* the first */
    uint32_t *global;
    hexwave_error error;
};

struct program {
    uint8_t code[HARNESS_MAX_CODE_BYTES];
    size_t size;
};

/* Word n of global memory holds 0x80c00000 + n, and of LDS 0x90d00000 + n. s[0:1] points to global memory, s[4:7] is a
 * plain buffer of all of it, s[48:51] is the private segment's, and v0 is the lane's number. A target's name may end in
 * -w64. */
struct machine *machine_create(const char *target, enum host host, unsigned wave_count);
void machine_destroy(struct machine *machine);

/* Statements may be separated by `|`. */
struct program assemble(const char *target, const char *source);
hexwave_status machine_run(struct machine *machine, const struct program *program);
