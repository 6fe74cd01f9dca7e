/* Stream-ordered allocation. A pool only counts: memory is never used again, so that a stale pointer faults. */
#pragma once

#include "bindings/hip/runtime.h"

/* Does nothing for a pool that is NULL or destroyed. */
void pool_take_back(const struct runtime *runtime, hipMemPool_t handle, size_t size);
