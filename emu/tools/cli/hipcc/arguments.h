/* A command line for AMD's hipcc, made into one for clang. */
#pragma once

#include "emu/support/string_list.h"

struct hipcc_arguments {
    struct string_list for_clang;
    struct string_list targets;  /* at least one */
    struct string_list controls; /* options that define the macros that the headers of packaging/rocm read */
    const char *rocm_path;       /* may be NULL */
    bool has_input;
    bool is_for_gpu_alone;     /* by its triple, as when a build uses its HIP compiler as an assembler */
    bool has_implied_language; /* the last input got a -x that the user did not write */
};

/* `argv` starts at the first argument. If any list runs out of memory, `for_clang` says so. */
struct hipcc_arguments read_hipcc_arguments(char *const *argv);
void hipcc_arguments_free(struct hipcc_arguments *arguments);
