/* The registers that an AMDGPU instruction wrote, for a trace. */
#pragma once

#include "emu/amdgpu/state/wave.h"
#include "emu/runtime/trace/tracer.h"

static inline struct wave_id wave_id_of(const struct wave *wave)
{
    return (struct wave_id){wave->workgroup->id, wave->number};
}

/* As wave_execute. */
bool wave_execute_traced(struct wave *wave, const struct amdgpu_instruction *instruction, struct tracer *tracer);
