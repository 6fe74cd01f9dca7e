#include "emu/tools/cli/element.h"

#include "emu/support/error.h"
#include "emu/tools/cli/numbers.h"
#include "semantics/bits.h"

#include <math.h>
#include <stdlib.h>

/* NumPy has no bfloat16, and saves that of ml_dtypes as two opaque bytes. */
static const struct element_type types[] = {
    {"i8", "|i1", 'i', 1},      {"u8", "|u1", 'u', 1},      {"i16", "<i2", 'i', 2},     {"u16", "<u2", 'u', 2},
    {"i32", "<i4", 'i', 4},     {"u32", "<u4", 'u', 4},     {"i64", "<i8", 'i', 8},     {"u64", "<u8", 'u', 8},
    {"f16", "<f2", 'f', 2, 10}, {"bf16", "<V2", 'f', 2, 7}, {"f32", "<f4", 'f', 4, 23}, {"f64", "<f8", 'f', 8, 52},
};

const struct element_type *element_type_named(const char *name, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (strlen(types[i].name) == length && memcmp(types[i].name, name, length) == 0)
            return &types[i];
    return NULL;
}

const struct element_type *element_type_of_code(const char *code)
{
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (strcmp(types[i].descr + 1, code) == 0)
            return &types[i];
    return NULL;
}

uint64_t element_at(const struct element_type *type, const void *array, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const uint8_t *)array + index * type->size, type->size);
    return bits;
}

static unsigned sign_position(const struct element_type *type) { return 8 * type->size - 1; }
static uint64_t top_exponent(const struct element_type *type)
{
    return low_bits(sign_position(type) - type->fraction_bits);
}
/* The exponent of the smallest denormal. */
static int least_exponent(const struct element_type *type)
{
    return 1 - (int)(top_exponent(type) / 2) - type->fraction_bits;
}

long double element_value(const struct element_type *type, uint64_t bits)
{
    if (type->kind != 'f')
        return type->kind == 'i' ? (long double)sign_extend(bits, 8 * type->size) : (long double)bits;
    uint64_t fraction = bits & low_bits(type->fraction_bits),
             exponent = bits >> type->fraction_bits & top_exponent(type);
    long double size = exponent == top_exponent(type) ? (fraction ? NAN : INFINITY)
                       : exponent == 0                ? ldexpl(fraction, least_exponent(type))
                                                      : ldexpl(fraction | UINT64_C(1) << type->fraction_bits,
                                                               least_exponent(type) + (int)exponent - 1);
    return bits >> sign_position(type) ? -size : size;
}

uint64_t element_round(const struct element_type *type, long double value)
{
    uint64_t sign = (uint64_t)(signbit(value) != 0) << sign_position(type);
    uint64_t infinity = top_exponent(type) << type->fraction_bits;
    if (isnan(value))
        return sign | infinity | UINT64_C(1) << (type->fraction_bits - 1);
    if (value == 0)
        return sign;
    if (ilogbl(value) > (int)(top_exponent(type) / 2))
        return sign | infinity;
    int unit = ilogbl(value) - type->fraction_bits;
    if (unit < least_exponent(type))
        unit = least_exponent(type);
    /* The significand's leading one, or a carry out of it, lands in the exponent field. */
    uint64_t significand = (uint64_t)nearbyintl(ldexpl(fabsl(value), -unit));
    return sign | (((uint64_t)(unit - least_exponent(type)) << type->fraction_bits) + significand);
}

static bool parse_float(const struct element_type *type, const char *text, uint64_t *bits, hexwave_error *error)
{
    double value;
    if (!parse_real(text, &value))
        return fail(error, HEXWAVE_BAD_INPUT, "'%s' is not a number that %s can hold", text, type->name);
    if (strpbrk(text, "xX") && !strpbrk(text, "pP"))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "'%s' could be bits or a number; add p0 for the number, or give bits as value:FILE", text);
    *bits = type->size == sizeof value ? bits_of_f64(value) : element_round(type, strtold(text, NULL));
    if (isfinite(value) && isinf(element_value(type, *bits)))
        return fail(error, HEXWAVE_BAD_INPUT, "%s is too large for %s", text, type->name);
    return true;
}

bool element_parse(const struct element_type *type, const char *text, uint64_t *bits, hexwave_error *error)
{
    if (type->kind == 'f')
        return parse_float(type, text, bits, error);
    bool negative = *text == '-';
    uint64_t size, all = low_bits(8 * type->size);
    bool is_number = parse_unsigned(text + (negative || *text == '+'), &size);
    /* In hexadecimal a signed type also takes any pattern of its bits. */
    uint64_t most = type->kind == 'u'     ? (negative ? 0 : all)
                    : negative            ? all / 2 + 1
                    : strpbrk(text, "xX") ? all
                                          : all / 2;
    if (!is_number || size > most)
        return fail(error, HEXWAVE_BAD_INPUT, "'%s' is not a whole number that %s can hold", text, type->name);
    *bits = (negative ? -size : size) & all;
    return true;
}
