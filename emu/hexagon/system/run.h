/* Running Hexagon code. */
#pragma once

#include "emu/hexagon/check/check.h"
#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/runtime/limits.h"

/* Keep a thread between runs: it holds the predecoded code. Its registers start at zero. */
struct thread *hexagon_thread_create(const struct machine *machine, hexwave_error *error);
void hexagon_thread_destroy(struct thread *t);
/* Zeroes the registers and the instruction count. */
void hexagon_thread_reset(struct thread *t);

/* Runs from `t->pc` until a request gives OUTCOME_FINISHED. On failure the error is the whole report, and `t->pc` is
 * the packet at fault, which has stored nothing. The reference has not changed a register for it either; the
 * interpreter may have. */
bool hexagon_run(struct thread *t, struct limits *limits, hexwave_error *error);
/* The same for a launch, with the checks and the opcode counts that it asks for. */
bool hexagon_run_launch(struct thread *t, struct run *run, struct given_registers given, hexwave_error *error);

/* Runs from `t->pc` until that lies outside executable memory, and makes no report. Gives HEXWAVE_OK, a fault's status
 * (see `t->fault`), or HEXWAVE_STOPPED once about `max_instructions` have run. To change the code between calls, also
 * advance the space's revision. */
hexwave_status hexagon_run_raw(struct thread *t, uint32_t max_instructions);
/* The same with a compiler, which may be NULL. It adds the instructions that ran compiled to `compiled`. */
hexwave_status hexagon_run_raw_with(struct thread *t, uint32_t max_instructions, struct compiler *compiler,
                                    uint64_t *compiled);
