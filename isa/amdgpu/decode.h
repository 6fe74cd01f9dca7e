/* Bytes to instructions. */
#pragma once

#include "isa/amdgpu/instruction.h"

#include <stddef.h>

/* False if the bytes are no instruction of this family, or stop short of its end. */
bool amdgpu_decode(const struct amdgpu_features *features, const uint8_t *code, size_t size,
                   struct amdgpu_instruction *instruction);

/* The register bank or operand rule that a VOPD pair breaks, as a phrase; NULL if it breaks none, or is no pair. */
const char *amdgpu_pair_violation(const struct amdgpu_instruction *instruction);

/* Whether src[2] is the destination, and has no field of its own. */
bool amdgpu_accumulates(const struct amdgpu_operation *operation);
