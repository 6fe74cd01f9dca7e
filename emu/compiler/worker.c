/* The threads that take units from text to loaded code. */
#include "emu/compiler/object.h"
#include "emu/compiler/state.h"
#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MAX_QUOTED = 1500, UNITS_PER_TIME_LIMIT = 32 };

static char *source_of(struct unit *const *units, size_t count, bool has_few_intrinsics)
{
    char *source = NULL;
    size_t size;
    FILE *out = open_memstream(&source, &size);
    if (!out)
        return NULL;
    fputs(has_few_intrinsics ? "#define FEW_INTRINSICS\n" : "", out);
    fputs(units[0]->prelude->text, out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "\n#define LOCAL(name) " UNIT_PREFIX "##name\n%s\n#undef LOCAL\n", i, units[i]->text);
    if (close_stream(out))
        return source;
    free(source);
    return NULL;
}

static void explain(const struct job *job, enum job_outcome outcome, const char *program, hexwave_error *error)
{
    if (outcome != JOB_FAILED) {
        fail(error, HEXWAVE_BAD_INPUT, "%s took too long", program);
        return;
    }
    fail(error, HEXWAVE_BAD_INPUT, "%s failed", program);
    const char *said = (const char *)job->messages.bytes, *end = said ? said + job->messages.size : NULL;
    if (!said)
        return;
    said = memmem(said, job->messages.size, "error: ", strlen("error: ")) ?: said;
    const char *line_end = memchr(said, '\n', (size_t)(end - said)) ?: end;
    error_add(error, ": %.*s", (int)MIN(line_end - said, MAX_QUOTED), said);
}

/* Without the lock. */
static enum job_outcome compile_and_load(const struct compiler *compiler, struct job *job, struct unit *const *units,
                                         size_t count, bool has_few_intrinsics, hexwave_error *error)
{
    const struct toolchain *toolchain = &compiler->toolchain;
    const struct prelude *prelude = units[0]->prelude;
    const unsigned limit = toolchain->seconds * (unsigned)(1 + count / UNITS_PER_TIME_LIMIT);
    const char *flag = prelude->has_many_constants ? toolchain->constants_flag : NULL;
    char *source = source_of(units, count, has_few_intrinsics);
    enum job_outcome outcome = JOB_FAILED;
    if (!source)
        fail_no_memory(error);
    else if (job_start(job, toolchain, source, flag, limit, units[0]->verdict == VERDICT_ON_IDLE_CORE, error)) {
        outcome = job_finish(job);
        explain(job, outcome, toolchain->command.items[0], error);
        dump_sources(toolchain, job->object, source, job->messages);
    }
    if (outcome == JOB_BUILT && !load_units(compiler, job->object, units, count, error))
        outcome = JOB_FAILED;
    if (!units[0]->is_in_batch && (outcome == JOB_BUILT || outcome == JOB_TOO_SLOW))
        disk_cache_write(&compiler->cache, prelude, key_of(units[0]),
                         &(struct disk_entry){job->object, outcome == JOB_BUILT ? 0 : limit}, toolchain->identity);
    file_close(&job->object);
    file_close(&job->messages);
    free(source);
    return outcome;
}

static void settle_accounts(struct compiler *compiler, struct unit *unit, const struct job *job,
                            enum job_outcome outcome)
{
    struct ledger *ledger = &compiler->ledger;
    compiler->job_seconds += seconds_now() - job->start;
    if (unit->verdict == VERDICT_ON_BUSY_CORE)
        ledger->charged_seconds += MAX(job->cpu_seconds, outcome == JOB_BUILT ? 0 : unit->charge) - unit->charge;
    unit->charge = 0;
    if (unit->verdict != VERDICT_WAIT && outcome == JOB_BUILT) {
        ledger->estimated_seconds += unit->estimate;
        ledger->actual_seconds += job->cpu_seconds;
    }
}

