#include "emu/tools/cli/launch/expect.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <stdlib.h>

struct expectation {
    const struct arg *arg;
    const char *path;
    struct ndarray wanted;
};

void expectations_add_options(struct syntax *syntax, struct expectations *expectations)
{
    const struct option_row rows[] = {
        {"expect", "OUTFILE=WANT", "compares an output with the file WANT; a mismatch gives status 1",
         .list = &expectations->texts},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
    tolerance_add_options(syntax, &expectations->tolerance);
}

static bool writes_to(const struct arg *arg, const char *text, size_t length)
{
    char *path = arg->spec.output ? strndup(text, length) : NULL;
    struct output named = {0};
    hexwave_error ignored;
    bool same = path && (strcmp(path, arg->spec.output) == 0 ||
                         (output_prepare(&named, path, &ignored) && output_is_same_file(&named, &arg->output)));
    output_free(&named);
    free(path);
    return same;
}

/* Either name may hold an equals sign: the divider is the one that ends the name of an output. */
static bool open_expectation(struct expectation *expectation, const char *text, const struct cli_launch *launch,
                             hexwave_error *error)
{
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '='))
        for (size_t i = 0; i < launch->arg_count; i++)
            if (writes_to(&launch->args[i], text, (size_t)(equals - text))) {
                expectation->arg = &launch->args[i];
                expectation->path = equals + 1;
                return ndarray_open(expectation->path, &expectation->wanted, error);
            }
    return fail(error, HEXWAVE_BAD_INPUT,
                "--expect takes OUTFILE=WANT, where an out: or inout: writes OUTFILE; not '%s'", text);
}

static struct compared got_by(const struct expectation *expectation)
{
    const struct arg *arg = expectation->arg;
    return (struct compared){arg->spec.output, arg_layout(arg), hexwave_buffer_data(arg->buffer)};
}

static struct compared wanted_by(const struct expectation *expectation)
{
    return (struct compared){expectation->path, &expectation->wanted.layout, expectation->wanted.data};
}

bool expectations_open(struct expectations *expectations, const struct cli_launch *launch, hexwave_error *error)
{
    expectations->all = calloc(expectations->texts.count + 1, sizeof *expectations->all);
    if (!expectations->all)
        return fail_no_memory(error);
    for (size_t i = 0; i < expectations->texts.count; i++)
        if (!open_expectation(&expectations->all[i], expectations->texts.items[i], launch, error) ||
            !check_comparable(got_by(&expectations->all[i]), wanted_by(&expectations->all[i]), expectations->tolerance,
                              error))
            return false;
    return expectations->texts.count > 0 || !is_tolerant(expectations->tolerance) ||
           fail(error, HEXWAVE_BAD_INPUT, "--rtol, --atol and --ulps need --expect: without it, nothing is compared");
}

const char *expectation_path(const struct expectations *expectations, size_t index)
{
    return expectations->all[index].path;
}

bool expectations_check(const struct expectations *expectations, hexwave_error *error)
{
    bool met = true;
    for (size_t i = 0; i < expectations->texts.count; i++) {
        const struct expectation *expectation = &expectations->all[i];
        hexwave_error mismatch;
        if (compare_arrays(got_by(expectation), wanted_by(expectation), expectations->tolerance, &mismatch))
            continue;
        if (met)
            *error = mismatch;
        else
            error_add(error, "\n%s", mismatch.message);
        met = false;
    }
    return met;
}

void expectations_free(struct expectations *expectations)
{
    for (size_t i = 0; expectations->all && i < expectations->texts.count; i++)
        ndarray_close(&expectations->all[i].wanted);
    free(expectations->all);
    string_list_free(&expectations->texts);
}
