/* All sleepers share one futex, and a signal wakes those that listen on its channel: a bit of the futex's set. */
#include "bindings/hsa/signals.h"

#include "emu/support/pages.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SIGNALS = 1 << 20, CHANNELS = 32, POLL_TICKS = TICKS_A_SECOND / 1000 };

/* For signals whose value has been lent out, and so may change with no call. */
enum { POLLED_CHANNEL = CHANNELS - 1 };

/* Kernels see all of this. */
static struct table {
    amd_signal_t signals[MAX_SIGNALS];
    _Atomic uint64_t mailbox; /* an event id: one more than an index */
} *table;

static struct slot {
    uint32_t next_free; /* one more than its index */
    atomic_bool is_polled;
    _Atomic int64_t last_slept_at; /* its value */
} slots[MAX_SIGNALS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t first_free, used;

static _Atomic uint32_t epoch, sleepers[CHANNELS];

void signals_start(void)
{
    hexwave_error error = {HEXWAVE_BAD_INPUT, "there is no memory for HSA's signals"};
    table = pages_reserve(sizeof *table);
    hexwave_buffer_options options = {sizeof *table, table, "the runtime's signals", .host_address = true};
    if (!table || !hexwave_buffer_create(runtime.device, &options, &error))
        exit_with(&error);
}

static struct slot *slot_of(const amd_signal_t *signal) { return &slots[signal - table->signals]; }

bool is_signal(const amd_signal_t *signal)
{
    const uintptr_t offset = (uintptr_t)signal - (uintptr_t)table;
    return table && offset < sizeof table->signals && offset % sizeof *signal == 0 &&
           signal->kind != AMD_SIGNAL_KIND_INVALID;
}

amd_signal_t *create_signal(int64_t value)
{
    amd_signal_t *signal = NULL;
    pthread_mutex_lock(&lock);
    if (first_free || used < MAX_SIGNALS) {
        signal = &table->signals[first_free ? first_free - 1 : used++];
        first_free = slot_of(signal)->next_free;
        *slot_of(signal) = (struct slot){0};
        *signal = (amd_signal_t){AMD_SIGNAL_KIND_USER, value, (uintptr_t)&table->mailbox,
                                 (uint32_t)(signal - table->signals) + 1};
    }
    pthread_mutex_unlock(&lock);
    return signal;
}

EXPORT hsa_status_t hsa_signal_create(int64_t value, uint32_t consumer_count, const void *consumers,
                                      amd_signal_t **signal)
{
    if (!is_initialised())
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (!signal || (consumer_count > 0 && !consumers))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *signal = create_signal(value);
    return *signal ? HSA_STATUS_SUCCESS
                   : refuse(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "all %d signals are in use", MAX_SIGNALS);
}

EXPORT hsa_status_t hsa_amd_signal_create(int64_t value, uint32_t consumer_count, const void *consumers,
                                          uint64_t attributes, amd_signal_t **signal)
{
    (void)attributes;
    return hsa_signal_create(value, consumer_count, consumers, signal);
}

hsa_status_t hsa_signal_destroy(amd_signal_t *signal)
{
    pthread_mutex_lock(&lock);
    const bool is_known = is_signal(signal);
    if (is_known) {
        signal->kind = AMD_SIGNAL_KIND_INVALID;
        slot_of(signal)->next_free = first_free;
        first_free = (uint32_t)(signal - table->signals) + 1;
    }
    pthread_mutex_unlock(&lock);
    return is_known ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_SIGNAL;
}

EXPORT hsa_status_t hsa_amd_signal_value_pointer(amd_signal_t *signal, void **value)
{
    if (!is_signal(signal))
        return HSA_STATUS_ERROR_INVALID_SIGNAL;
    slot_of(signal)->is_polled = true;
    wake_all();
    return ANSWER((void *)value, void *, (void *)&signal->value);
}

/* Sleeping and waking */

static unsigned channel_of(const amd_signal_t *signal)
{
    return slot_of(signal)->is_polled ? POLLED_CHANNEL : (unsigned)(signal - table->signals) % POLLED_CHANNEL;
}

struct watch start_watch(void) { return (struct watch){epoch}; }

void watch_signal(struct watch *watch, const amd_signal_t *signal) { watch->channels |= 1U << channel_of(signal); }

static bool compare(int64_t value, struct condition condition)
{
    value &= condition.mask;
    switch (condition.comparison) {
    case HSA_SIGNAL_CONDITION_EQ: return value == condition.value;
    case HSA_SIGNAL_CONDITION_NE: return value != condition.value;
    case HSA_SIGNAL_CONDITION_LT: return value < condition.value;
    default: return value >= condition.value;
    }
}

bool holds(struct watch *watch, struct condition condition)
{
    watch_signal(watch, condition.signal);
    return compare(condition.signal->value, condition);
}

static void count_sleeper(uint32_t channels, int change)
{
    for (; channels; channels &= channels - 1)
        sleepers[__builtin_ctz(channels)] += change;
}

void sleep_on(struct watch watch, uint64_t deadline)
{
    if (watch.channels >> POLLED_CHANNEL && ticks_now() + POLL_TICKS < deadline)
        deadline = ticks_now() + POLL_TICKS;
    const struct timespec until = {(time_t)(deadline / TICKS_A_SECOND), (long)(deadline % TICKS_A_SECOND)};
    count_sleeper(watch.channels, 1);
    syscall(SYS_futex, &epoch, FUTEX_WAIT_BITSET_PRIVATE, watch.epoch, deadline == FOREVER ? NULL : &until, NULL,
            watch.channels);
    count_sleeper(watch.channels, -1);
}

static void wake(uint32_t channels)
{
    syscall(SYS_futex, &epoch, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, channels);
}

static void announce(const amd_signal_t *signal)
{
    const unsigned channel = channel_of(signal);
    epoch++;
    if (sleepers[channel])
        wake(1U << channel);
}

void wake_all(void)
{
    epoch++;
    wake(FUTEX_BITSET_MATCH_ANY);
}

EXPORT int64_t hsa_signal_wait_relaxed(amd_signal_t *signal, uint32_t comparison, int64_t wanted, uint64_t timeout)
{
    uint64_t deadline;
    if (__builtin_add_overflow(ticks_now(), timeout, &deadline))
        deadline = FOREVER;
    for (;;) {
        struct watch watch = start_watch();
        watch_signal(&watch, signal);
        const int64_t value = signal->value;
        if (compare(value, (struct condition){signal, comparison, wanted, -1}) || ticks_now() >= deadline)
            return value;
        slot_of(signal)->last_slept_at = value;
        sleep_on(watch, deadline);
    }
}
ACQUIRING_FORMS(hsa_signal_wait);

const amd_signal_t *last_signal_from_device(void)
{
    const uint64_t event = table->mailbox;
    return event - 1 < MAX_SIGNALS ? &table->signals[event - 1] : NULL;
}

bool is_awaited_since(const amd_signal_t *signal, int64_t value) { return slot_of(signal)->last_slept_at >= value; }

/* Values */

EXPORT int64_t hsa_signal_load_relaxed(amd_signal_t *signal) { return signal->value; }
ACQUIRING_FORMS(hsa_signal_load);

EXPORT void hsa_signal_silent_store_relaxed(amd_signal_t *signal, int64_t value) { signal->value = value; }
SAME_AS(hsa_signal_silent_store_relaxed, hsa_signal_silent_store_screlease);

EXPORT void hsa_signal_store_relaxed(amd_signal_t *signal, int64_t value)
{
    signal->value = value;
    announce(signal);
}
RELEASING_FORMS(hsa_signal_store);

/* Only an exchange is declared to return the old value. */
#define UPDATE(name, operation)                                        \
    EXPORT int64_t name##_relaxed(amd_signal_t *signal, int64_t value) \
    {                                                                  \
        const int64_t old = operation(&signal->value, value);          \
        announce(signal);                                              \
        return old;                                                    \
    }                                                                  \
    ALL_FORMS(name)

UPDATE(hsa_signal_add, atomic_fetch_add);
UPDATE(hsa_signal_subtract, atomic_fetch_sub);
UPDATE(hsa_signal_and, atomic_fetch_and);
UPDATE(hsa_signal_or, atomic_fetch_or);
UPDATE(hsa_signal_xor, atomic_fetch_xor);
UPDATE(hsa_signal_exchange, atomic_exchange);

EXPORT int64_t hsa_signal_cas_relaxed(amd_signal_t *signal, int64_t expected, int64_t value)
{
    if (atomic_compare_exchange_strong(&signal->value, &expected, value))
        announce(signal);
    return expected;
}
ALL_FORMS(hsa_signal_cas);

/* Completion */

void complete(amd_signal_t *signal, uint64_t start)
{
    if (!signal)
        return;
    signal->start_ts = start;
    signal->end_ts = ticks_now();
    hsa_signal_subtract_relaxed(signal, 1);
}

EXPORT hsa_status_t hsa_amd_profiling_get_async_copy_time(const amd_signal_t *signal, void *time)
{
    return is_signal(signal) ? ANSWER(time, hsa_amd_profiling_dispatch_time_t, signal->start_ts, signal->end_ts)
                             : HSA_STATUS_ERROR_INVALID_SIGNAL;
}

EXPORT hsa_status_t hsa_amd_profiling_get_dispatch_time(const struct agent *agent, const amd_signal_t *signal,
                                                        void *time)
{
    (void)agent;
    return hsa_amd_profiling_get_async_copy_time(signal, time);
}
