/* A thread that calls handlers, one at a time, as their conditions come to hold. */
#pragma once

#include "bindings/hsa/signals.h"

/* Returns whether it is to be called again. */
typedef bool signal_handler(int64_t value, void *data);

/* Start from {PTHREAD_MUTEX_INITIALIZER}. The thread starts with the first handler. */
struct watcher {
    pthread_mutex_t lock;
    amd_signal_t *news; /* changes when a handler is added */
    struct handler *first, **end;
};

hsa_status_t add_handler(struct watcher *watcher, struct condition condition, signal_handler *call, void *data);
