/* Image descriptors of gfx11 and gfx12, for linear images. */
#pragma once

#include "isa/amdgpu/features.h"

#include <hexwave/hexwave.h>

enum { IMAGE_RESOURCE_BYTES = 32, IMAGE_RESOURCE_WORDS = 8, IMAGE_OBJECT_WORDS = 12 };

enum image_type { IMAGE_1D = 8, IMAGE_2D, IMAGE_3D, IMAGE_CUBE, IMAGE_1D_ARRAY, IMAGE_2D_ARRAY, IMAGE_2D_MSAA };

struct image_resource {
    uint64_t base;
    unsigned type;                 /* enum image_type; below IMAGE_1D, no image is bound */
    unsigned format, selectors;    /* as in texel.h */
    uint32_t width, height, depth; /* depth counts slices or layers from 0 */
    uint32_t first_layer, first_level, last_level;
    uint32_t row_texels; /* 0 where rows are padded as the hardware pads them */
    bool is_tiled, has_mipmaps;
};

struct image_resource image_resource_of(const uint32_t words[IMAGE_RESOURCE_WORDS],
                                        const struct amdgpu_features *features);

uint64_t image_row_bytes(const struct image_resource *image, unsigned texel_bytes,
                         const struct amdgpu_features *features);

/* Writes the descriptor of an image that lies in `size` bytes at `address`, and after it the words that OpenCL's
 * queries read. With `is_array`, the last dimension counts layers. */
bool image_resource_build(uint32_t words[IMAGE_OBJECT_WORDS], const struct amdgpu_features *features,
                          const hexwave_image *image, bool is_array, uint64_t address, uint64_t size,
                          hexwave_error *error);
