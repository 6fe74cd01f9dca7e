/* The formats of buffers and images. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TEXEL_CHANNELS = 4, MAX_TEXEL_BYTES = 16 };

enum texel_number { TEXEL_UNORM, TEXEL_SNORM, TEXEL_USCALED, TEXEL_SSCALED, TEXEL_UINT, TEXEL_SINT, TEXEL_FLOAT };

struct texel_format {
    uint8_t widths[TEXEL_CHANNELS]; /* in bits, from the lowest up; 0 for a channel that it lacks */
    uint8_t number;                 /* enum texel_number */
};

/* A swizzle has three bits for each register channel. */
enum { SELECT_ZERO, SELECT_ONE, SELECT_X = 4, SWIZZLE_BITS = 12, IDENTITY_SWIZZLE = 07654 };
