#include "emu/amdgpu/system/launch/start.h"

#include "emu/amdgpu/state/scratch.h"
#include "emu/amdgpu/system/scheduler/executor.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <inttypes.h>

enum { PRIVATE_BUFFER_SGPRS = 4 };

static bool resolve_globals(struct amdgpu_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const char *name = launch->globals[i].name;
        if (!object_imports(&module->object, name) && !symbols_named(&module->base.symbols, name))
            return fail(error, HEXWAVE_BAD_INPUT, "the code object has no global named %s", name);
    }
    bool code_changed = false;
    bool bound = object_resolve_imports(&module->object, launch->globals, launch->global_count, &code_changed, error);
    if (code_changed && module->executor)
        executor_forget_code(module->executor);
    return bound;
}

const struct started_kernel *begin_dispatch(struct amdgpu_module *module, const struct run *run,
                                            struct dispatch *dispatch, hexwave_error *error)
{
    size_t index = (size_t)(run->kernel - module->base.kernels);
    struct started_kernel *kernel = &module->started[index];
    if (!resolve_globals(module, run->launch, error))
        return NULL;
    if (!kernel->entry &&
        !descriptor_find(&module->base, module->metadata.details[index].descriptor_symbol, kernel, error)) {
        fail_within(error, run->kernel->name);
        return NULL;
    }
    *dispatch = (struct dispatch){.module = &module->base,
                                  .features = device_features(module->base.id, kernel->lanes, &module->own_features),
                                  .entry = kernel->entry};
    apply_rsrc1_and_3(dispatch, kernel->descriptor.rsrc1, kernel->descriptor.rsrc3);
    apply_rsrc2(dispatch, kernel->descriptor.rsrc2);
    return kernel;
}

bool set_lds(struct dispatch *dispatch, uint64_t bytes, hexwave_error *error)
{
    uint32_t limit = dispatch->features->lds_bytes;
    if (bytes > limit)
        return fail(error, HEXWAVE_BAD_INPUT, "a workgroup would need %" PRIu64 " bytes of LDS, and %s has %u", bytes,
                    dispatch->module->target->name, limit);
    dispatch->lds_bytes = (uint32_t)bytes;
    return true;
}

static bool set_user_sgprs(struct dispatch *dispatch, const struct kernel_descriptor *descriptor,
                           struct launch_addresses addresses, hexwave_error *error)
{
    const struct amdgpu_features *features = dispatch->features;
    const struct {
        enum kernel_property property;
        unsigned count;
        uint64_t value;
    } order[] = {
        {WANTS_DISPATCH_POINTER, 2, addresses.packet},
        {WANTS_QUEUE_POINTER, 2, addresses.queue},
        {WANTS_KERNARG_POINTER, 2, addresses.kernarg},
        {WANTS_DISPATCH_ID, 2, addresses.dispatch_id},
        {WANTS_FLAT_SCRATCH_INIT, 2, flat_scratch_init(features, dispatch->scratch_bytes)},
        {WANTS_SCRATCH_SIZE, 1, dispatch->scratch_bytes},
    };
    uint32_t *sgprs = dispatch->user_sgprs;
    unsigned count = 0;
    if (descriptor->properties & WANTS_PRIVATE_BUFFER) {
        private_segment_buffer(sgprs, features);
        count = PRIVATE_BUFFER_SGPRS;
    }
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        if (descriptor->properties & order[i].property) {
            memcpy(sgprs + count, &order[i].value, order[i].count * sizeof *sgprs);
            count += order[i].count;
        }
    }
    if (count + preload_length(descriptor) > dispatch->user_sgpr_count)
        return fail_corrupt(error, "the descriptor asks for more user SGPRs than it counts");
    const size_t size = preload_length(descriptor) * sizeof *sgprs;
    if (size == 0)
        return true;
    const uint64_t address = addresses.kernarg + preload_offset(descriptor) * sizeof *sgprs;
    const void *arguments = space_access(dispatch->module->space, address, size, ACCESS_READ);
    if (!arguments) {
        space_fail_access(dispatch->module->space, address, size, ACCESS_READ, error);
        return fail_within(error, "preloading the kernel's arguments");
    }
    memcpy(sgprs + count, arguments, size);
    return true;
}

bool run_dispatch(struct amdgpu_module *module, struct run *run, struct dispatch *dispatch,
                  const struct kernel_descriptor *descriptor, struct launch_addresses addresses, hexwave_error *error)
{
    if (!set_user_sgprs(dispatch, descriptor, addresses, error))
        return false;
    if (!module->executor)
        module->executor = executor_create(module->base.device, error);
    return module->executor && executor_run(module->executor, dispatch, run, error);
}
