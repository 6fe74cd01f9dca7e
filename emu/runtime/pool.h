/* Worker threads, started on first need and kept between launches. */
#pragma once

#include "emu/runtime/limits.h"

struct pool;

typedef void pool_job(void *context, unsigned worker);

struct pool *pool_create(unsigned workers);
void pool_destroy(struct pool *pool);

/* Calls job(context, 0) on this thread and job(context, 1..workers-1) on others, and waits for them all. Fewer run if
 * the system will not start more threads, so jobs must share out their work as they go. The wait polls `limits`. */
void pool_run(struct pool *pool, unsigned workers, pool_job *job, void *context, struct limits *limits);
