#include "emu/amdgpu/system/launch/arguments.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <stdio.h>

enum { POINTER_BYTES = 8, LOCAL_POINTER_BYTES = 4, LOCAL_ALIGNMENT = 16 };

/* Where an argument goes in a kernel without metadata: after `end`, aligned to its size, up to 8. */
static hexwave_parameter packed_parameter(const hexwave_argument *argument, size_t end)
{
    hexwave_parameter parameter = {.kind = HEXWAVE_PARAMETER_POINTER, .size = POINTER_BYTES};
    if (argument->kind == HEXWAVE_ARGUMENT_LOCAL)
        parameter = (hexwave_parameter){.kind = HEXWAVE_PARAMETER_LOCAL, .size = LOCAL_POINTER_BYTES};
    else if (argument->kind == HEXWAVE_ARGUMENT_VALUE)
        parameter =
            (hexwave_parameter){.size = argument->size < MAX_KERNARG_BYTES ? argument->size : MAX_KERNARG_BYTES};
    uint32_t with_limit = parameter.size | POINTER_BYTES;
    parameter.offset = (uint32_t)align_up(end, with_limit & -with_limit);
    return parameter;
}

size_t packed_argument_bytes(const hexwave_launch *launch)
{
    size_t end = 0;
    for (size_t i = 0; i < launch->argument_count && end <= MAX_KERNARG_BYTES; i++) {
        hexwave_parameter parameter = packed_parameter(&launch->arguments[i], end);
        end = parameter.offset + parameter.size;
    }
    return end;
}

static uint64_t address_of(const hexwave_argument *argument)
{
    return argument->buffer->region.base + argument->offset;
}

static bool write_image(struct argument_area *area, size_t index, const hexwave_module *module,
                        const hexwave_argument *argument, const hexwave_parameter *parameter, hexwave_error *error)
{
    uint32_t object[IMAGE_OBJECT_WORDS];
    uint64_t address = address_of(argument), object_address = area->image_objects_address + index * IMAGE_OBJECT_BYTES;
    bool is_array = parameter->type && strstr(parameter->type, "_array_t");
    if (!image_object_build(object, features_of(module->target), &argument->image, is_array, address,
                            argument->buffer->region.size - argument->offset, error))
        return false;
    memcpy(area->image_objects + index * IMAGE_OBJECT_BYTES, object, sizeof object);
    memcpy(area->kernarg + parameter->offset, parameter->size == POINTER_BYTES ? (void *)&object_address : object,
           parameter->size);
    return true;
}

static bool write_argument(struct argument_area *area, size_t index, const hexwave_module *module,
                           const hexwave_argument *argument, const hexwave_parameter *parameter,
                           uint32_t local_alignment, hexwave_error *error)
{
    uint8_t *field = area->kernarg + parameter->offset;
    uint64_t address = 0;
    switch (argument->kind) {
    case HEXWAVE_ARGUMENT_IMAGE: return write_image(area, index, module, argument, parameter, error);
    case HEXWAVE_ARGUMENT_VALUE:
        if (parameter->size)
            memcpy(field, argument->value, parameter->size);
        return true;
    case HEXWAVE_ARGUMENT_BUFFER: address = address_of(argument); break;
    case HEXWAVE_ARGUMENT_LOCAL:
        if (argument->size > features_of(module->target)->lds_bytes)
            return fail(error, HEXWAVE_BAD_INPUT, "%zu bytes is more than the LDS holds", argument->size);
        address = align_up(area->lds_bytes, local_alignment > LOCAL_ALIGNMENT ? local_alignment : LOCAL_ALIGNMENT);
        area->lds_bytes = address + argument->size;
        break;
    }
    memcpy(field, &address, parameter->size);
    return true;
}

bool write_arguments(struct argument_area *area, const hexwave_module *module, const struct run *run,
                     const struct kernel_details *details, hexwave_error *error)
{
    const hexwave_launch *launch = run->launch;
    hexwave_parameter parameter = {0};
    for (size_t i = 0; i < launch->argument_count; i++) {
        const hexwave_argument *argument = &launch->arguments[i];
        parameter = details->has_metadata ? run->kernel->parameters[i]
                                          : packed_parameter(argument, parameter.offset + parameter.size);
        uint32_t local_alignment = details->has_metadata ? details->local_alignments[i] : 0;
        if (!write_argument(area, i, module, argument, &parameter, local_alignment, error)) {
            char place[128];
            snprintf(place, sizeof place, "argument %zu of %s", i + 1, run->kernel->name);
            return fail_within(error, place);
        }
    }
    return true;
}
