/* What a launch gives its waves. */
#pragma once

#include "emu/runtime/guest.h"
#include "isa/amdgpu/features.h"

struct wave;

/* Of a wave32, or of one half of a wave64. */
enum { WAVE_LANES = 32, MAX_HALVES = 2 };
enum { MAX_USER_SGPRS = 32, MAX_WORKGROUP_ITEMS = 1024, MAX_CLUSTER_WORKGROUPS = 16, MAX_VGPRS = 1024 };

/* Flat addresses within 4 GiB of these reach LDS and scratch. */
#define SHARED_APERTURE ((uint64_t)HEXWAVE_SHARED_APERTURE_HIGH << 32)
#define PRIVATE_APERTURE \
    ((uint64_t)HEXWAVE_PRIVATE_APERTURE_HIGH << 32) /* gfx1250 tells scratch apart by bits 58 and up */

/* A launch, as the hardware's dispatcher sees it. Each wave starts with the user SGPRs, the system SGPRs or
 * trap registers that name its workgroup and cluster, the work-item ids from v0 on, EXEC and MODE. The rest is zero. */
struct dispatch {
    const hexwave_module *module;           /* for its target, its address space and reports */
    const struct amdgpu_features *features; /* the target's, at the kernel's wave size */
    uint64_t entry;
    uint32_t mode;          /* the MODE register; see mode.h */
    uint32_t vgpr_count;    /* allocated for each wave: using a higher one is a fault */
    uint32_t agpr_offset;   /* how many of those come before the first AGPR */
    uint32_t lds_bytes;     /* for each workgroup, static and dynamic */
    uint32_t scratch_bytes; /* for each lane; a multiple of 4 */

    uint32_t grid[3];            /* workgroups, partial ones included; none is 0 */
    uint32_t block[3];           /* work-items in a whole workgroup; none is 0 */
    uint32_t last_block[3];      /* work-items in the last workgroup along each axis, or 0 if that one is whole */
    uint32_t cluster[3];         /* workgroups in a cluster, dividing `grid`; all 0 for a launch without clusters */
    uint32_t max_resident_waves; /* 0 unless the launcher sets a limit */

    uint32_t user_sgprs[MAX_USER_SGPRS];
    uint32_t user_sgpr_count;
    /* Which system SGPRs follow the user ones, in this order. Architected SGPRs take the place of the ids. */
    bool wants_workgroup_id[3], wants_workgroup_info, wants_scratch_offset;
    uint32_t workitem_id_axes; /* 1 to 3: how many of x, y and z a wave gets */
    bool is_cooperative;       /* its grid barrier, which has no acquire fence after it, is meant as one */
    bool keeps_registers;      /* they are read after the waves have ended */

    /* Answers s_sendmsg MSG_INTERRUPT, on the wave's own thread. May be NULL. Fails as a reference handler does
     * (wave.h). */
    bool (*interrupt)(struct wave *wave);
    void *context; /* the launcher's own */
};

/* How many VGPRs hold the work-item ids. */
static inline uint32_t dispatch_item_id_vgprs(const struct dispatch *dispatch)
{
    return dispatch->features->unpacked_item_ids ? dispatch->workitem_id_axes : 1;
}

static inline uint32_t volume(const uint32_t sides[3]) { return sides[0] * sides[1] * sides[2]; }

static inline unsigned halves_of(const struct amdgpu_features *features) { return 1U + features->wave64; }

static inline uint32_t dispatch_waves_per_workgroup(const struct dispatch *dispatch)
{
    return (volume(dispatch->block) - 1) / wave_size(dispatch->features) + 1;
}

/* All of a dispatch that decides what code means, as one number. */
static inline uint32_t dispatch_code_key(const struct dispatch *dispatch)
{
    return (dispatch->vgpr_count << 16 | dispatch->agpr_offset) << 1 | dispatch->features->wave64;
}
