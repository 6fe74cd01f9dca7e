#include "emu/tools/cli/job.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 4096 };

void job_add_options(struct syntax *syntax, struct job_options *options)
{
    hexwave_launch *launch = &options->launch;
    const struct option_row rows[] = {
        {"kernel", "NAME", "the kernel or function; needless where there is only one", .text = &options->source.kernel},
        {"grid", "X[,Y[,Z]]", "workgroups; default 1", .sizes = launch->grid},
        {"global-size", "X[,Y[,Z]]", "work-items, as in OpenCL, in place of --grid", .sizes = launch->global_size},
        {"block", "X[,Y[,Z]]", "work-items in a workgroup", .sizes = launch->block},
        {"cluster", "X[,Y[,Z]]", "gfx1250: workgroups in a cluster", .sizes = launch->cluster},
        {"lds", "BYTES", "dynamic shared memory", .number = &options->lds_bytes, .most = UINT32_MAX},
        {"arg", "SPEC", "the next argument", .list = &options->arguments},
        {"global", "NAME=SPEC", "binds a global or undefined variable to a buffer", .list = &options->globals},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
    add_launch_options(syntax, &options->source, launch);
    source_add_options(syntax, &options->source);
}

void job_options_free(struct job_options *options)
{
    text_list_free(&options->source.compiler_flags);
    text_list_free(&options->arguments);
    text_list_free(&options->globals);
}

static bool bind_arguments(struct job *job, const struct text_list *texts, hexwave_error *error)
{
    for (size_t i = 0; i < texts->count; i++) {
        char role[32];
        snprintf(role, sizeof role, "argument %zu", i + 1);
        if (!binding_open(&job->bindings[i], job->source.device, role, texts->texts[i], job->bindings, i, error))
            return false;
        job->arguments[i] = job->bindings[i].argument;
    }
    return true;
}

static bool bind_global(struct job *job, size_t index, const char *text, hexwave_error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return fail(error, HEXWAVE_BAD_INPUT, "--global takes NAME=SPEC, not '%s'", text);
    hexwave_global *global = &job->globals[index];
    global->name = strndup(text, (size_t)(equals - text));
    if (!global->name)
        return fail_no_memory(error);
    for (size_t i = 0; i < index; i++)
        if (strcmp(job->globals[i].name, global->name) == 0)
            return fail(error, HEXWAVE_BAD_INPUT, "--global %s is given twice", global->name);

    char role[256];
    snprintf(role, sizeof role, "global %s", global->name);
    struct binding *binding = &job->bindings[job->launch.argument_count + index];
    if (!binding_open(binding, job->source.device, role, equals + 1, NULL, 0, error))
        return false;
    global->buffer = binding->buffer;
    global->type = binding->argument.type;
    return (global->buffer && !binding->spec.is_image) ||
           fail(error, HEXWAVE_BAD_INPUT, "%s: a global takes in:, out: or inout:", binding->label);
}

static bool check_options_apply(const struct job *job, char **words, hexwave_error *error)
{
    const hexwave_launch *launch = &job->launch;
    bool is_program = hexwave_module_is_program(job->source.module) && !launch->kernel;
    if (is_program && launch->argument_count > 0)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is a program: its arguments follow --, and --arg needs --kernel",
                    words[0]);
    if (launch->grid[0] && launch->global_size[0])
        return fail(error, HEXWAVE_BAD_INPUT, "give --grid or --global-size, not both");
    return true;
}

bool job_open(struct job *job, const struct job_options *options, char **words, hexwave_error *error)
{
    *job = (struct job){.launch = options->launch};
    size_t argument_count = options->arguments.count, global_count = options->globals.count;
    if (!words[0])
        return fail(error, HEXWAVE_BAD_INPUT, "no file to run; see --help");
    if (argument_count + global_count > MAX_ARGUMENTS)
        return fail(error, HEXWAVE_BAD_INPUT, "more than the limit of %d arguments and globals", MAX_ARGUMENTS);
    if (!source_open(&job->source, &options->source, words[0], error))
        return false;

    job->bindings = calloc(argument_count + global_count + 1, sizeof *job->bindings);
    job->arguments = calloc(argument_count + 1, sizeof *job->arguments);
    job->globals = calloc(global_count + 1, sizeof *job->globals);
    if (!job->bindings || !job->arguments || !job->globals)
        return fail_no_memory(error);
    job->binding_count = argument_count + global_count;

    hexwave_launch *launch = &job->launch;
    launch->kernel = options->source.kernel;
    launch->lds_bytes = options->lds_bytes;
    launch->arguments = job->arguments;
    launch->argument_count = argument_count;
    launch->globals = job->globals;
    launch->global_count = global_count;
    launch->argv = (const char *const *)words;
    launch->environment = (const char *const *)environ;
    launch->output = standard_streams;
    if (!check_options_apply(job, words, error) || !bind_arguments(job, &options->arguments, error))
        return false;
    for (size_t i = 0; i < global_count; i++)
        if (!bind_global(job, i, options->globals.texts[i], error))
            return false;
    return true;
}

void job_close(struct job *job)
{
    for (size_t i = 0; i < job->launch.global_count; i++)
        free((void *)job->globals[i].name);
    for (size_t i = 0; i < job->binding_count; i++)
        binding_close(&job->bindings[i]);
    free(job->bindings);
    free(job->arguments);
    free(job->globals);
    source_close(&job->source);
}
