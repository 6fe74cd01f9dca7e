/* When compiling in the background pays. */
#pragma once

#include "emu/compiler/compiler.h"

/* What a device has done so far. */
struct ledger {
    unsigned cores, running_jobs;
    double run_seconds; /* by the clock */
    double instructions, compiled_instructions;
    double charged_seconds;                   /* of compiling that took a core from the guest */
    double estimated_seconds, actual_seconds; /* of the compilations that have finished */
};

enum verdict { VERDICT_WAIT, VERDICT_ON_IDLE_CORE, VERDICT_ON_BUSY_CORE };

/* A back end's estimate, corrected by how its earlier ones turned out. */
double policy_cost(const struct ledger *ledger, double estimate);
enum verdict policy_judge(const struct ledger *ledger, const struct prospect *prospect);
