/* Starting programs and threads. Both functions return 0 or an errno. */
#pragma once

#include <pthread.h>
#include <sys/types.h>

enum { STREAM_INHERITED = -1, STREAM_NULL = -2 };

/* `argv[0]` is sought on PATH. `streams` has the descriptors for standard input, output and error, or the above. */
int process_spawn(pid_t *child, char *const *argv, const int streams[3]);

/* As pthread_create, but the thread blocks every signal, so that the application's handlers run on its own threads. */
int thread_spawn(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument);
