/* The compiler's support routines, and the part of libm whose results IEEE 754 fixes. Floats follow and update USR as
 * the instructions do. A result wider than a pair goes to the address that the first argument gives. */
#include "emu/hexagon/system/routine.h"
#include "emu/support/error.h"
#include "semantics/reference/hexagon/float_parts.h"

#include <math.h>

__extension__ typedef unsigned __int128 uint128;

/* Integers */

enum { SIGNED = 1 << 1, PAIR = 1 << 2, QUAD = 1 << 3, REMAINDER = 1 << 4 }; /* bit 0 is a float's precision */

struct integer {
    uint128 magnitude;
    bool negative;
};

static struct integer take_integer(struct invocation *call)
{
    unsigned variant = call->routine->variant, width = variant & QUAD ? 128 : variant & PAIR ? 64 : 32;
    uint128 value = take_argument(call, width > 32);
    if (variant & QUAD)
        value |= (uint128)take_argument(call, true) << 64;
    bool negative = variant & SIGNED && value >> (width - 1);
    return (struct integer){negative ? -value << (128 - width) >> (128 - width) : value, negative};
}

static bool divide(struct invocation *call)
{
    unsigned variant = call->routine->variant;
    uint32_t place = variant & QUAD ? take_word(call) : 0;
    struct integer a = take_integer(call), b = take_integer(call);
    if (b.magnitude == 0)
        return fail(call->error, HEXWAVE_TRAPPED, "the guest trapped: division by zero in %s", call->routine->name);
    uint128 result = variant & REMAINDER ? a.magnitude % b.magnitude : a.magnitude / b.magnitude;
    if (a.negative != (b.negative && !(variant & REMAINDER)))
        result = -result;
    return variant & QUAD ? hexagon_write(call->t, place, &result, sizeof result) : give(call, (uint64_t)result);
}

/* Floats */

enum { MODE_SHIFT = 8 }; /* above it, a variant holds an operation, a rounding or an order */
#define MODE(mode) ((mode) << MODE_SHIFT)

static unsigned mode_of(const struct invocation *call) { return call->routine->variant >> MODE_SHIFT; }
static enum precision precision_of(const struct invocation *call) { return call->routine->variant & DOUBLE; }
static uint32_t *usr_of(const struct invocation *call) { return &call->t->c[CONTROL_USR]; }

static uint64_t take_bits(struct invocation *call) { return take_argument(call, precision_of(call) == DOUBLE); }

static struct soft unpack(const struct invocation *call, uint64_t bits)
{
    return float_operand(precision_of(call), bits, usr_of(call));
}

static struct soft take_float(struct invocation *call) { return unpack(call, take_bits(call)); }

static uint64_t pack(const struct invocation *call, struct soft value)
{
    struct soft_env env = environment_of(*usr_of(call));
    return float_result(precision_of(call), value, &env, usr_of(call));
}

static struct soft rounded(const struct invocation *call, struct soft value) { return unpack(call, pack(call, value)); }

enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, ROOT, FUSE };

static uint64_t operate(struct invocation *call, enum operation operation, struct soft a, struct soft b)
{
    struct soft_env env = environment_of(*usr_of(call));
    struct soft result;
    switch (operation) {
    case ADD: result = soft_add(a, b, &env); break;
    case SUBTRACT: result = soft_add(a, soft_negate(b), &env); break;
    case MULTIPLY: result = soft_mul(a, b, &env); break;
    case DIVIDE: result = soft_div(a, b, &env); break;
    case ROOT: result = soft_sqrt(a, &env); break;
    default: result = soft_fma(a, b, take_float(call), &env); break;
    }
    return float_result(precision_of(call), result, &env, usr_of(call));
}

static struct soft step(struct invocation *call, enum operation operation, struct soft a, struct soft b)
{
    return unpack(call, operate(call, operation, a, b));
}

static bool calculate(struct invocation *call)
{
    struct soft a = take_float(call), b = mode_of(call) == ROOT ? a : take_float(call);
    return give(call, operate(call, mode_of(call), a, b));
}

static bool choose(struct invocation *call)
{
    uint64_t a = take_bits(call), b = take_bits(call);
    return give(call, scalar_float_choose(precision_of(call), mode_of(call), a, b, usr_of(call)));
}

