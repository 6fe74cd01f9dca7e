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
        {"it has not yet cost as much", {.cores = 2}, {1, 0.9, 0, 1}, VERDICT_WAIT},
        {"now it has", {.cores = 2}, {1, 1, 0, 1}, VERDICT_ON_IDLE_CORE},
        {"it is sure to", {.cores = 2}, {1, 0, 1.5, 1}, VERDICT_ON_IDLE_CORE},
        {"it queues for the idle core", {.cores = 2, .running_jobs = 1}, {1, 1, 0, 1}, VERDICT_ON_IDLE_CORE},
        {"estimates have been too low", {.cores = 2, .estimated_seconds = 2, .actual_seconds = 6}, {1, 2, 0, 1}},
        {"on one core, it would be a tenth of the run", {.cores = 1, .run_seconds = 10}, {1, 10, 0, 1}, VERDICT_WAIT},
        {"a fortieth", {.cores = 1, .run_seconds = 40}, {1, 10, 0, 1}, VERDICT_ON_BUSY_CORE},
        {"that share is spent", {.cores = 1, .run_seconds = 40, .charged_seconds = 1}, {1, 10, 0, 1}, VERDICT_WAIT},
        {"compiled code has saved it",
         {.cores = 1, .run_seconds = 40, .charged_seconds = 1, .instructions = 100, .compiled_instructions = 50},
         {1, 10, 0, 1},
         VERDICT_ON_BUSY_CORE},
        {"the rest of the grid repays it", {.cores = 1}, {1, 0, 6, 1}, VERDICT_ON_BUSY_CORE},
        {"eight threads would finish first", {.cores = 8}, {1, 0, 6, 8}, VERDICT_WAIT},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(policy_judge(&cases[i].ledger, &cases[i].prospect), cases[i].want, "%s", cases[i].why);
}
