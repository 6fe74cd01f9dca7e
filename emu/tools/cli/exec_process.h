/* The program that `hexwave exec` runs, as a process: its start, the signals that are meant for it, and its end. */
#pragma once

#include <hexwave/hexwave.h>

/* Waits for the program and, if that exits with 0, for every process that still has a flock on `shm_file`. Fails if
 * the program cannot start or a signal ends it. Leaves blocked the signals that it forwards. */
bool run_program(char **argv, int shm_file, int *exit_status, hexwave_error *error);
