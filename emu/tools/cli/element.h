/* The types of values and of array elements. */
#pragma once

#include <hexwave/hexwave.h>

struct element_type {
    const char *name;  /* as in an argument: "f32" */
    const char *descr; /* as in a .npy file: "<f4" */
    char kind;         /* 'i', 'u' or 'f' */
    uint8_t size;
    uint8_t fraction_bits; /* of a float */
};

#define ELEMENT_TYPE_NAMES "i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64"

/* Both give NULL if there is none. `code` is a descr without its byte order: "f4". */
const struct element_type *element_type_named(const char *name, size_t length);
const struct element_type *element_type_of_code(const char *code);

/* Elements travel as their bits, zero-extended. */
bool element_parse(const struct element_type *type, const char *text, uint64_t *bits, hexwave_error *error);
uint64_t element_at(const struct element_type *type, const void *array, size_t index);
/* Exact: a long double holds every 64-bit integer on both x86-64 and AArch64. */
long double element_value(const struct element_type *type, uint64_t bits);
/* The nearest float of the type, ties to even. */
uint64_t element_round(const struct element_type *type, long double value);
