#include "emu/compiler/policy.h"

#include <criterion/criterion.h>

Test(policy, verdicts)
{
    static const struct {
        const char *why;
        struct ledger ledger;
        struct prospect prospect;
        enum verdict want;
    } cases[] = {
        {"it has not yet cost as much", {.run_seconds = 2, .cores = 2}, {1, 0.9, 0, 1}, VERDICT_WAIT},
        {"now it has", {.run_seconds = 2, .cores = 2}, {1, 1, 0, 1}, VERDICT_ON_IDLE_CORE},
        {"it is sure to", {.run_seconds = 2, .cores = 2}, {1, 0, 1.5, 1}, VERDICT_ON_IDLE_CORE},
        {"it queues for the idle core",
         {.run_seconds = 2, .cores = 2, .running_jobs = 1},
         {1, 1, 0, 1},
         VERDICT_ON_IDLE_CORE},
        {"estimates have been too low",
         {.run_seconds = 2, .cores = 2, .estimated_seconds = 2, .actual_seconds = 6},
         {1, 2, 0, 1}},
        {"on one core, it would be a tenth of the run", {.cores = 1, .run_seconds = 10}, {1, 10, 0, 1}, VERDICT_WAIT},
        {"a fortieth", {.cores = 1, .run_seconds = 40}, {1, 10, 0, 1}, VERDICT_ON_BUSY_CORE},
        {"that share is spent", {.cores = 1, .run_seconds = 40, .charged_seconds = 1}, {1, 10, 0, 1}, VERDICT_WAIT},
        {"compiled code has saved it",
         {.cores = 1, .run_seconds = 40, .charged_seconds = 1, .instructions = 100, .compiled_instructions = 50},
         {1, 10, 0, 1},
         VERDICT_ON_BUSY_CORE},
        {"the rest of the grid repays it", {.cores = 1, .run_seconds = 0.1}, {1, 0.1, 6, 1}, VERDICT_ON_BUSY_CORE},
        {"the clock shows that it is twice as quick as was thought",
         {.cores = 1, .run_seconds = 0.05},
         {1, 0.1, 6, 1},
         VERDICT_WAIT},
        {"it is too soon to tell", {.cores = 1, .run_seconds = 0.001}, {1, 0.001, 6, 1}, VERDICT_WAIT},
        {"eight threads would finish first", {.cores = 8, .run_seconds = 0.1}, {1, 0.5, 6, 8}, VERDICT_WAIT},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(policy_judge(&cases[i].ledger, &cases[i].prospect), cases[i].want, "%s", cases[i].why);
}
