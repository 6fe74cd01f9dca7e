/* Cases and answers as JSON. docs/fuzzing.md defines the form. */
#pragma once

#include "emu/tools/fuzz/case.h"

#include <hexwave/fuzz.h>
#include <jansson.h>

/* A request states the lowest version that can express it, so that a peer of version 1 reads all but block cases and
 * those in wave64. */
enum { FUZZ_FIRST_VERSION = 1, FUZZ_SECOND_VERSION = 2 };

/* These give NULL if memory runs out. An answer's state is left out unless its status is HEXWAVE_OK. */
json_t *fuzz_write_request(const struct fuzz_case *test);
json_t *fuzz_write_answer(const struct fuzz_case *answer);
/* The disassembly, as a string. */
json_t *fuzz_write_listing(const struct fuzz_case *test);
/* The object on one line, with a newline, to be freed. Releases the object, which may be NULL. */
char *fuzz_write_line(json_t *object);

json_t *fuzz_read_object(const char *text, size_t size, hexwave_error *error);
/* The kind of machine that a request is for. Its target and wave size may arrive with defaults. */
bool fuzz_read_shape(const json_t *request, struct fuzz_shape *shape, hexwave_error *error);
bool fuzz_read_request(const json_t *request, struct fuzz_case *test, hexwave_error *error);
/* Lays the answer's status and locations over what `answer` holds. */
bool fuzz_read_answer(const json_t *object, struct fuzz_case *answer, hexwave_error *error);
