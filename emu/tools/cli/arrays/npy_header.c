#include "emu/tools/cli/arrays/npy_header.h"

#include "emu/support/error.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 16, MAX_TYPE_CODE = 32, MAGIC_SIZE = 6 };

/* The header is a Python dictionary literal. */
struct parser {
    const char *at, *end;
    const char *complaint; /* more telling than "malformed", where there is one */
};

static bool refuse(struct parser *parser, const char *complaint)
{
    parser->complaint = complaint;
    return false;
}

static char peek(struct parser *parser)
{
    while (parser->at < parser->end && isspace((unsigned char)*parser->at))
        parser->at++;
    return parser->at < parser->end ? *parser->at : '\0';
}

static bool accept(struct parser *parser, const char *token)
{
    size_t length = strlen(token);
    if (!peek(parser) || (size_t)(parser->end - parser->at) < length || memcmp(parser->at, token, length) != 0)
        return false;
    parser->at += length;
    return true;
}

/* Keeps as much as fits. */
static bool parse_string(struct parser *parser, char text[MAX_TYPE_CODE])
{
    char quote = peek(parser);
    if (quote != '\'' && quote != '"')
        return false;
    size_t length = 0;
    for (parser->at++; parser->at < parser->end && *parser->at != quote; parser->at++) {
        if (*parser->at == '\\' && parser->at + 1 < parser->end)
            parser->at++;
        if (length + 1 < MAX_TYPE_CODE)
            text[length++] = *parser->at;
    }
    text[length] = '\0';
    return accept(parser, (char[]){quote, '\0'});
}

static bool parse_shape(struct parser *parser, uint64_t shape[MAX_DIMENSIONS], size_t *dimensions)
{
    if (!accept(parser, "("))
        return false;
    for (*dimensions = 0; isdigit((unsigned char)peek(parser));) {
        if (*dimensions == MAX_DIMENSIONS)
            return refuse(parser, "has more than 64 dimensions");
        uint64_t length = 0;
        for (; parser->at < parser->end && isdigit((unsigned char)*parser->at); parser->at++)
            if (__builtin_mul_overflow(length, 10, &length) ||
                __builtin_add_overflow(length, *parser->at - '0', &length))
                return refuse(parser, "has a shape that is too large");
        shape[(*dimensions)++] = length;
        accept(parser, "L"); /* from Python 2 */
        if (!accept(parser, ","))
            break;
    }
    return accept(parser, ")");
}

static bool multiply_by_shape(struct parser *parser, size_t *size, const uint64_t *shape, size_t dimensions)
{
    for (size_t i = 0; i < dimensions; i++)
        if (__builtin_mul_overflow(*size, shape[i], size))
            return refuse(parser, "has a shape that is too large");
    return true;
}

/* A string such as '<f4'. */
static bool parse_plain_type(struct parser *parser, char code[MAX_TYPE_CODE], size_t *size, size_t *swap_size)
{
    if (!parse_string(parser, code) || strlen(code) < 2 || !strchr("<>|=", code[0]))
        return false;
    if (!strchr("biufcSV", code[1]))
        return refuse(parser, "holds objects, text or dates, not numbers");
    char *end;
    *size = strtoul(code + 2, &end, 10);
    *swap_size = code[0] != '>' || strchr("SV", code[1]) ? 0 : code[1] == 'c' ? *size / 2 : *size;
    return *end == '\0' && *size > 0 && *size <= UINT32_MAX && (code[1] != 'c' || *size % 2 == 0);
}

/* A list of (name, type) or (name, type, shape), after its opening bracket. */
static bool parse_record_type(struct parser *parser, size_t *size, int depth)
{
    if (depth > MAX_NESTING)
        return refuse(parser, "has records nested more than 16 deep");
    for (*size = 0; accept(parser, "("); accept(parser, ",")) {
        char text[MAX_TYPE_CODE];
        size_t field_size, swap_size = 0, dimensions = 0;
        uint64_t shape[MAX_DIMENSIONS];
        if (!parse_string(parser, text) || !accept(parser, ",") ||
            !(accept(parser, "[") ? parse_record_type(parser, &field_size, depth + 1)
                                  : parse_plain_type(parser, text, &field_size, &swap_size)) ||
            (accept(parser, ",") && !parse_shape(parser, shape, &dimensions)) || !accept(parser, ")") ||
            !multiply_by_shape(parser, &field_size, shape, dimensions) ||
            __builtin_add_overflow(*size, field_size, size))
            return false;
        if (swap_size > 0)
            return refuse(parser, "has big-endian record fields; save it little-endian");
    }
    return *size > 0 && accept(parser, "]");
}

