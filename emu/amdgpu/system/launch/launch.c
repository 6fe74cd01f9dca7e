#include "emu/amdgpu/system/launch/launch.h"

#include "emu/amdgpu/system/launch/arguments.h"
#include "emu/amdgpu/system/launch/geometry.h"
#include "emu/amdgpu/system/launch/services.h"
#include "emu/amdgpu/system/launch/start.h"
#include "emu/amdgpu/system/scheduler/executor.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <sys/param.h>

enum {
    KERNARG_PADDING = 64, /* loads are widened past the last argument */
    PACKET_KERNEL_DISPATCH = 2,
};

/* What kernels read of amd_queue_t. */
struct queue {
    uint8_t hsa_fields[64];
    uint32_t shared_aperture_high, private_aperture_high;
    uint8_t rest[184];
};

/* What a launch shows the kernel. Image objects follow the arguments. */
struct launch_memory {
    hexwave_dispatch_packet packet;
    struct queue queue;
    uint8_t kernarg[];
};

/* One launch in the making. */
struct preparation {
    struct amdgpu_module *module;
    const struct run *run;
    const struct kernel_details *details;
    const struct kernel_descriptor *descriptor;
    uint64_t descriptor_address;
    struct launch_memory *memory;
    uint64_t address; /* of `memory` */
    size_t kernarg_bytes;
    struct dispatch dispatch;
    struct services services;
};

static bool clear_launch_memory(struct preparation *launch, hexwave_error *error)
{
    const struct kernel_descriptor *descriptor = launch->descriptor;
    size_t needed = launch->details->has_metadata
                        ? launch->details->kernarg_bytes
                        : MAX(descriptor->kernarg_bytes, packed_argument_bytes(launch->run->launch));
    needed = MAX(needed, (preload_offset(descriptor) + preload_length(descriptor)) * sizeof(uint32_t));
    if (needed > MAX_KERNARG_BYTES || launch->run->launch->argument_count > MAX_KERNARG_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "the arguments take more than 1 MiB");
    launch->kernarg_bytes = align_up(needed, KERNARG_PADDING) + KERNARG_PADDING;

    hexwave_buffer **buffer = &launch->module->launch_memory;
    size_t size =
        sizeof *launch->memory + launch->kernarg_bytes + launch->run->launch->argument_count * IMAGE_OBJECT_BYTES;
    if (!*buffer || hexwave_buffer_size(*buffer) < size) {
        hexwave_buffer_options options = {.size = size, .name = "the kernel's arguments", .read_only = true};
        hexwave_buffer_destroy(*buffer);
        *buffer = hexwave_buffer_create(launch->module->base.device, &options, error);
        if (!*buffer)
            return false;
    }
    launch->memory = memset(hexwave_buffer_data(*buffer), 0, size);
    launch->address = hexwave_buffer_address(*buffer);
    return true;
}

static uint64_t kernarg_address(const struct preparation *launch)
{
    return launch->address + offsetof(struct launch_memory, kernarg);
}

static uint64_t queue_address(const struct preparation *launch)
{
    return launch->address + offsetof(struct launch_memory, queue);
}

/* Dynamic shared memory starts where the static part ends, and local pointers come after both. */
static bool place_arguments(struct preparation *launch, hexwave_error *error)
{
    const hexwave_module *module = &launch->module->base;
    struct argument_area area = {
        .kernarg = launch->memory->kernarg,
        .image_objects = launch->memory->kernarg + launch->kernarg_bytes,
        .image_objects_address = kernarg_address(launch) + launch->kernarg_bytes,
        .lds_bytes = (uint64_t)launch->descriptor->lds_bytes + launch->run->launch->lds_bytes,
    };
    return write_arguments(&area, module, launch->run, launch->details, error) &&
           set_lds(&launch->dispatch, area.lds_bytes, error);
}

