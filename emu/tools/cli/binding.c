#include "emu/tools/cli/binding.h"

#include "emu/support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHANNELS = 4, IMAGE_AXES = 3, CACHE_LINE = 64 };

const struct layout *binding_layout(const struct binding *binding)
{
    return binding->spec.input ? &binding->input.layout : &binding->spec.layout;
}

/* The last axis holds the channels, unless it is the only one or too long for that. */
static bool describe_image(const struct layout *layout, hexwave_image *image, hexwave_error *error)
{
    size_t axes = layout->dimensions;
    bool has_channels = axes > 1 && layout->shape[axes - 1] <= MAX_CHANNELS;
    axes -= has_channels;
    if (!layout->type || layout->type->descr[1] == 'V' || layout->size == 0 || axes < 1 || axes > IMAGE_AXES)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "an image is a .npy array of numbers shaped ([[DEPTH,] HEIGHT,] WIDTH[, CHANNELS])");
    uint32_t sizes[IMAGE_AXES] = {0};
    for (size_t i = 0; i < axes; i++) {
        if (layout->shape[axes - 1 - i] > UINT32_MAX)
            return fail(error, HEXWAVE_BAD_INPUT, "the image is too large");
        sizes[i] = layout->shape[axes - 1 - i];
    }
    *image = (hexwave_image){sizes[0],           sizes[1],          sizes[2], has_channels ? layout->shape[axes] : 1,
                             layout->type->size, layout->type->kind};
    return true;
}

/* Bytes that are saved raw say only how many there are. */
static hexwave_type stated_type(const struct binding *binding)
{
    const struct layout *layout = binding_layout(binding);
    bool is_raw = binding->spec.kind == SPEC_OUT && layout->item_size == 1 && !is_npy(binding->spec.output);
    return is_raw ? (hexwave_type){0} : layout->element;
}

/* An input's memory is our own copy, so the guest can use it in place where it is aligned as a buffer of ours is. */
static bool make_buffer(struct binding *binding, hexwave_device *device, hexwave_error *error)
{
    bool is_input = binding->spec.kind == SPEC_IN;
    bool in_place = is_input || (uintptr_t)binding->input.data % CACHE_LINE == 0;
    hexwave_buffer_options options = {
        .size = binding_layout(binding)->size,
        .data = in_place ? (void *)binding->input.data : NULL,
        .name = binding->label,
        .read_only = is_input,
    };
    binding->buffer = hexwave_buffer_create(device, &options, error);
    if (!binding->buffer)
        return false;
    if (!in_place) {
        memcpy(hexwave_buffer_data(binding->buffer), binding->input.data, options.size);
        array_close(&binding->input);
    }
    binding->argument = (hexwave_argument){binding->spec.is_image ? HEXWAVE_ARGUMENT_IMAGE : HEXWAVE_ARGUMENT_BUFFER,
                                           .buffer = binding->buffer, .type = stated_type(binding)};
    return !binding->spec.is_image || describe_image(binding_layout(binding), &binding->argument.image, error);
}

static bool make_alias(struct binding *binding, const struct binding *earlier, size_t earlier_count,
                       hexwave_error *error)
{
    const struct spec *spec = &binding->spec;
    hexwave_buffer *buffer = spec->number <= earlier_count ? earlier[spec->number - 1].buffer : NULL;
    if (!buffer)
        return fail(error, HEXWAVE_BAD_INPUT, "argument %" PRIu64 " is not an earlier in:, out: or inout: buffer",
                    spec->number);
    if (spec->offset > hexwave_buffer_size(buffer))
        return fail(error, HEXWAVE_BAD_INPUT, "the offset is past the buffer's %zu bytes", hexwave_buffer_size(buffer));
    binding->argument = (hexwave_argument){HEXWAVE_ARGUMENT_BUFFER, .buffer = buffer, .offset = spec->offset,
                                           .type = earlier[spec->number - 1].argument.type};
    return true;
}

static bool make_argument(struct binding *binding, hexwave_device *device, const struct binding *earlier,
                          size_t earlier_count, hexwave_error *error)
{
    const struct spec *spec = &binding->spec;
    switch (spec->kind) {
    case SPEC_NUMBER:
        binding->argument =
            (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, &spec->number, spec->layout.size, .type = spec->layout.element};
        return true;
    case SPEC_VALUE:
        binding->argument = (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, binding->input.data, binding->input.layout.size,
                                               .type = binding->input.layout.element};
        return true;
    case SPEC_LOCAL: binding->argument = (hexwave_argument){HEXWAVE_ARGUMENT_LOCAL, .size = spec->number}; return true;
    case SPEC_ALIAS: return make_alias(binding, earlier, earlier_count, error);
    default: return make_buffer(binding, device, error);
    }
}

static bool prepare_output(struct binding *binding, hexwave_error *error)
{
    if (is_npz(binding->spec.output))
        return fail(error, HEXWAVE_BAD_INPUT, "an output is one array, not a .npz archive; name it .npy");
    return output_prepare(&binding->output, binding->spec.output, error);
}

bool binding_open(struct binding *binding, hexwave_device *device, const char *role, const char *text,
                  const struct binding *earlier, size_t earlier_count, hexwave_error *error)
{
    if (asprintf(&binding->label, "%s (%s)", role, text) < 0) {
        binding->label = NULL;
        return fail_no_memory(error);
    }
    const struct spec *spec = &binding->spec;
    return (spec_parse(text, &binding->spec, error) &&
            (!spec->input || array_open(spec->input, &binding->input, error)) &&
            (!spec->output || prepare_output(binding, error)) &&
            make_argument(binding, device, earlier, earlier_count, error)) ||
           fail_within(error, binding->label);
}

/* An array that goes under another suffix is saved under that suffix as an array, too. */
static bool saves_array(const struct binding *binding)
{
    const struct spec *spec = &binding->spec;
    return is_npy(spec->output) || (spec->input && binding_layout(binding)->element.kind != HEXWAVE_TYPE_NONE &&
                                    strcmp(path_suffix(spec->input), path_suffix(spec->output)) == 0);
}

bool binding_stage(struct binding *binding, hexwave_error *error)
{
    if (!binding->spec.output)
        return true;
    char header[MAX_NPY_HEADER];
    size_t header_size = saves_array(binding) ? npy_header(binding_layout(binding), header) : 0;
    struct file body = {hexwave_buffer_data(binding->buffer), hexwave_buffer_size(binding->buffer)};
    return output_stage(&binding->output, (struct file){(const uint8_t *)header, header_size}, body, error);
}

void binding_close(struct binding *binding)
{
    hexwave_buffer_destroy(binding->buffer);
    output_free(&binding->output);
    array_close(&binding->input);
    spec_free(&binding->spec);
    free(binding->label);
}
