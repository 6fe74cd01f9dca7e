/* Linux's system calls, by the generic 32-bit numbers. Errors and signals have the host's numbers. */
#pragma once

#include "emu/hexagon/system/process.h"

/* `in` is r0 to r5. A 64-bit argument takes an aligned pair. */
typedef int32_t linux_call(struct process *process, const uint32_t *in);

/* Each family gives NULL for a call that is not its own. */
linux_call *linux_file_call(uint32_t number);
linux_call *linux_memory_call(uint32_t number);

/* Whether a call concerns only the guest's own memory and signals, and cannot wait. */
bool linux_call_is_self_contained(uint32_t number);

static inline uint32_t linux_call_number(const struct process *process)
{
    return process->thread->r[LINUX_CALL_REGISTER];
}
