/* The formats of buffers and images, and their conversion to and from register values. */
#pragma once

#include "semantics/amdgpu_texel.h"

/* Up to gfx9 a code has two parts: the layout of the channels, and above it the kind of number. */
enum texel_numbering { TEXELS_BY_PARTS, TEXELS_OF_GFX10, TEXELS_OF_GFX11 };
enum { TEXEL_LAYOUT_BITS = 4, TEXEL_CODES = 128 };

/* False for a code that names no uncompressed linear format. */
bool texel_format_of(enum texel_numbering numbering, unsigned code, struct texel_format *format);
/* The reverse; 0 if there is none. */
unsigned texel_format_code(enum texel_numbering numbering, struct texel_format format);
unsigned texel_bytes(struct texel_format format);

/* With `halves`, the values are 16 bits wide. `bytes` holds MAX_TEXEL_BYTES, or is NULL for a texel that is out
 * of range, whose channels all read as zero. */
void ref_read_texel(struct texel_format format, unsigned swizzle, bool halves, const uint8_t *bytes,
                    uint32_t values[TEXEL_CHANNELS]);
void ref_write_texel(struct texel_format format, unsigned swizzle, bool halves, const uint32_t values[TEXEL_CHANNELS],
                     uint8_t bytes[MAX_TEXEL_BYTES]);
