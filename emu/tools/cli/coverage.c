#include "emu/support/error.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/launch/load.h"

#include <jansson.h>
#include <stdio.h>

struct tally {
    size_t in_scope, out_of_scope, executed, approximate, vector, vectorised;
};

static void print_row(void *context, const hexwave_opcode *opcode)
{
    struct tally *tally = context;
    const char *state = opcode->executed ? "executed" : opcode->out_of_scope ? "out of scope" : "decoded only";
    const char *path = !opcode->vector ? "scalar" : opcode->vectorised ? "vectorised" : "lane by lane";
    if (opcode->executed)
        printf("%-44s%-10s%-14s%s\n", opcode->name, state, path, opcode->exact ? "exact" : "approximate");
    else
        printf("%-44s%s\n", opcode->name, state);

    tally->out_of_scope += opcode->out_of_scope;
    if (opcode->out_of_scope)
        return;
    tally->in_scope++;
    tally->executed += opcode->executed;
    tally->approximate += opcode->executed && !opcode->exact;
    tally->vector += opcode->vector;
    tally->vectorised += opcode->vector && opcode->vectorised;
}

static void add_object(void *list, const hexwave_opcode *opcode)
{
    json_array_append_new(list,
                          json_pack("{s:s, s:b, s:b, s:b, s:b, s:b}", "opcode", opcode->name, "vector", opcode->vector,
                                    "executed", opcode->executed, "vectorised", opcode->vectorised, "exact",
                                    opcode->exact, "out_of_scope", opcode->out_of_scope));
}

static bool visit_opcodes(const struct loaded *loaded, const struct load_options *options,
                          hexwave_opcode_visitor *visit, void *context, hexwave_error *error)
{
    if (loaded->module)
        return hexwave_module_opcodes(loaded->module, visit, context, error);
    if (!options->target)
        return fail(error, HEXWAVE_BAD_INPUT, "give a FILE, or --target; see --help");
    return hexwave_wave_opcodes(loaded->device, options->target, options->wave_size, visit, context, error);
}

static bool print_json(const struct loaded *loaded, const struct load_options *options, hexwave_error *error)
{
    json_t *list = json_array();
    bool done = visit_opcodes(loaded, options, add_object, list, error);
    if (done) {
        json_dumpf(list, stdout, JSON_INDENT(1));
        putchar('\n');
    }
    json_decref(list);
    return done;
}

static bool print_table(const struct loaded *loaded, const struct load_options *options, hexwave_error *error)
{
    struct tally tally = {0};
    if (!visit_opcodes(loaded, options, print_row, &tally, error))
        return false;
    printf("\n%zu of %zu opcodes executed (%zu approximate), and %zu more out of scope\n", tally.executed,
           tally.in_scope, tally.approximate, tally.out_of_scope);
    printf("%zu of %zu vector opcodes vectorised on %s\n", tally.vectorised, tally.vector,
           hexwave_device_host(loaded->device));
    return true;
}

bool coverage_command(char **argv, int *exit_status, hexwave_error *error)
{
    (void)exit_status;
    bool json = false;
    struct load_options options = {0};
    struct loaded loaded = {0};
    struct syntax syntax = {
        "usage: hexwave coverage --target NAME   every opcode of a target\n"
        "       hexwave coverage FILE            the opcodes that FILE uses\n",
        {{"json", NULL, "prints an array with an object for each opcode", .flag = &json}},
    };
    load_add_options(&syntax, &options);
    bool done =
        parse_options(&syntax, argv, error) && at_most_one_operand(argv, error) &&
        (argv[0] ||
         refuse_options(&syntax, OPTION_NAMES("cflag", "hvx-length", "force-hvx-length"), "without a FILE", error)) &&
        loaded_open(&loaded, &options, argv[0], error) && (json ? print_json : print_table)(&loaded, &options, error);
    loaded_close(&loaded);
    string_list_free(&options.compiler_flags);
    return done;
}
