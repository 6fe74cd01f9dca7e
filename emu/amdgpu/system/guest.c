/* The AMDGPU side of the public API. */
#include "emu/amdgpu/opcodes/describe.h"
#include "emu/amdgpu/system/launch/launch.h"
#include "emu/amdgpu/system/launch/packet.h"
#include "emu/amdgpu/system/loader/module.h"
#include "emu/support/error.h"

#include <stdio.h>
#include <stdlib.h>

static void destroy(hexwave_module *base)
{
    struct amdgpu_module *module = (struct amdgpu_module *)base;
    launch_release(module);
    metadata_free(&module->metadata);
    symbols_free(&base->symbols);
    object_free(&module->object, base->device);
    free(module->started);
    free(module);
}

static bool fail_unsupported_target(const struct elf_file *file, hexwave_error *error)
{
    char name[32];
    if (!metadata_processor(file, name, sizeof name))
        snprintf(name, sizeof name, "number %#x", file->header.e_flags & 0xff);
    return fail(error, HEXWAVE_BAD_INPUT,
                "unsupported target %s: hexwave runs the GPUs that LLVM 22 knows from gfx801 on", name);
}

static bool check_header(hexwave_module *module, const struct elf_file *file, hexwave_error *error)
{
    const GElf_Ehdr *header = &file->header;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return fail_corrupt(error, "it has no 64-bit little-endian ELF header");
    if (header->e_type != ET_DYN && header->e_type != ET_REL)
        return fail(error, HEXWAVE_BAD_INPUT, "neither a shared nor a relocatable code object");
    module->target = target_of_elf(GUEST_AMDGPU, header->e_flags);
    if (!module->target)
        return fail_unsupported_target(file, error);
    unsigned abi = header->e_ident[EI_ABIVERSION];
    if (header->e_ident[EI_OSABI] == ELFOSABI_AMDGPU_HSA &&
        (abi < ELFABIVERSION_AMDGPU_HSA_V4 || abi > ELFABIVERSION_AMDGPU_HSA_V6))
        return fail(error, HEXWAVE_BAD_INPUT, "unsupported code object version %u: hexwave reads 4 to 6",
                    abi - ELFABIVERSION_AMDGPU_HSA_V4 + 4);
    return true;
}

/* Where the metadata does not say, the descriptor does. */
static void find_wave_sizes(struct amdgpu_module *module)
{
    for (size_t i = 0; i < module->base.kernel_count; i++) {
        struct started_kernel read;
        hexwave_kernel *kernel = &module->base.kernels[i];
        if (!kernel->wave_size && descriptor_read(&module->base, module->metadata.details[i].descriptor_symbol, &read))
            kernel->wave_size = read.lanes;
    }
}

static bool read_code_object(struct amdgpu_module *module, const struct elf_file *file, hexwave_error *error)
{
    hexwave_module *base = &module->base;
    if (!check_header(base, file, error) || !object_load(&module->object, file, base->device, &base->symbols, error) ||
        !metadata_read(&module->metadata, file, &base->symbols, error))
        return false;
    base->load_bias = module->object.base;
    base->sections = module->object.code;
    base->section_count = module->object.code_count;
    base->kernels = module->metadata.kernels;
    base->kernel_count = module->metadata.kernel_count;
    base->constructor_count = module->metadata.constructor_count;
    base->destructor_count = module->metadata.destructor_count;
    find_wave_sizes(module);
    module->started =
        calloc(base->kernel_count + base->constructor_count + base->destructor_count + 1, sizeof *module->started);
    return module->started || fail_no_memory(error);
}

static hexwave_module *load(hexwave_device *device, const struct elf_file *file, const hexwave_module_options *options,
                            hexwave_error *error)
{
    (void)options;
    struct amdgpu_module *module = calloc(1, sizeof *module);
    if (!module) {
        fail_no_memory(error);
        return NULL;
    }
    module->base.device = device;
    module->base.space = &device->space;

    if (read_code_object(module, file, error))
        return &module->base;
    destroy(&module->base);
    return NULL;
}

static bool run_module(hexwave_module *module, struct run *run, hexwave_error *error)
{
    return (run->packet ? launch_packet : launch_kernel)((struct amdgpu_module *)module, run, error);
}

const struct guest_interface amdgpu_guest = {
    .load = load,
    .destroy = destroy,
    .run = run_module,
    .decode = amdgpu_describe_code,
    .opcode_count = amdgpu_opcode_count,
    .describe_opcode = amdgpu_describe_opcode,
    .is_in_wave_size = amdgpu_is_in_wave_size,
};
