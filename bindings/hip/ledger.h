/* The runtime's side of what it shares with `hexwave exec`. */
#pragma once

#include "emu/tools/cli/exec_ledger.h"

/* Leaves `ledger` NULL in a process that was not started under the command. */
bool ledger_join(struct ledger **ledger, hexwave_error *error);
/* Starts a thread that kills this process when the command ends, however it ends. */
bool ledger_follow_command(struct ledger *ledger, hexwave_error *error);

void ledger_add_omission(struct ledger *ledger, const hexwave_error *cause);
void ledger_add_launch(struct ledger *ledger, const char *target, const hexwave_result *result, bool has_findings);