/* Both round as USR says, and the first raises the inexact flag. */
enum { BY_USR = ROUND_TO_ODD + 1, BY_USR_QUIETLY };

static struct soft take_rounded(struct invocation *call)
{
    struct soft_env env = environment_of(*usr_of(call));
    unsigned mode = mode_of(call);
    struct soft whole = soft_round_to_integral(take_float(call), mode >= BY_USR ? env.rounding : mode, &env);
    raise_flags(usr_of(call), mode == BY_USR ? env.flags : 0);
    return whole;
}

static bool round_to_integral(struct invocation *call) { return give(call, pack(call, take_rounded(call))); }

static bool round_to_integer(struct invocation *call)
{
    uint64_t bits = pack(call, take_rounded(call));
    enum integer_kind kind = call->routine->variant & PAIR ? SIGNED_PAIR : SIGNED_WORD;
    return give(call, scalar_float_to_integer(kind, precision_of(call), true, bits, usr_of(call)));
}

static bool scale(struct invocation *call)
{
    struct soft x = take_float(call);
    return give(call, pack(call, soft_scale(x, (int32_t)take_word(call))));
}

static bool split_exponent(struct invocation *call)
{
    struct soft x = take_float(call);
    int32_t power = x.kind == SOFT_FINITE ? x.exponent + 1 : 0;
    return hexagon_write(call->t, take_word(call), &power, sizeof power) &&
           give(call, pack(call, soft_scale(x, -power)));
}

static bool split_fraction(struct invocation *call)
{
    struct soft_env quiet = {0};
    struct soft x = take_float(call), whole = soft_round_to_integral(x, ROUND_TO_ZERO, &quiet);
    struct soft fraction = soft_is_infinite(x) ? soft_zero(false) : soft_add(x, soft_negate(whole), &quiet);
    fraction.negative = x.negative;
    uint64_t bits = pack(call, whole);
    return hexagon_write(call->t, take_word(call), &bits, sizeof(uint32_t) << precision_of(call)) &&
           give(call, pack(call, fraction));
}

