/* Signals, and sleeping until one changes. */
#pragma once

#include "bindings/hsa/runtime.h"

#define FOREVER UINT64_MAX

struct condition {
    amd_signal_t *signal;
    uint32_t comparison; /* an HSA_SIGNAL_CONDITION */
    int64_t value, mask; /* the signal's bits under the mask are compared with the value */
};

void signals_start(void);
/* NULL if there are too many. */
amd_signal_t *create_signal(int64_t value);
bool is_signal(const amd_signal_t *signal);

/* A sleeper starts a watch, tests its conditions through it, and sleeps if none holds. It misses no change since the
 * start, and may also wake for nothing. */
struct watch {
    uint32_t epoch, channels;
};

struct watch start_watch(void);
bool holds(struct watch *watch, struct condition condition);
/* Has any change of the signal end the sleep. */
void watch_signal(struct watch *watch, const amd_signal_t *signal);
void sleep_on(struct watch watch, uint64_t deadline);

/* The condition that work waits for. */
static inline struct condition is_zero(amd_signal_t *signal)
{
    return (struct condition){signal, HSA_SIGNAL_CONDITION_EQ, 0, -1};
}

/* Ends work that began at `start`. Accepts NULL. */
void complete(amd_signal_t *signal, uint64_t start);
/* After a change that no call has announced. */
void wake_all(void);

/* By the mailbox; NULL if no kernel has written there. */
const amd_signal_t *last_signal_from_device(void);
/* Whether a thread has gone to sleep on the signal while it had this value, or a higher one. */
bool is_awaited_since(const amd_signal_t *signal, int64_t value);

EXPORT int64_t hsa_signal_add_relaxed(amd_signal_t *signal, int64_t value);
EXPORT hsa_status_t hsa_signal_destroy(amd_signal_t *signal);
