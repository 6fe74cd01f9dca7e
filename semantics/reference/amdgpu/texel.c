#include "semantics/reference/amdgpu/texel.h"

#include "semantics/reference/float/soft.h"

enum {
    NORMALISED = 1 << TEXEL_UNORM | 1 << TEXEL_SNORM,
    SCALED = 1 << TEXEL_USCALED | 1 << TEXEL_SSCALED,
    INTEGERS = 1 << TEXEL_UINT | 1 << TEXEL_SINT,
    FLOATS = 1 << TEXEL_FLOAT,
    NARROW = NORMALISED | SCALED | INTEGERS,
    FLOAT_PART = 7,
    SELECT_BITS = 3,
    SMALL_FLOAT_EXPONENT_BITS = 5,
};

/* Codes count from 1 through these layouts, and within each through its kinds of number. */
static const struct layout {
    uint8_t widths[TEXEL_CHANNELS];
    uint8_t numbers;
    uint8_t numbers_before_gfx11; /* besides those */
} layouts[] = {
    {{8}, NARROW},
    {{16}, NARROW | FLOATS},
    {{8, 8}, NARROW},
    {{32}, INTEGERS | FLOATS},
    {{16, 16}, NARROW | FLOATS},
    {{11, 11, 10}, FLOATS, NARROW},
    {{10, 11, 11}, FLOATS, NARROW},
    {{2, 10, 10, 10}, NORMALISED | INTEGERS, SCALED},
    {{10, 10, 10, 2}, NARROW},
    {{8, 8, 8, 8}, NARROW},
    {{32, 32}, INTEGERS | FLOATS},
    {{16, 16, 16, 16}, NARROW | FLOATS},
    {{32, 32, 32}, INTEGERS | FLOATS},
    {{32, 32, 32, 32}, INTEGERS | FLOATS},
};

bool texel_format_of(enum texel_numbering numbering, unsigned code, struct texel_format *format)
{
    unsigned next = 1;
    for (unsigned i = 0; i < ARRAY_LEN(layouts); i++) {
        const unsigned numbers =
            layouts[i].numbers | (numbering == TEXELS_OF_GFX11 ? 0 : layouts[i].numbers_before_gfx11);
        for (unsigned number = 0; number <= TEXEL_FLOAT; number++) {
            const unsigned parts = (i + 1) | (number == TEXEL_FLOAT ? FLOAT_PART : number) << TEXEL_LAYOUT_BITS;
            if (numbers >> number & 1 && (numbering == TEXELS_BY_PARTS ? parts : next++) == code) {
                memcpy(format->widths, layouts[i].widths, sizeof format->widths);
                format->number = (uint8_t)number;
                return true;
            }
        }
    }
    return false;
}

unsigned texel_format_code(enum texel_numbering numbering, struct texel_format format)
{
    struct texel_format candidate;
    for (unsigned code = 1; code < TEXEL_CODES; code++)
        if (texel_format_of(numbering, code, &candidate) && memcmp(&candidate, &format, sizeof format) == 0)
            return code;
    return 0;
}

unsigned texel_bytes(struct texel_format format)
{
    return (format.widths[0] + format.widths[1] + format.widths[2] + format.widths[3]) / 8u;
}

static bool is_integer(enum texel_number number) { return INTEGERS >> number & 1; }
static bool is_signed(enum texel_number number)
{
    return number == TEXEL_SNORM || number == TEXEL_SSCALED || number == TEXEL_SINT;
}

static struct float_format float_of_width(unsigned width)
{
    if (width >= 16)
        return width == 16 ? FORMAT_F16 : FORMAT_F32;
    return (struct float_format){SMALL_FLOAT_EXPONENT_BITS, width - SMALL_FLOAT_EXPONENT_BITS, SPECIALS_IEEE, true, 15};
}

/* Floats narrow to 16 bits by truncation; everything else rounds to nearest. */
static uint32_t convert_float(unsigned to_width, unsigned from_width, uint32_t bits)
{
    if (to_width == from_width)
        return bits;
    struct soft_env env = {.rounding = to_width == 16 ? ROUND_TO_ZERO : ROUND_NEAREST_EVEN, .saturate = true};
    struct soft value = soft_unpack(float_of_width(from_width), bits, &env);
    if (to_width < 16 && value.negative && !soft_is_nan(value))
        return 0;
    return (uint32_t)soft_pack(float_of_width(to_width), value, &env);
}

