/* From the bytes of a file to a module: tells the kinds of file apart, and hands ELF to its guest. */
#pragma once

#include "emu/support/file.h"

hexwave_module *load_binary(hexwave_device *device, struct file content, const hexwave_module_options *options,
                            hexwave_error *error);

/* Of a code object or bundle that is known to be whole; 0 if it does not say. */
size_t size_from_headers(const uint8_t *bytes);
