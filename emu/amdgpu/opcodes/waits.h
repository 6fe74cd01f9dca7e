/* The counters of outstanding memory operations, and the instructions that wait for them. */
#pragma once

#include "isa/amdgpu/instruction.h"

/* As gfx12 has them. The last two count transfers to and from LDS. */
enum counter { COUNTER_LOAD, COUNTER_DS, COUNTER_KM, COUNTER_STORE, COUNTER_ASYNC, COUNTER_TENSOR, COUNTER_COUNT };

/* A bit for each counter that stays raised until the operation's result or transfer is there. Stores are left out,
 * unless they share the loads' counter. */
unsigned counters_raised_by(const struct amdgpu_features *features, const struct amdgpu_operation *operation);

enum { NO_WAIT = UINT8_MAX };

/* Sets how many operations it lets stay outstanding in each counter, or NO_WAIT. False if it is no such wait. */
bool wait_limits(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                 uint8_t limits[COUNTER_COUNT]);

enum ordering {
    ORDERING_NONE,
    ORDERING_ACQUIRE_RELEASE,
    ORDERING_SEQUENTIAL, /* also of earlier stores before later loads */
};

/* A release on these GPUs is a wait and then a plain store, an acquire may be a load and then a wait, and a wait for
 * stores keeps later loads behind them. So waits for global memory are fences, like the cache instructions. */
enum ordering ordering_of(const struct amdgpu_features *features, const struct amdgpu_operation *operation);

/* Where one counter serves loads and stores, any wait may be one for stores, and so many fences would be slow. But a
 * load can tell only if it misses the cache. So the fence goes with the cache instructions, and before the loads that
 * bypass the cache, for which this is true. */
bool follows_earlier_stores(const struct amdgpu_instruction *instruction);
