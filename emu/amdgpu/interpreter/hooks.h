/* Where a checker or a tracer attaches to the interpreter. They act as code is predecoded, so a plain run, in which all
 * are NULL, pays nothing. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"

/* A micro-op that runs before an instruction, unless `run` is NULL. It finds every register exact, and changes none. */
struct probe {
    uop_handler *run;
    void *data;
    bool needs_reference; /* to execute the instruction */
};

struct interpreter_hooks {
    /* Is asked of every instruction, even a wait or a hint. */
    struct probe (*before_instruction)(const struct gang *gang, uint64_t pc, uint32_t mode,
                                       const struct amdgpu_instruction *instruction);
    /* Picks further operations for the reference to execute. */
    bool (*needs_reference)(const struct amdgpu_operation *operation);
    /* Gets a counter for each block. A block then ends where EXEC changes. */
    struct block_counters *counters;
};
