/* The compiled tier of one thread: it watches the interpreter, has what is hot compiled, and puts that to use. See
 * docs/internals/hexagon.md. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/runtime/limits.h"

struct compiler;
struct tier;

/* A chain can run this far past its budget. */
enum { MAX_OVERRUN = 4200 };

/* Starts a run, after cache_begin_run. The thread keeps its tier from one to the next. NULL if this one is all
 * interpreted, as it is without a compiler. `opcode_counts` may be NULL. */
struct tier *tier_begin_run(struct thread *t, struct compiler *compiler, uint64_t *opcode_counts);
/* In the place of hexagon_run_chain. Compiled code may use up what is `left` of the slice, and not just the budget. */
void tier_run_chain(struct tier *tier, uint32_t left);
/* Before each slice of a run. It may wait for the compiler, and then fails as limits_charge does. */
bool tier_review(struct tier *tier, struct limits *limits, hexwave_error *error);
/* The instructions that have run compiled since the last call. */
uint64_t tier_take_compiled_instructions(struct tier *tier);
void tier_end_run(struct tier *tier);

void tier_destroy(struct tier *tier);
