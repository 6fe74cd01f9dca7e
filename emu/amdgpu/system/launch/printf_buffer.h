/* Buffered printf: OpenCL's, and HIP's under -mprintf-kind=buffered. The formats are in the metadata. */
#pragma once

#include "emu/amdgpu/system/loader/metadata.h"

enum { PRINTF_BUFFER_BYTES = 256 << 20 };

enum printf_outcome { PRINTF_WHOLE, PRINTF_OVERFLOWED, PRINTF_UNREADABLE };

hexwave_buffer *printf_buffer_create(hexwave_device *device, hexwave_error *error);
/* Prints the records and empties the buffer. */
enum printf_outcome printf_buffer_drain(hexwave_buffer *buffer, const struct metadata *metadata, hexwave_sink output);
