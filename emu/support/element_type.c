#include "emu/support/element_type.h"

#include "semantics/bits.h"

enum { MAX_SPELLINGS = 3 };

static const struct {
    hexwave_type type;
    const char *spellings[MAX_SPELLINGS]; /* the command's, OpenCL's and Triton's */
} numbers[] = {
    {{HEXWAVE_TYPE_BOOL, 1}, {"bool", "i1", "u1"}},      {{HEXWAVE_TYPE_SIGNED, 1}, {"i8", "char"}},
    {{HEXWAVE_TYPE_UNSIGNED, 1}, {"u8", "uchar"}},       {{HEXWAVE_TYPE_SIGNED, 2}, {"i16", "short"}},
    {{HEXWAVE_TYPE_UNSIGNED, 2}, {"u16", "ushort"}},     {{HEXWAVE_TYPE_SIGNED, 4}, {"i32", "int"}},
    {{HEXWAVE_TYPE_UNSIGNED, 4}, {"u32", "uint"}},       {{HEXWAVE_TYPE_SIGNED, 8}, {"i64", "long"}},
    {{HEXWAVE_TYPE_UNSIGNED, 8}, {"u64", "ulong"}},      {{HEXWAVE_TYPE_FLOAT, 1}, {"f8", "fp8"}},
    {{HEXWAVE_TYPE_FLOAT, 2}, {"f16", "half", "fp16"}},  {{HEXWAVE_TYPE_BFLOAT, 2}, {"bf16", "__bf16"}},
    {{HEXWAVE_TYPE_FLOAT, 4}, {"f32", "float", "fp32"}}, {{HEXWAVE_TYPE_FLOAT, 8}, {"f64", "double", "fp64"}},
};

/* OpenCL's words may be followed by a vector's length, and an 8-bit float's by its format: fp8e5, f8E4M3FN. */
static bool is_spelled(const char *name, const char *spelling, hexwave_type type)
{
    size_t length = strlen(spelling);
    if (strncmp(name, spelling, length) != 0)
        return false;
    const char *rest = name + length;
    if (type.kind == HEXWAVE_TYPE_FLOAT && type.size == 1)
        return *rest == 'e' || *rest == 'E';
    if (!strpbrk(spelling, "123468")) /* `uint64` is no vector, but somebody's typedef */
        rest += strncmp(rest, "16", 2) == 0 ? 2 : *rest && strchr("2348", *rest);
    return *rest == '\0' || strcmp(rest, "*") == 0;
}

hexwave_type type_named(const char *name)
{
    if (*name == '*')
        name += name[1] == 'k' ? 2 : 1; /* k marks Triton's pointers to constants */
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        for (size_t k = 0; k < MAX_SPELLINGS && numbers[i].spellings[k]; k++)
            if (is_spelled(name, numbers[i].spellings[k], numbers[i].type))
                return numbers[i].type;
    return (hexwave_type){0};
}

hexwave_type hip_class_element(const char *name)
{
    static const struct {
        const char *name;
        hexwave_type_kind kind;
    } halves[] = {
        {"__half", HEXWAVE_TYPE_FLOAT},          {"__half2", HEXWAVE_TYPE_FLOAT},
        {"__hip_bfloat16", HEXWAVE_TYPE_BFLOAT}, {"__hip_bfloat162", HEXWAVE_TYPE_BFLOAT},
        {"hip_bfloat16", HEXWAVE_TYPE_BFLOAT},
    };
    for (size_t i = 0; i < ARRAY_LEN(halves); i++)
        if (strcmp(name, halves[i].name) == 0)
            return (hexwave_type){halves[i].kind, sizeof(uint16_t)};
    return (hexwave_type){0};
}

const char *type_name(hexwave_type type)
{
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        if (types_equal(type, numbers[i].type))
            return numbers[i].spellings[0];
    return NULL;
}
