#include "emu/runtime/device.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"
#include "semantics/bits.h"

#include <stdlib.h>
#include <string.h>

/* A mapping for each small buffer would waste most of a page, and Linux allows only so many. What the host addresses
 * has pages of its own all the same, since a neighbour's bytes would hide an overrun. */
static uint8_t *obtain_data(hexwave_buffer *buffer, const hexwave_buffer_options *options)
{
    enum { MOST_ON_HEAP = 16 << 10, ALIGNMENT = 128 };
    if (options->data) {
        buffer->storage = DATA_BORROWED;
        return options->data;
    }
    if (options->size > MOST_ON_HEAP || options->host_address) {
        buffer->storage = DATA_IN_PAGES;
        return pages_allocate_dense(options->size);
    }
    buffer->storage = DATA_ON_HEAP;
    uint8_t *data = aligned_alloc(ALIGNMENT, align_up(options->size ? options->size : 1, ALIGNMENT));
    return data ? memset(data, 0, options->size) : NULL;
}

static void release(hexwave_buffer *buffer)
{
    if (buffer->storage == DATA_IN_PAGES)
        pages_free(buffer->region.data, buffer->region.size);
    if (buffer->storage == DATA_ON_HEAP)
        free(buffer->region.data);
    free(buffer);
}

hexwave_buffer *hexwave_buffer_create(hexwave_device *device, const hexwave_buffer_options *options,
                                      hexwave_error *error)
{
    const char *name = options->name ? options->name : "an unnamed buffer";
    size_t name_size = strlen(name) + 1;
    hexwave_buffer *buffer = malloc(sizeof *buffer + name_size);
    uint8_t *data = buffer ? obtain_data(buffer, options) : NULL;
    if (!data) {
        free(buffer);
        fail(error, HEXWAVE_BAD_INPUT, "cannot allocate %zu bytes of memory for %s", options->size, name);
        return NULL;
    }
    memcpy(buffer->name, name, name_size);
    buffer->device = device;
    buffer->region = (struct region){
        .base = options->host_address ? (uintptr_t)data
                                      : addresses_reserve(&device->addresses, &device->space, options->size),
        .size = options->size,
        .data = data,
        .allowed = options->read_only ? ACCESS_READ : ACCESS_READ | ACCESS_WRITE,
        .name = buffer->name,
    };
    if (!buffer->region.base)
        fail(error, HEXWAVE_BAD_INPUT, "the device has no addresses left for the %zu bytes of %s", options->size, name);
    else if (space_add(&device->space, buffer->region, error))
        return buffer;
    release(buffer);
    return NULL;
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
