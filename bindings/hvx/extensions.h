/* The intrinsics use what the compiler has been told that the CPU has, where the emulator asks the CPU. This must come
 * before the kernels. */
#pragma once

#include "semantics/host/extensions.h"

static const struct host_extensions compiled_extensions = {HVX_HAS_VNNI, HVX_HAS_VBMI, HVX_HAS_DOTPROD, HVX_HAS_I8MM};
#define host_extensions compiled_extensions
