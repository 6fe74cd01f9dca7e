#include "emu/tools/cli/expect.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <stdlib.h>

struct expectation {
    const struct binding *binding;
    const char *path;
    struct array wanted;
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

static bool writes_to(const struct binding *binding, const char *text, size_t length)
{
    char *path = binding->spec.output ? strndup(text, length) : NULL;
    struct output named = {0};
    hexwave_error ignored;
    bool same = path && (strcmp(path, binding->spec.output) == 0 ||
                         (output_prepare(&named, path, &ignored) && output_is_same_file(&named, &binding->output)));
    output_free(&named);
    free(path);
    return same;
}

/* Either name may hold an equals sign: the divider is the one that ends the name of an output. */
static bool open_expectation(struct expectation *expectation, const char *text, const struct job *job,
                             hexwave_error *error)
{
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '='))
        for (size_t i = 0; i < job->binding_count; i++)
            if (writes_to(&job->bindings[i], text, (size_t)(equals - text))) {
                expectation->binding = &job->bindings[i];
                expectation->path = equals + 1;
                return array_open(expectation->path, &expectation->wanted, error);
            }
    return fail(error, HEXWAVE_BAD_INPUT,
                "--expect takes OUTFILE=WANT, where an out: or inout: writes OUTFILE; not '%s'", text);
}

static struct compared got_by(const struct expectation *expectation)
{
    const struct binding *binding = expectation->binding;
    return (struct compared){binding->spec.output, binding_layout(binding), hexwave_buffer_data(binding->buffer)};
}

static struct compared wanted_by(const struct expectation *expectation)
{
    return (struct compared){expectation->path, &expectation->wanted.layout, expectation->wanted.data};
}

bool expectations_open(struct expectations *expectations, const struct job *job, hexwave_error *error)
{
    expectations->all = calloc(expectations->texts.count + 1, sizeof *expectations->all);
    if (!expectations->all)
        return fail_no_memory(error);
    for (size_t i = 0; i < expectations->texts.count; i++)
        if (!open_expectation(&expectations->all[i], expectations->texts.texts[i], job, error) ||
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
        array_close(&expectations->all[i].wanted);
    free(expectations->all);
    text_list_free(&expectations->texts);
}
