#include "emu/amdgpu/reference/memory/texel_view.h"

#include "emu/amdgpu/reference/memory/words.h"

struct image_resource read_image_resource(const struct wave *wave, const struct amdgpu_operation *operation)
{
    uint32_t words[IMAGE_RESOURCE_WORDS] = {0};
    read_words(wave, &operation->resource, words, IMAGE_RESOURCE_WORDS / (operation->memory.r128 ? 2 : 1));
    return image_resource_of(words, wave->gang->features);
}

/* The texel's bits, as they are, fill whole dwords. */
static void drop_conversion(struct texel_view *view, bool is_signed)
{
    unsigned bits = 8 * texel_bytes(view->format);
    view->format = (struct texel_format){.number = is_signed ? TEXEL_SINT : TEXEL_UINT};
    memset(view->format.widths, bits < 32 ? (int)bits : 32, (bits + 31) / 32);
    view->selectors = IDENTITY_SWIZZLE & (unsigned)low_bits(SWIZZLE_BITS / TEXEL_CHANNELS * ((bits + 31) / 32));
}

/* Before gfx10 the descriptor says which coordinates there are, and the instruction only whether a layer is among them.
 */
static enum image_dim dim_of(const struct image_resource *image, const struct amdgpu_operation *operation,
                             const struct amdgpu_features *features)
{
    if (features->image_layout >= IMAGE_LAYOUT_GFX10)
        return operation->memory.dim;
    switch (image->type) {
    case IMAGE_1D:
    case IMAGE_1D_ARRAY: return operation->memory.da ? DIM_1D_ARRAY : DIM_1D;
    case IMAGE_3D: return DIM_3D;
    default: return operation->memory.da ? DIM_2D_ARRAY : DIM_2D;
    }
}

const char *find_texel_view(const struct wave *wave, const struct amdgpu_operation *operation, struct texel_view *view)
{
    const struct amdgpu_memory_fields *fields = &operation->memory;
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const struct amdgpu_features *features = wave->gang->features;
    unsigned code;
    if (operation->encoding == ENCODING_IMAGE) {
        struct image_resource image = read_image_resource(wave, operation);
        *view = (struct texel_view){.selectors = image.selectors,
                                    .channels = fields->dmask ? fields->dmask : 1,
                                    .dim = (uint8_t)dim_of(&image, operation, features),
                                    .halves = fields->d16,
                                    .image = image};
        code = image.type >= IMAGE_1D ? image.format : 0;
        if (code && (image.is_tiled || image.has_mipmaps || image.type >= IMAGE_2D_MSAA || view->dim >= DIM_2D_MSAA))
            return "a tiled, multisampled or mipmapped image";
    } else {
        struct buffer_resource buffer = read_buffer_resource(wave, operation);
        *view = (struct texel_view){.selectors = opcode->is_typed ? IDENTITY_SWIZZLE : buffer.selectors,
                                    .channels = opcode->channels,
                                    .halves = opcode->half != WHOLE_REGISTER,
                                    .buffer = buffer};
        code = opcode->is_typed ? fields->format : buffer.format;
    }
    view->is_packed = view->halves && !features->unpacked_d16;
    view->is_bound = code != 0;
    if (view->is_bound && !texel_format_of(texel_numbering_of(features), code, &view->format))
        return "a compressed, sRGB or packed 16-bit format";
    if (view->is_bound && opcode->unconverted)
        drop_conversion(view, opcode->is_signed);
    return NULL;
}
