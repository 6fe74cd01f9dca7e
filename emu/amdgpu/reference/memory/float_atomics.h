/* How float atomics treat denormals and NaNs, which depends on the processor and on the unit that does the work. */
#pragma once

#include "isa/amdgpu/instruction.h"
#include "semantics/amdgpu_mode.h"
#include "semantics/reference/amdgpu/atomic.h"

struct atomic_rule with_float_rules(struct atomic_rule rule, const struct amdgpu_operation *operation, bool in_lds,
                                    struct alu_mode mode, const struct amdgpu_features *features);
