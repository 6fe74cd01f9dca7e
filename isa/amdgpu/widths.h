/* The operands whose presence or width depends on the instruction's other fields. */
#pragma once

#include "isa/amdgpu/table.h"

/* Sets them in an operation whose fields are decoded. */
void amdgpu_settle_widths(const uint32_t *words, const struct amdgpu_features *features,
                          struct amdgpu_operation *operation);
