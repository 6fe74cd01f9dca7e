/* Starting and ending a checked run, and following what the system does for it. */
#include "emu/hexagon/check/state.h"
#include "emu/hexagon/interpreter/code_cache.h"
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

static struct ir_value general(unsigned number) { return ir_scalar(SCALAR_INDEX(r) + number, 1); }

/* Or -1. */
static int64_t linux_call(const struct checker *check, const struct request *request)
{
    return request->kind == REQUEST_TRAP0 && request->operands[0] == TRAP_LINUX
               ? (int64_t)check->t->r[LINUX_CALL_REGISTER]
               : -1;
}

static enum host_accesses accesses_for(const struct checker *check, const struct request *request)
{
    int64_t call = linux_call(check, request);
    if (request->kind != REQUEST_TRAP0)
        return WRITES_COPY;
    bool writes = call == LINUX_WRITE || call == LINUX_WRITEV || call == LINUX_PWRITE ||
                  (request->operands[0] == TRAP_SEMIHOSTING && check->t->r[0] == SEMIHOSTING_WRITE);
    return writes ? READS_ARE_OUTPUT : WRITES_DEFINE;
}

/* What the system gives back is defined. A routine that moves SP has also restored the saved registers. */
static void follow_answer(struct checker *check, const struct request *request)
{
    if (request->kind != REQUEST_DMA)
        *shadow_of(check, general(0)) = *shadow_of(check, general(1)) = 0;
    if (request->result)
        *shadow_of(check, general((unsigned)(request->result - check->t->r))) = 0;
    for (unsigned i = FIRST_SAVED_REGISTER; check->t->r[REG_SP] != check->stack_pointer && i < GENERAL_REGISTERS; i++)
        *shadow_of(check, general(i)) = 0;
    follow_stack_pointer(check);
}

static enum outcome serve_checked(void *context, struct thread *t, const struct request *request, hexwave_error *error)
{
    struct checker *check = context;
    int64_t call = linux_call(check, request);
    uint32_t length = check->t->r[1];
    check->host_accesses = accesses_for(check, request);
    check->host_packet = request->kind == REQUEST_CALL ? check->t->r[REG_LR] : check->host_packet;
    check->garbage_length = 0;
    if ((call == LINUX_EXIT || call == LINUX_EXIT_GROUP) && *shadow_of(check, general(0)) & UINT8_MAX)
        report_undefined_value(check, check->host_packet, first_read_of(check, general(0), check->host_packet),
                               "is the exit status");
    enum outcome outcome = check->serve(check->context, t, request, error);
    check->host_accesses = IGNORED;
    if (call == LINUX_MMAP && check->t->r[0] < MAPPING_LIMIT)
        define_memory(check, check->t->r[0], length);
    follow_answer(check, request);
    return outcome;
}

static void undefine_registers(struct checker *check, struct given_registers given)
{
    vreg all;
    memset(&all, UINT8_MAX, sizeof all);
    for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
        *shadow_of(check, general(i)) = given.general >> i & 1 || i == REG_SP ? 0 : UINT32_MAX;
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        *shadow_of(check, ir_scalar(SCALAR_INDEX(p) + i, 1)) = UINT8_MAX;
    for (unsigned i = 0; i < VECTOR_REGISTERS + VECTOR_PREDICATES; i++)
        if (!((uint64_t)given.vectors >> i & 1))
            set_undefined(check, ir_vector(i, 1), &all, (struct first_read){0});
}

struct checker *hexagon_check_start(struct thread *t, const struct run *run, struct given_registers given)
{
    struct checker *check = pages_reserve(sizeof *check + SHADOW_BYTES);
    if (!check)
        return NULL;
    check->hooks = (struct hooks){
        .before_access = check_before_access,
        .after_partial_load = check_after_partial_load,
        .before_op = check_before_op,
        .after_commit = check_after_commit,
        .instrument = check_instrument,
    };
    check->t = t;
    check->memory = (uint8_t *)(check + 1);
    check->findings = run->findings;
    check->is_program = !run->kernel;
    check->twin.machine = t->machine;
    undefine_registers(check, given);
    check->stack_floor = check->stack_pointer = t->r[REG_SP];
    memset(&check->has_garbage[(STACK_TOP - STACK_SIZE) / GUEST_PAGE], true, STACK_SIZE / GUEST_PAGE);

    check->serve = t->machine.serve;
    check->context = t->machine.context;
    t->machine.serve = serve_checked;
    t->machine.context = check;
    hexagon_attach_hooks(t, &check->hooks);
    return check;
}

void hexagon_check_finish(struct checker *check)
{
    struct thread *t = check->t;
    report_unaligned(check);
    hexagon_detach_hooks(t, &check->hooks);
    t->machine.serve = check->serve;
    t->machine.context = check->context;
    pages_free(check, sizeof *check + SHADOW_BYTES);
}
