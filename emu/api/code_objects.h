/* From the bytes of a file to a module: tells the kinds of file apart, and hands ELF to its guest. */
#pragma once

#include "emu/support/file.h"

hexwave_module *load_binary(hexwave_device *device, struct file file, const hexwave_module_options *options,
                            hexwave_error *error);