static enum job_outcome attempt(struct worker *worker, struct unit *const *units, size_t count, bool has_few_intrinsics,
                                hexwave_error *error)
{
    struct compiler *compiler = worker->compiler;
    enum job_outcome outcome = JOB_FAILED;
    if (!compiler_can_build(compiler))
        return outcome;
    worker->has_job = true;
    if (job_open(&worker->job, &compiler->toolchain, error)) {
        compiler->ledger.running_jobs++;
        pthread_mutex_unlock(&compilers_lock);
        outcome = compile_and_load(compiler, &worker->job, units, count, has_few_intrinsics, error);
        pthread_mutex_lock(&compilers_lock);
        compiler->ledger.running_jobs--;
        settle_accounts(compiler, units[0], &worker->job, outcome);
    }
    job_close(&worker->job);
    worker->has_job = false;
    return outcome;
}

void worker_build(struct worker *worker, struct unit *const *units, size_t count)
{
    struct compiler *compiler = worker->compiler;
    for (size_t i = 0; i < count; i++) {
        units[i]->stage = STAGE_BUILDING;
        units[i]->worker = worker;
    }
    hexwave_error error;
    const bool tries_few = compiler->host != HOST_neon && !compiler->needs_all_intrinsics &&
                           strstr(units[0]->prelude->text, "FEW_INTRINSICS");
    enum job_outcome outcome = attempt(worker, units, count, tries_few, &error);
    if (outcome == JOB_FAILED && tries_few && !worker->is_cancelled) {
        outcome = attempt(worker, units, count, false, &error);
        compiler->needs_all_intrinsics |= outcome == JOB_BUILT;
    }
    if (outcome == JOB_BUILT)
        compiler->failures_in_a_row = 0;
    else if (!worker->is_cancelled && compiler_can_build(compiler)) {
        compiler->failures_in_a_row++;
        compiler_note_problem(compiler, error.message);
    }
    worker->is_cancelled = false;
    for (size_t i = 0; i < count; i++)
        unit_conclude(units[i], outcome == JOB_BUILT ? UNIT_READY : UNIT_FAILED);
}

void worker_cancel(struct worker *worker)
{
    worker->is_cancelled = true;
    job_cancel(&worker->job);
}

/* Those that are worth a busy core go first. */
static struct unit *oldest_queued(struct compiler *compiler)
{
    struct unit *oldest = NULL;
    for (struct unit *unit = compiler->units; unit; unit = unit->next)
        if (unit->stage == STAGE_QUEUED &&
            (!oldest || oldest->verdict == VERDICT_ON_IDLE_CORE || unit->verdict != VERDICT_ON_IDLE_CORE))
            oldest = unit;
    return oldest;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct compiler *compiler = worker->compiler;
    pthread_mutex_lock(&compilers_lock);
    while (!compiler->is_closing) {
        struct unit *unit = oldest_queued(compiler);
        if (unit)
            worker_build(worker, &unit, 1);
        else
            pthread_cond_wait(&compiler->changed, &compilers_lock);
    }
    pthread_mutex_unlock(&compilers_lock);
    return NULL;
}

bool workers_wake(struct compiler *compiler, enum verdict verdict)
{
    unsigned wanted = 0;
    for (const struct unit *unit = compiler->units; unit; unit = unit->next)
        wanted += unit->stage == STAGE_QUEUED || unit->stage == STAGE_BUILDING;
    const unsigned spare = compiler_cores(compiler) - (verdict == VERDICT_ON_IDLE_CORE);
    if (compiler->worker_count < MIN(MIN(wanted, spare ?: 1), MAX_WORKERS)) {
        struct worker *worker = &compiler->workers[compiler->worker_count];
        *worker = (struct worker){.compiler = compiler};
        compiler->worker_count += thread_spawn(&worker->thread, NULL, work, worker) == 0;
    }
    pthread_cond_broadcast(&compiler->changed);
    return compiler->worker_count > 0;
}

void workers_end(struct compiler *compiler)
{
    compiler->is_closing = true;
    for (unsigned i = 0; i < compiler->worker_count; i++)
        if (compiler->workers[i].has_job)
            worker_cancel(&compiler->workers[i]);
    pthread_cond_broadcast(&compiler->changed);
    pthread_mutex_unlock(&compilers_lock);
    for (unsigned i = 0; i < compiler->worker_count; i++)
        pthread_join(compiler->workers[i].thread, NULL);
    pthread_mutex_lock(&compilers_lock);
}
