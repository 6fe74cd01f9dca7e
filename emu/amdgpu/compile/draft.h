/* Choosing what of a function to compile, by what one thread's interpreter has seen, and writing that as C. */
#pragma once

#include "emu/amdgpu/compile/host_back_end.h"

struct draft_request {
    const struct gang *gang;
    const struct host_back_end *host;
    uint64_t start, size; /* of the function */
    bool takes_all;       /* even what has not run */
};

struct draft {
    char *text;   /* to be freed; NULL if there is nothing to compile, or no memory */
    double share; /* of the instructions that were interpreted, those that it covers */
    double compile_seconds;
};

struct draft draft_unit(const struct draft_request *request);

/* An estimate. An instruction makes one statement or a few. */
double seconds_to_compile(size_t statements);
