#include "emu/amdgpu/system/loader/descriptor.h"

#include "emu/amdgpu/state/mode.h"
#include "emu/amdgpu/system/loader/object.h"
#include "emu/support/error.h"
#include "isa/amdgpu/instruction.h"
#include "semantics/bits.h"

enum {
    RSRC1_VGPR_BLOCKS_BITS = 6,
    RSRC1_FLOAT_MODE_SHIFT = 12,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE_MODE = 1 << 23,
    RSRC1_FP16_OVERFLOW = 1 << 26,

    RSRC2_SCRATCH = 1,
    RSRC2_USER_SGPRS_SHIFT = 1,
    RSRC2_WORKGROUP_ID_X = 1 << 7,
    RSRC2_WORKGROUP_INFO = 1 << 10,
    RSRC2_WORKITEM_ID_SHIFT = 11,
    RSRC2_LDS_SHIFT = 15,
    RSRC2_LDS_BITS = 9,
    RSRC2_EXCEPTIONS = 0x7f << 24,
};

enum { RSRC3_ACCUM_OFFSET_BITS = 6, ACCUM_OFFSET_GRANULE = 4, PRELOAD_PROLOGUE_BYTES = 256 };

const struct amdgpu_features *device_features(struct target_id device, unsigned lanes, struct amdgpu_features *storage)
{
    const struct amdgpu_features *features = features_with_lanes(device.target, lanes);
    if (!features || device.settings[SRAMECC] != SETTING_OFF)
        return features;
    *storage = *features;
    storage->sram_ecc = false;
    return storage;
}

bool descriptor_read(const hexwave_module *module, const char *symbol, struct started_kernel *kernel)
{
    const struct symbol *found = symbols_named(&module->symbols, symbol);
    const void *bytes =
        found ? space_access(module->space, found->address, sizeof kernel->descriptor, ACCESS_READ) : NULL;
    if (!bytes)
        return false;
    memcpy(&kernel->descriptor, bytes, sizeof kernel->descriptor);
    kernel->address = found->address;
    /* The bit means nothing to a processor that has only wave64. */
    kernel->lanes = kernel->descriptor.properties & IS_WAVE32 ? wave_size(features_of(module->target)) : 64;
    return true;
}

bool descriptor_find(const hexwave_module *module, const char *symbol, struct started_kernel *kernel,
                     hexwave_error *error)
{
    if (!descriptor_read(module, symbol, kernel))
        return fail_corrupt(error, "the kernel has no descriptor");
    const struct kernel_descriptor *descriptor = &kernel->descriptor;
    const struct amdgpu_features *features = features_with_lanes(module->target, kernel->lanes);
    if (!features)
        return fail(error, HEXWAVE_BAD_INPUT, "its descriptor asks for wave64, which %s does not have",
                    module->target->name);
    if (descriptor->rsrc2 & RSRC2_EXCEPTIONS)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "traps on arithmetic exceptions are unsupported: leave out the .amdhsa_exception_* directives");
    if (descriptor->properties & (WANTS_PRIVATE_BUFFER | WANTS_FLAT_SCRATCH_INIT) && !features->sets_up_scratch)
        return fail_corrupt(error, "the descriptor asks for scratch registers that this target does not have");
    uint64_t start = kernel->address + descriptor->entry_offset;
    if (features->preload_prologue && preload_length(descriptor))
        start += PRELOAD_PROLOGUE_BYTES;
    if (start % sizeof(uint32_t) || !space_access(module->space, start, sizeof(uint32_t), ACCESS_EXECUTE))
        return fail_corrupt(error, "the kernel's entry point lies outside its code");
    kernel->entry = start;
    return true;
}

/* `count` is as COMPUTE_PGM_RSRC1 has it. */
static void allocate_vgprs(struct dispatch *dispatch, uint32_t count, uint32_t accum_offset)
{
    enum agpr_file file = dispatch->features->agpr_file;
    dispatch->vgpr_count = file == AGPRS_SEPARATE ? 2 * count : count;
    dispatch->agpr_offset = file == NO_AGPRS ? 0 : file == AGPRS_UNIFIED && accum_offset < count ? accum_offset : count;
}

void allocate_every_vgpr(struct dispatch *dispatch)
{
    allocate_vgprs(dispatch, dispatch->features->addressable_vgprs, FIRST_AGPR);
}

void apply_rsrc1_and_3(struct dispatch *dispatch, uint32_t rsrc1, uint32_t rsrc3)
{
    const struct amdgpu_features *features = dispatch->features;
    allocate_vgprs(dispatch, ((uint32_t)bit_field(rsrc1, 0, RSRC1_VGPR_BLOCKS_BITS) + 1) * features->vgpr_granule,
                   ((uint32_t)bit_field(rsrc3, 0, RSRC3_ACCUM_OFFSET_BITS) + 1) * ACCUM_OFFSET_GRANULE);
    dispatch->mode = (uint8_t)(rsrc1 >> RSRC1_FLOAT_MODE_SHIFT) | (rsrc1 & RSRC1_FP16_OVERFLOW ? MODE_SATURATE_F16 : 0);
    if (features->ieee_mode)
        dispatch->mode |= (rsrc1 & RSRC1_DX10_CLAMP ? MODE_DX10_CLAMP : 0) | (rsrc1 & RSRC1_IEEE_MODE ? MODE_IEEE : 0);
}

void apply_rsrc2(struct dispatch *dispatch, uint32_t rsrc2)
{
    const struct amdgpu_features *features = dispatch->features;
    uint32_t user_sgprs = (uint32_t)bit_field(rsrc2, RSRC2_USER_SGPRS_SHIFT, features->user_sgpr_count_bits);
    uint32_t axes = (uint32_t)bit_field(rsrc2, RSRC2_WORKITEM_ID_SHIFT, 2) + 1;
    dispatch->user_sgpr_count = user_sgprs < MAX_USER_SGPRS ? user_sgprs : MAX_USER_SGPRS;
    dispatch->workitem_id_axes = axes < 3 ? axes : 3;
    dispatch->wants_workgroup_info = rsrc2 & RSRC2_WORKGROUP_INFO;
    dispatch->wants_scratch_offset = rsrc2 & RSRC2_SCRATCH && features->sets_up_scratch;
    for (unsigned axis = 0; axis < 3; axis++)
        dispatch->wants_workgroup_id[axis] = rsrc2 & RSRC2_WORKGROUP_ID_X << axis;
}

uint32_t rsrc2_lds_bytes(uint32_t rsrc2, const struct amdgpu_features *features)
{
    return (uint32_t)bit_field(rsrc2, RSRC2_LDS_SHIFT, RSRC2_LDS_BITS) * features->lds_granule;
}
