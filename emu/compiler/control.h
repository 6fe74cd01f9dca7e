/* The side of a compiler that the API and the fuzzer see. Call these while no guest code runs. */
#pragma once

#include "emu/compiler/compiler.h"
#include "semantics/host/kind.h"

#include <hexwave/compile.h>

struct run;

/* It starts disabled, and does nothing until a back end asks. NULL if there is no memory. */
struct compiler *compiler_create(enum host host);
/* Ends the compilations that are under way. Accepts NULL. */
void compiler_destroy(struct compiler *compiler);

void compiler_enable(struct compiler *compiler, enum compile_mode mode);
void compiler_disable(struct compiler *compiler);

/* Sets run->compiler, unless the run must be interpreted. */
void compiler_begin_run(struct compiler *compiler, struct run *run, bool must_interpret);
/* Gives the time for which the run waited. */
double compiler_end_run(struct compiler *compiler);
/* Other runs may begin and end between these two. */
struct paused_run {
    const struct run *run;
    double seconds, waited_seconds;
};
struct paused_run compiler_pause_run(struct compiler *compiler);
void compiler_resume_run(struct compiler *compiler, struct paused_run paused);
hexwave_compile_stats compiler_last_run(const struct compiler *compiler);
/* Why the first unit that failed did so, or NULL. */
const char *compiler_problem(const struct compiler *compiler);

/* COMPILE_FORCED leaves the cache alone, and can compile many units at once. From the first call, a submitted unit
 * fails and only its text is kept. The second builds those texts as one file, and compiler_find then gives their units,
 * and any that are submitted later, until the next batch begins. */
void compiler_begin_batch(struct compiler *compiler);
void compiler_build_batch(struct compiler *compiler);