static uint32_t decode_channel(enum texel_number number, unsigned width, unsigned register_width, uint32_t bits)
{
    int64_t integer = is_signed(number) ? sign_extend(bits, width) : (int64_t)bits;
    int64_t largest = (int64_t)low_bits(width - is_signed(number));
    if (is_integer(number))
        return (uint32_t)((uint64_t)integer & low_bits(register_width));
    if (number == TEXEL_FLOAT)
        return convert_float(register_width, width, bits);
    struct soft_env env = {0};
    struct soft value = soft_from_signed(integer);
    if (NORMALISED >> number & 1)
        value = soft_div(soft_from_signed(integer < -largest ? -largest : integer), soft_from_signed(largest), &env);
    return (uint32_t)soft_pack(float_of_width(register_width), value, &env);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* Integers saturate. The hardware stores scaled formats as it does normalised ones. */
static uint32_t encode_channel(enum texel_number number, unsigned width, unsigned register_width, uint32_t value)
{
    int64_t largest = (int64_t)low_bits(width - is_signed(number)), integer;
    if (number == TEXEL_FLOAT)
        return convert_float(width, register_width, value);
    if (is_integer(number)) {
        integer = clamp(is_signed(number) ? sign_extend(value, register_width) : (int64_t)value, -largest - 1, largest);
    } else {
        struct soft_env env = {0};
        struct soft scaled =
            soft_mul(soft_unpack(float_of_width(register_width), value, &env), soft_from_signed(largest), &env);
        integer =
            clamp(soft_to_signed(scaled, 32, ROUND_NEAREST_EVEN, &env), is_signed(number) ? -largest : 0, largest);
    }
    return (uint32_t)((uint64_t)integer & low_bits(width));
}

static unsigned selector(unsigned swizzle, unsigned channel)
{
    return (unsigned)bit_field(swizzle, SELECT_BITS * channel, SELECT_BITS);
}

static uint32_t one(struct texel_format format, unsigned register_width)
{
    return decode_channel(is_integer(format.number) ? TEXEL_UINT : TEXEL_USCALED, 8, register_width, 1);
}

/* No channel crosses a 32-bit word. */
void ref_read_texel(struct texel_format format, unsigned swizzle, bool halves, const uint8_t *bytes,
                    uint32_t values[TEXEL_CHANNELS])
{
    unsigned register_width = halves ? 16 : 32;
    uint32_t words[MAX_TEXEL_BYTES / 4], choices[1 << SELECT_BITS] = {[SELECT_ONE] = one(format, register_width)};
    if (bytes)
        memcpy(words, bytes, sizeof words);
    for (unsigned channel = 0, bit = 0; bytes && channel < TEXEL_CHANNELS; bit += format.widths[channel++]) {
        unsigned width = format.widths[channel];
        choices[SELECT_X + channel] = width ? decode_channel(format.number, width, register_width,
                                                             (uint32_t)bit_field(words[bit / 32], bit % 32, width))
                                            : choices[channel == TEXEL_CHANNELS - 1 ? SELECT_ONE : SELECT_ZERO];
    }
    for (unsigned channel = 0; channel < TEXEL_CHANNELS; channel++)
        values[channel] = choices[selector(swizzle, channel)];
}

/* A stored channel comes from the first register channel that would load it. */
static uint32_t value_to_store(struct texel_format format, unsigned swizzle, unsigned register_width,
                               const uint32_t values[TEXEL_CHANNELS], unsigned stored)
{
    for (unsigned channel = 0; channel < TEXEL_CHANNELS; channel++)
        if (selector(swizzle, channel) == SELECT_X + stored)
            return values[channel];
    return selector(swizzle, stored) == SELECT_ONE ? one(format, register_width) : 0;
}

void ref_write_texel(struct texel_format format, unsigned swizzle, bool halves, const uint32_t values[TEXEL_CHANNELS],
                     uint8_t bytes[MAX_TEXEL_BYTES])
{
    unsigned register_width = halves ? 16 : 32;
    uint32_t words[MAX_TEXEL_BYTES / 4] = {0};
    for (unsigned channel = 0, bit = 0; channel < TEXEL_CHANNELS && format.widths[channel];
         bit += format.widths[channel++]) {
        uint32_t value = value_to_store(format, swizzle, register_width, values, channel);
        words[bit / 32] |= encode_channel(format.number, format.widths[channel], register_width, value) << bit % 32;
    }
    memcpy(bytes, words, sizeof words);
}
