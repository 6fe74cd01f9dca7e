/* Where a checker or a tracer attaches to the interpreter. They act as code is predecoded, so a plain run, in which all
 * are NULL, pays nothing. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"

struct interpreter_hooks {
    /* May emit micro-ops, which find every register exact, to run before an instruction: even before a wait or a hint.
     * Returns whether the reference must execute that instruction. */
    bool (*before_instruction)(struct predecoder *predecoder, const struct gang *gang, uint64_t pc, uint32_t mode,
                               const struct amdgpu_instruction *instruction);
    /* Picks further operations for the reference to execute. */
    bool (*needs_reference)(const struct amdgpu_operation *operation);
    /* Gets a counter for each block. A block then ends where EXEC changes. */
    struct block_counters *counters;
};
