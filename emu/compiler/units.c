/* Finding, submitting and holding units. */
#include "emu/compiler/image.h"
#include "emu/compiler/object.h"
#include "emu/compiler/state.h"
#include "emu/support/array.h"

#include <math.h>
#include <stdlib.h>

static struct unit *new_unit(struct compiler *compiler, const struct prelude *prelude, struct unit_key key)
{
    struct unit *unit = malloc(sizeof *unit + key.size);
    if (!unit)
        return NULL;
    *unit = (struct unit){
        .compiler = compiler, .references = 1, .stage = STAGE_DONE, .prelude = prelude, .key_size = key.size};
    memcpy(unit->key, key.bytes, key.size);
    return unit;
}

static void add_unit(struct unit *unit)
{
    unit->next = unit->compiler->units;
    unit->compiler->units = unit;
}

static void free_unit(struct unit *unit)
{
    image_release(unit->image);
    free(unit->text);
    free(unit);
}

void unit_conclude(struct unit *unit, enum unit_state state)
{
    free(unit->text);
    unit->text = NULL;
    unit->stage = STAGE_DONE;
    atomic_store_explicit(&unit->state, state, memory_order_release);
    pthread_cond_broadcast(&unit->compiler->changed);
    if (unit->references > 0)
        return;
    struct unit **link = &unit->compiler->units;
    while (*link != unit)
        link = &(*link)->next;
    *link = unit->next;
    free_unit(unit);
}

static struct unit *held_unit(const struct compiler *compiler, const struct prelude *prelude, struct unit_key key)
{
    for (struct unit *unit = compiler->units; unit; unit = unit->next)
        if (unit->references > 0 && unit->prelude->text == prelude->text && unit->key_size == key.size &&
            memcmp(unit->key, key.bytes, key.size) == 0) {
            unit->references++;
            return unit;
        }
    return NULL;
}

static void need_cache(struct compiler *compiler)
{
    if (!compiler->has_cache)
        disk_cache_init(&compiler->cache, compiler->host);
    compiler->has_cache = true;
}

static struct unit *cached_unit(struct compiler *compiler, const struct prelude *prelude, struct unit_key key)
{
    struct disk_entry entry;
    const char *identity;
    need_cache(compiler);
    if (!disk_cache_read(&compiler->cache, prelude, key, &entry, &identity))
        return NULL;
    const bool is_current = compiler_has_toolchain(compiler) && strcmp(identity, compiler->toolchain.identity) == 0;
    struct unit *unit = is_current ? new_unit(compiler, prelude, key) : NULL;
    hexwave_error error;
    if (unit && entry.gave_up_after >= compiler->toolchain.seconds) {
        unit->state = UNIT_FAILED;
        compiler_note_problem(compiler, "the C compiler took too long in an earlier run");
    } else if (unit && load_units(compiler, entry.object, &unit, 1, &error))
        unit->state = UNIT_READY;
    else if (unit) {
        free_unit(unit);
        unit = NULL;
    }
    if (unit)
        add_unit(unit);
    file_close(&entry.whole);
    return unit;
}

struct unit *compiler_find(struct compiler *compiler, const struct prelude *prelude, struct unit_key key)
{
    pthread_mutex_lock(&compilers_lock);
    struct unit *unit = held_unit(compiler, prelude, key);
    if (!unit && compiler->mode != COMPILE_FORCED)
        unit = cached_unit(compiler, prelude, key);
    pthread_mutex_unlock(&compilers_lock);
    return unit;
}

static void enqueue(struct compiler *compiler, struct unit *unit)
{
    need_cache(compiler);
    unit->stage = STAGE_QUEUED;
    unit->verdict = compiler->mode == COMPILE_AUTO ? compiler->last_verdict : VERDICT_WAIT;
    unit->estimate = compiler->last_estimate;
    if (!compiler_can_build(compiler) || !workers_wake(compiler, unit->verdict)) {
        unit_conclude(unit, UNIT_FAILED);
        return;
    }
    if (unit->verdict == VERDICT_ON_BUSY_CORE) {
        unit->charge = policy_cost(&compiler->ledger, unit->estimate);
        compiler->ledger.charged_seconds += unit->charge;
    }
}

