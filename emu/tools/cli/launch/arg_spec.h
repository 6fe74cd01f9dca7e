/* The syntax of an argument: i32:-5, in:FILE, out:FILE:TYPE:SHAPE and so on. */
#pragma once

#include "emu/tools/cli/arrays/ndarray.h"

enum arg_spec_kind { SPEC_NUMBER, SPEC_IN, SPEC_OUT, SPEC_INOUT, SPEC_VALUE, SPEC_LOCAL, SPEC_ALIAS };

struct arg_spec {
    enum arg_spec_kind kind;
    bool is_image;
    char *input, *output;         /* paths */
    struct ndarray_layout layout; /* of a number or an `out` buffer */
    uint64_t number; /* a number's bits, the bytes of `local`, or the argument that an alias names, from 1 */
    uint64_t offset; /* of an alias */
};

/* The spec is to be freed whether or not this succeeds. */
bool arg_spec_parse(const char *text, struct arg_spec *spec, hexwave_error *error);
void arg_spec_free(struct arg_spec *spec);
