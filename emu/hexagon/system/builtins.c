/* The built-in routines that work on memory and frames, and the choice among all of them. */
#include "emu/hexagon/system/builtins.h"

#include "emu/hexagon/system/routine.h"
#include "emu/support/error.h"

#include <pthread.h>

enum { FIRST_SAVED_REGISTER = 16, PAIR_BYTES = 8 };

/* Memory */

static bool move(struct invocation *call, uint32_t to, uint32_t from, uint32_t size)
{
    return size == 0 || hexagon_move(call->t, to, from, size);
}

static bool move_bytes(struct invocation *call) { return move(call, call->t->r[0], call->t->r[1], call->t->r[2]); }

static bool set_bytes(struct invocation *call)
{
    struct thread *t = call->t;
    return t->r[2] == 0 || hexagon_fill(t, t->r[0], (uint8_t)t->r[1], t->r[2]);
}

static bool compare(struct thread *t, uint32_t first, uint32_t second, uint32_t size, int *order)
{
    *order = 0;
    if (size == 0)
        return true;
    const void *a = hexagon_access(t, first, size, ACCESS_READ);
    const void *b = a ? hexagon_access(t, second, size, ACCESS_READ) : NULL;
    if (b)
        *order = memcmp(a, b, size);
    return b != NULL;
}

static bool compare_bytes(struct invocation *call)
{
    const uint32_t *in = call->t->r;
    int order; /* its magnitude differs between hosts */
    return compare(call->t, in[0], in[1], in[2], &order) && give(call, (order > 0) - (order < 0));
}

/* Gives `limit` if no earlier byte is the one. It reads no further than it must. */
static bool search(struct thread *t, uint32_t start, uint8_t wanted, uint32_t limit, uint32_t *offset)
{
    for (*offset = 0; *offset < limit; ++*offset) {
        const uint8_t *byte = hexagon_access(t, start + *offset, 1, ACCESS_READ);
        if (!byte || *byte == wanted)
            return byte != NULL;
    }
    return true;
}

static bool find_byte(struct invocation *call)
{
    uint32_t start = call->t->r[0], size = call->t->r[2], offset;
    return search(call->t, start, (uint8_t)call->t->r[1], size, &offset) &&
           give(call, offset < size ? start + offset : 0);
}

static bool measure_string(struct invocation *call)
{
    uint32_t length;
    return search(call->t, call->t->r[0], 0, UINT32_MAX, &length) && give(call, length);
}

static bool look_up_thread_local(struct invocation *call)
{
    uint32_t offset;
    return hexagon_read(call->t, call->t->r[0], &offset, sizeof offset) && give(call, call->t->c[CONTROL_UGP] + offset);
}

/* Atomics of more than a pair take the size, the object's address, and the addresses of values. */

enum object_operation { LOAD, STORE, EXCHANGE, COMPARE_AND_EXCHANGE };

static bool operate_on_object(struct invocation *call)
{
    const uint32_t *in = call->t->r, size = in[0], object = in[1];
    int order;
    switch (call->routine->variant) {
    case LOAD: return move(call, in[2], object, size);
    case STORE: return move(call, object, in[2], size);
    case EXCHANGE: return move(call, in[3], object, size) && move(call, object, in[2], size);
    default:
        return compare(call->t, object, in[2], size, &order) &&
               (order == 0 ? move(call, object, in[3], size) : move(call, in[2], object, size)) &&
               give(call, order == 0);
    }
}

/* Launches on different devices may share the object, so the lock is the process's. */
static bool operate_atomically(struct invocation *call)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool done = operate_on_object(call);
    pthread_mutex_unlock(&lock);
    return done;
}

/* C++'s guard of a local static is a byte that is set once that is constructed. */

static bool acquire_guard(struct invocation *call)
{
    uint8_t is_done;
    return hexagon_read(call->t, call->t->r[0], &is_done, sizeof is_done) && give(call, !is_done);
}

static bool release_guard(struct invocation *call) { return hexagon_fill(call->t, call->t->r[0], 1, 1); }

/* A module never exits, so nothing that is registered for then runs; and a store to code needs no flush. */
static bool succeed(struct invocation *call) { return give(call, 0); }

static bool give_up(struct invocation *call)
{
    return fail(call->error, HEXWAVE_TRAPPED, "the guest trapped: it called %s", call->routine->name);
}

/* Frames. The variant is the last register saved; pairs lie downwards from the frame pointer. */

