/* The fields of s_waitcnt's immediate. */
#pragma once

#include "isa/amdgpu/features.h"

struct amdgpu_waitcnt {
    uint8_t vm, export, lgkm;
};

struct amdgpu_waitcnt amdgpu_read_waitcnt(const struct amdgpu_features *features, uint32_t immediate);
