/* Runs bare AMDGPU machine code on the caller's own memory, for emulated drivers and instruction tests.
 *
 * Guest addresses are host addresses here, and global accesses are NOT checked: the code can read and write anything
 * that the process can, and a wild pointer crashes it. LDS and scratch are still checked. */
#ifndef HEXWAVE_RAW_H
#define HEXWAVE_RAW_H

#include <hexwave/hexwave.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct hexwave_raw_launch {
    const char *target; /* such as "gfx1100" */
    const void *code;   /* starts at its first byte, and runs in place */
    size_t code_size;
    uint32_t grid[3], block[3]; /* workgroups, and work-items in each; a zero counts as 1 */
    const void *arguments;      /* its address goes to s[0:1], unless there is user data */
    const uint32_t *user_data;  /* the first SGPRs */
    size_t user_data_count;
    /* COMPUTE_PGM_RSRC1, for the float modes and the VGPR count. Default: round to nearest, keep denormals, IEEE mode,
     * and every register. */
    uint32_t rsrc1;
    /* COMPUTE_PGM_RSRC2, for the user SGPR count, the workgroup ids and the size of LDS. A wave always gets all three
     * work-item ids. */
    uint32_t rsrc2;
    uint32_t scratch_bytes; /* for each lane */
    uint64_t max_instructions;
    hexwave_poll poll;
    uint32_t wave_size; /* default: 32 where the target has it, else 64 */
    uint32_t rsrc3;     /* COMPUTE_PGM_RSRC3, for where the AGPRs start from gfx90a on; read only with `rsrc1` */
} hexwave_raw_launch;

/* Returns when the code has finished. Each launch reads the code afresh. `result` may be NULL. */
bool hexwave_run_raw(hexwave_device *device, const hexwave_raw_launch *launch, hexwave_result *result,
                     hexwave_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
