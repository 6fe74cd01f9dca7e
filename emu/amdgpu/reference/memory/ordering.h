/* What threads see of one another, within a launch or not. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/opcodes/waits.h"
#include "emu/amdgpu/state/wave.h"

/* The strongest that the host keeps with no fence. */
#ifdef __x86_64__
#define HOST_ORDERING ORDERING_ACQUIRE_RELEASE
#else
#define HOST_ORDERING ORDERING_NONE
#endif

/* ThreadSanitizer knows no fences, and needs none. */
static inline void fence_guest_memory(const struct gang *gang)
{
#ifndef __SANITIZE_THREAD__
    if (gang->shares_memory)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
    (void)gang;
}

/* For the reference. */
static inline void keep_order(const struct gang *gang, const struct amdgpu_instruction *instruction)
{
    if (gang->shares_memory && (ordering_of(instruction->features, instruction->operations) > HOST_ORDERING ||
                                follows_earlier_stores(instruction)))
        fence_guest_memory(gang);
}
