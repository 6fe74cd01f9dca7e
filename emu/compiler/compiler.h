/* The compiled tier's part that knows no guest. A back end hands it C; it has the system's compiler build that in a
 * child process, keeps the result on disk, and loads it. See docs/internals/compiler.md. Any thread may call these. */
#pragma once

#include "emu/runtime/limits.h"

enum compile_mode {
    COMPILE_AUTO,
    COMPILE_ALWAYS, /* what repeats, and the run waits for it */
    COMPILE_FORCED, /* for the fuzzer: the same, even for code that runs once */
};

/* A device's. A run that must be interpreted has none. */
struct compiler;

enum compile_mode compiler_mode(const struct compiler *compiler);

/* A function or variable of hexwave's that emitted code may name. The C library's and SLEEF's need no entry. */
struct unit_import {
    const char *name;
    const void *address;
};

/* What all of one back end's units share. */
struct prelude {
    const char *text;                  /* a header, with those of ours that it includes written out */
    const struct unit_import *imports; /* ends with a NULL name */
    bool has_many_constants;           /* vectors, which are better loaded than built in an integer register */
};

/* Everything that a unit's text depends on, besides this build of hexwave and the host. It is compared whole. */
struct unit_key {
    const void *bytes;
    size_t size;
};

/* Host code from one piece of C. The text follows the prelude, writes each name that it defines at file scope as
 * LOCAL(name), so that several units can share a file, and defines one constant that is not static: LOCAL(exports). */
struct unit;

/* NULL unless it is in the cache, or has been submitted and is still held. */
struct unit *compiler_find(struct compiler *compiler, const struct prelude *prelude, struct unit_key key);

/* What a back end knows of code that it might compile. */
struct prospect {
    double compile_seconds; /* its estimate */
    double spent_seconds;   /* of CPU time, in interpreting that code so far */
    double coming_seconds;  /* the same, that is known to be still to come, as for the rest of a grid */
    unsigned busy_threads;  /* that run guest code now */
};

/* Whether to submit it now. A back end asks again as the figures grow. */
bool compiler_is_worthwhile(struct compiler *compiler, const struct prospect *prospect);

/* Returns at once, and frees `text` in time. NULL if there is no memory. */
struct unit *compiler_submit(struct compiler *compiler, const struct prelude *prelude, struct unit_key key, char *text);

enum unit_state { UNIT_PENDING, UNIT_READY, UNIT_FAILED };

/* Costs one load. */
enum unit_state unit_state(const struct unit *unit);
/* The address of a ready unit's LOCAL(exports). */
const void *unit_exports(const struct unit *unit);
/* Unless the mode is COMPILE_AUTO, waits while it is pending. Fails as limits_charge does. */
bool unit_await(struct unit *unit, struct limits *limits, hexwave_error *error);
/* Once for each time that it was found or submitted, when none of its code is running. The last ends its compilation.
 */
void unit_release(struct unit *unit);
