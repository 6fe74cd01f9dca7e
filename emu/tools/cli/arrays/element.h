/* The numbers that the command can read, print and compare. They travel as their bits, zero-extended. */
#pragma once

#include "emu/support/element_type.h"

#define PLAIN_TYPE_NAMES "i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64"

/* Whether it is one of those. The rest of this file takes no other. */
bool type_is_plain(hexwave_type type);
bool plain_type_named(const char *name, size_t length, hexwave_type *type);
/* NumPy has no bfloat16, and saves that of ml_dtypes as two opaque bytes: 'V'. */
char numpy_kind(hexwave_type type);

bool element_parse(hexwave_type type, const char *text, uint64_t *bits, hexwave_error *error);
uint64_t element_at(hexwave_type type, const void *array, size_t index);
/* Exact: a long double holds every 64-bit integer on both x86-64 and AArch64. */
long double element_value(hexwave_type type, uint64_t bits);
/* The nearest float of the type, ties to even. */
uint64_t element_round(hexwave_type type, long double value);
