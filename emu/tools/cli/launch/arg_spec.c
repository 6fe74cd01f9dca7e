#include "emu/tools/cli/launch/arg_spec.h"

#include "emu/support/error.h"
#include "emu/support/text.h"
#include "emu/tools/cli/numbers.h"
#include "semantics/bits.h"

#include <stdlib.h>
#include <unistd.h>

static bool take_path(char **path, const char *text, size_t length, hexwave_error *error)
{
    if (length == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "a file name is missing");
    *path = strndup(text, length);
    return *path || fail_no_memory(error);
}

static bool parse_input(const char *text, struct arg_spec *spec, hexwave_error *error)
{
    return take_path(&spec->input, text, strlen(text), error);
}

/* Splits from the right, since the path may hold colons. */
static bool parse_out(const char *text, struct arg_spec *spec, hexwave_error *error)
{
    const char *before_shape = strrchr(text, ':');
    const char *before_type = before_shape ? memrchr(text, ':', (size_t)(before_shape - text)) : NULL;
    if (!before_type)
        return fail(error, HEXWAVE_BAD_INPUT, "an output is out:FILE:TYPE:SHAPE, such as out:y.npy:f32:64x128");
    size_t type_length = (size_t)(before_shape - before_type - 1);
    hexwave_type type;
    if (!plain_type_named(before_type + 1, type_length, &type))
        return fail(error, HEXWAVE_BAD_INPUT, "unknown type '%.*s'; the types are " PLAIN_TYPE_NAMES, (int)type_length,
                    before_type + 1);
    uint64_t shape[MAX_DIMENSIONS];
    size_t dimensions = parse_unsigned_list(before_shape + 1, 'x', shape, MAX_DIMENSIONS);
    if (!layout_of_shape(&spec->layout, type, shape, dimensions))
        return fail(error, HEXWAVE_BAD_INPUT, "the shape is too large");
    if (dimensions == 0 || spec->layout.size == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "a shape is one or more sizes above zero, such as 4096 or 64x128");
    return take_path(&spec->output, text, (size_t)(before_type - text), error);
}

static bool names_a_file(const char *text, size_t length)
{
    char *path = strndup(text, length);
    bool exists = path && access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* Of several colons, the divider is the one that ends the name of an existing file. */
static bool parse_inout(const char *text, struct arg_spec *spec, hexwave_error *error)
{
    const char *divider = strchr(text, ':');
    if (!divider)
        return fail(error, HEXWAVE_BAD_INPUT, "an input and an output are needed, as in inout:FILE:OUTFILE");
    size_t candidates = 0;
    for (const char *colon = divider; colon; colon = strchr(colon + 1, ':'))
        if (names_a_file(text, (size_t)(colon - text))) {
            divider = colon;
            candidates++;
        }
    if (candidates > 1)
        return fail(error, HEXWAVE_BAD_INPUT, "more than one of the colons could end the input's name");
    return take_path(&spec->input, text, (size_t)(divider - text), error) &&
           take_path(&spec->output, divider + 1, strlen(divider + 1), error);
}

static bool parse_local(const char *text, struct arg_spec *spec, hexwave_error *error)
{
    return (parse_unsigned(text, &spec->number) && spec->number > 0 && spec->number <= UINT32_MAX) ||
           fail(error, HEXWAVE_BAD_INPUT, "local: takes a size in bytes, above zero");
}

static bool parse_alias(const char *text, struct arg_spec *spec, hexwave_error *error)
{
    uint64_t numbers[2] = {0};
    if (parse_unsigned_list(text, '+', numbers, 2) == 0 || numbers[0] == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "another argument's buffer is arg:N or arg:N+BYTES, counting from 1");
    spec->number = numbers[0];
    spec->offset = numbers[1];
    return true;
}

bool arg_spec_parse(const char *text, struct arg_spec *spec, hexwave_error *error)
{
    static const struct {
        const char *prefix;
        bool (*parse)(const char *text, struct arg_spec *spec, hexwave_error *error);
        enum arg_spec_kind kind;
        bool is_image;
    } forms[] = {
        {"in:", parse_input, SPEC_IN},          {"out:", parse_out, SPEC_OUT},
        {"inout:", parse_inout, SPEC_INOUT},    {"value:", parse_input, SPEC_VALUE},
        {"local:", parse_local, SPEC_LOCAL},    {"arg:", parse_alias, SPEC_ALIAS},
        {"image:", parse_input, SPEC_IN, true}, {"inout-image:", parse_inout, SPEC_INOUT, true},
    };
    *spec = (struct arg_spec){.kind = SPEC_NUMBER};
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        if (has_prefix(text, forms[i].prefix)) {
            spec->kind = forms[i].kind;
            spec->is_image = forms[i].is_image;
            return forms[i].parse(text + strlen(forms[i].prefix), spec, error);
        }
    const char *colon = strchr(text, ':');
    hexwave_type type;
    if (!colon || !plain_type_named(text, (size_t)(colon - text), &type))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "expected TYPE:VALUE, in:, out:, inout:, value:, local:, arg: or image:; the types "
                    "are " PLAIN_TYPE_NAMES);
    layout_of_shape(&spec->layout, type, NULL, 0);
    return element_parse(type, colon + 1, &spec->number, error);
}

void arg_spec_free(struct arg_spec *spec)
{
    free(spec->input);
    free(spec->output);
}
