/* The formats of buffers and images from gfx11 on, and their conversion to and from register values. */
#pragma once

#include "semantics/amdgpu_texel.h"

/* False for a code that names no uncompressed linear format. */
bool texel_format_of(unsigned code, struct texel_format *format);
/* The reverse; 0 if there is none. */
unsigned texel_format_code(struct texel_format format);
unsigned texel_bytes(struct texel_format format);

/* With `halves`, the values are 16 bits wide. `bytes` holds MAX_TEXEL_BYTES, or is NULL for a texel that is out
 * of range, whose channels all read as zero. */
void ref_read_texel(struct texel_format format, unsigned swizzle, bool halves, const uint8_t *bytes,
                    uint32_t values[TEXEL_CHANNELS]);
void ref_write_texel(struct texel_format format, unsigned swizzle, bool halves, const uint32_t values[TEXEL_CHANNELS],
                     uint8_t bytes[MAX_TEXEL_BYTES]);
