#include "emu/tools/cli/launch/arg.h"

#include "emu/support/error.h"
#include "emu/support/image_shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

const struct ndarray_layout *arg_layout(const struct arg *arg)
{
    return arg->spec.input ? &arg->input.layout : &arg->spec.layout;
}

static bool describe_image(const struct ndarray_layout *layout, hexwave_image *image, hexwave_error *error)
{
    return (type_is_plain(layout->element) && image_of_array(image, layout->shape, layout->dimensions,
                                                             numpy_kind(layout->element), layout->element.size)) ||
           fail(error, HEXWAVE_BAD_INPUT,
                "an image is a .npy array of numbers shaped ([[DEPTH,] HEIGHT,] WIDTH[, CHANNELS])");
}

/* Bytes that are saved raw say only how many there are. */
static hexwave_type stated_type(const struct arg *arg)
{
    const struct ndarray_layout *layout = arg_layout(arg);
    bool is_raw = arg->spec.kind == SPEC_OUT && layout->item_size == 1 && !is_npy(arg->spec.output);
    return is_raw ? (hexwave_type){0} : layout->element;
}

/* An input's memory is our own copy, so the guest can use it in place where it is aligned as a buffer of ours is. */
static bool make_buffer(struct arg *arg, hexwave_device *device, hexwave_error *error)
{
    bool is_input = arg->spec.kind == SPEC_IN;
    bool in_place = is_input || (uintptr_t)arg->input.data % CACHE_LINE == 0;
    hexwave_buffer_options options = {
        .size = arg_layout(arg)->size,
        .data = in_place ? (void *)arg->input.data : NULL,
        .name = arg->label,
        .read_only = is_input,
    };
    arg->buffer = hexwave_buffer_create(device, &options, error);
    if (!arg->buffer)
        return false;
    if (!in_place) {
        memcpy(hexwave_buffer_data(arg->buffer), arg->input.data, options.size);
        ndarray_close(&arg->input);
    }
    arg->argument = (hexwave_argument){arg->spec.is_image ? HEXWAVE_ARGUMENT_IMAGE : HEXWAVE_ARGUMENT_BUFFER,
                                       .buffer = arg->buffer, .type = stated_type(arg)};
    return !arg->spec.is_image || describe_image(arg_layout(arg), &arg->argument.image, error);
}

static bool make_alias(struct arg *arg, const struct arg *earlier, size_t earlier_count, hexwave_error *error)
{
    const struct arg_spec *spec = &arg->spec;
    hexwave_buffer *buffer = spec->number <= earlier_count ? earlier[spec->number - 1].buffer : NULL;
    if (!buffer)
        return fail(error, HEXWAVE_BAD_INPUT, "argument %" PRIu64 " is not an earlier in:, out: or inout: buffer",
                    spec->number);
    if (spec->offset > hexwave_buffer_size(buffer))
        return fail(error, HEXWAVE_BAD_INPUT, "the offset is past the buffer's %zu bytes", hexwave_buffer_size(buffer));
    arg->argument = (hexwave_argument){HEXWAVE_ARGUMENT_BUFFER, .buffer = buffer, .offset = spec->offset,
                                       .type = earlier[spec->number - 1].argument.type};
    return true;
}

static bool make_argument(struct arg *arg, hexwave_device *device, const struct arg *earlier, size_t earlier_count,
                          hexwave_error *error)
{
    const struct arg_spec *spec = &arg->spec;
    switch (spec->kind) {
    case SPEC_NUMBER:
        arg->argument =
            (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, &spec->number, spec->layout.size, .type = spec->layout.element};
        return true;
    case SPEC_VALUE:
        arg->argument = (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, arg->input.data, arg->input.layout.size,
                                           .type = arg->input.layout.element};
        return true;
    case SPEC_LOCAL: arg->argument = (hexwave_argument){HEXWAVE_ARGUMENT_LOCAL, .size = spec->number}; return true;
    case SPEC_ALIAS: return make_alias(arg, earlier, earlier_count, error);
    default: return make_buffer(arg, device, error);
    }
}

static bool prepare_output(struct arg *arg, hexwave_error *error)
{
    if (is_npz(arg->spec.output))
        return fail(error, HEXWAVE_BAD_INPUT, "an output is one array, not a .npz archive; name it .npy");
    return output_prepare(&arg->output, arg->spec.output, error);
}

bool arg_open(struct arg *arg, hexwave_device *device, const char *role, const char *text, const struct arg *earlier,
              size_t earlier_count, hexwave_error *error)
{
    if (asprintf(&arg->label, "%s (%s)", role, text) < 0) {
        arg->label = NULL;
        return fail_no_memory(error);
    }
    const struct arg_spec *spec = &arg->spec;
    return (arg_spec_parse(text, &arg->spec, error) &&
            (!spec->input || ndarray_open(spec->input, &arg->input, error)) &&
            (!spec->output || prepare_output(arg, error)) &&
            make_argument(arg, device, earlier, earlier_count, error)) ||
           fail_within(error, arg->label);
}

/* An array that goes under another suffix is saved under that suffix as an array, too. */
static bool saves_array(const struct arg *arg)
{
    const struct arg_spec *spec = &arg->spec;
    return is_npy(spec->output) || (spec->input && arg_layout(arg)->element.kind != HEXWAVE_TYPE_NONE &&
                                    strcmp(path_suffix(spec->input), path_suffix(spec->output)) == 0);
}

bool arg_stage(struct arg *arg, hexwave_error *error)
{
    if (!arg->spec.output)
        return true;
    char header[MAX_NPY_HEADER];
    size_t header_size = saves_array(arg) ? npy_header(arg_layout(arg), header) : 0;
    struct file body = {hexwave_buffer_data(arg->buffer), hexwave_buffer_size(arg->buffer)};
    return output_stage(&arg->output, (struct file){(const uint8_t *)header, header_size}, body, error);
}

void arg_close(struct arg *arg)
{
    hexwave_buffer_destroy(arg->buffer);
    output_free(&arg->output);
    ndarray_close(&arg->input);
    arg_spec_free(&arg->spec);
    free(arg->label);
}
