#include "emu/hexagon/system/builtins.h"

#include "emu/core/error.h"
#include "emu/hexagon/memory.h"
#include "semantics/reference/float/soft.h"

enum { FIRST_SAVED_REGISTER = 16, PAIR_BYTES = 8 };

struct builtin;

/* Leaves the result in r0 or r1:0. `pc` is already the return address. */
typedef bool routine(struct thread *t, const struct builtin *builtin, hexwave_error *error);

struct builtin {
    const char *name;
    routine *run;
    unsigned variant;
};

/* The first or second argument, where both are one register or both are pairs. */
static uint64_t argument(const struct thread *t, unsigned index, bool is_pair)
{
    return is_pair ? t->r[2 * index] | (uint64_t)t->r[2 * index + 1] << 32 : t->r[index];
}

static bool give(struct thread *t, uint64_t result)
{
    t->r[0] = (uint32_t)result;
    t->r[1] = (uint32_t)(result >> 32);
    return true;
}

/* Memory */

static bool move_bytes(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)builtin, (void)error;
    return t->r[2] == 0 || hexagon_move(t, t->r[0], t->r[1], t->r[2]);
}

static bool set_bytes(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)builtin, (void)error;
    return t->r[2] == 0 || hexagon_fill(t, t->r[0], (uint8_t)t->r[1], t->r[2]);
}

static bool compare_bytes(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)builtin, (void)error;
    uint32_t size = t->r[2];
    if (size == 0)
        return give(t, 0);
    const void *a = hexagon_access(t, t->r[0], size, ACCESS_READ);
    const void *b = a ? hexagon_access(t, t->r[1], size, ACCESS_READ) : NULL;
    if (!b)
        return false;
    int order = memcmp(a, b, size); /* its magnitude differs between hosts */
    return give(t, (order > 0) - (order < 0));
}

static bool look_up_thread_local(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)builtin, (void)error;
    uint32_t offset;
    return hexagon_read(t, t->r[0], &offset, sizeof offset) && give(t, t->c[CONTROL_UGP] + offset);
}

static bool give_up(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)t;
    return fail(error, HEXWAVE_TRAPPED, "the guest trapped: it called %s", builtin->name);
}

/* Frames. The variant is the last register saved; pairs lie downwards from the frame pointer. */

static uint32_t saved_at(const struct thread *t, unsigned low_register)
{
    return t->r[REG_FP] - PAIR_BYTES - (low_register - FIRST_SAVED_REGISTER) / 2 * PAIR_BYTES;
}

static bool save_registers(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)error;
    for (unsigned low = FIRST_SAVED_REGISTER; low < builtin->variant; low += 2)
        if (!hexagon_write(t, saved_at(t, low), &t->r[low], PAIR_BYTES))
            return false;
    return true;
}

static bool leave_frame(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)error;
    for (unsigned low = FIRST_SAVED_REGISTER; low < builtin->variant; low += 2)
        if (!hexagon_read(t, saved_at(t, low), &t->r[low], PAIR_BYTES))
            return false;
    uint32_t frame = t->r[REG_FP];
    if (!hexagon_read(t, frame, &t->r[REG_FP], PAIR_BYTES))
        return false;
    t->r[REG_LR] ^= t->c[CONTROL_FRAMEKEY];
    t->r[REG_SP] = frame + PAIR_BYTES;
    return true;
}

static bool leave_frame_and_return(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    if (!leave_frame(t, builtin, error))
        return false;
    t->pc = t->r[REG_LR];
    return true;
}

/* Integers */

enum { SIGNED = 1, WIDE = 2, REMAINDER = 4 };

static bool divide(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    bool is_wide = builtin->variant & WIDE, is_signed = builtin->variant & SIGNED;
    uint64_t magnitudes[2];
    bool negative[2];
    for (unsigned i = 0; i < 2; i++) {
        uint64_t value = argument(t, i, is_wide);
        int64_t extended = sign_extend(value, is_wide ? 64 : 32);
        negative[i] = is_signed && extended < 0;
        magnitudes[i] = negative[i] ? -(uint64_t)extended : value;
    }
    if (magnitudes[1] == 0)
        return fail(error, HEXWAVE_TRAPPED, "the guest trapped: division by zero in %s", builtin->name);

    bool wants_remainder = builtin->variant & REMAINDER;
    uint64_t result = wants_remainder ? magnitudes[0] % magnitudes[1] : magnitudes[0] / magnitudes[1];
    return give(t, negative[0] != (negative[1] && !wants_remainder) ? -result : result);
}

/* Floats, which follow and update USR as the instructions do. */

enum { USR_ROUNDING = 22, USR_FLAGS = 1 };
enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, ROOT, OPERATION_MASK = 7, DOUBLE = 8 };

static bool calculate(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)error;
    static const enum soft_rounding roundings[] = {ROUND_NEAREST_EVEN, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP};
    struct soft_env env = {roundings[bit_field(t->c[CONTROL_USR], USR_ROUNDING, 2)], TINY_BEFORE_ROUNDING};
    bool is_double = builtin->variant & DOUBLE;
    struct float_format format = is_double ? FORMAT_F64 : FORMAT_F32;
    struct soft a = soft_unpack(format, argument(t, 0, is_double), &env);
    struct soft b = soft_unpack(format, argument(t, 1, is_double), &env);

    struct soft result;
    switch (builtin->variant & OPERATION_MASK) {
    case ADD: result = soft_add(a, b, &env); break;
    case SUBTRACT: result = soft_add(a, soft_negate(b), &env); break;
    case MULTIPLY: result = soft_mul(a, b, &env); break;
    case DIVIDE: result = soft_div(a, b, &env); break;
    default: result = soft_sqrt(a, &env); break;
    }
    uint64_t bits = soft_pack(format, result, &env);
    t->c[CONTROL_USR] |= env.flags << USR_FLAGS; /* the two orders agree */
    return give(t, soft_is_nan(result) ? UINT64_MAX : bits);
}

