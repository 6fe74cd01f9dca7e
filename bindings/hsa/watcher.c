#include "bindings/hsa/watcher.h"

#include <stdlib.h>

struct handler {
    struct condition condition;
    signal_handler *call;
    void *data;
    struct handler *next;
};

static void append(struct watcher *watcher, struct handler *handler)
{
    pthread_mutex_lock(&watcher->lock);
    handler->next = NULL;
    *watcher->end = handler;
    watcher->end = &handler->next;
    pthread_mutex_unlock(&watcher->lock);
}

/* The oldest whose condition holds, or NULL. */
static struct handler *take_ready(struct watcher *watcher, struct watch *watch)
{
    pthread_mutex_lock(&watcher->lock);
    struct handler **link = &watcher->first;
    while (*link && !holds(watch, (*link)->condition))
        link = &(*link)->next;
    struct handler *ready = *link;
    if (ready)
        *link = ready->next;
    if (ready && !ready->next)
        watcher->end = link;
    pthread_mutex_unlock(&watcher->lock);
    return ready;
}

static void *serve(void *context)
{
    for (struct watcher *watcher = context;;) {
        struct watch watch = start_watch();
        watch_signal(&watch, watcher->news);
        struct handler *ready = take_ready(watcher, &watch);
        if (!ready)
            sleep_on(watch, FOREVER);
        else if (ready->call(ready->condition.signal->value, ready->data))
            append(watcher, ready);
        else
            free(ready);
    }
    return NULL;
}

static bool start_once(struct watcher *watcher)
{
    pthread_mutex_lock(&watcher->lock);
    if (!watcher->news) {
        watcher->news = create_signal(0);
        watcher->end = &watcher->first;
        if (watcher->news)
            start_thread(serve, watcher);
    }
    const bool has_started = watcher->news;
    pthread_mutex_unlock(&watcher->lock);
    return has_started;
}

hsa_status_t add_handler(struct watcher *watcher, struct condition condition, signal_handler *call, void *data)
{
    struct handler *handler = start_once(watcher) ? malloc(sizeof *handler) : NULL;
    if (!handler)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *handler = (struct handler){condition, call, data};
    append(watcher, handler);
    hsa_signal_add_relaxed(watcher->news, 1);
    return HSA_STATUS_SUCCESS;
}

EXPORT hsa_status_t hsa_amd_signal_async_handler(amd_signal_t *signal, uint32_t comparison, int64_t value,
                                                 signal_handler *call, void *data)
{
    static struct watcher watcher = {PTHREAD_MUTEX_INITIALIZER};
    if (!is_signal(signal) || !call)
        return call ? HSA_STATUS_ERROR_INVALID_SIGNAL : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    return add_handler(&watcher, (struct condition){signal, comparison, value, -1}, call, data);
}
