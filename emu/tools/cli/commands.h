/* The subcommands. Each takes its own name and arguments, ending in NULL. On success it may set the exit status, which
 * starts as 0; on failure main prints the error and exits with its status. */
#pragma once

#include <hexwave/hexwave.h>

typedef bool command_function(char **argv, int *exit_status, hexwave_error *error);

command_function diff_command, run_command, disasm_command, coverage_command, info_command, fuzz_command, step_command;
command_function bench_command, exec_command, hipcc_command;