enum conversion { HALF_TO_SINGLE, SINGLE_TO_HALF, DOUBLE_TO_HALF, BRAIN_TO_SINGLE, SINGLE_TO_BRAIN, DOUBLE_TO_BRAIN };

static bool convert(struct thread *t, const struct builtin *builtin, hexwave_error *error)
{
    (void)error;
    const struct {
        struct float_format from, to;
    } formats[] = {
        [HALF_TO_SINGLE] = {FORMAT_F16, FORMAT_F32},   [SINGLE_TO_HALF] = {FORMAT_F32, FORMAT_F16},
        [DOUBLE_TO_HALF] = {FORMAT_F64, FORMAT_F16},   [BRAIN_TO_SINGLE] = {FORMAT_BF16, FORMAT_F32},
        [SINGLE_TO_BRAIN] = {FORMAT_F32, FORMAT_BF16}, [DOUBLE_TO_BRAIN] = {FORMAT_F64, FORMAT_BF16},
    };
    struct soft_env env = {0};
    return give(t,
                soft_convert(formats[builtin->variant].to, formats[builtin->variant].from, argument(t, 0, true), &env));
}

/* clang-format off */
#define FRAME_ROUTINES(last)                                                                 \
    {"__save_r16_through_r" #last, save_registers, last},                                    \
    {"__save_r16_through_r" #last "_stkchk", save_registers, last},                          \
    {"__restore_r16_through_r" #last "_and_deallocframe", leave_frame_and_return, last},     \
    {"__restore_r16_through_r" #last "_and_deallocframe_before_tailcall", leave_frame, last}

#define BOTH_NAMES(name, run, variant) {"__" name, run, variant}, {"__hexagon_" name, run, variant}
#define FLOAT_ROUTINES(name, variant) \
    BOTH_NAMES(name, calculate, variant), {"__hexagon_fast_" name, calculate, variant}
/* clang-format on */

static const struct builtin builtins[] = {
    [BUILTIN_RETURN] = {"return to the host"},
    [BUILTIN_THREAD_LOOKUP] = {"__tls_get_addr", look_up_thread_local},
    {"memcpy", move_bytes},
    {"memmove", move_bytes},
    {"__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes", move_bytes},
    {"memset", set_bytes},
    {"memcmp", compare_bytes},
    {"bcmp", compare_bytes},
    {"abort", give_up},
    {"__assert_fail", give_up},
    {"__stack_chk_fail", give_up},
    FRAME_ROUTINES(17),
    FRAME_ROUTINES(19),
    FRAME_ROUTINES(21),
    FRAME_ROUTINES(23),
    FRAME_ROUTINES(25),
    FRAME_ROUTINES(27),
    BOTH_NAMES("udivsi3", divide, 0),
    BOTH_NAMES("divsi3", divide, SIGNED),
    BOTH_NAMES("udivdi3", divide, WIDE),
    BOTH_NAMES("divdi3", divide, WIDE | SIGNED),
    BOTH_NAMES("umodsi3", divide, REMAINDER),
    BOTH_NAMES("modsi3", divide, REMAINDER | SIGNED),
    BOTH_NAMES("umoddi3", divide, REMAINDER | WIDE),
    BOTH_NAMES("moddi3", divide, REMAINDER | WIDE | SIGNED),
    FLOAT_ROUTINES("adddf3", DOUBLE | ADD),
    FLOAT_ROUTINES("subdf3", DOUBLE | SUBTRACT),
    FLOAT_ROUTINES("muldf3", DOUBLE | MULTIPLY),
    FLOAT_ROUTINES("divdf3", DOUBLE | DIVIDE),
    FLOAT_ROUTINES("divsf3", DIVIDE),
    {"__hexagon_sqrtf", calculate, ROOT},
    {"__hexagon_fast2_sqrtf", calculate, ROOT},
    {"__hexagon_sqrtdf2", calculate, DOUBLE | ROOT},
    {"__hexagon_fast2_sqrtdf2", calculate, DOUBLE | ROOT},
    {"__extendhfsf2", convert, HALF_TO_SINGLE},
    {"__gnu_h2f_ieee", convert, HALF_TO_SINGLE},
    {"__truncsfhf2", convert, SINGLE_TO_HALF},
    {"__gnu_f2h_ieee", convert, SINGLE_TO_HALF},
    {"__truncdfhf2", convert, DOUBLE_TO_HALF},
    {"__extendbfsf2", convert, BRAIN_TO_SINGLE},
    {"__truncsfbf2", convert, SINGLE_TO_BRAIN},
    {"__truncdfbf2", convert, DOUBLE_TO_BRAIN},
};

unsigned hexagon_builtin_count(void) { return ARRAY_LEN(builtins); }
const char *hexagon_builtin_name(unsigned index) { return builtins[index].name; }

int hexagon_find_builtin(const char *name)
{
    for (unsigned i = 0; i < ARRAY_LEN(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return (int)i;
    return -1;
}

enum outcome hexagon_call_builtin(struct thread *t, unsigned index, hexwave_error *error)
{
    if (index == BUILTIN_RETURN)
        return OUTCOME_FINISHED;
    t->pc = t->r[REG_LR];
    return builtins[index].run(t, &builtins[index], error) ? OUTCOME_CONTINUE : OUTCOME_FAILED;
}
