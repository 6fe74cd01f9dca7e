/* A program's open files. Results below zero are negated errnos. */
#pragma once

#include "emu/hexagon/system/process.h"

#include <limits.h>

/* NO_FILE, which every host call refuses, unless the guest has `file` open. */
int files_host(const struct process *process, uint32_t file);
/* The same where a directory is wanted, which may be the working one. */
int files_directory(const struct process *process, uint32_t file);

/* Takes over what a host call gave, as the lowest free number from `lowest` on. */
int32_t files_adopt(struct process *process, int host_result, uint32_t lowest);
/* The host's path for the guest's at `address`, or NULL. They differ where the guest names its own file or descriptors.
 */
const char *files_path(struct process *process, uint32_t address, char translation[PATH_MAX]);
/* Whether the guest's path is /proc/self/exe. */
bool files_names_program(const char *path);
/* `flags` are the host's. */
int32_t files_open(struct process *process, int host_directory, uint32_t path, int flags, unsigned mode);
int32_t files_close(struct process *process, uint32_t file);

#define AT_FILE_POSITION INT64_MIN

/* Reads into guest memory with ACCESS_WRITE, and writes from it with ACCESS_READ. */
int32_t files_transfer(struct process *process, uint32_t file, uint32_t address, uint32_t size, int64_t offset,
                       enum access access);
