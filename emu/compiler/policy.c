#include "emu/compiler/policy.h"

/* The share of the guest's CPU time that may go on compiling which might gain nothing. */
#define AFFORDABLE_SHARE 0.035
/* Compiled code is taken to be this many times as fast. Nearly all of it does better. */
#define ASSUMED_SPEEDUP 1.4
/* The weight of the back ends' word against measurements, in seconds. */
#define PRIOR_SECONDS 0.5
/* Before this much interpreting, the clock says more of a run's start than of its speed. */
#define LEAST_EVIDENCE_SECONDS 0.02

double policy_cost(const struct ledger *ledger, double estimate)
{
    return estimate * (ledger->actual_seconds + PRIOR_SECONDS) / (ledger->estimated_seconds + PRIOR_SECONDS);
}

static double saved_share(const struct ledger *ledger)
{
    const double compiled = ledger->compiled_instructions, saved = compiled * (1 - 1 / ASSUMED_SPEEDUP);
    return compiled > 0 && compiled <= ledger->instructions ? saved / (ledger->instructions - saved) : 0;
}

enum verdict policy_judge(const struct ledger *ledger, const struct prospect *prospect)
{
    const double cost = policy_cost(ledger, prospect->compile_seconds);
    const unsigned threads = prospect->busy_threads ?: 1;
    /* A back end may reckon its times from counts, but the code cannot have taken longer than the runs have. */
    const double most_spent = ledger->run_seconds * threads;
    const double correction = prospect->spent_seconds > most_spent ? most_spent / prospect->spent_seconds : 1;
    const double spent = correction * prospect->spent_seconds;
    const bool has_cost_as_much = spent >= cost;
    /* Each of the guest's threads goes on interpreting for as long as the compiler takes. */
    const double left_to_speed_up = correction * prospect->coming_seconds - threads * cost;
    if (threads + ledger->running_jobs < ledger->cores)
        return has_cost_as_much || left_to_speed_up > 0 ? VERDICT_ON_IDLE_CORE : VERDICT_WAIT;
    if (spent >= LEAST_EVIDENCE_SECONDS && left_to_speed_up * (1 - 1 / ASSUMED_SPEEDUP) >= cost)
        return VERDICT_ON_BUSY_CORE;
    if (!has_cost_as_much)
        return VERDICT_WAIT;
    if (threads < ledger->cores) /* it queues for the idle one */
        return VERDICT_ON_IDLE_CORE;
    const double budget = ledger->run_seconds * ledger->cores * (AFFORDABLE_SHARE + saved_share(ledger));
    return ledger->charged_seconds + cost <= budget ? VERDICT_ON_BUSY_CORE : VERDICT_WAIT;
}