static void write_packet(struct preparation *launch)
{
    const struct dispatch *dispatch = &launch->dispatch;
    hexwave_dispatch_packet *packet = &launch->memory->packet;
    *packet = (hexwave_dispatch_packet){
        .header = PACKET_KERNEL_DISPATCH,
        .dimensions = (uint16_t)grid_dimensions(dispatch),
        .scratch_bytes = dispatch->scratch_bytes,
        .lds_bytes = dispatch->lds_bytes,
        .kernel_object = launch->descriptor_address,
        .kernarg_address = kernarg_address(launch),
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        packet->block[axis] = (uint16_t)dispatch->block[axis];
        packet->grid_items[axis] = grid_items(dispatch, axis);
    }
    launch->memory->queue.shared_aperture_high = SHARED_APERTURE >> 32;
    launch->memory->queue.private_aperture_high = PRIVATE_APERTURE >> 32;
}

static void write_hidden_arguments(const struct preparation *launch)
{
    const struct dispatch *dispatch = &launch->dispatch;
    uint64_t values[HIDDEN_KIND_COUNT] = {
        [HIDDEN_GRID_DIMS] = grid_dimensions(dispatch),
        [HIDDEN_DYNAMIC_LDS_SIZE] = dispatch->lds_bytes - launch->descriptor->lds_bytes,
        [HIDDEN_PRIVATE_BASE] = PRIVATE_APERTURE >> 32,
        [HIDDEN_SHARED_BASE] = SHARED_APERTURE >> 32,
        [HIDDEN_QUEUE_POINTER] = queue_address(launch),
        [HIDDEN_PRINTF_BUFFER] = launch->services.printf_address,
        [HIDDEN_HOSTCALL_BUFFER] = launch->services.hostcall_address,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        values[HIDDEN_BLOCK_COUNT_X + axis] = whole_workgroups(dispatch, axis);
        values[HIDDEN_GROUP_SIZE_X + axis] = dispatch->block[axis];
        values[HIDDEN_REMAINDER_X + axis] = dispatch->last_block[axis];
    }
    for (unsigned kind = 0; kind < HIDDEN_KIND_COUNT; kind++) {
        struct hidden_argument hidden = launch->details->hidden[kind];
        memcpy(launch->memory->kernarg + hidden.offset, &values[kind], hidden.size);
    }
}

static bool run_prepared(struct preparation *launch, struct run *run, hexwave_error *error)
{
    struct amdgpu_module *module = launch->module;
    write_packet(launch);
    write_hidden_arguments(launch);
    const struct launch_addresses addresses = {launch->address, queue_address(launch), kernarg_address(launch),
                                               module->launch_count++};
    return run_dispatch(module, run, &launch->dispatch, launch->descriptor, addresses, error);
}

bool launch_kernel(struct amdgpu_module *module, struct run *run, hexwave_error *error)
{
    const struct kernel_details *details = &module->metadata.details[run->kernel - module->base.kernels];
    if (details->unknown_hidden)
        return fail(error, HEXWAVE_BAD_INPUT, "%s takes the argument %s, which hexwave cannot supply",
                    run->kernel->name, details->unknown_hidden);
    struct preparation launch = {.module = module, .run = run, .details = details};
    const struct started_kernel *kernel = begin_dispatch(module, run, &launch.dispatch, error);
    if (!kernel)
        return false;
    launch.descriptor = &kernel->descriptor;
    launch.descriptor_address = kernel->address;
    if (!clear_launch_memory(&launch, error) || !place_arguments(&launch, error) ||
        !set_geometry(&launch.dispatch, run->launch, run->kernel, details, error) ||
        !set_scratch(&launch.dispatch, kernel->descriptor.scratch_bytes,
                     kernel->descriptor.properties & USES_DYNAMIC_STACK, error) ||
        !services_start(&launch.services, module, details, run->launch->output, &launch.dispatch, error))
        return false;
    return services_finish(&launch.services, run_prepared(&launch, run, error), error);
}

void launch_release(struct amdgpu_module *module)
{
    executor_destroy(module->executor);
    hexwave_buffer_destroy(module->launch_memory);
    hexwave_buffer_destroy(module->hostcall_memory);
    hexwave_buffer_destroy(module->printf_memory);
}
