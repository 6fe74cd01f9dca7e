/* The kernel descriptor, laid out as LLVM's AMDGPU guide gives it. */
#pragma once

#include "emu/amdgpu/state/dispatch.h"

struct kernel_descriptor {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes;
    uint8_t reserved0[4];
    uint64_t entry_offset; /* from the descriptor */
    uint8_t reserved1[20];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties;
    uint16_t preload;
    uint8_t reserved2[4];
};
_Static_assert(sizeof(struct kernel_descriptor) == 64, "the descriptor has no padding");

enum kernel_property {
    WANTS_PRIVATE_BUFFER = 1 << 0,
    WANTS_DISPATCH_POINTER = 1 << 1,
    WANTS_QUEUE_POINTER = 1 << 2,
    WANTS_KERNARG_POINTER = 1 << 3,
    WANTS_DISPATCH_ID = 1 << 4,
    WANTS_FLAT_SCRATCH_INIT = 1 << 5,
    WANTS_SCRATCH_SIZE = 1 << 6,
    IS_WAVE32 = 1 << 10,
    USES_DYNAMIC_STACK = 1 << 11,
};

/* Both in dwords. */
static inline unsigned preload_length(const struct kernel_descriptor *descriptor) { return descriptor->preload & 0x7f; }
static inline unsigned preload_offset(const struct kernel_descriptor *descriptor) { return descriptor->preload >> 7; }

/* The features of the module's device in waves of that many lanes. They may lie in `storage`. NULL if it has none. */
const struct amdgpu_features *device_features(struct target_id device, unsigned lanes, struct amdgpu_features *storage);

/* A descriptor as it was read, and what follows from it. */
struct started_kernel {
    struct kernel_descriptor descriptor;
    uint64_t address; /* of the descriptor */
    uint64_t entry;   /* where waves start */
    unsigned lanes;
};

/* Reads the descriptor of that symbol, but for the entry. False if there is none. */
bool descriptor_read(const hexwave_module *module, const char *symbol, struct started_kernel *kernel);
/* Also finds the entry, and refuses a kernel that hexwave cannot start. */
bool descriptor_find(const hexwave_module *module, const char *symbol, struct started_kernel *kernel,
                     hexwave_error *error);

/* These set what COMPUTE_PGM_RSRC1 to 3 decide of a dispatch that has its features. */
void apply_rsrc1_and_3(struct dispatch *dispatch, uint32_t rsrc1, uint32_t rsrc3);
void apply_rsrc2(struct dispatch *dispatch, uint32_t rsrc2);
/* In place of the first, for code that comes with neither register. */
void allocate_every_vgpr(struct dispatch *dispatch);

/* The LDS that RSRC2 grants. Only a runtime fills in that field: it is zero in a descriptor. */
uint32_t rsrc2_lds_bytes(uint32_t rsrc2, const struct amdgpu_features *features);