static bool parse_descr(struct parser *parser, struct ndarray_layout *layout, struct npy_storage *storage)
{
    storage->swap_size = 0;
    if (accept(parser, "[")) {
        const char *start = parser->at - 1;
        if (!parse_record_type(parser, &layout->item_size, 1))
            return false;
        if (parser->at - start >= MAX_DESCR)
            return refuse(parser, "has a record type of more than 4,095 characters");
        layout->element =
            (hexwave_type){HEXWAVE_TYPE_RECORD, layout->item_size < UINT32_MAX ? layout->item_size : UINT32_MAX};
        snprintf(layout->descr, sizeof layout->descr, "%.*s", (int)(parser->at - start), start);
        return true;
    }
    char code[MAX_TYPE_CODE];
    if (!parse_plain_type(parser, code, &layout->item_size, &storage->swap_size))
        return false;
    layout->element = hexwave_type_of_numpy(code[1], layout->item_size);
    snprintf(layout->descr, sizeof layout->descr, "'%c%s'", code[0] == '|' ? '|' : '<', code + 1);
    return true;
}

static bool parse_dictionary(struct parser *parser, struct ndarray_layout *layout, struct npy_storage *storage)
{
    bool has_descr = false, has_order = false, has_shape = false;
    if (!accept(parser, "{"))
        return false;
    for (char key[MAX_TYPE_CODE]; parse_string(parser, key) && accept(parser, ":"); accept(parser, ",")) {
        bool good = false;
        if (strcmp(key, "descr") == 0) {
            good = has_descr = parse_descr(parser, layout, storage);
        } else if (strcmp(key, "shape") == 0) {
            good = has_shape = parse_shape(parser, layout->shape, &layout->dimensions);
        } else if (strcmp(key, "fortran_order") == 0) {
            storage->fortran_order = accept(parser, "True");
            good = has_order = storage->fortran_order || accept(parser, "False");
        }
        if (!good)
            return false;
    }
    layout->size = layout->item_size;
    return has_descr && has_order && has_shape && accept(parser, "}") &&
           multiply_by_shape(parser, &layout->size, layout->shape, layout->dimensions);
}

bool has_npy_magic(struct file file)
{
    return file.size >= MAGIC_SIZE && memcmp(file.bytes, "\x93NUMPY", MAGIC_SIZE) == 0;
}

bool npy_parse_header(struct file npy, struct ndarray_layout *layout, struct npy_storage *storage, hexwave_error *error)
{
    enum { LENGTH_OFFSET = 8 };
    if (npy.size < LENGTH_OFFSET || !has_npy_magic(npy))
        return fail(error, HEXWAVE_BAD_INPUT, "%s",
                    npy.size ? "not a NumPy file; give raw bytes another suffix" : "the file is empty");
    unsigned version = npy.bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return fail(error, HEXWAVE_BAD_INPUT, "unsupported .npy version %u", version);
    size_t start = LENGTH_OFFSET + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t)), length = 0;
    if (npy.size >= start)
        memcpy(&length, npy.bytes + LENGTH_OFFSET, start - LENGTH_OFFSET);
    storage->data_offset = start + length;
    if (npy.size < storage->data_offset)
        return fail(error, HEXWAVE_BAD_INPUT, "the .npy header is truncated");

    struct parser parser = {(const char *)npy.bytes + start, (const char *)npy.bytes + storage->data_offset,
                            "has a malformed header"};
    return parse_dictionary(&parser, layout, storage) ||
           fail(error, HEXWAVE_BAD_INPUT, "the array %s", parser.complaint);
}
