#include "emu/runtime/pool.h"

#include "emu/support/environment.h"
#include "emu/support/process.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_done;
    pool_job *job;
    void *context;
    unsigned unclaimed; /* calls of `job` that no thread has taken yet; the next takes this number */
    unsigned unfinished;
    bool closing;
    cpu_set_t cores; /* those that the threads may use */
    pid_t owner;     /* the process in which the threads exist */
    unsigned thread_count, thread_limit;
    pthread_t threads[];
};

static void *work(void *argument)
{
    USE_DEFAULT_ENVIRONMENT;
    struct pool *pool = argument;
    bool is_confined = true;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->unclaimed == 0) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
            continue;
        }
        unsigned worker = pool->unclaimed--;
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->context, worker);
        if (is_confined)
            sched_setaffinity(0, sizeof pool->cores, &pool->cores);
        is_confined = false;
        pthread_mutex_lock(&pool->lock);
        if (--pool->unfinished == 0)
            pthread_cond_signal(&pool->work_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_afresh(struct pool *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    pool->thread_count = 0;
    pool->owner = getpid();
    sched_getaffinity(0, sizeof pool->cores, &pool->cores);
}

/* A forked child inherits the pool but none of its threads. */
static void notice_fork(struct pool *pool)
{
    if (pool->owner != getpid())
        start_afresh(pool);
}

struct pool *pool_create(unsigned workers)
{
    struct pool *pool = calloc(1, sizeof *pool + (workers - 1) * sizeof(pthread_t));
    if (!pool)
        return NULL;
    start_afresh(pool);
    pool->thread_limit = workers - 1;
    return pool;
}

void pool_destroy(struct pool *pool)
{
    notice_fork(pool);
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* Linux queues a new thread behind its busy creator, and takes milliseconds to move it. So it is confined to the other
 * cores for its first job.
 */
static bool start_thread(struct pool *pool)
{
    cpu_set_t others = pool->cores;
    CPU_CLR(sched_getcpu(), &others);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (CPU_COUNT(&others) > 0)
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool started = thread_spawn(&pool->threads[pool->thread_count], &attributes, work, pool) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* False if they have not finished by the time that a poll is due. */
static bool await_threads(struct pool *pool)
{
    double due = seconds_now() + POLL_SECONDS;
    struct timespec until = {(time_t)due, (long)((due - floor(due)) * 1e9)};
    if (pool->unfinished > 0)
        pthread_cond_clockwait(&pool->work_done, &pool->lock, CLOCK_MONOTONIC, &until);
    return pool->unfinished == 0;
}

void pool_run(struct pool *pool, unsigned workers, pool_job *job, void *context, struct limits *limits)
{
    if (workers <= 1) {
        job(context, 0);
        return;
    }
    notice_fork(pool);
    while (pool->thread_count < workers - 1 && pool->thread_count < pool->thread_limit && start_thread(pool))
        pool->thread_count++;

    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->unclaimed = pool->unfinished = workers - 1 < pool->thread_count ? workers - 1 : pool->thread_count;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);

    job(context, 0);

    pthread_mutex_lock(&pool->lock);
    while (!await_threads(pool)) {
        pthread_mutex_unlock(&pool->lock);
        limits_poll(limits);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
