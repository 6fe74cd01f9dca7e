/* Bare code runs as the only kernel of a module whose address space is the host's. */
#include "emu/amdgpu/state/mode.h"
#include "emu/amdgpu/system/launch/geometry.h"
#include "emu/amdgpu/system/loader/descriptor.h"
#include "emu/amdgpu/system/scheduler/executor.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <hexwave/raw.h>
#include <stdlib.h>

/* The first page stays out, so that a null pointer is still reported. */
enum { FIRST_HOST_ADDRESS = 4096, KEEP_ALL_DENORMALS = 0xf0 };

#define CODE_NAME "the code"

/* One for each device, so that a launch finds the threads' registers and LDS already allocated. */
struct raw_module {
    hexwave_module base;
    struct guest_interface guest;
    hexwave_kernel kernel;
    char name[sizeof CODE_NAME];
    struct space space;
    struct executor *executor;
    const hexwave_raw_launch *launch;
    const struct amdgpu_features *features;
    /* For device_features. Decoded instructions point at them, so each family has its own. */
    struct amdgpu_features own_features[AMDGPU_FAMILY_COUNT];
};

static bool set_registers(struct dispatch *dispatch, const hexwave_raw_launch *launch, hexwave_error *error)
{
    dispatch->mode = KEEP_ALL_DENORMALS | ieee_mode_bits(dispatch->features);
    allocate_every_vgpr(dispatch);
    if (launch->rsrc1)
        apply_rsrc1_and_3(dispatch, launch->rsrc1, launch->rsrc3);
    apply_rsrc2(dispatch, launch->rsrc2);
    dispatch->workitem_id_axes = 3;

    uint64_t arguments = (uintptr_t)launch->arguments;
    if (launch->user_data_count > MAX_USER_SGPRS)
        return fail(error, HEXWAVE_BAD_INPUT, "user data fills at most %d registers", MAX_USER_SGPRS);
    if (launch->user_data_count)
        memcpy(dispatch->user_sgprs, launch->user_data, launch->user_data_count * sizeof *launch->user_data);
    else
        memcpy(dispatch->user_sgprs, &arguments, sizeof arguments);
    return true;
}

static bool run_raw_module(hexwave_module *module, struct run *run, hexwave_error *error)
{
    const struct raw_module *raw = (const struct raw_module *)module;
    const hexwave_raw_launch *launch = raw->launch;
    struct dispatch dispatch = {
        .module = module,
        .features = raw->features,
        .entry = (uintptr_t)launch->code,
        .lds_bytes = rsrc2_lds_bytes(launch->rsrc2, raw->features),
    };
    if (!set_registers(&dispatch, launch, error) || !set_scratch(&dispatch, launch->scratch_bytes, false, error) ||
        !set_geometry(&dispatch, run->launch, run->kernel, &(struct kernel_details){0}, error))
        return false;
    executor_forget_code(raw->executor); /* the caller may have written other code to the same place */
    return executor_run(raw->executor, &dispatch, run, error);
}

static void destroy_raw_module(hexwave_module *module)
{
    executor_destroy(((struct raw_module *)module)->executor);
    space_free(&((struct raw_module *)module)->space);
    free(module);
}

static hexwave_module *create_raw_module(hexwave_device *device, hexwave_error *error)
{
    struct raw_module *raw = malloc(sizeof *raw);
    struct executor *executor = raw ? executor_create(device, error) : NULL;
    if (!executor) {
        free(raw);
        fail_no_memory(error);
        return NULL;
    }
    *raw = (struct raw_module){
        .base = {.space = &raw->space,
                 .kernels = &raw->kernel,
                 .kernel_count = 1,
                 .guest = &raw->guest,
                 .device = device,
                 .name = raw->name},
        .guest = amdgpu_guest,
        .kernel = {.name = raw->name, .max_block = MAX_WORKGROUP_ITEMS},
        .name = CODE_NAME,
        .executor = executor,
    };
    raw->guest.run = run_raw_module;
    raw->guest.destroy = destroy_raw_module;
    return &raw->base;
}

static bool add_host_region(struct space *space, uint64_t start, uint64_t end, unsigned more_rights, const char *name,
                            hexwave_error *error)
{
    const unsigned allowed = ACCESS_READ | ACCESS_WRITE | more_rights;
    return space_add(space, (struct region){start, end - start, (uint8_t *)(uintptr_t)start, allowed, name}, error);
}

static bool map_host(struct space *space, uint64_t code, uint64_t code_end, hexwave_error *error)
{
    while (space->region_count > 0)
        space_remove(space, space_first(space)->base);
    return add_host_region(space, FIRST_HOST_ADDRESS, code, 0, "host memory", error) &&
           add_host_region(space, code, code_end, ACCESS_EXECUTE, CODE_NAME, error) &&
           add_host_region(space, code_end, SHARED_APERTURE, 0, "host memory", error);
}

bool hexwave_run_raw(hexwave_device *device, const hexwave_raw_launch *launch, hexwave_result *result,
                     hexwave_error *error)
{
    struct target_id id = target_id_named(launch->target ? launch->target : "");
    const struct target *target = id.target;
    uint64_t start = (uintptr_t)launch->code;
    if (!target || target->guest != GUEST_AMDGPU)
        return fail(error, HEXWAVE_BAD_INPUT, "raw code needs a supported AMDGPU target, such as gfx1100");
    if (start <= FIRST_HOST_ADDRESS || start >= SHARED_APERTURE || launch->code_size == 0 ||
        launch->code_size >= SHARED_APERTURE - start)
        return fail(error, HEXWAVE_BAD_INPUT, "there is no code to run");

    if (!device->raw_module)
        device->raw_module = create_raw_module(device, error);
    struct raw_module *raw = (struct raw_module *)device->raw_module;
    if (!raw)
        return false;

    raw->kernel.wave_size = launch->wave_size ? launch->wave_size : wave_size(features_of(target));
    raw->features = device_features(id, raw->kernel.wave_size, &raw->own_features[target->family]);
    if (!raw->features)
        return fail(error, HEXWAVE_BAD_INPUT, "%s has no waves of %u lanes", target->name, launch->wave_size);

    if (!map_host(&raw->space, start, start + launch->code_size, error))
        return false;
    raw->base.target = target;
    raw->base.id = id;
    raw->base.load_bias = start;
    raw->launch = launch;
    hexwave_launch ordinary = {.max_instructions = launch->max_instructions, .poll = launch->poll};
    memcpy(ordinary.grid, launch->grid, sizeof ordinary.grid);
    memcpy(ordinary.block, launch->block, sizeof ordinary.block);
    ordinary.block[0] += ordinary.block[0] == 0;
    return hexwave_run(&raw->base, &ordinary, result, error);
}
