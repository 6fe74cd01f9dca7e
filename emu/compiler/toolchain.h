/* Which C compiler there is, and how it is run. */
#pragma once

#include "emu/support/string_list.h"
#include "semantics/host/kind.h"

#include <hexwave/hexwave.h>

struct toolchain {
    struct string_list command; /* reads C from its input; lacks only the output's name */
    struct string_list prlimit; /* the path of that program, which sets the limits */
    struct string_list environment;
    const char *constants_flag; /* for a prelude that has many; may be NULL */
    char *identity;             /* the command, the compiler's file and this build of hexwave */
    char *temporary;            /* the folder for temporary files */
    char *dump;                 /* $HEXWAVE_COMPILE_DUMP, or NULL */
    unsigned seconds;           /* the limit on CPU time */
};

/* Runs nothing. Whether or not it fails, the toolchain must be freed. */
bool toolchain_find(struct toolchain *toolchain, enum host host, hexwave_error *error);
void toolchain_free(struct toolchain *toolchain);
