/* A guest's atomic on global memory, made of the host's. */
#pragma once

#include "semantics/reference/amdgpu/atomic.h"

/* What the host address must be a multiple of. */
static inline unsigned host_atomic_alignment(unsigned size) { return size == 3 ? 2 : size; }

/* Returns what memory held. `size` is less than the rule's only for a compare-and-swap that overhangs its buffer. */
uint64_t host_atomic_update(uint8_t *bytes, unsigned size, struct atomic_rule rule, uint64_t operand, uint64_t second);
