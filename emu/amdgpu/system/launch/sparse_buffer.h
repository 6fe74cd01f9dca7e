#pragma once

#include "emu/runtime/device.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

/* A buffer that takes up room only where it is touched. */
static inline hexwave_buffer *sparse_buffer_create(hexwave_device *device, size_t size, const char *name,
                                                   hexwave_error *error)
{
    hexwave_buffer_options options = {.size = size, .data = pages_reserve(size), .name = name};
    if (!options.data) {
        fail_no_memory(error);
        return NULL;
    }
    hexwave_buffer *buffer = hexwave_buffer_create(device, &options, error);
    if (buffer)
        buffer->storage = DATA_IN_PAGES;
    else
        pages_free(options.data, size);
    return buffer;
}
