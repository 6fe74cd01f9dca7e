#include "emu/runtime/device.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

#include <stdlib.h>
#include <string.h>

static void release(hexwave_buffer *buffer)
{
    if (buffer->owns_data)
        pages_free(buffer->region.data, buffer->region.size);
    free(buffer);
}

hexwave_buffer *hexwave_buffer_create(hexwave_device *device, const hexwave_buffer_options *options,
                                      hexwave_error *error)
{
    const char *name = options->name ? options->name : "an unnamed buffer";
    size_t name_size = strlen(name) + 1;
    hexwave_buffer *buffer = malloc(sizeof *buffer + name_size);
    uint8_t *data = !buffer ? NULL : options->data ? options->data : pages_allocate_dense(options->size);
    if (!data) {
        free(buffer);
        fail(error, HEXWAVE_BAD_INPUT, "cannot allocate %zu bytes of memory for %s", options->size, name);
        return NULL;
    }
    memcpy(buffer->name, name, name_size);
    buffer->device = device;
    buffer->owns_data = !options->data;
    buffer->region = (struct region){
        .base = options->host_address ? (uintptr_t)data : device_reserve(device, options->size),
        .size = options->size,
        .data = data,
        .allowed = options->read_only ? ACCESS_READ : ACCESS_READ | ACCESS_WRITE,
        .name = buffer->name,
    };
    if (!space_add(&device->space, buffer->region, error)) {
        release(buffer);
        return NULL;
    }
    return buffer;
}

void hexwave_buffer_destroy(hexwave_buffer *buffer)
{
    if (!buffer)
        return;
    space_remove(&buffer->device->space, buffer->region.base);
    release(buffer);
}

void *hexwave_buffer_data(const hexwave_buffer *buffer) { return buffer->region.data; }
size_t hexwave_buffer_size(const hexwave_buffer *buffer) { return buffer->region.size; }
uint64_t hexwave_buffer_address(const hexwave_buffer *buffer) { return buffer->region.base; }
