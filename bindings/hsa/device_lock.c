#include "bindings/hsa/device_lock.h"

#include "bindings/hsa/runtime.h"

#include <stdatomic.h>

enum { SLICE_TICKS = TICKS_A_SECOND / 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_ended = PTHREAD_COND_INITIALIZER;
static uint64_t next_ticket, serving, slice_end;
static atomic_uint waiting[2]; /* by `enum user` */

void lock_device(enum user user)
{
    pthread_mutex_lock(&lock);
    waiting[user]++;
    for (const uint64_t ticket = next_ticket++; serving != ticket;)
        pthread_cond_wait(&turn_ended, &lock);
    waiting[user]--;
    pthread_mutex_unlock(&lock);
    if (user == USER_LAUNCH)
        slice_end = ticks_now() + SLICE_TICKS;
}

void unlock_device(void)
{
    pthread_mutex_lock(&lock);
    serving++;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&turn_ended);
}

bool is_turn_over(void *unused)
{
    (void)unused;
    return waiting[USER_CALL] || (waiting[USER_LAUNCH] && ticks_now() > slice_end);
}

void yield_turn(void *unused)
{
    (void)unused;
    unlock_device();
    lock_device(USER_LAUNCH);
}
