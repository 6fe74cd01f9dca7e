/* Worker threads. All the devices of a process share them; they start on first need, and end with the last device. */
#pragma once

#include "emu/runtime/limits.h"

enum { MAX_THREADS = 1024 };

/* One device's use of the threads. Its jobs run on the cores that its creator could use. */
struct pool;

typedef void pool_job(void *context, unsigned worker);

/* NULL if there is no memory. */
struct pool *pool_create(void);
void pool_destroy(struct pool *pool);

/* Calls job(context, 0) on this thread and job(context, 1..workers-1) on others, and waits for them all. The others may
 * start late or never, as when they are busy with another launch, so jobs must share out their work as they go. The
 * wait polls `limits`. */
void pool_run(struct pool *pool, unsigned workers, pool_job *job, void *context, struct limits *limits);