static uint32_t saved_at(const struct thread *t, unsigned low_register)
{
    return t->r[REG_FP] - PAIR_BYTES - (low_register - FIRST_SAVED_REGISTER) / 2 * PAIR_BYTES;
}

static bool save_registers(struct invocation *call)
{
    struct thread *t = call->t;
    for (unsigned low = FIRST_SAVED_REGISTER; low < call->routine->variant; low += 2)
        if (!hexagon_write(t, saved_at(t, low), &t->r[low], PAIR_BYTES))
            return false;
    return true;
}

static bool leave_frame(struct invocation *call)
{
    struct thread *t = call->t;
    for (unsigned low = FIRST_SAVED_REGISTER; low < call->routine->variant; low += 2)
        if (!hexagon_read(t, saved_at(t, low), &t->r[low], PAIR_BYTES))
            return false;
    uint32_t frame = t->r[REG_FP];
    if (!hexagon_read(t, frame, &t->r[REG_FP], PAIR_BYTES))
        return false;
    t->r[REG_LR] ^= t->c[CONTROL_FRAMEKEY];
    t->r[REG_SP] = frame + PAIR_BYTES;
    return true;
}

static bool leave_frame_and_return(struct invocation *call)
{
    if (!leave_frame(call))
        return false;
    call->t->pc = call->t->r[REG_LR];
    return true;
}

/* clang-format off */
#define FRAME_ROUTINES(last)                                                                 \
    {"__save_r16_through_r" #last, save_registers, last},                                    \
    {"__save_r16_through_r" #last "_stkchk", save_registers, last},                          \
    {"__restore_r16_through_r" #last "_and_deallocframe", leave_frame_and_return, last},     \
    {"__restore_r16_through_r" #last "_and_deallocframe_before_tailcall", leave_frame, last}
/* clang-format on */

static const struct routine rows[] = {
    [BUILTIN_RETURN] = {"return to the host"},
    [BUILTIN_THREAD_LOOKUP] = {"__tls_get_addr", look_up_thread_local},
    {"memcpy", move_bytes},
    {"memmove", move_bytes},
    {"__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes", move_bytes},
    {"memset", set_bytes},
    {"memcmp", compare_bytes},
    {"bcmp", compare_bytes},
    {"memchr", find_byte},
    {"strlen", measure_string},
    {"__atomic_load", operate_atomically, LOAD},
    {"__atomic_store", operate_atomically, STORE},
    {"__atomic_exchange", operate_atomically, EXCHANGE},
    {"__atomic_compare_exchange", operate_atomically, COMPARE_AND_EXCHANGE},
    {"__cxa_guard_acquire", acquire_guard},
    {"__cxa_guard_release", release_guard},
    {"__cxa_atexit", succeed},
    {"__cxa_thread_atexit", succeed},
    {"atexit", succeed},
    {"__clear_cache", succeed},
    {"abort", give_up},
    {"__assert_fail", give_up},
    {"__stack_chk_fail", give_up},
    {"__cxa_pure_virtual", give_up},
    FRAME_ROUTINES(17),
    FRAME_ROUTINES(19),
    FRAME_ROUTINES(21),
    FRAME_ROUTINES(23),
    FRAME_ROUTINES(25),
    FRAME_ROUTINES(27),
};

static const struct routine *routine_at(unsigned index)
{
    return index < ARRAY_LEN(rows) ? &rows[index] : &hexagon_arithmetic_routines.rows[index - ARRAY_LEN(rows)];
}

unsigned hexagon_builtin_count(void) { return ARRAY_LEN(rows) + hexagon_arithmetic_routines.count; }

const char *hexagon_builtin_at(const struct thread *t)
{
    uint32_t offset = t->pc - t->machine.builtin_base, index = offset / BUILTIN_BYTES;
    if (offset >= t->machine.builtin_size)
        return NULL;
    return index < hexagon_builtin_count() ? routine_at(index)->name : "an undefined symbol";
}

int hexagon_find_builtin(const char *name)
{
    for (unsigned i = 0; i < hexagon_builtin_count(); i++)
        if (strcmp(routine_at(i)->name, name) == 0)
            return (int)i;
    return -1;
}

enum outcome hexagon_call_builtin(struct thread *t, unsigned index, hexwave_error *error)
{
    if (index == BUILTIN_RETURN)
        return OUTCOME_FINISHED;
    t->pc = t->r[REG_LR];
    struct invocation call = {.t = t, .routine = routine_at(index), .error = error};
    return call.routine->run(&call) && t->fault.kind == FAULT_NONE ? OUTCOME_CONTINUE : OUTCOME_FAILED;
}
