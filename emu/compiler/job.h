/* One run of the C compiler, in processes that cannot outlive this one. */
#pragma once

#include "emu/compiler/job_folder.h"
#include "emu/compiler/toolchain.h"
#include "emu/support/file.h"

#include <sys/types.h>

enum job_outcome { JOB_BUILT, JOB_FAILED, JOB_TOO_SLOW, JOB_CANCELLED };

enum { JOB_LIFELINE, JOB_FAR_END, JOB_MESSAGES, JOB_SOURCE, JOB_FOLDER, JOB_FILES };

struct job {
    int files[JOB_FILES];
    char folder[PATH_MAX];
    pid_t leader;   /* of its process group; 0 until it starts */
    unsigned limit; /* in seconds */
    bool is_background;
    double start;

    /* Set by job_finish. The caller closes the files. */
    double cpu_seconds;
    struct file object, messages;
};

/* A job must be closed whether or not this fails. */
bool job_open(struct job *job, const struct toolchain *toolchain, hexwave_error *error);
/* `limit` is on CPU time. A job in the background is meant for an idle core. */
bool job_start(struct job *job, const struct toolchain *toolchain, const char *source, const char *flag, unsigned limit,
               bool is_background, hexwave_error *error);
/* Waits until the compiler has ended, and kills whatever that has left running. */
enum job_outcome job_finish(struct job *job);
/* Any thread may call this on an open job. */
void job_cancel(const struct job *job);
void job_close(struct job *job);
/* For a forked child, where it leaves the parent's job running. */
void job_abandon(struct job *job);
