#include "emu/runtime/pool.h"

#include "emu/support/environment.h"
#include "emu/support/process.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

_Static_assert(CPU_SETSIZE <= MAX_THREADS, "there must be room for a thread for each core");

struct pool {
    cpu_set_t cores;
    unsigned forks; /* as of when those were read */
};

/* A call of pool_run in progress. */
struct request {
    const struct pool *pool;
    pool_job *job;
    void *context;
    unsigned unclaimed; /* calls of `job` that no thread has taken yet; the next takes this number */
    unsigned running;
    pthread_cond_t done;
    struct request *next;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    struct request *requests;
    bool is_closing;
    unsigned forks, thread_count;
    pthread_t threads[MAX_THREADS];

    pthread_mutex_t users_lock; /* held while the threads end, so that no launch can start meanwhile */
    unsigned users;
} shared = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER, .users_lock = PTHREAD_MUTEX_INITIALIZER};

/* Launches that run side by side get even shares. NULL if none wants a thread. */
static struct request *neediest_request(void)
{
    struct request *neediest = NULL;
    for (struct request *request = shared.requests; request; request = request->next)
        if (request->unclaimed > 0 && (!neediest || request->running <= neediest->running))
            neediest = request;
    return neediest;
}

static void *work(void *argument)
{
    USE_DEFAULT_ENVIRONMENT;
    (void)argument;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    pthread_mutex_lock(&shared.lock);
    while (!shared.is_closing) {
        struct request *request = neediest_request();
        if (!request) {
            pthread_cond_wait(&shared.posted, &shared.lock);
            continue;
        }
        unsigned worker = request->unclaimed--;
        request->running++;
        pthread_mutex_unlock(&shared.lock);
        if (!CPU_EQUAL(&cores, &request->pool->cores)) {
            cores = request->pool->cores;
            sched_setaffinity(0, sizeof cores, &cores);
        }
        request->job(request->context, worker);
        pthread_mutex_lock(&shared.lock);
        if (--request->running == 0)
            pthread_cond_signal(&request->done);
    }
    pthread_mutex_unlock(&shared.lock);
    return NULL;
}

/* A forked child has none of the threads, nor any that held a lock. */
static void start_afresh(void)
{
    pthread_mutex_init(&shared.lock, NULL);
    pthread_mutex_init(&shared.users_lock, NULL);
    pthread_cond_init(&shared.posted, NULL);
    shared.requests = NULL;
    shared.is_closing = false;
    shared.thread_count = 0;
    shared.forks++;
}

static void watch_for_forks(void) { pthread_atfork(NULL, NULL, start_afresh); }

static void read_cores(struct pool *pool)
{
    sched_getaffinity(0, sizeof pool->cores, &pool->cores);
    pool->forks = shared.forks;
}

struct pool *pool_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    read_cores(pool);
    pthread_mutex_lock(&shared.users_lock);
    shared.users++;
    pthread_mutex_unlock(&shared.users_lock);
    return pool;
}

static void end_threads(void)
{
    pthread_mutex_lock(&shared.lock);
    shared.is_closing = true;
    pthread_cond_broadcast(&shared.posted);
    pthread_mutex_unlock(&shared.lock);
    while (shared.thread_count > 0)
        pthread_join(shared.threads[--shared.thread_count], NULL);
    shared.is_closing = false;
}

void pool_destroy(struct pool *pool)
{
    free(pool);
    pthread_mutex_lock(&shared.users_lock);
    if (--shared.users == 0)
        end_threads();
    pthread_mutex_unlock(&shared.users_lock);
}

/* Linux queues a new thread behind its busy creator, and takes milliseconds to move it. So it is confined to the other
 * cores until its first job. */
static bool start_thread(const struct pool *pool)
{
    cpu_set_t others = pool->cores;
    CPU_CLR(sched_getcpu(), &others);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (CPU_COUNT(&others) > 0)
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool started = thread_spawn(&shared.threads[shared.thread_count], &attributes, work, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* Launches that run side by side get threads of their own, up to one for each core. */
static unsigned threads_wanted(const struct request *newest)
{
    unsigned by_all = 0;
    for (const struct request *request = newest; request; request = request->next)
        by_all += request->unclaimed + request->running;
    const unsigned cores = newest->next ? (unsigned)CPU_COUNT(&newest->pool->cores) : 0;
    return MAX(newest->unclaimed, MIN(by_all, cores));
}

/* The lock is given up between new threads, so that the first are at work while the rest start. */
static void post(struct request *request)
{
    const unsigned wanted = request->unclaimed;
    pthread_mutex_lock(&shared.lock);
    request->next = shared.requests;
    shared.requests = request;
    const unsigned threads = threads_wanted(request);
    if (wanted >= shared.thread_count)
        pthread_cond_broadcast(&shared.posted);
    for (unsigned i = 0; wanted < shared.thread_count && i < wanted; i++)
        pthread_cond_signal(&shared.posted);
    while (shared.thread_count < threads && start_thread(request->pool)) {
        shared.thread_count++;
        pthread_mutex_unlock(&shared.lock);
        pthread_mutex_lock(&shared.lock);
    }
    pthread_mutex_unlock(&shared.lock);
}

/* False if they have not finished by the time that a poll is due. */
static bool await_threads(struct request *request)
{
    double due = seconds_now() + POLL_SECONDS;
    struct timespec until = {(time_t)due, (long)((due - floor(due)) * 1e9)};
    if (request->running > 0)
        pthread_cond_clockwait(&request->done, &shared.lock, CLOCK_MONOTONIC, &until);
    return request->running == 0;
}

static void withdraw(struct request *request, struct limits *limits)
{
    pthread_mutex_lock(&shared.lock);
    for (struct request **link = &shared.requests; *link; link = &(*link)->next)
        if (*link == request) {
            *link = request->next;
            break;
        }
    while (!await_threads(request)) {
        pthread_mutex_unlock(&shared.lock);
        limits_poll(limits);
        pthread_mutex_lock(&shared.lock);
    }
    pthread_mutex_unlock(&shared.lock);
}

void pool_run(struct pool *pool, unsigned workers, pool_job *job, void *context, struct limits *limits)
{
    if (workers <= 1) {
        job(context, 0);
        return;
    }
    if (pool->forks != shared.forks) /* a child is often given cores of its own */
        read_cores(pool);
    struct request request = {pool, job, context, workers - 1, .done = PTHREAD_COND_INITIALIZER};
    post(&request);
    job(context, 0);
    withdraw(&request, limits);
    pthread_cond_destroy(&request.done);
}
