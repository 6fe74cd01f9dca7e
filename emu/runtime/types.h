/* The names of number types, and which arguments a parameter's type admits. */
#pragma once

#include <hexwave/hexwave.h>

/* The element of a type as OpenCL ("float4*"), Triton ("*fp32") or its IR ("f32") spells it; none if it is no number.
 */
hexwave_type type_named(const char *name);
/* HIP's 16-bit floats are classes. None for any other name. */
hexwave_type hip_class_element(const char *name);

enum { MAX_TYPE_WORDS = 32 };

/* Fills in and returns `words`: "f32", as the command spells it. */
const char *type_words(hexwave_type type, char words[MAX_TYPE_WORDS]);

static inline bool type_is_integer(hexwave_type type)
{
    return type.kind == HEXWAVE_TYPE_SIGNED || type.kind == HEXWAVE_TYPE_UNSIGNED || type.kind == HEXWAVE_TYPE_BOOL;
}

static inline bool type_is_number(hexwave_type type)
{
    return type.kind != HEXWAVE_TYPE_NONE && type.kind != HEXWAVE_TYPE_RECORD;
}

/* Whether a number or vector of `wanted` takes a value of `given`, whose whole size is already known to be right. */
bool value_takes(hexwave_type wanted, hexwave_type given);
/* Whether a pointer to `wanted` takes an array of `given`. */
bool pointer_takes(hexwave_type wanted, hexwave_type given);
