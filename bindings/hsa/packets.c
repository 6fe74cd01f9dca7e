#include "bindings/hsa/packets.h"

#include "bindings/hsa/device_lock.h"
#include "bindings/hsa/executables.h"
#include "emu/support/error.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <float.h>
#include <inttypes.h>
#include <sched.h>
#include <time.h>

static _Noreturn void fail_packet(const char *cause, uint64_t value)
{
    hexwave_error error;
    fail(&error, HEXWAVE_BAD_INPUT, "a queue holds a packet with %s 0x%" PRIx64, cause, value);
    exit_with(&error);
}

/* NULL is no signal. */
static bool is_given(const amd_signal_t *signal)
{
    if (signal && !is_signal(signal))
        fail_packet("the invalid signal", (uintptr_t)signal);
    return signal;
}

/* A signal counts once it has been seen at zero, even if it is then used again, so it is struck out. */
static bool have_all_ended(hsa_barrier_and_packet_t *barrier, struct watch *watch)
{
    bool have_ended = true;
    for (size_t i = 0; i < ARRAY_LEN(barrier->dep_signal); i++) {
        if (is_given(barrier->dep_signal[i]) && holds(watch, is_zero(barrier->dep_signal[i])))
            barrier->dep_signal[i] = NULL;
        have_ended &= !barrier->dep_signal[i];
    }
    return have_ended;
}

static bool has_any_ended(const hsa_barrier_and_packet_t *barrier, struct watch *watch)
{
    for (size_t i = 0; i < ARRAY_LEN(barrier->dep_signal); i++)
        if (is_given(barrier->dep_signal[i]) && holds(watch, is_zero(barrier->dep_signal[i])))
            return true;
    return false;
}

static bool has_value(const hsa_amd_barrier_value_packet_t *barrier, struct watch *watch)
{
    return !is_given(barrier->signal) ||
           holds(watch, (struct condition){barrier->signal, barrier->cond, barrier->value, barrier->mask});
}

bool is_ready(union packet *packet, struct watch *watch)
{
    switch (packet->type) {
    case HSA_PACKET_TYPE_INVALID: return false;
    case HSA_PACKET_TYPE_KERNEL_DISPATCH: return true;
    case HSA_PACKET_TYPE_BARRIER_AND: return have_all_ended(&packet->barrier, watch);
    case HSA_PACKET_TYPE_BARRIER_OR: return has_any_ended(&packet->barrier, watch);
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        if (packet->vendor_type != HSA_AMD_PACKET_TYPE_BARRIER_VALUE)
            fail_packet("the unsupported vendor's type", packet->vendor_type);
        return has_value(&packet->barrier_value, watch);
    default: fail_packet("the unsupported type", packet->type);
    }
}

/* HIP copies, fills and waits with kernels of its own. They are not the program's, and so are neither counted nor
 * checked, and may wait for as long as the program makes them. */
static bool is_runtimes_own(const hexwave_kernel *kernel) { return has_prefix(kernel->name, "__amd_rocclr_"); }

static void pass_interrupt(void *unused)
{
    (void)unused;
    wake_all();
}

/* The wave would spin until HIP's listener has answered, and those instructions would count. The listener needs the
 * device if it is to allocate. */
static void await_answer(void *unused)
{
    enum { EAGER_TRIES = 1000, NAP_NANOSECONDS = 200000 };
    const amd_signal_t *doorbell = last_signal_from_device();
    const int64_t value = doorbell ? doorbell->value : 0;
    pass_interrupt(unused);
    for (uint64_t tries = 0; doorbell && !is_awaited_since(doorbell, value) && !is_turn_over(unused); tries++)
        if (tries < EAGER_TRIES)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static void launch(const union packet *packet, const amd_queue_t *queue)
{
    const struct symbol *symbol = hold_kernel(packet->dispatch.kernel_object);
    if (!symbol)
        fail_packet("the unknown kernel object", packet->dispatch.kernel_object);
    const hexwave_packet_launch description = {
        .kernel = symbol->export.kernel,
        .packet_address = (uintptr_t)packet,
        .queue_address = (uintptr_t)queue,
        .dispatch_id = queue->read_dispatch_id,
        .max_resident_waves = symbol->export.makes_hostcalls ? runtime.compute_units * WAVES_PER_COMPUTE_UNIT : 0,
        .is_cooperative = queue->hsa_queue.type == HSA_QUEUE_TYPE_COOPERATIVE,
        .interrupt = symbol->export.makes_hostcalls ? await_answer : pass_interrupt,
        .wants_pause = is_turn_over,
        .pause = yield_turn,
    };
    const bool is_own = is_runtimes_own(description.kernel);
    const hexwave_launch unwatched = {.timeout_seconds = session_settings()->timeout_seconds ?: DBL_MAX};
    hexwave_result result;
    hexwave_error error;
    const bool finished =
        hexwave_run_packet(symbol->module, &description, is_own ? &unwatched : session_settings(), &result, &error);
    if (!is_own || !finished)
        conclude_launch(symbol->module, &result, finished ? NULL : &error);
    release_kernel(symbol);
}

void process(const union packet *packet, const amd_queue_t *queue)
{
    is_given(packet->barrier.completion_signal);
    if (packet->type != HSA_PACKET_TYPE_KERNEL_DISPATCH)
        return;
    lock_device(USER_LAUNCH);
    launch(packet, queue);
    unlock_device();
}