static void collect(struct unit *unit)
{
    unit->stage = STAGE_COLLECTED;
    unit->state = UNIT_FAILED;
}

struct unit *compiler_submit(struct compiler *compiler, const struct prelude *prelude, struct unit_key key, char *text)
{
    pthread_mutex_lock(&compilers_lock);
    struct unit *held = held_unit(compiler, prelude, key),
                *unit = held || !text ? NULL : new_unit(compiler, prelude, key);
    if (!unit)
        free(text);
    else {
        unit->text = text;
        unit->is_in_batch = compiler->mode == COMPILE_FORCED;
        unit->references += unit->is_in_batch;
        add_unit(unit);
        if (compiler->is_collecting)
            collect(unit);
        else
            enqueue(compiler, unit);
    }
    pthread_mutex_unlock(&compilers_lock);
    return held ?: unit;
}

enum unit_state unit_state(const struct unit *unit) { return atomic_load_explicit(&unit->state, memory_order_acquire); }

const void *unit_exports(const struct unit *unit) { return unit->exports; }

static void wait_until_poll(struct unit *unit)
{
    struct compiler *compiler = unit->compiler;
    const double due = seconds_now() + POLL_SECONDS;
    const struct timespec until = {(time_t)due, (long)((due - floor(due)) * 1e9)};
    pthread_mutex_lock(&compilers_lock);
    if (compiler->waiters++ == 0)
        compiler->wait_start = seconds_now();
    if (unit->state == UNIT_PENDING)
        pthread_cond_clockwait(&compiler->changed, &compilers_lock, CLOCK_MONOTONIC, &until);
    if (--compiler->waiters == 0)
        compiler->waited_seconds += seconds_now() - compiler->wait_start;
    pthread_mutex_unlock(&compilers_lock);
}

bool unit_await(struct unit *unit, struct limits *limits, hexwave_error *error)
{
    while (unit->compiler->mode != COMPILE_AUTO && unit_state(unit) == UNIT_PENDING) {
        wait_until_poll(unit);
        if (!limits_charge(limits, 0, error))
            return false;
    }
    return true;
}

static void drop_reference(struct unit *unit)
{
    if (--unit->references > 0)
        return;
    if (unit->stage == STAGE_BUILDING) {
        worker_cancel(unit->worker);
        return;
    }
    if (unit->stage == STAGE_QUEUED)
        unit->compiler->ledger.charged_seconds -= unit->charge;
    unit_conclude(unit, UNIT_FAILED);
}

void unit_release(struct unit *unit)
{
    if (!unit)
        return;
    pthread_mutex_lock(&compilers_lock);
    drop_reference(unit);
    pthread_mutex_unlock(&compilers_lock);
}

void compiler_begin_batch(struct compiler *compiler)
{
    pthread_mutex_lock(&compilers_lock);
    for (struct unit *unit = compiler->units, *next; unit; unit = next) {
        next = unit->next;
        if (unit->is_in_batch) {
            unit->is_in_batch = false;
            drop_reference(unit);
        }
    }
    compiler->is_collecting = true;
    pthread_mutex_unlock(&compilers_lock);
}

void compiler_build_batch(struct compiler *compiler)
{
    pthread_mutex_lock(&compilers_lock);
    compiler->is_collecting = false;
    struct worker worker = {.compiler = compiler};
    struct unit **units = NULL;
    size_t count, capacity = 0;
    do {
        count = 0;
        for (struct unit *unit = compiler->units; unit; unit = unit->next)
            if (unit->stage == STAGE_COLLECTED && (count == 0 || unit->prelude->text == units[0]->prelude->text))
                ARRAY_APPEND(units, count, capacity, unit);
        if (count > 0)
            worker_build(&worker, units, count);
    } while (count > 0);
    free((void *)units);
    pthread_mutex_unlock(&compilers_lock);
}
