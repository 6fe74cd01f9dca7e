/* A compiler's life, and its accounts of runs. */
#include "emu/compiler/state.h"
#include "emu/runtime/guest.h"
#include "emu/runtime/quotas.h"

#include <stdlib.h>

pthread_mutex_t compilers_lock = PTHREAD_MUTEX_INITIALIZER;
static struct compiler *compilers;

static void lock_for_fork(void) { pthread_mutex_lock(&compilers_lock); }
static void unlock_after_fork(void) { pthread_mutex_unlock(&compilers_lock); }

/* A forked child has none of the workers, and must not keep its parent's jobs alive. */
static void abandon_jobs(void)
{
    for (struct compiler *compiler = compilers; compiler; compiler = compiler->next) {
        pthread_cond_init(&compiler->changed, NULL);
        for (unsigned i = 0; i < compiler->worker_count; i++)
            if (compiler->workers[i].has_job)
                job_abandon(&compiler->workers[i].job);
        compiler->worker_count = compiler->waiters = compiler->ledger.running_jobs = compiler->ledger.cores = 0;
        for (struct unit *unit = compiler->units, *next; unit; unit = next) {
            next = unit->next;
            if (unit->state == UNIT_PENDING)
                unit_conclude(unit, UNIT_FAILED);
        }
    }
    pthread_mutex_unlock(&compilers_lock);
}

static void watch_for_forks(void) { pthread_atfork(lock_for_fork, unlock_after_fork, abandon_jobs); }

struct compiler *compiler_create(enum host host)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    struct compiler *compiler = malloc(sizeof *compiler);
    if (!compiler)
        return NULL;
    pthread_mutex_lock(&compilers_lock);
    *compiler = (struct compiler){.next = compilers, .host = host, .changed = PTHREAD_COND_INITIALIZER};
    compilers = compiler;
    pthread_mutex_unlock(&compilers_lock);
    return compiler;
}

void compiler_destroy(struct compiler *compiler)
{
    if (!compiler)
        return;
    pthread_mutex_lock(&compilers_lock);
    workers_end(compiler);
    while (compiler->units) {
        compiler->units->references = 0;
        unit_conclude(compiler->units, UNIT_FAILED);
    }
    struct compiler **link = &compilers;
    while (*link != compiler)
        link = &(*link)->next;
    *link = compiler->next;
    pthread_mutex_unlock(&compilers_lock);
    pthread_cond_destroy(&compiler->changed);
    toolchain_free(&compiler->toolchain);
    disk_cache_free(&compiler->cache);
    free(compiler->problem);
    free(compiler);
}

void compiler_enable(struct compiler *compiler, enum compile_mode mode)
{
    pthread_mutex_lock(&compilers_lock);
    compiler->is_enabled = compiler->host != HOST_scalar;
    compiler->mode = mode;
    pthread_mutex_unlock(&compilers_lock);
}

void compiler_disable(struct compiler *compiler) { compiler->is_enabled = false; }

enum compile_mode compiler_mode(const struct compiler *compiler) { return compiler->mode; }

void compiler_note_problem(struct compiler *compiler, const char *message)
{
    if (!compiler->problem)
        compiler->problem = strdup(message);
}

unsigned compiler_cores(struct compiler *compiler)
{
    if (!compiler->ledger.cores)
        compiler->ledger.cores = usable_cores("");
    return compiler->ledger.cores;
}

bool compiler_has_toolchain(struct compiler *compiler)
{
    if (compiler->search == TOOLCHAIN_UNSOUGHT) {
        hexwave_error error;
        compiler->search =
            toolchain_find(&compiler->toolchain, compiler->host, &error) ? TOOLCHAIN_FOUND : TOOLCHAIN_ABSENT;
        if (compiler->search == TOOLCHAIN_ABSENT)
            compiler_note_problem(compiler, error.message);
    }
    return compiler->search == TOOLCHAIN_FOUND;
}

bool compiler_can_build(struct compiler *compiler)
{
    return compiler->failures_in_a_row < MAX_FAILURES_IN_A_ROW && compiler_has_toolchain(compiler);
}

static struct ledger ledger_now(const struct compiler *compiler)
{
    struct ledger ledger = compiler->ledger;
    if (compiler->run) {
        ledger.run_seconds += seconds_now() - compiler->run_start;
        ledger.instructions += (double)compiler->run->limits.instructions;
        ledger.compiled_instructions += (double)compiler->run->compiled_instructions;
    }
    return ledger;
}

bool compiler_is_worthwhile(struct compiler *compiler, const struct prospect *prospect)
{
    if (compiler->mode != COMPILE_AUTO)
        return true;
    pthread_mutex_lock(&compilers_lock);
    enum verdict verdict = VERDICT_WAIT;
    /* No rule says yes below this, and a short run is spared reading the quotas. */
    if (prospect->spent_seconds + prospect->coming_seconds >=
        policy_cost(&compiler->ledger, prospect->compile_seconds)) {
        compiler_cores(compiler);
        const struct ledger ledger = ledger_now(compiler);
        verdict = policy_judge(&ledger, prospect);
    }
    const bool is_worthwhile = verdict != VERDICT_WAIT && compiler_can_build(compiler);
    if (is_worthwhile) {
        compiler->last_verdict = verdict;
        compiler->last_estimate = prospect->compile_seconds;
    }
    pthread_mutex_unlock(&compilers_lock);
    return is_worthwhile;
}

void compiler_begin_run(struct compiler *compiler, struct run *run, bool must_interpret)
{
    run->compiler = compiler->is_enabled && !must_interpret ? compiler : NULL;
    compiler->run = run;
    compiler->run_start = seconds_now();
    compiler->waited_seconds = 0;
}

double compiler_end_run(struct compiler *compiler)
{
    pthread_mutex_lock(&compilers_lock);
    if (compiler->run->compiler)
        compiler->ledger = ledger_now(compiler);
    double job_seconds = compiler->job_seconds;
    for (unsigned i = 0; i < compiler->worker_count; i++)
        if (compiler->workers[i].has_job)
            job_seconds += seconds_now() - compiler->workers[i].job.start;
    compiler->last_run = (hexwave_compile_stats){compiler->run->compiled_instructions,
                                                 job_seconds - compiler->reported_job_seconds, compiler->problem};
    compiler->reported_job_seconds = job_seconds;
    compiler->run = NULL;
    pthread_mutex_unlock(&compilers_lock);
    return compiler->waited_seconds;
}

struct paused_run compiler_pause_run(struct compiler *compiler)
{
    const struct paused_run paused = {compiler->run, seconds_now() - compiler->run_start, compiler->waited_seconds};
    compiler->run = NULL;
    return paused;
}

void compiler_resume_run(struct compiler *compiler, struct paused_run paused)
{
    compiler->run = paused.run;
    compiler->run_start = seconds_now() - paused.seconds;
    compiler->waited_seconds = paused.waited_seconds;
}

hexwave_compile_stats compiler_last_run(const struct compiler *compiler) { return compiler->last_run; }

const char *compiler_problem(const struct compiler *compiler)
{
    pthread_mutex_lock(&compilers_lock);
    const char *problem = compiler->problem;
    pthread_mutex_unlock(&compilers_lock);
    return problem;
}
