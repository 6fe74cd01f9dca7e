#pragma once

#include "isa/amdgpu/features.h"

/* The option under which llvm-mc reads and writes what hexwave does. */
static inline const char *llvm_attributes(const struct amdgpu_features *features)
{
    if (features->register_codes != REGISTER_CODES_GFX11)
        return features->wave64 ? "-mattr=+wavefrontsize64" : "-mattr=+wavefrontsize32";
    return features->wave64 ? "-mattr=+real-true16,+wavefrontsize64" : "-mattr=+real-true16";
}
