#include "emu/amdgpu/system/launch/packet.h"

#include "emu/amdgpu/state/wave.h"
#include "emu/amdgpu/system/launch/geometry.h"
#include "emu/amdgpu/system/launch/start.h"
#include "emu/support/error.h"
#include "emu/support/file.h"

#include <inttypes.h>

void visit_exports(const struct amdgpu_module *module, export_visitor *visit, void *context)
{
    const hexwave_module *base = &module->base;
    for (size_t i = 0; i < base->kernel_count + base->constructor_count + base->destructor_count; i++) {
        const struct kernel_details *details = &module->metadata.details[i];
        const char *name = details->descriptor_symbol;
        struct started_kernel read;
        if (descriptor_read(base, name, &read))
            visit(context,
                  &(hexwave_export){name, read.address, sizeof read.descriptor, true, &base->kernels[i],
                                    read.descriptor.kernarg_bytes, read.descriptor.lds_bytes,
                                    read.descriptor.scratch_bytes, read.descriptor.properties & USES_DYNAMIC_STACK,
                                    details->hidden[HIDDEN_HOSTCALL_BUFFER].size});
    }
    for (size_t i = 0; i < base->symbols.count; i++) {
        const struct symbol *symbol = &base->symbols.all[i];
        if (!symbol->is_code && strcmp(path_suffix(symbol->name), ".kd") != 0)
            visit(context, &(hexwave_export){symbol->name, symbol->address, symbol->size,
                                             !space_access(base->space, symbol->address, symbol->size, ACCESS_WRITE)});
    }
}

static bool pass_interrupt(struct wave *wave)
{
    const hexwave_packet_launch *launch = wave->gang->dispatch->context;
    if (launch->interrupt)
        launch->interrupt(launch->context);
    return true;
}

/* The hardware knows nothing of the metadata's bounds, and AMD's runtime passes those of its own kernels. */
static bool set_packet_geometry(struct dispatch *dispatch, const hexwave_dispatch_packet *packet,
                                const hexwave_kernel *kernel, hexwave_error *error)
{
    hexwave_launch sizes = {0};
    hexwave_kernel unbounded = {kernel->name, .max_block = MAX_WORKGROUP_ITEMS};
    for (unsigned axis = 0; axis < 3; axis++) {
        sizes.block[axis] = packet->block[axis];
        sizes.global_size[axis] = packet->grid_items[axis];
        unbounded.required_cluster[axis] = kernel->required_cluster[axis];
        if (!sizes.block[axis] || !sizes.global_size[axis])
            return fail(error, HEXWAVE_BAD_INPUT, "the packet for %s has a size of 0 along %c", kernel->name,
                        'x' + axis);
    }
    return set_geometry(dispatch, &sizes, &unbounded, &(struct kernel_details){0}, error);
}

bool launch_packet(struct amdgpu_module *module, struct run *run, hexwave_error *error)
{
    const hexwave_packet_launch *launch = run->packet;
    hexwave_dispatch_packet packet;
    const void *bytes = space_access(module->base.space, launch->packet_address, sizeof packet, ACCESS_READ);
    if (!bytes)
        return fail(error, HEXWAVE_BAD_INPUT, "no buffer holds a packet at 0x%" PRIx64, launch->packet_address);
    memcpy(&packet, bytes, sizeof packet);

    struct dispatch dispatch;
    const struct started_kernel *kernel = begin_dispatch(module, run, &dispatch, error);
    if (!kernel)
        return false;
    if (packet.kernel_object != kernel->address)
        return fail(error, HEXWAVE_BAD_INPUT, "the packet's kernel object, 0x%" PRIx64 ", is not that of %s",
                    packet.kernel_object, run->kernel->name);
    dispatch.interrupt = pass_interrupt;
    dispatch.context = (void *)launch;
    dispatch.max_resident_waves = launch->max_resident_waves;
    dispatch.is_cooperative = launch->is_cooperative;
    const struct launch_addresses addresses = {launch->packet_address, launch->queue_address, packet.kernarg_address,
                                               launch->dispatch_id};
    return set_packet_geometry(&dispatch, &packet, run->kernel, error) && set_lds(&dispatch, packet.lds_bytes, error) &&
           set_scratch(&dispatch, packet.scratch_bytes, false, error) &&
           run_dispatch(module, run, &dispatch, &kernel->descriptor, addresses, error);
}
