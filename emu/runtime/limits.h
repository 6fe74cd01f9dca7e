/* What stops a runaway guest. Shared by the threads of one launch. */
#pragma once

#include <hexwave/hexwave.h>
#include <pthread.h>
#include <stdatomic.h>

#define POLL_SECONDS 0.05

struct limits {
    uint64_t max_instructions; /* 0 for none */
    double timeout, deadline;
    atomic_bool *interrupted;
    hexwave_poll poll;
    pthread_t launcher; /* the one thread that polls */
    double next_poll;
    hexwave_poll wants_pause;      /* asked by every thread, at each charge */
    atomic_bool is_pausing;        /* it has said yes, so the threads are to return with their work unfinished */
    _Atomic uint64_t instructions; /* becomes the launch's count */
};

/* About how many instructions an interpreter may run between calls of limits_charge. */
enum { LIMITS_SLICE = 1 << 18 };

/* LIMITS_SLICE, or less where the instruction limit is nearer; at least 1. */
uint64_t limits_slice(const struct limits *limits);

/* Adds to the count. Fails with HEXWAVE_STOPPED once a limit is passed; the caller then adds the place. */
bool limits_charge(struct limits *limits, uint64_t instructions, hexwave_error *error);

/* Calls the launch's poll, if it is due and this is its thread. A thread that only waits for others must call this. */
void limits_poll(struct limits *limits);

double seconds_now(void);
