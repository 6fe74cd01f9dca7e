#include "emu/amdgpu/reference/memory/image_resource.h"

#include "emu/amdgpu/reference/memory/words.h"
#include "semantics/bits.h"

struct image_field_bits image_field_bits(enum image_field field, const struct amdgpu_features *features)
{
    static const struct image_field_bits gfx11_and_gfx12[IMAGE_FIELD_COUNT][2] = {
        [IMAGE_BASE_256] = {{0, 40}, {0, 40}},       [IMAGE_FORMAT] = {{52, 8}, {49, 8}},
        [IMAGE_MAX_MIP] = {{48, 4}, {44, 5}},        [IMAGE_WIDTH] = {{62, 14}, {62, 16}},
        [IMAGE_HEIGHT] = {{78, 14}, {78, 16}},       [IMAGE_SELECTORS] = {{96, 12}, {96, 12}},
        [IMAGE_BASE_LEVEL] = {{108, 4}, {57, 5}},    [IMAGE_LAST_LEVEL] = {{112, 4}, {111, 5}},
        [IMAGE_SWIZZLE_MODE] = {{116, 5}, {116, 5}}, [IMAGE_TYPE] = {{124, 4}, {124, 4}},
        [IMAGE_PITCH] = {{128, 14}, {128, 16}},      [IMAGE_DEPTH] = {{128, 13}, {128, 14}},
        [IMAGE_BASE_ARRAY] = {{144, 13}, {144, 13}}, [IMAGE_UNPADDED] = {{224, 32}, {224, 32}},
    };
    return gfx11_and_gfx12[field][features->image_layout == IMAGE_LAYOUT_GFX12];
}

struct image_resource image_resource_of(const uint32_t words[IMAGE_RESOURCE_WORDS],
                                        const struct amdgpu_features *features)
{
    uint64_t fields[IMAGE_FIELD_COUNT];
    for (enum image_field field = 0; field < IMAGE_FIELD_COUNT; field++)
        fields[field] =
            words_field(words, image_field_bits(field, features).first, image_field_bits(field, features).width);
    bool is_flat = fields[IMAGE_TYPE] <= IMAGE_2D;
    uint32_t width = (uint32_t)fields[IMAGE_WIDTH] + 1, pitch = (uint32_t)fields[IMAGE_PITCH] + 1;
    return (struct image_resource){
        .base = fields[IMAGE_BASE_256] * IMAGE_BASE_ALIGNMENT,
        .type = (unsigned)fields[IMAGE_TYPE],
        .format = (unsigned)fields[IMAGE_FORMAT],
        .selectors = (unsigned)fields[IMAGE_SELECTORS],
        .width = width,
        .height = (uint32_t)fields[IMAGE_HEIGHT] + 1,
        .depth = is_flat ? 1 : (uint32_t)fields[IMAGE_DEPTH] + 1,
        .first_layer = is_flat || fields[IMAGE_TYPE] == IMAGE_3D ? 0 : (uint32_t)fields[IMAGE_BASE_ARRAY],
        .first_level = (uint32_t)fields[IMAGE_BASE_LEVEL],
        .last_level = (uint32_t)fields[IMAGE_LAST_LEVEL],
        .row_texels = fields[IMAGE_UNPADDED] == IMAGE_UNPADDED_MARK ? width
                      : is_flat && pitch > 1                        ? pitch
                                                                    : 0,
        .is_tiled = fields[IMAGE_SWIZZLE_MODE] != 0,
        .has_mipmaps = fields[IMAGE_MAX_MIP] || fields[IMAGE_LAST_LEVEL],
    };
}

uint64_t image_row_bytes(const struct image_resource *image, unsigned texel_bytes,
                         const struct amdgpu_features *features)
{
    if (image->row_texels)
        return (uint64_t)image->row_texels * texel_bytes;
    return align_up((uint64_t)image->width * texel_bytes, features->image_layout == IMAGE_LAYOUT_GFX12 ? 128 : 256);
}
