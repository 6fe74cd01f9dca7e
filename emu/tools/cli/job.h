/* A launch as the command line describes it, for every command that runs a user's code. */
#pragma once

#include "emu/tools/cli/binding.h"
#include "emu/tools/cli/source.h"

/* Start from {0}. */
struct job_options {
    struct source_options source;
    struct text_list arguments, globals;
    uint64_t lds_bytes;
    hexwave_launch launch; /* the members that an option sets directly */
};

void job_add_options(struct syntax *syntax, struct job_options *options);
void job_options_free(struct job_options *options);

struct job {
    struct source source;
    struct binding *bindings; /* the arguments, then the globals */
    size_t binding_count;
    hexwave_argument *arguments;
    hexwave_global *globals;
    hexwave_launch launch;
};

/* `words` is FILE, a program's own arguments, then NULL. The job is to be closed whether or not this succeeds. */
bool job_open(struct job *job, const struct job_options *options, char **words, hexwave_error *error);
void job_close(struct job *job);
