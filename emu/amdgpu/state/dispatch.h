/* Running the workgroups of one launch. */
#pragma once

#include "emu/runtime/guest.h"
#include "isa/amdgpu/features.h"

struct amdgpu_instruction;
struct wave;

enum { MAX_USER_SGPRS = 32, MAX_WORKGROUP_ITEMS = 1024, MAX_CLUSTER_WORKGROUPS = 16, MAX_VGPRS = 1024 };

/* Flat addresses within 4 GiB of these reach LDS and scratch. */
#define SHARED_APERTURE (UINT64_C(1) << 48)
#define PRIVATE_APERTURE (UINT64_C(1) << 61) /* gfx1250 tells scratch apart by bits 58 and up */

/* A launch, as the hardware's dispatcher sees it. The executor gives each wave the user SGPRs, the system SGPRs or
 * trap registers that name its workgroup and cluster, the work-item ids in v0, EXEC and MODE. The rest is zero. */
struct dispatch {
    const hexwave_module *module; /* for its target, its address space and reports */
    uint64_t entry;
    uint32_t mode;          /* the MODE register; see mode.h */
    uint32_t vgpr_count;    /* allocated for each wave: using a higher one is a fault */
    uint32_t lds_bytes;     /* for each workgroup, static and dynamic */
    uint32_t scratch_bytes; /* for each lane; a multiple of 4 */

    uint32_t grid[3];       /* workgroups, partial ones included; none is 0 */
    uint32_t block[3];      /* work-items in a whole workgroup; none is 0 */
    uint32_t last_block[3]; /* work-items in the last workgroup along each axis, or 0 if that one is whole */
    uint32_t cluster[3];    /* workgroups in a cluster, dividing `grid`; all 0 for a launch without clusters */

    uint32_t user_sgprs[MAX_USER_SGPRS];
    uint32_t user_sgpr_count;
    /* Which system SGPRs follow the user ones, in this order. Architected SGPRs take the place of the ids. */
    bool wants_workgroup_id[3], wants_workgroup_info;
    uint32_t workitem_id_axes; /* 1 to 3: how many of x, y and z are packed into v0 */
    bool keeps_registers;      /* they are read after the waves have ended */

    /* Answers s_sendmsg MSG_INTERRUPT, on the wave's own thread. May be NULL. Fails as a step does (wave.h). */
    bool (*interrupt)(struct wave *wave);
    /* If set, it is called before each instruction, and every host runs the reference. Fails as a step does. */
    bool (*observe)(struct wave *wave, const struct amdgpu_instruction *instruction);
    struct kernel_check *check; /* NULL unless the launch is checked */
    void *context;              /* the launcher's own */
};

/* What a module keeps from one launch to the next: each thread's registers, LDS, scratch and predecoded code. */
struct executor;

struct executor *executor_create(hexwave_device *device, hexwave_error *error);
void executor_destroy(struct executor *executor);
/* Drops the predecoded code, as a change to the code or the target requires. */
void executor_forget_code(struct executor *executor);

/* Runs every workgroup, on the device's host and threads. Charges `run->limits` and adds to `run->opcode_counts`. */
bool executor_run(struct executor *executor, const struct dispatch *dispatch, struct run *run, hexwave_error *error);

/* For guest_interface. */
bool amdgpu_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description);
