/* Starting programs and threads. The functions that do so return 0 or an errno. */
#pragma once

#include "emu/support/file.h"

#include <pthread.h>
#include <sys/types.h>

enum { STREAM_INHERITED = -1, STREAM_NULL = -2 };

/* `argv[0]` is sought on PATH. `streams` has the descriptors for standard input, output and error, or the above. */
int process_spawn(pid_t *child, char *const *argv, const int streams[3]);

/* Runs it to its end and collects both its outputs. Where the caller ignores SIGCHLD or reaps every child, the status
 * is lost, and reads as 0. */
int process_run(char *const *argv, int *status, struct file *said);

/* The highest number that follows `prefix` in the name of a program, or 0. */
long highest_version_on_path(const char *prefix);

/* As pthread_create, but the thread blocks every signal, so that the application's handlers run on its own threads. */
int thread_spawn(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument);
