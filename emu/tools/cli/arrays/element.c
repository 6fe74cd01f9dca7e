#include "emu/tools/cli/arrays/element.h"

#include "emu/support/error.h"
#include "emu/tools/cli/numbers.h"
#include "semantics/bits.h"

#include <math.h>
#include <stdlib.h>

bool type_is_plain(hexwave_type type)
{
    return type_name(type) && type.kind != HEXWAVE_TYPE_BOOL && (type_is_integer(type) || type.size > 1);
}

bool plain_type_named(const char *name, size_t length, hexwave_type *type)
{
    char whole[sizeof "bf16"] = "";
    memcpy(whole, name, length < sizeof whole ? length : 0);
    *type = type_named(whole);
    return type_is_plain(*type) && strcmp(type_name(*type), whole) == 0;
}

char numpy_kind(hexwave_type type)
{
    static const char kinds[] = {[HEXWAVE_TYPE_SIGNED] = 'i',
                                 [HEXWAVE_TYPE_UNSIGNED] = 'u',
                                 [HEXWAVE_TYPE_FLOAT] = 'f',
                                 [HEXWAVE_TYPE_BFLOAT] = 'V'};
    return kinds[type.kind];
}

uint64_t element_at(hexwave_type type, const void *array, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const uint8_t *)array + index * type.size, type.size);
    return bits;
}

static int fraction_bits(hexwave_type type)
{
    return type.kind == HEXWAVE_TYPE_BFLOAT ? 7 : type.size == 2 ? 10 : type.size == 4 ? 23 : 52;
}
static unsigned sign_position(hexwave_type type) { return 8 * type.size - 1; }
static uint64_t top_exponent(hexwave_type type) { return low_bits(sign_position(type) - fraction_bits(type)); }
/* The exponent of the smallest denormal. */
static int least_exponent(hexwave_type type) { return 1 - (int)(top_exponent(type) / 2) - fraction_bits(type); }

long double element_value(hexwave_type type, uint64_t bits)
{
    if (type_is_integer(type))
        return type.kind == HEXWAVE_TYPE_SIGNED ? (long double)sign_extend(bits, 8 * type.size) : (long double)bits;
    uint64_t fraction = bits & low_bits(fraction_bits(type)),
             exponent = bits >> fraction_bits(type) & top_exponent(type);
    long double size = exponent == top_exponent(type) ? (fraction ? NAN : INFINITY)
                       : exponent == 0                ? ldexpl(fraction, least_exponent(type))
                                                      : ldexpl(fraction | UINT64_C(1) << fraction_bits(type),
                                                               least_exponent(type) + (int)exponent - 1);
    return bits >> sign_position(type) ? -size : size;
}

uint64_t element_round(hexwave_type type, long double value)
{
    uint64_t sign = (uint64_t)(signbit(value) != 0) << sign_position(type);
    uint64_t infinity = top_exponent(type) << fraction_bits(type);
    if (isnan(value))
        return sign | infinity | UINT64_C(1) << (fraction_bits(type) - 1);
    if (value == 0)
        return sign;
    if (ilogbl(value) > (int)(top_exponent(type) / 2))
        return sign | infinity;
    int unit = ilogbl(value) - fraction_bits(type);
    if (unit < least_exponent(type))
        unit = least_exponent(type);
    /* The significand's leading one, or a carry out of it, lands in the exponent field. */
    uint64_t significand = (uint64_t)nearbyintl(ldexpl(fabsl(value), -unit));
    return sign | (((uint64_t)(unit - least_exponent(type)) << fraction_bits(type)) + significand);
}

static bool parse_float(hexwave_type type, const char *text, uint64_t *bits, hexwave_error *error)
{
    double value;
    if (!parse_real(text, &value))
        return fail(error, HEXWAVE_BAD_INPUT, "'%s' is not a number that %s can hold", text, type_name(type));
    if (strpbrk(text, "xX") && !strpbrk(text, "pP"))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "'%s' could be bits or a number; add p0 for the number, or give bits as value:FILE", text);
    *bits = type.size == sizeof value ? bits_of_f64(value) : element_round(type, strtold(text, NULL));
    if (isfinite(value) && isinf(element_value(type, *bits)))
        return fail(error, HEXWAVE_BAD_INPUT, "%s is too large for %s", text, type_name(type));
    return true;
}

bool element_parse(hexwave_type type, const char *text, uint64_t *bits, hexwave_error *error)
{
    if (!type_is_integer(type))
        return parse_float(type, text, bits, error);
    bool negative = *text == '-';
    uint64_t size, all = low_bits(8 * type.size);
    bool is_number = parse_unsigned(text + (negative || *text == '+'), &size);
    /* In hexadecimal a signed type also takes any pattern of its bits. */
    uint64_t most = type.kind == HEXWAVE_TYPE_UNSIGNED ? (negative ? 0 : all)
                    : negative                         ? all / 2 + 1
                    : strpbrk(text, "xX")              ? all
                                                       : all / 2;
    if (!is_number || size > most)
        return fail(error, HEXWAVE_BAD_INPUT, "'%s' is not a whole number that %s can hold", text, type_name(type));
    *bits = (negative ? -size : size) & all;
    return true;
}
