#include "emu/amdgpu/system/launch/services.h"

#include "emu/amdgpu/system/launch/printf_buffer.h"
#include "emu/support/error.h"

bool services_start(struct services *services, struct amdgpu_module *module, const struct kernel_details *details,
                    hexwave_sink output, struct dispatch *dispatch, hexwave_error *error)
{
    *services = (struct services){.module = module, .output = output};
    if (details->hidden[HIDDEN_PRINTF_BUFFER].size) {
        if (!module->printf_memory)
            module->printf_memory = printf_buffer_create(module->base.device, error);
        if (!module->printf_memory)
            return false;
        services->printf_address = hexwave_buffer_address(module->printf_memory);
    }
    if (details->hidden[HIDDEN_HOSTCALL_BUFFER].size) {
        if (!hostcall_buffer_suffices(module->hostcall_memory, dispatch)) {
            hexwave_buffer_destroy(module->hostcall_memory);
            module->hostcall_memory = hostcall_buffer_create(dispatch, error);
        }
        if (!module->hostcall_memory)
            return false;
        services->hostcall_address = hexwave_buffer_address(module->hostcall_memory);
        hostcall_start(&services->hostcall, module->hostcall_memory, output, dispatch);
    }
    return true;
}

bool services_finish(struct services *services, bool succeeded, hexwave_error *error)
{
    struct amdgpu_module *module = services->module;
    if (services->hostcall_address) {
        hostcall_finish(&services->hostcall);
        if (!succeeded) { /* waves may have died holding packets */
            hexwave_buffer_destroy(module->hostcall_memory);
            module->hostcall_memory = NULL;
        }
    }
    if (!services->printf_address)
        return succeeded;
    switch (printf_buffer_drain(module->printf_memory, &module->metadata, services->output)) {
    case PRINTF_OVERFLOWED:
        return fail(error, HEXWAVE_BAD_INPUT,
                    "printf has filled its buffer of %d MiB, so the launch was stopped; print less in each launch",
                    PRINTF_BUFFER_BYTES >> 20);
    case PRINTF_UNREADABLE: /* as is one that a wave had not finished when the launch failed */
        return succeeded && fail(error, HEXWAVE_BAD_INPUT,
                                 "a printf record is malformed, or its format is not in the metadata: it and all "
                                 "later ones are lost");
    default: return succeeded;
    }
}
