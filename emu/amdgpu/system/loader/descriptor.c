#include "emu/amdgpu/system/loader/descriptor.h"

#include "emu/amdgpu/state/mode.h"
#include "emu/amdgpu/system/loader/object.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

enum {
    RSRC1_VGPR_BLOCKS_BITS = 6,
    RSRC1_FLOAT_MODE_SHIFT = 12,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE_MODE = 1 << 23,
    RSRC1_FP16_OVERFLOW = 1 << 26,

    RSRC2_USER_SGPRS_SHIFT = 1,
    RSRC2_WORKGROUP_ID_X = 1 << 7,
    RSRC2_WORKGROUP_INFO = 1 << 10,
    RSRC2_WORKITEM_ID_SHIFT = 11,
    RSRC2_LDS_SHIFT = 15,
    RSRC2_LDS_BITS = 9,
    RSRC2_EXCEPTIONS = 0x7f << 24,
};

bool descriptor_find(const hexwave_module *module, const char *symbol, struct kernel_descriptor *descriptor,
                     uint64_t *entry, hexwave_error *error)
{
    const struct symbol *found = symbols_named(&module->symbols, symbol);
    const void *bytes = found ? space_access(module->space, found->address, sizeof *descriptor, ACCESS_READ) : NULL;
    if (!bytes)
        return fail_corrupt(error, "the kernel has no descriptor");
    memcpy(descriptor, bytes, sizeof *descriptor);

    if (!(descriptor->properties & IS_WAVE32))
        return fail(error, HEXWAVE_BAD_INPUT, "wave64 kernels are unsupported: build without -mwavefrontsize64");
    if (descriptor->rsrc2 & RSRC2_EXCEPTIONS)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "traps on arithmetic exceptions are unsupported: leave out the .amdhsa_exception_* directives");
    if (descriptor->properties & (WANTS_PRIVATE_BUFFER | WANTS_FLAT_SCRATCH_INIT))
        return fail_corrupt(error, "the descriptor asks for scratch registers that this target does not have");
    uint64_t start = found->address + descriptor->entry_offset;
    if (start % sizeof(uint32_t) || !space_access(module->space, start, sizeof(uint32_t), ACCESS_EXECUTE))
        return fail_corrupt(error, "the kernel's entry point lies outside its code");
    *entry = start;
    return true;
}

void apply_rsrc1(struct dispatch *dispatch, uint32_t rsrc1, const struct amdgpu_features *features)
{
    uint32_t blocks = (uint32_t)bit_field(rsrc1, 0, RSRC1_VGPR_BLOCKS_BITS) + 1;
    dispatch->vgpr_count = blocks * features->vgpr_granule;
    dispatch->mode = (uint8_t)(rsrc1 >> RSRC1_FLOAT_MODE_SHIFT) | (rsrc1 & RSRC1_FP16_OVERFLOW ? MODE_SATURATE_F16 : 0);
    if (features->ieee_mode)
        dispatch->mode |= (rsrc1 & RSRC1_DX10_CLAMP ? MODE_DX10_CLAMP : 0) | (rsrc1 & RSRC1_IEEE_MODE ? MODE_IEEE : 0);
}

void apply_rsrc2(struct dispatch *dispatch, uint32_t rsrc2, const struct amdgpu_features *features)
{
    uint32_t user_sgprs = (uint32_t)bit_field(rsrc2, RSRC2_USER_SGPRS_SHIFT, features->user_sgpr_count_bits);
    uint32_t axes = (uint32_t)bit_field(rsrc2, RSRC2_WORKITEM_ID_SHIFT, 2) + 1;
    dispatch->user_sgpr_count = user_sgprs < MAX_USER_SGPRS ? user_sgprs : MAX_USER_SGPRS;
    dispatch->workitem_id_axes = axes < 3 ? axes : 3;
    dispatch->wants_workgroup_info = rsrc2 & RSRC2_WORKGROUP_INFO;
    for (unsigned axis = 0; axis < 3; axis++)
        dispatch->wants_workgroup_id[axis] = rsrc2 & RSRC2_WORKGROUP_ID_X << axis;
}

uint32_t rsrc2_lds_bytes(uint32_t rsrc2, const struct amdgpu_features *features)
{
    return (uint32_t)bit_field(rsrc2, RSRC2_LDS_SHIFT, RSRC2_LDS_BITS) * features->lds_granule;
}
