/* The runtime's side of what it shares with `hexwave exec`. */
#pragma once

#include "emu/support/exec_shm.h"

#include <hexwave/compile.h>

/* Leaves `shm` NULL in a process that was not started under the command. */
bool exec_shm_join(struct exec_shm **shm, hexwave_error *error);
/* Starts a thread that kills this process when the command ends, however it ends. */
bool exec_shm_follow_command(struct exec_shm *shm, hexwave_error *error);

void exec_shm_add_skipped(struct exec_shm *shm, const hexwave_error *cause);
void exec_shm_note_offer(struct exec_shm *shm, const char *target, bool is_taken);
void exec_shm_add_launch(struct exec_shm *shm, const char *target, const hexwave_result *result,
                         hexwave_compile_stats compiled, bool has_findings);
