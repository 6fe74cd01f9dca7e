#include "semantics/reference/amdgpu/atomic.h"

#include "semantics/reference/float/soft.h"

enum {
    /* A barrier in LDS counts pending arrivals down, so that the borrow changes the phase above them. */
    BARRIER_PENDING_BITS = 29,
    BARRIER_INITIAL_SHIFT = 32,
    BARRIER_INITIAL_BITS = 16,
    ORDERED_ID_BITS = 12,
};

static uint64_t add_float(struct float_format format, uint64_t a, uint64_t b, struct soft_env *env)
{
    struct soft x = soft_unpack(format, a, env), y = soft_unpack(format, b, env), sum = soft_add(x, y, env);
    if (soft_is_nan(sum) && !soft_is_nan(x) && !soft_is_nan(y))
        sum = soft_negate(soft_nan());
    return soft_pack(format, sum, env);
}

static uint64_t add_pair(struct float_format format, uint64_t a, uint64_t b, struct soft_env *env)
{
    return add_float(format, a, b, env) | add_float(format, a >> 16, b >> 16, env) << 16;
}

/* A number wins over a quiet NaN, and -0 lies below +0. */
static uint64_t pick_float(struct atomic_rule rule, struct float_format format, uint64_t a, uint64_t b,
                           const struct soft_env *env)
{
    const uint64_t quiet = format_quiet_bit(format);
    struct soft x = soft_unpack(format, a, env), y = soft_unpack(format, b, env);
    if (rule.signalling_wins && soft_is_nan(x) && !(a & quiet))
        return a | quiet;
    if (rule.signalling_wins && soft_is_nan(y) && !(b & quiet))
        return b | quiet;
    if (soft_is_nan(x) && soft_is_nan(y))
        return a | quiet;
    enum soft_order order = soft_compare(x, y), wanted = rule.operation == ATOMIC_MIN_FLOAT ? SOFT_LESS : SOFT_GREATER;
    if (order == SOFT_EQUAL && x.negative != y.negative)
        order = x.negative ? SOFT_LESS : SOFT_GREATER;
    const bool takes_second = soft_is_nan(x) || (order != wanted && order != SOFT_EQUAL && !soft_is_nan(y));
    if (rule.picks_unflushed)
        return takes_second ? b : a;
    return soft_pack(format, takes_second ? y : x, &(struct soft_env){0});
}

static uint64_t swap_marked(uint64_t old, uint64_t operand)
{
    for (unsigned shift = 0; shift < 64; shift += 32)
        if (bit_field(operand, shift + 31, 1))
            old = (old & ~((uint64_t)UINT32_MAX << shift)) | bit_field(operand, shift, 31) << shift;
    return old;
}

/* The low word is a ticket: only its holder adds to the high word, and passes it on. */
static uint64_t ordered_add(uint64_t old, uint64_t operand)
{
    if ((uint32_t)old != (uint32_t)operand)
        return old;
    return ((old >> 32) + (operand >> 32)) << 32 | bit_field(old + 1, 0, ORDERED_ID_BITS);
}

static uint64_t arrive(uint64_t old, uint32_t arrivals)
{
    uint32_t state = (uint32_t)old - arrivals;
    if (bit_field(state, BARRIER_PENDING_BITS - 1, 1))
        state = (uint32_t)((state & ~low_bits(BARRIER_PENDING_BITS)) |
                           bit_field(old, BARRIER_INITIAL_SHIFT, BARRIER_INITIAL_BITS));
    return old >> 32 << 32 | state;
}

static uint64_t unwrapped(struct atomic_rule rule, uint64_t old, uint64_t operand, uint64_t second)
{
    struct float_format format = rule.bits == 32 ? FORMAT_F32 : FORMAT_F64;
    struct soft_env env = {.flush_inputs = rule.flush_inputs, .flush_outputs = rule.flush_outputs};
    bool operand_is_less = sign_extend(operand, rule.bits) < sign_extend(old, rule.bits);
    const uint64_t a = rule.operand_first ? operand : old, b = rule.operand_first ? old : operand;
    switch ((enum atomic_operation)rule.operation) {
    case ATOMIC_ADD: return old + operand;
    case ATOMIC_SUB: return old - operand;
    case ATOMIC_REVERSE_SUB: return operand - old;
    case ATOMIC_SUB_CLAMP: return old < operand ? 0 : old - operand;
    case ATOMIC_SUB_IF_ENOUGH: return old < operand ? old : old - operand;
    case ATOMIC_INCREMENT: return old >= operand ? 0 : old + 1;
    case ATOMIC_DECREMENT: return old == 0 || old > operand ? operand : old - 1;
    case ATOMIC_MIN_SIGNED: return operand_is_less ? operand : old;
    case ATOMIC_MAX_SIGNED: return operand_is_less ? old : operand;
    case ATOMIC_MIN_UNSIGNED: return operand < old ? operand : old;
    case ATOMIC_MAX_UNSIGNED: return operand < old ? old : operand;
    case ATOMIC_AND: return old & operand;
    case ATOMIC_OR: return old | operand;
    case ATOMIC_XOR: return old ^ operand;
    case ATOMIC_SWAP: return operand;
    case ATOMIC_SWAP_MARKED: return swap_marked(old, operand);
    case ATOMIC_ORDERED_ADD: return ordered_add(old, operand);
    case ATOMIC_ARRIVE: return arrive(old, (uint32_t)operand);
    case ATOMIC_ARRIVE_ONCE: return arrive(old, 1);
    case ATOMIC_ADD_FLOAT: return add_float(format, a, b, &env);
    case ATOMIC_MIN_FLOAT:
    case ATOMIC_MAX_FLOAT: return pick_float(rule, format, a, b, &env);
    case ATOMIC_ADD_F16_PAIR: return add_pair(FORMAT_F16, a, b, &env);
    case ATOMIC_ADD_BF16_PAIR: return add_pair(FORMAT_BF16, a, b, &env);
    case ATOMIC_COMPARE_SWAP: return old == second ? operand : old;
    case ATOMIC_COMPARE_SWAP_FLOAT:
        return soft_compare(soft_unpack(format, old, &env), soft_unpack(format, second, &env)) == SOFT_EQUAL ? operand
                                                                                                             : old;
    case ATOMIC_MASK_OR: return (old & ~operand) | second;
    case ATOMIC_WRAP: return old >= operand ? old - operand : old + second;
    }
    return old;
}

uint64_t ref_atomic(struct atomic_rule rule, uint64_t old, uint64_t operand, uint64_t second)
{
    return unwrapped(rule, old, operand, second) & low_bits(rule.bits);
}
