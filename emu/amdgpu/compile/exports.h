/* What a unit of compiled AMDGPU code gives. */
#pragma once

#include "emu/amdgpu/interpreter/segment.h"

struct exports {
    uint32_t count;
    const struct segment *const *segments;
};
