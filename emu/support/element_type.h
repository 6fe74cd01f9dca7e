/* The types of numbers, and their names in each language. */
#pragma once

#include <hexwave/hexwave.h>

/* The element of a type as OpenCL ("float4*"), Triton ("*fp32") or its IR ("f32") spells it. None for no number. */
hexwave_type type_named(const char *name);
/* HIP's 16-bit floats are classes. None for any other name. */
hexwave_type hip_class_element(const char *name);
/* As the command and messages spell it: "f32". NULL if it has no name. */
const char *type_name(hexwave_type type);

static inline bool types_equal(hexwave_type a, hexwave_type b) { return a.kind == b.kind && a.size == b.size; }

static inline bool type_is_integer(hexwave_type type)
{
    return type.kind == HEXWAVE_TYPE_SIGNED || type.kind == HEXWAVE_TYPE_UNSIGNED || type.kind == HEXWAVE_TYPE_BOOL;
}

static inline bool type_is_number(hexwave_type type)
{
    return type.kind != HEXWAVE_TYPE_NONE && type.kind != HEXWAVE_TYPE_RECORD;
}
