/* What the files of this folder share. One lock guards every compiler, so that a fork can take it. */
#pragma once

#include "emu/compiler/control.h"
#include "emu/compiler/disk_cache.h"
#include "emu/compiler/job.h"
#include "emu/compiler/policy.h"

enum { MAX_WORKERS = 8, MAX_FAILURES_IN_A_ROW = 3 };

struct unit {
    _Atomic enum unit_state state;
    const void *exports;
    struct image *image;

    struct compiler *compiler;
    struct unit *next;
    unsigned references; /* by back ends, and by the batch */
    enum { STAGE_QUEUED, STAGE_COLLECTED, STAGE_BUILDING, STAGE_DONE } stage;
    bool is_in_batch;        /* as are all of COMPILE_FORCED, which stay off the disk */
    char *text;              /* until it is built */
    enum verdict verdict;    /* VERDICT_WAIT if the policy was not asked */
    double estimate, charge; /* the back end's, and what the ledger holds for it */
    struct worker *worker;   /* while it is being built */
    const struct prelude *prelude;
    size_t key_size;
    uint8_t key[];
};

struct worker {
    struct compiler *compiler;
    pthread_t thread;
    bool has_job, is_cancelled;
    struct job job;
};

struct compiler {
    struct compiler *next;
    enum host host;
    enum compile_mode mode;
    bool is_enabled, is_collecting, is_closing;
    struct unit *units; /* the newest first */
    pthread_cond_t changed;

    /* Each is set up on first need, and then stays as it is. */
    enum { TOOLCHAIN_UNSOUGHT, TOOLCHAIN_FOUND, TOOLCHAIN_ABSENT } search;
    struct toolchain toolchain;
    bool has_cache;
    struct disk_cache cache;
    char *problem;

    struct worker workers[MAX_WORKERS];
    unsigned worker_count, failures_in_a_row;
    bool needs_all_intrinsics; /* see few_intrinsics.h */

    struct ledger ledger;      /* without the run in progress */
    enum verdict last_verdict; /* the policy's last yes, which the next unit is taken to be for */
    double last_estimate;

    const struct run *run;
    unsigned waiters;
    double run_start, wait_start, waited_seconds;
    double job_seconds, reported_job_seconds;
    hexwave_compile_stats last_run;
};

extern pthread_mutex_t compilers_lock;

static inline struct unit_key key_of(const struct unit *unit) { return (struct unit_key){unit->key, unit->key_size}; }

/* All of these need the lock. */

/* Keeps the first. */
void compiler_note_problem(struct compiler *compiler, const char *message);
unsigned compiler_cores(struct compiler *compiler);
bool compiler_has_toolchain(struct compiler *compiler);
/* False if there is no C compiler, or it keeps failing. */
bool compiler_can_build(struct compiler *compiler);
/* Publishes its state, and frees it if nothing holds it. */
void unit_conclude(struct unit *unit, enum unit_state state);

/* Has a worker take the unit that was just queued. False if no thread can be started. */
bool workers_wake(struct compiler *compiler, enum verdict verdict);
void worker_cancel(struct worker *worker);
/* Gives up the lock while the threads end. */
void workers_end(struct compiler *compiler);
/* Builds units of one prelude as one file, on the calling thread. Gives up the lock meanwhile. */
void worker_build(struct worker *worker, struct unit *const *units, size_t count);
