/* The state that HSA's calls share. There is one runtime for each process, with one CPU and one GPU. */
#pragma once

#include "bindings/hsa/abi.h"
#include "bindings/rocm/exports.h"
#include "bindings/rocm/gpu.h"
#include "bindings/rocm/session.h"

enum { WAVES_PER_COMPUTE_UNIT = 32, MIN_QUEUE_PACKETS = 64, MAX_QUEUE_PACKETS = 1 << 17, TICKS_A_SECOND = 1000000000 };

/* It does not change after the first hsa_init. */
extern struct runtime {
    hexwave_device *device; /* see device_lock.h */
    hexwave_gpu gpu;
    unsigned compute_units;
} runtime;

/* An agent's handle is the address of one of these. */
extern const struct agent {
    bool is_gpu;
} cpu_agent, gpu_agent;

bool is_initialised(void);
/* The system's timestamp. */
uint64_t ticks_now(void);
/* Starts a thread that nothing waits for, or ends the process. */
void start_thread(void *(*run)(void *), void *argument);

/* The ends of a query. A `place` of NULL is an error. */
hsa_status_t answer_bytes(void *place, const void *value, size_t size);
#define ANSWER(place, type, ...) answer_bytes(place, &(type){__VA_ARGS__}, sizeof(type))
hsa_status_t unknown_attribute(const char *call, unsigned attribute);

/* An atomic call has a name for each memory order, and an older one. All are sequentially consistent here. */
#define ACQUIRING_FORMS(name)                  \
    SAME_AS(name##_relaxed, name##_scacquire); \
    SAME_AS(name##_relaxed, name##_acquire)
#define RELEASING_FORMS(name)                  \
    SAME_AS(name##_relaxed, name##_screlease); \
    SAME_AS(name##_relaxed, name##_release)
#define ALL_FORMS(name)                          \
    ACQUIRING_FORMS(name);                       \
    RELEASING_FORMS(name);                       \
    SAME_AS(name##_relaxed, name##_scacq_screl); \
    SAME_AS(name##_relaxed, name##_acq_rel)
