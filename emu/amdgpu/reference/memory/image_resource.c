#include "emu/amdgpu/reference/memory/image_resource.h"

#include "emu/amdgpu/reference/memory/words.h"
#include "emu/support/error.h"
#include "semantics/bits.h"
#include "semantics/reference/amdgpu/texel.h"

#include <inttypes.h>

enum field {
    BASE_256,
    FORMAT,
    MAX_MIP,
    WIDTH,
    HEIGHT,
    SELECTORS,
    BASE_LEVEL,
    LAST_LEVEL,
    SWIZZLE_MODE,
    TYPE,
    PITCH, /* of 1D and 2D images, in the bits where others have DEPTH */
    DEPTH,
    BASE_ARRAY,
    /* The hardware can only pad the rows of a 3D or array image. hexwave's own descriptors are of unpadded arrays, and
     * say so with this value in a word that linear images leave zero. */
    UNPADDED,
    FIELD_COUNT
};

enum {
    BASE_ALIGNMENT = 256,
    UNPADDED_MARK = 0x68657877,
    WORD_OF_CHANNEL_TYPE = 8,
    WORD_OF_CHANNEL_ORDER,
    WORD_OF_WIDTH
};

struct bits {
    uint8_t first, width;
};

static struct bits bits_of(enum field field, const struct amdgpu_features *features)
{
    static const struct bits gfx11_and_gfx12[FIELD_COUNT][2] = {
        [BASE_256] = {{0, 40}, {0, 40}},       [FORMAT] = {{52, 8}, {49, 8}},
        [MAX_MIP] = {{48, 4}, {44, 5}},        [WIDTH] = {{62, 14}, {62, 16}},
        [HEIGHT] = {{78, 14}, {78, 16}},       [SELECTORS] = {{96, 12}, {96, 12}},
        [BASE_LEVEL] = {{108, 4}, {57, 5}},    [LAST_LEVEL] = {{112, 4}, {111, 5}},
        [SWIZZLE_MODE] = {{116, 5}, {116, 5}}, [TYPE] = {{124, 4}, {124, 4}},
        [PITCH] = {{128, 14}, {128, 16}},      [DEPTH] = {{128, 13}, {128, 14}},
        [BASE_ARRAY] = {{144, 13}, {144, 13}}, [UNPADDED] = {{224, 32}, {224, 32}},
    };
    return gfx11_and_gfx12[field][features->image_layout == IMAGE_LAYOUT_GFX12];
}

struct image_resource image_resource_of(const uint32_t words[IMAGE_RESOURCE_WORDS],
                                        const struct amdgpu_features *features)
{
    uint64_t fields[FIELD_COUNT];
    for (enum field field = 0; field < FIELD_COUNT; field++)
        fields[field] = words_field(words, bits_of(field, features).first, bits_of(field, features).width);
    bool is_flat = fields[TYPE] <= IMAGE_2D;
    uint32_t width = (uint32_t)fields[WIDTH] + 1, pitch = (uint32_t)fields[PITCH] + 1;
    return (struct image_resource){
        .base = fields[BASE_256] * BASE_ALIGNMENT,
        .type = (unsigned)fields[TYPE],
        .format = (unsigned)fields[FORMAT],
        .selectors = (unsigned)fields[SELECTORS],
        .width = width,
        .height = (uint32_t)fields[HEIGHT] + 1,
        .depth = is_flat ? 1 : (uint32_t)fields[DEPTH] + 1,
        .first_layer = is_flat || fields[TYPE] == IMAGE_3D ? 0 : (uint32_t)fields[BASE_ARRAY],
        .first_level = (uint32_t)fields[BASE_LEVEL],
        .last_level = (uint32_t)fields[LAST_LEVEL],
        .row_texels = fields[UNPADDED] == UNPADDED_MARK ? width
                      : is_flat && pitch > 1            ? pitch
                                                        : 0,
        .is_tiled = fields[SWIZZLE_MODE] != 0,
        .has_mipmaps = fields[MAX_MIP] || fields[LAST_LEVEL],
    };
}

uint64_t image_row_bytes(const struct image_resource *image, unsigned texel_bytes,
                         const struct amdgpu_features *features)
{
    if (image->row_texels)
        return (uint64_t)image->row_texels * texel_bytes;
    return align_up((uint64_t)image->width * texel_bytes, features->image_layout == IMAGE_LAYOUT_GFX12 ? 128 : 256);
}

static unsigned format_code(const hexwave_image *image)
{
    struct texel_format format = {.number = image->channel_kind == 'f'   ? TEXEL_FLOAT
                                            : image->channel_kind == 'i' ? TEXEL_SINT
                                                                         : TEXEL_UINT};
    if (image->channels > TEXEL_CHANNELS || image->channel_bytes > sizeof(uint32_t) || !image->channel_kind ||
        !strchr("fiu", image->channel_kind))
        return 0;
    memset(format.widths, 8 * image->channel_bytes, image->channels);
    return texel_format_code(format);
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

bool image_resource_build(uint32_t words[IMAGE_OBJECT_WORDS], const struct amdgpu_features *features,
                          const hexwave_image *image, bool is_array, uint64_t address, uint64_t size,
                          hexwave_error *error)
{
    if (features->image_layout == NO_IMAGES)
        return fail(error, HEXWAVE_BAD_INPUT, "the gfx1250 family has no image instructions");
    if (!format_code(image))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "an image needs 1, 2 or 4 channels of f16, f32 or integers of up to 32 bits, or 3 of 32 bits");
    if (address % BASE_ALIGNMENT)
        return fail(error, HEXWAVE_BAD_INPUT, "an image must start at a multiple of %d bytes", BASE_ALIGNMENT);

    uint32_t height = image->height ? image->height : 1, depth = image->depth ? image->depth : 1;
    uint64_t fields[FIELD_COUNT] = {
        [BASE_256] = address / BASE_ALIGNMENT,
        [FORMAT] = format_code(image),
        [WIDTH] = image->width - UINT64_C(1),
        [HEIGHT] = height - 1,
        [SELECTORS] = selectors_for(image->channels),
        [TYPE] = image->depth    ? (is_array ? IMAGE_2D_ARRAY : IMAGE_3D)
                 : image->height ? IMAGE_2D
                                 : IMAGE_1D,
        [DEPTH] = depth - 1,
        [UNPADDED] = UNPADDED_MARK,
    };
    if (is_array && !image->depth) {
        fields[TYPE] = IMAGE_1D_ARRAY;
        fields[DEPTH] = height - 1;
        fields[HEIGHT] = 0;
    }
    memset(words, 0, IMAGE_OBJECT_WORDS * sizeof *words);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        struct bits bits = bits_of(field, features);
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
