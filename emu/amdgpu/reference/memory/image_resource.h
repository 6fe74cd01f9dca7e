/* Image descriptors, for linear images. */
#pragma once

#include "isa/amdgpu/features.h"

enum {
    IMAGE_RESOURCE_BYTES = 32,
    IMAGE_RESOURCE_WORDS = 8,
    IMAGE_BASE_ALIGNMENT = 256,
    IMAGE_UNPADDED_MARK = 0x68657877,
    GFX8_LINEAR_ALIGNED = 8,
    GFX8_LINEAR_GENERAL = 31,
};

enum image_field {
    IMAGE_BASE_256,
    IMAGE_FORMAT,
    IMAGE_NUMBER_FORMAT, /* where formats have two parts */
    IMAGE_MAX_MIP,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_SELECTORS,
    IMAGE_BASE_LEVEL,
    IMAGE_LAST_LEVEL,
    IMAGE_SWIZZLE_MODE, /* on gfx8, an index into the driver's table of tilings */
    IMAGE_TYPE,
    IMAGE_PITCH, /* from gfx10 on only of 1D and 2D images, in the bits where others have the depth */
    IMAGE_DEPTH,
    IMAGE_BASE_ARRAY,
    IMAGE_LAST_ARRAY,
    /* From gfx10 on, the hardware can only pad the rows of a 3D or array image. hexwave's own descriptors are of
     * unpadded arrays, and say so with this value in a word that linear images leave zero. */
    IMAGE_UNPADDED,
    IMAGE_FIELD_COUNT
};

struct image_field_bits {
    uint8_t first, width; /* no bits, where a processor lacks the field */
};

struct image_field_bits image_field_bits(enum image_field field, const struct amdgpu_features *features);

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
