/* Starting and ending a checked run, and following what the system does for it. */
#include "emu/hexagon/system/run.h"
#include "emu/hexagon/check/state.h"
#include "emu/hexagon/system/process.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

enum { SEMIHOSTING_WRITE = 5 };
enum {
    LINUX_WRITE = 64,
    LINUX_WRITEV = 66,
    LINUX_PWRITE = 68,
    LINUX_EXIT = 93,
    LINUX_EXIT_GROUP = 94,
    LINUX_MMAP = 222
};
enum { FIRST_SAVED_REGISTER = 16 };

/* An access may run past the last byte before it is refused. */
#define SHADOW_BYTES (ADDRESS_SPACE + GUEST_PAGE)

static cell general_cell(unsigned number) { return (cell)(CELL_OF(r) + number * sizeof(uint32_t)); }

/* Or -1. */
static int64_t linux_call(const struct thread *t, const struct request *request)
{
    return request->kind == REQUEST_TRAP0 && request->operands[0] == TRAP_LINUX ? (int64_t)t->r[LINUX_CALL_REGISTER]
                                                                                : -1;
}

static enum listening listening_for(const struct thread *t, const struct request *request)
{
    int64_t call = linux_call(t, request);
    if (request->kind != REQUEST_TRAP0)
        return HEARS_COPIES;
    bool writes = call == LINUX_WRITE || call == LINUX_WRITEV || call == LINUX_PWRITE ||
                  (request->operands[0] == TRAP_SEMIHOSTING && t->r[0] == SEMIHOSTING_WRITE);
    return writes ? HEARS_OUTPUT : HEARS_WRITES;
}

/* What the system gives back is defined. A routine that moves SP has also restored the saved registers. */
static void follow_answer(struct thread *t, const struct request *request)
{
    struct thread_check *check = t->check;
    if (request->kind != REQUEST_DMA)
        *doubt_of(check, general_cell(0)) = *doubt_of(check, general_cell(1)) = 0;
    if (request->result)
        *doubt_of(check, general_cell((unsigned)(request->result - t->r))) = 0;
    for (unsigned i = FIRST_SAVED_REGISTER; t->r[REG_SP] != check->stack_pointer && i < GENERAL_REGISTERS; i++)
        *doubt_of(check, general_cell(i)) = 0;
    follow_stack_pointer(t);
}

static enum outcome serve_checked(void *context, struct thread *t, const struct request *request, hexwave_error *error)
{
    struct thread_check *check = t->check;
    int64_t call = linux_call(t, request);
    uint32_t length = t->r[1];
    check->listening = listening_for(t, request);
    check->heard_at = request->kind == REQUEST_CALL ? t->r[REG_LR] : check->heard_at;
    check->heard_size = 0;
    if ((call == LINUX_EXIT || call == LINUX_EXIT_GROUP) && *doubt_of(check, general_cell(0)) & UINT8_MAX)
        report_undefined_value(check, check->heard_at, first_read_of(check, general_cell(0), check->heard_at),
                               "is the exit status");
    enum outcome outcome = check->serve(context, t, request, error);
    check->listening = HEARS_NOTHING;
    if (call == LINUX_MMAP && t->r[0] < MAPPING_LIMIT)
        define_memory(check, t->r[0], length);
    follow_answer(t, request);
    return outcome;
}

static void start(struct thread *t, struct given_registers given)
{
    struct thread_check *check = t->check;
    vreg all;
    memset(&all, UINT8_MAX, sizeof all);
    for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
        *doubt_of(check, general_cell(i)) = given.general >> i & 1 || i == REG_SP ? 0 : UINT32_MAX;
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        *doubt_of(check, (cell)(CELL_OF(p) + i * sizeof(uint32_t))) = UINT8_MAX;
    for (unsigned i = 0; i < VECTOR_REGISTERS + VECTOR_PREDICATES; i++)
        if (!((uint64_t)given.vectors >> i & 1))
            set_undefined(t, (cell)(CELL_OF(v) + i * sizeof(vreg)), &all, (struct first_read){0});

    check->stack_floor = check->stack_pointer = t->r[REG_SP];
    memset(&check->has_garbage[(STACK_TOP - STACK_SIZE) / GUEST_PAGE], true, STACK_SIZE / GUEST_PAGE);
    check->twin.machine = t->machine;
    check->serve = t->machine.serve;
    t->machine.serve = serve_checked;
}

/* Code that was predecoded with checks is of no use without, nor the other way round. */
bool hexagon_run_launch(struct thread *t, struct run *run, struct given_registers given, hexwave_error *error)
{
    if (!run->findings)
        return hexagon_run(t, &run->limits, run->opcode_counts, error);
    struct thread_check *check = pages_reserve(sizeof *check + SHADOW_BYTES);
    if (!check)
        return fail_no_memory(error);
    check->memory = (uint8_t *)(check + 1);
    check->findings = run->findings;
    check->is_program = !run->kernel;
    t->check = check;
    start(t, given);
    hexagon_forget_code(t);
    bool finished = hexagon_run(t, &run->limits, run->opcode_counts, error);
    report_unaligned(t);
    hexagon_forget_code(t);
    t->machine.serve = check->serve;
    t->check = NULL;
    pages_free(check, sizeof *check + SHADOW_BYTES);
    return finished;
}
