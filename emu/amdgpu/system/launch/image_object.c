#include "emu/amdgpu/system/launch/image_object.h"

#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/amdgpu/reference/memory/words.h"
#include "emu/support/error.h"
#include "semantics/reference/amdgpu/texel.h"

#include <inttypes.h>

enum { WORD_OF_CHANNEL_TYPE = IMAGE_RESOURCE_WORDS, WORD_OF_CHANNEL_ORDER, WORD_OF_WIDTH };

static unsigned format_code(const hexwave_image *image, enum texel_numbering numbering)
{
    struct texel_format format = {.number = image->channel_kind == 'f'   ? TEXEL_FLOAT
                                            : image->channel_kind == 'i' ? TEXEL_SINT
                                                                         : TEXEL_UINT};
    if (image->channels > TEXEL_CHANNELS || image->channel_bytes > sizeof(uint32_t) || !image->channel_kind ||
        !strchr("fiu", image->channel_kind))
        return 0;
    memset(format.widths, 8 * image->channel_bytes, image->channels);
    return texel_format_code(numbering, format);
}

/* Missing channels read as 0, 0, 0, 1. */
static unsigned selectors_for(unsigned channels)
{
    unsigned present = (unsigned)low_bits(SWIZZLE_BITS / TEXEL_CHANNELS * channels), absent = 01000;
    return (IDENTITY_SWIZZLE & present) | (absent & ~present);
}

/* HSA's numbers for the channel type and order. */
static void describe_for_opencl(uint32_t words[IMAGE_OBJECT_WORDS], const hexwave_image *image)
{
    enum {
        SIGNED_INT8 = 8,
        UNSIGNED_INT8 = 11,
        HALF_FLOAT = 14,
        FLOAT = 15,
        ORDER_R = 1,
        ORDER_RG = 3,
        ORDER_RGB = 6,
        ORDER_RGBA = 8
    };
    static const uint32_t orders[] = {ORDER_R, ORDER_RG, ORDER_RGB, ORDER_RGBA};
    words[WORD_OF_CHANNEL_TYPE] =
        image->channel_kind == 'f'
            ? (image->channel_bytes == 2 ? HALF_FLOAT : FLOAT)
            : (image->channel_kind == 'i' ? SIGNED_INT8 : UNSIGNED_INT8) + image->channel_bytes / 2u;
    words[WORD_OF_CHANNEL_ORDER] = orders[image->channels - 1];
    words[WORD_OF_WIDTH] = image->width;
}

bool image_object_build(uint32_t words[IMAGE_OBJECT_WORDS], const struct amdgpu_features *features,
                        const hexwave_image *image, bool is_array, uint64_t address, uint64_t size,
                        hexwave_error *error)
{
    if (features->image_layout == NO_IMAGES)
        return fail(error, HEXWAVE_BAD_INPUT, "this processor has no image instructions");
    const bool has_parts = texel_numbering_of(features) == TEXELS_BY_PARTS;
    const unsigned code = format_code(image, texel_numbering_of(features));
    if (!code)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "an image needs 1, 2 or 4 channels of f16, f32 or integers of up to 32 bits, or 3 of 32 bits");
    if (address % IMAGE_BASE_ALIGNMENT)
        return fail(error, HEXWAVE_BAD_INPUT, "an image must start at a multiple of %d bytes", IMAGE_BASE_ALIGNMENT);

    uint32_t height = image->height ? image->height : 1, depth = image->depth ? image->depth : 1;
    uint64_t fields[IMAGE_FIELD_COUNT] = {
        [IMAGE_BASE_256] = address / IMAGE_BASE_ALIGNMENT,
        [IMAGE_FORMAT] = has_parts ? bit_field(code, 0, TEXEL_LAYOUT_BITS) : code,
        [IMAGE_NUMBER_FORMAT] = code >> TEXEL_LAYOUT_BITS,
        [IMAGE_SWIZZLE_MODE] = features->image_layout == IMAGE_LAYOUT_GFX8 ? GFX8_LINEAR_GENERAL : 0,
        [IMAGE_PITCH] = features->image_layout < IMAGE_LAYOUT_GFX10 ? image->width - UINT64_C(1) : 0,
        [IMAGE_WIDTH] = image->width - UINT64_C(1),
        [IMAGE_HEIGHT] = height - 1,
        [IMAGE_SELECTORS] = selectors_for(image->channels),
        [IMAGE_TYPE] = image->depth    ? (is_array ? IMAGE_2D_ARRAY : IMAGE_3D)
                       : image->height ? IMAGE_2D
                                       : IMAGE_1D,
        [IMAGE_DEPTH] = depth - 1,
        [IMAGE_UNPADDED] = IMAGE_UNPADDED_MARK,
    };
    if (is_array && !image->depth) {
        fields[IMAGE_TYPE] = IMAGE_1D_ARRAY;
        fields[IMAGE_DEPTH] = height - 1;
        fields[IMAGE_HEIGHT] = 0;
    }
    fields[IMAGE_LAST_ARRAY] = is_array ? fields[IMAGE_DEPTH] : 0;
    memset(words, 0, IMAGE_OBJECT_WORDS * sizeof *words);
    for (enum image_field field = 0; field < IMAGE_FIELD_COUNT; field++) {
        struct image_field_bits bits = image_field_bits(field, features);
        if (!bits.width)
            continue;
        if (fields[field] >> bits.width)
            return fail(error, HEXWAVE_BAD_INPUT, "an image of %u x %u x %u is empty, or too large for a descriptor",
                        image->width, height, depth);
        add_words_field(words, bits.first, bits.width, fields[field]);
    }
    uint64_t needed = (uint64_t)image->width * height * depth * image->channels * image->channel_bytes;
    if (needed > size)
        return fail(error, HEXWAVE_BAD_INPUT, "the image needs %" PRIu64 " bytes, and its buffer has %" PRIu64, needed,
                    size);
    describe_for_opencl(words, image);
    return true;
}
