#include "emu/tools/cli/launch/launch.h"

#include "emu/support/error.h"
#include "emu/support/sink.h"
#include "semantics/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 4096 };

void launch_add_options(struct syntax *syntax, struct launch_options *options)
{
    hexwave_launch *config = &options->config;
    const struct option_row rows[] = {
        {"kernel", "NAME", "the kernel or function; needless where there is only one", .text = &options->load.kernel},
        {"grid", "X[,Y[,Z]]", "workgroups; default 1", .sizes = config->grid},
        {"global-size", "X[,Y[,Z]]", "work-items, as in OpenCL, in place of --grid", .sizes = config->global_size},
        {"block", "X[,Y[,Z]]", "work-items in a workgroup", .sizes = config->block},
        {"cluster", "X[,Y[,Z]]", "gfx1250: workgroups in a cluster", .sizes = config->cluster},
        {"lds", "BYTES", "dynamic shared memory", .number = &options->lds_bytes, .most = UINT32_MAX},
        {"arg", "SPEC", "the next argument", .list = &options->arguments},
        {"global", "NAME=SPEC", "binds a global or undefined variable to a buffer", .list = &options->globals},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
    limits_add_options(syntax, &options->load, config);
    load_add_options(syntax, &options->load);
}

void launch_options_free(struct launch_options *options)
{
    string_list_free(&options->load.compiler_flags);
    string_list_free(&options->arguments);
    string_list_free(&options->globals);
}

static bool open_arguments(struct cli_launch *launch, const struct string_list *texts, hexwave_error *error)
{
    for (size_t i = 0; i < texts->count; i++) {
        char role[32];
        snprintf(role, sizeof role, "argument %zu", i + 1);
        if (!arg_open(&launch->args[i], launch->loaded.device, role, texts->items[i], launch->args, i, error))
            return false;
        launch->arguments[i] = launch->args[i].argument;
    }
    return true;
}

static bool open_global(struct cli_launch *launch, size_t index, const char *text, hexwave_error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return fail(error, HEXWAVE_BAD_INPUT, "--global takes NAME=SPEC, not '%s'", text);
    hexwave_global *global = &launch->globals[index];
    global->name = strndup(text, (size_t)(equals - text));
    if (!global->name)
        return fail_no_memory(error);
    for (size_t i = 0; i < index; i++)
        if (strcmp(launch->globals[i].name, global->name) == 0)
            return fail(error, HEXWAVE_BAD_INPUT, "--global %s is given twice", global->name);

    char role[256];
    snprintf(role, sizeof role, "global %s", global->name);
    struct arg *arg = &launch->args[launch->config.argument_count + index];
    if (!arg_open(arg, launch->loaded.device, role, equals + 1, NULL, 0, error))
        return false;
    global->buffer = arg->buffer;
    global->type = arg->argument.type;
    return (global->buffer && !arg->spec.is_image) ||
           fail(error, HEXWAVE_BAD_INPUT, "%s: a global takes in:, out: or inout:", arg->label);
}

static bool check_options_apply(const struct cli_launch *launch, char **operands, hexwave_error *error)
{
    const hexwave_launch *config = &launch->config;
    bool is_program = hexwave_module_is_program(launch->loaded.module) && !config->kernel;
    if (is_program && config->argument_count > 0)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is a program: its arguments follow --, and --arg needs --kernel",
                    operands[0]);
    if (config->grid[0] && config->global_size[0])
        return fail(error, HEXWAVE_BAD_INPUT, "give --grid or --global-size, not both");
    return true;
}

bool launch_open(struct cli_launch *launch, const struct launch_options *options, char **operands, hexwave_error *error)
{
    *launch = (struct cli_launch){.config = options->config};
    size_t argument_count = options->arguments.count, global_count = options->globals.count;
    if (!operands[0])
        return fail(error, HEXWAVE_BAD_INPUT, "no file to run; see --help");
    if (argument_count + global_count > MAX_ARGUMENTS)
        return fail(error, HEXWAVE_BAD_INPUT, "more than the limit of %d arguments and globals", MAX_ARGUMENTS);
    if (!loaded_open(&launch->loaded, &options->load, operands[0], error))
        return false;

    launch->args = calloc(argument_count + global_count + 1, sizeof *launch->args);
    launch->arguments = calloc(argument_count + 1, sizeof *launch->arguments);
    launch->globals = calloc(global_count + 1, sizeof *launch->globals);
    if (!launch->args || !launch->arguments || !launch->globals)
        return fail_no_memory(error);
    launch->arg_count = argument_count + global_count;

    hexwave_launch *config = &launch->config;
    config->kernel = options->load.kernel;
    config->lds_bytes = options->lds_bytes;
    config->arguments = launch->arguments;
    config->argument_count = argument_count;
    config->globals = launch->globals;
    config->global_count = global_count;
    config->argv = (const char *const *)operands;
    config->environment = (const char *const *)environ;
    config->output = standard_streams;
    if (!check_options_apply(launch, operands, error) || !open_arguments(launch, &options->arguments, error))
        return false;
    for (size_t i = 0; i < global_count; i++)
        if (!open_global(launch, i, options->globals.items[i], error))
            return false;
    return true;
}

void launch_close(struct cli_launch *launch)
{
    for (size_t i = 0; i < launch->config.global_count; i++)
        free((void *)launch->globals[i].name);
    for (size_t i = 0; i < launch->arg_count; i++)
        arg_close(&launch->args[i]);
    free(launch->args);
    free(launch->arguments);
    free(launch->globals);
    loaded_close(&launch->loaded);
}
