/* The folders that compilers work in. One that a killed process has left is removed by the next. */
#pragma once

#include <limits.h>

/* Gives a descriptor that marks it as in use, or -1 with errno set. */
int job_folder_create(const char *parent, char path[PATH_MAX]);
/* Removes those of this user that are no longer in use. */
void job_folders_sweep(const char *parent);