static double to_host(struct soft x)
{
    uint64_t bits = soft_pack(FORMAT_F64, x, &(struct soft_env){0});
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static struct soft from_host(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return soft_unpack(FORMAT_F64, bits, &(struct soft_env){0});
}

/* The result is exact, so every host's is the same. */
static bool take_remainder(struct invocation *call)
{
    struct soft a = take_float(call), b = take_float(call), result = from_host(fmod(to_host(a), to_host(b)));
    raise_flags(usr_of(call), soft_is_nan(result) && !soft_is_nan(a) && !soft_is_nan(b) ? SOFT_INVALID : 0);
    return give(call, pack(call, result));
}

/* By squaring from the exponent's low bit, rounding at each step, as compiler-rt does. */
static bool raise_to_integer(struct invocation *call)
{
    struct soft one = soft_from_unsigned(1), square = take_float(call), product = one;
    int32_t exponent = (int32_t)take_word(call);
    for (uint32_t bits = exponent < 0 ? -(uint32_t)exponent : (uint32_t)exponent; bits != 0; bits >>= 1) {
        if (bits & 1)
            product = step(call, MULTIPLY, product, square);
        if (bits > 1)
            square = step(call, MULTIPLY, square, square);
    }
    return give(call, exponent < 0 ? operate(call, DIVIDE, one, product) : pack(call, product));
}

/* Complex numbers */

struct complex_number {
    struct soft real, imaginary;
};

static struct complex_number take_complex(struct invocation *call)
{
    struct soft real = take_float(call);
    return (struct complex_number){real, take_float(call)};
}

static struct complex_number complex_product(struct invocation *call, struct complex_number x, struct complex_number y)
{
    return (struct complex_number){
        step(call, SUBTRACT, step(call, MULTIPLY, x.real, y.real), step(call, MULTIPLY, x.imaginary, y.imaginary)),
        step(call, ADD, step(call, MULTIPLY, x.real, y.imaginary), step(call, MULTIPLY, x.imaginary, y.real))};
}

/* The divisor is first scaled by its larger part's exponent, as in Annex G of the C standard. */
static struct complex_number complex_quotient(struct invocation *call, struct complex_number x, struct complex_number y)
{
    struct soft larger = from_host(fmax(fabs(to_host(y.real)), fabs(to_host(y.imaginary))));
    int32_t power = larger.kind == SOFT_FINITE ? -larger.exponent : 0;
    struct soft c = rounded(call, soft_scale(y.real, power)), d = rounded(call, soft_scale(y.imaginary, power));
    struct soft norm = step(call, ADD, step(call, MULTIPLY, c, c), step(call, MULTIPLY, d, d));
    struct complex_number top = complex_product(call, x, (struct complex_number){c, soft_negate(d)});
    return (struct complex_number){soft_scale(step(call, DIVIDE, top.real, norm), power),
                                   soft_scale(step(call, DIVIDE, top.imaginary, norm), power)};
}

static bool is_finite(struct complex_number z) { return isfinite(to_host(z.real)) && isfinite(to_host(z.imaginary)); }

static bool calculate_complex(struct invocation *call)
{
    bool is_double = precision_of(call) == DOUBLE, divides = mode_of(call) == DIVIDE;
    uint32_t place = is_double ? take_word(call) : 0;
    struct complex_number x = take_complex(call), y = take_complex(call);
    struct complex_number z = divides ? complex_quotient(call, x, y) : complex_product(call, x, y);
    /* The host's C recovers infinities and zeros by the same annex. */
    bool is_special = !is_finite(x) || !is_finite(y) || (soft_is_zero(y.real) && soft_is_zero(y.imaginary));
    if (soft_is_nan(z.real) && soft_is_nan(z.imaginary) && is_special) {
        double _Complex a = __builtin_complex(to_host(x.real), to_host(x.imaginary));
        double _Complex b = __builtin_complex(to_host(y.real), to_host(y.imaginary)), result = divides ? a / b : a * b;
        z = (struct complex_number){from_host(__builtin_creal(result)), from_host(__builtin_cimag(result))};
    }
    const uint64_t parts[] = {pack(call, z.real), pack(call, z.imaginary)};
    return is_double ? hexagon_write(call->t, place, parts, sizeof parts) : give(call, parts[0] | parts[1] << 32);
}

/* Conversions */

static bool from_quad(struct invocation *call)
{
    struct integer x = take_integer(call);
    int32_t dropped = x.magnitude >> 64 ? 64 - __builtin_clzll((uint64_t)(x.magnitude >> 64)) : 0;
    bool sticky = x.magnitude >> dropped << dropped != x.magnitude;
    return give(call, pack(call, soft_make(x.negative, (uint64_t)(x.magnitude >> dropped) | sticky, dropped)));
}

/* What is out of range saturates, and NaN goes by its sign. */
static bool to_quad(struct invocation *call)
{
    uint32_t place = take_word(call);
    struct soft x = take_float(call);
    bool is_signed = call->routine->variant & SIGNED;
    uint128 limit = is_signed ? (~(uint128)0 >> 1) + x.negative : x.negative ? 0 : ~(uint128)0, magnitude = limit;
    if (soft_is_zero(x) || (x.kind == SOFT_FINITE && x.exponent < 128))
        magnitude = x.exponent < 0 ? 0 : (uint128)x.significand << 64 >> (127 - x.exponent);
    magnitude = magnitude < limit ? magnitude : limit;
    uint128 result = x.negative ? -magnitude : magnitude;
    return hexagon_write(call->t, place, &result, sizeof result);
}

enum { HALF, BRAIN };

static struct float_format short_format(const struct invocation *call)
{
    return mode_of(call) == HALF ? FORMAT_F16 : FORMAT_BF16;
}

static bool widen(struct invocation *call)
{
    return give(call, soft_convert(FORMAT_F32, short_format(call), take_word(call), &(struct soft_env){0}));
}

static bool narrow(struct invocation *call)
{
    struct float_format from = format_of(precision_of(call));
    return give(call, soft_convert(short_format(call), from, take_bits(call), &(struct soft_env){0}));
}

/* clang-format off */
#define BOTH_NAMES(name, run, variant) {"__" name, run, variant}, {"__hexagon_" name, run, variant}
#define DIVISIONS(size, variant)                                      \
    BOTH_NAMES("udiv" size "i3", divide, variant),                    \
    BOTH_NAMES("div" size "i3", divide, (variant) | SIGNED),          \
    BOTH_NAMES("umod" size "i3", divide, (variant) | REMAINDER),      \
    BOTH_NAMES("mod" size "i3", divide, (variant) | REMAINDER | SIGNED)
#define OPERATOR(name, variant) BOTH_NAMES(name, calculate, variant), {"__hexagon_fast_" name, calculate, variant}
#define BOTH_PRECISIONS(before, after, run, variant) \
    {before "s" after, run, variant}, {before "d" after, run, (variant) | DOUBLE}
/* A long double is a double. */
#define LIBM(name, run, variant) \
    {name "f", run, variant}, {name, run, (variant) | DOUBLE}, {name "l", run, (variant) | DOUBLE}
/* clang-format on */

static const struct routine rows[] = {
    DIVISIONS("s", 0),
    DIVISIONS("d", PAIR),
    DIVISIONS("t", QUAD),
    OPERATOR("adddf3", MODE(ADD) | DOUBLE),
    OPERATOR("subdf3", MODE(SUBTRACT) | DOUBLE),
    OPERATOR("muldf3", MODE(MULTIPLY) | DOUBLE),
    OPERATOR("divdf3", MODE(DIVIDE) | DOUBLE),
    OPERATOR("divsf3", MODE(DIVIDE)),
    {"__hexagon_sqrtf", calculate, MODE(ROOT)},
    {"__hexagon_fast2_sqrtf", calculate, MODE(ROOT)},
    {"__hexagon_sqrtdf2", calculate, MODE(ROOT) | DOUBLE},
    {"__hexagon_fast2_sqrtdf2", calculate, MODE(ROOT) | DOUBLE},
    BOTH_PRECISIONS("__powi", "f2", raise_to_integer, 0),
    BOTH_PRECISIONS("__mul", "c3", calculate_complex, MODE(MULTIPLY)),
    BOTH_PRECISIONS("__div", "c3", calculate_complex, MODE(DIVIDE)),
    BOTH_PRECISIONS("__floatti", "f", from_quad, QUAD | SIGNED),
    BOTH_PRECISIONS("__floatunti", "f", from_quad, QUAD),
    BOTH_PRECISIONS("__fix", "fti", to_quad, SIGNED),
    BOTH_PRECISIONS("__fixuns", "fti", to_quad, 0),
    BOTH_PRECISIONS("__trunc", "fhf2", narrow, MODE(HALF)),
    BOTH_PRECISIONS("__trunc", "fbf2", narrow, MODE(BRAIN)),
    {"__gnu_f2h_ieee", narrow, MODE(HALF)},
    {"__extendhfsf2", widen, MODE(HALF)},
    {"__gnu_h2f_ieee", widen, MODE(HALF)},
    {"__extendbfsf2", widen, MODE(BRAIN)},
    LIBM("sqrt", calculate, MODE(ROOT)),
    LIBM("fma", calculate, MODE(FUSE)),
    LIBM("fmin", choose, MODE(SOFT_LESS)),
    LIBM("fmax", choose, MODE(SOFT_GREATER)),
    LIBM("floor", round_to_integral, MODE(ROUND_DOWN)),
    LIBM("ceil", round_to_integral, MODE(ROUND_UP)),
    LIBM("trunc", round_to_integral, MODE(ROUND_TO_ZERO)),
    LIBM("round", round_to_integral, MODE(ROUND_NEAREST_AWAY)),
    LIBM("roundeven", round_to_integral, MODE(ROUND_NEAREST_EVEN)),
    LIBM("rint", round_to_integral, MODE(BY_USR)),
    LIBM("nearbyint", round_to_integral, MODE(BY_USR_QUIETLY)),
    LIBM("lrint", round_to_integer, MODE(BY_USR)),
    LIBM("llrint", round_to_integer, MODE(BY_USR) | PAIR),
    LIBM("lround", round_to_integer, MODE(ROUND_NEAREST_AWAY)),
    LIBM("llround", round_to_integer, MODE(ROUND_NEAREST_AWAY) | PAIR),
    LIBM("fmod", take_remainder, 0),
    LIBM("ldexp", scale, 0),
    LIBM("scalbn", scale, 0),
    LIBM("frexp", split_exponent, 0),
    LIBM("modf", split_fraction, 0),
};

const struct routine_table hexagon_arithmetic_routines = {rows, ARRAY_LEN(rows)};
