#include "emu/amdgpu/reference/memory/image_resource.h"

#include "emu/amdgpu/reference/memory/words.h"
#include "semantics/bits.h"
#include "semantics/reference/amdgpu/texel.h"

struct image_field_bits image_field_bits(enum image_field field, const struct amdgpu_features *features)
{
    /* clang-format off */
    static const struct image_field_bits bits[IMAGE_FIELD_COUNT][IMAGE_LAYOUT_GFX12] = {
        /*                        gfx8       gfx9       gfx10      gfx11      gfx12 */
        [IMAGE_BASE_256]      = {{0, 40},   {0, 40},   {0, 40},   {0, 40},   {0, 40}},
        [IMAGE_FORMAT]        = {{52, 6},   {52, 6},   {52, 9},   {52, 8},   {49, 8}},
        [IMAGE_NUMBER_FORMAT] = {{58, 4},   {58, 4}},
        [IMAGE_MAX_MIP]       = {{0},       {188, 4},  {164, 4},  {48, 4},   {44, 5}},
        [IMAGE_WIDTH]         = {{64, 14},  {64, 14},  {62, 14},  {62, 14},  {62, 16}},
        [IMAGE_HEIGHT]        = {{78, 14},  {78, 14},  {78, 14},  {78, 14},  {78, 16}},
        [IMAGE_SELECTORS]     = {{96, 12},  {96, 12},  {96, 12},  {96, 12},  {96, 12}},
        [IMAGE_BASE_LEVEL]    = {{108, 4},  {108, 4},  {108, 4},  {108, 4},  {57, 5}},
        [IMAGE_LAST_LEVEL]    = {{112, 4},  {112, 4},  {112, 4},  {112, 4},  {111, 5}},
        [IMAGE_SWIZZLE_MODE]  = {{116, 5},  {116, 5},  {116, 5},  {116, 5},  {116, 5}},
        [IMAGE_TYPE]          = {{124, 4},  {124, 4},  {124, 4},  {124, 4},  {124, 4}},
        [IMAGE_PITCH]         = {{141, 14}, {141, 16}, {128, 14}, {128, 14}, {128, 16}},
        [IMAGE_DEPTH]         = {{128, 13}, {128, 13}, {128, 13}, {128, 13}, {128, 14}},
        [IMAGE_BASE_ARRAY]    = {{160, 13}, {160, 13}, {144, 13}, {144, 13}, {144, 13}},
        [IMAGE_LAST_ARRAY]    = {{173, 13}},
        [IMAGE_UNPADDED]      = {{0},       {0},       {224, 32}, {224, 32}, {224, 32}},
    };
    /* clang-format on */
    return bits[field][features->image_layout - IMAGE_LAYOUT_GFX8];
}

/* Where it has two parts, each has more bits than a buffer's. */
static unsigned format_of(const uint64_t fields[IMAGE_FIELD_COUNT], const struct amdgpu_features *features)
{
    const unsigned format = (unsigned)fields[IMAGE_FORMAT];
    if (features->image_layout >= IMAGE_LAYOUT_GFX10 || !format)
        return format;
    return format >> TEXEL_LAYOUT_BITS ? TEXEL_CODES
                                       : format | (unsigned)fields[IMAGE_NUMBER_FORMAT] << TEXEL_LAYOUT_BITS;
}

struct image_resource image_resource_of(const uint32_t words[IMAGE_RESOURCE_WORDS],
                                        const struct amdgpu_features *features)
{
    uint64_t fields[IMAGE_FIELD_COUNT];
    for (enum image_field field = 0; field < IMAGE_FIELD_COUNT; field++) {
        const struct image_field_bits bits = image_field_bits(field, features);
        fields[field] = bits.width ? words_field(words, bits.first, bits.width) : 0;
    }
    bool is_flat = fields[IMAGE_TYPE] <= IMAGE_2D;
    uint32_t width = (uint32_t)fields[IMAGE_WIDTH] + 1, pitch = (uint32_t)fields[IMAGE_PITCH] + 1;
    const bool is_gfx8 = features->image_layout == IMAGE_LAYOUT_GFX8;
    const bool has_pitch = features->image_layout < IMAGE_LAYOUT_GFX10 || is_flat;
    const uint64_t tiling = fields[IMAGE_SWIZZLE_MODE];
    const enum image_field last_slice = is_gfx8 && fields[IMAGE_TYPE] != IMAGE_3D ? IMAGE_LAST_ARRAY : IMAGE_DEPTH;
    return (struct image_resource){
        .base = fields[IMAGE_BASE_256] * IMAGE_BASE_ALIGNMENT,
        .type = (unsigned)fields[IMAGE_TYPE],
        .format = format_of(fields, features),
        .selectors = (unsigned)fields[IMAGE_SELECTORS],
        .width = width,
        .height = (uint32_t)fields[IMAGE_HEIGHT] + 1,
        .depth = is_flat ? 1 : (uint32_t)fields[last_slice] + 1,
        .first_layer = is_flat || fields[IMAGE_TYPE] == IMAGE_3D ? 0 : (uint32_t)fields[IMAGE_BASE_ARRAY],
        .first_level = (uint32_t)fields[IMAGE_BASE_LEVEL],
        .last_level = (uint32_t)fields[IMAGE_LAST_LEVEL],
        .row_texels = fields[IMAGE_UNPADDED] == IMAGE_UNPADDED_MARK                             ? width
                      : has_pitch && (pitch > 1 || features->image_layout < IMAGE_LAYOUT_GFX10) ? pitch
                                                                                                : 0,
        .is_tiled = is_gfx8 ? tiling != GFX8_LINEAR_ALIGNED && tiling != GFX8_LINEAR_GENERAL : tiling != 0,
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
