/* The files that are installed with the command. */
#pragma once

#include <hexwave/hexwave.h>
#include <limits.h>

/* The folder that holds the command. */
bool find_command_folder(char folder[PATH_MAX], hexwave_error *error);
/* The folder of that name in lib/hexwave. */
bool find_installed(const char *name, char folder[PATH_MAX], hexwave_error *error);
