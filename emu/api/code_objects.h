/* From the bytes of a file to a module: tells the kinds of file apart, and hands ELF to its guest. */
#pragma once

#include "emu/support/file.h"
#include "isa/target_id.h"

hexwave_module *load_binary(hexwave_device *device, struct file content, const hexwave_module_options *options,
                            hexwave_error *error);

/* `size` may be HEXWAVE_SIZE_FROM_HEADERS, for a code object or bundle that is known to be whole. */
struct file image_of(const void *bytes, size_t size);

/* Visits the supported targets that a code object or bundle has code for. What is damaged has none. */
typedef void gpu_target_visitor(void *context, struct target_id built);
void visit_gpu_targets(struct file image, gpu_target_visitor *visit, void *context);
