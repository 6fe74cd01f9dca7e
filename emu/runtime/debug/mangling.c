/* The part of the Itanium C++ ABI's grammar that kernels' names use: names, templates, pointers and numbers. */
#include "emu/runtime/debug/mangling.h"

#include "emu/support/element_type.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_TYPES = 128, MAX_DEPTH = 16 };

struct mangled_type {
    hexwave_type element;
    uint8_t pointers;
    bool is_hip_vector; /* the template, whose instances are of their first argument */
};

struct type_list {
    struct mangled_type at[MAX_TYPES];
    size_t count;
};

struct parser {
    const char *at;
    struct type_list substitutions, template_arguments;
    unsigned depth;
};

static bool parse_type(struct parser *parser, struct mangled_type *type);

static bool accept(struct parser *parser, const char *token)
{
    bool is_there = has_prefix(parser->at, token);
    parser->at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool append(struct type_list *list, struct mangled_type type)
{
    if (list->count == MAX_TYPES)
        return false;
    list->at[list->count++] = type;
    return true;
}

/* After S or T: "_" is the first, and "0_" the second. */
static bool parse_reference(struct parser *parser, const struct type_list *list, int base, struct mangled_type *type)
{
    char *end = (char *)parser->at;
    size_t index = isdigit((unsigned char)*end) || isupper((unsigned char)*end) ? strtoul(end, &end, base) + 1 : 0;
    parser->at = end;
    if (!accept(parser, "_") || index >= list->count)
        return false;
    *type = list->at[index];
    return true;
}

static bool parse_identifier(struct parser *parser, struct mangled_type *type)
{
    char *start, name[32] = "";
    size_t length = isdigit((unsigned char)*parser->at) ? strtoul(parser->at, &start, 10) : 0;
    if (length == 0 || strnlen(start, length) < length)
        return false;
    if (length < sizeof name)
        memcpy(name, start, length);
    parser->at = start + length;
    *type = (struct mangled_type){hip_class_element(name), .is_hip_vector = strcmp(name, "HIP_vector_type") == 0};
    return true;
}

/* Those of a pack or of a function's type, up to their E. */
static bool skip_types(struct parser *parser)
{
    while (!accept(parser, "E"))
        if (!parse_type(parser, &(struct mangled_type){0}))
            return false;
    return true;
}

/* After I. A function's own are kept, since its parameters refer to them. */
static bool parse_template_arguments(struct parser *parser, bool of_function, struct mangled_type *type)
{
    bool is_hip_vector = type->is_hip_vector;
    *type = (struct mangled_type){0};
    if (of_function)
        parser->template_arguments.count = 0;
    for (bool is_first = true; !accept(parser, "E"); is_first = false) {
        struct mangled_type argument = {0};
        bool is_pack = accept(parser, "J"), is_literal = !is_pack && accept(parser, "L");
        if (!(is_pack ? skip_types(parser) : parse_type(parser, &argument)))
            return false;
        parser->at += is_literal ? strspn(parser->at, "n0123456789") : 0;
        if ((is_literal && !accept(parser, "E")) || (of_function && !append(&parser->template_arguments, argument)))
            return false;
        if (is_first && is_hip_vector)
            *type = argument;
    }
    return true;
}

/* Each prefix can be referred to later, and so can the whole unless it is a function's or itself a reference. */
static bool parse_name(struct parser *parser, bool of_function, struct mangled_type *type, bool *is_template)
{
    bool is_nested = accept(parser, "N"), is_new = false;
    *type = (struct mangled_type){0};
    do {
        if (is_new && !append(&parser->substitutions, *type))
            return false;
        *is_template = accept(parser, "I");
        if (!*is_template && !accept(parser, "St")) /* std::, or else static */
            accept(parser, "L");
        is_new = *is_template || !accept(parser, "S");
        if (!(*is_template ? parse_template_arguments(parser, of_function, type)
              : is_new     ? parse_identifier(parser, type)
                           : parse_reference(parser, &parser->substitutions, 36, type)))
            return false;
    } while (is_nested ? !accept(parser, "E") : !*is_template && *parser->at == 'I');
    return of_function || !is_new || append(&parser->substitutions, *type);
}

static bool parse_number_type(struct parser *parser, struct mangled_type *type)
{
    static const char *const codes[][2] = {
        {"v", ""},    {"b", "bool"}, {"c", "i8"},  {"a", "i8"},   {"h", "u8"},      {"s", "i16"},
        {"t", "u16"}, {"i", "i32"},  {"j", "u32"}, {"l", "i64"},  {"m", "u64"},     {"x", "i64"},
        {"y", "u64"}, {"f", "f32"},  {"d", "f64"}, {"Dh", "f16"}, {"DF16_", "f16"}, {"DF16b", "bf16"},
    };
    for (size_t i = 0; i < ARRAY_LEN(codes); i++)
        if (accept(parser, codes[i][0])) {
            *type = (struct mangled_type){type_named(codes[i][1])};
            return true;
        }
    return false;
}

static bool parse_compound_type(struct parser *parser, struct mangled_type *type)
{
    if (accept(parser, "F")) {
        *type = (struct mangled_type){0};
        return skip_types(parser) && append(&parser->substitutions, *type);
    }
    size_t qualifiers = strspn(parser->at, "rVK");
    bool is_pointer = qualifiers == 0 && (accept(parser, "P") || accept(parser, "R"));
    bool is_array = qualifiers == 0 && !is_pointer && (accept(parser, "Dv") || accept(parser, "A"));
    if (qualifiers == 0 && !is_pointer && !is_array) {
        if (!accept(parser, "T"))
            return parse_name(parser, false, type, &(bool){false});
        return parse_reference(parser, &parser->template_arguments, 10, type) && append(&parser->substitutions, *type);
    }
    parser->at += is_array ? strspn(parser->at, "0123456789") : qualifiers;
    if ((is_array && !accept(parser, "_")) || !parse_type(parser, type))
        return false;
    type->pointers += is_pointer;
    return append(&parser->substitutions, *type);
}

static bool parse_type(struct parser *parser, struct mangled_type *type)
{
    parser->depth++;
    bool parsed = parser->depth < MAX_DEPTH && (parse_number_type(parser, type) || parse_compound_type(parser, type));
    parser->depth--;
    return parsed;
}

void take_mangled_types(const char *symbol, hexwave_parameter *parameters, size_t count)
{
    struct parser parser = {symbol};
    struct type_list types = {0};
    struct mangled_type type;
    bool is_template;
    if (!accept(&parser, "_Z") || !parse_name(&parser, true, &type, &is_template) ||
        (is_template && !accept(&parser, "v"))) /* a template states its result */
        return;
    bool is_understood = true;
    while (is_understood && *parser.at && *parser.at != '.')
        is_understood = parse_type(&parser, &type) && append(&types, type);
    if (is_understood ? types.count != count : types.count > count)
        return;
    for (size_t i = 0; i < types.count; i++)
        if (types.at[i].pointers == (parameters[i].kind == HEXWAVE_PARAMETER_POINTER))
            parameters[i].element = types.at[i].element;
}
