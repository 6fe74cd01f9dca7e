/* A process's part in a run of `hexwave exec`: its settings, and the reports that decide the command's status. */
#pragma once

#include "emu/support/exec_shm.h"

/* Sees that this process, which may be a fork, reports to the command and ends with it. */
void session_join(void);
/* Called once. Joins, and gives the process's device or ends the process. */
hexwave_device *session_start(enum runtime_kind runtime);

/* NULL unless the command was given one. */
const char *session_target(void);
/* What every launch starts from. */
const hexwave_launch *session_settings(void);
/* A client that is told the GPU's name and never takes it does not know that GPU. */
void session_note_offer(const char *target, bool is_taken);

/* For what AMD's runtime would not do either. Prints the cause, which no status code can carry, and returns `result`.
 */
unsigned explain(unsigned result, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For work that a device would have done. Like `explain`, and the status of `hexwave exec` cannot then be 0. Outside
 * the command nobody could see to that, so the process ends. */
unsigned refuse(unsigned result, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For a fault on the device, after which the real runtime ends the process too. */
_Noreturn void exit_with(const hexwave_error *error);

/* Counts the device's last launch and prints its findings, or ends the process if it did not finish. `failure` is NULL
 * after a success. */
void conclude_launch(const hexwave_module *module, const hexwave_result *result, const hexwave_error *failure);
