/* What an image argument points to: a descriptor, and after it the words that OpenCL's queries read. */
#pragma once

#include "emu/amdgpu/reference/memory/image_resource.h"

#include <hexwave/hexwave.h>

enum { IMAGE_OBJECT_WORDS = 16, IMAGE_OBJECT_BYTES = 4 * IMAGE_OBJECT_WORDS };

/* For an image that lies in `size` bytes at `address`. With `is_array`, the last dimension counts layers. */
bool image_object_build(uint32_t words[IMAGE_OBJECT_WORDS], const struct amdgpu_features *features,
                        const hexwave_image *image, bool is_array, uint64_t address, uint64_t size,
                        hexwave_error *error);
