#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/options.h"

#include <errno.h>
#include <hexwave/fuzz.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_answer(void *context, int stream, const char *text, size_t size)
{
    (void)context;
    (void)stream;
    fwrite(text, 1, size, stdout);
    fflush(stdout);
}

/* Reads up to a newline, or as much as the limit. False at the end of the input. */
static bool read_line(char *line, size_t *size)
{
    int byte = EOF;
    for (*size = 0; *size < HEXWAVE_MAX_CASE_BYTES && (byte = getchar_unlocked()) != EOF && byte != '\n';)
        line[(*size)++] = (char)byte;
    line[*size] = '\0';
    return *size > 0 || byte != EOF;
}

/* A bad request gets its answer and a message, and the rest are still served. */
static bool serve(hexwave_stepper *stepper, char *line, int *exit_status, hexwave_error *error)
{
    for (size_t size = 0, number = 1; !ferror(stdout) && read_line(line, &size); number++) {
        if (size == HEXWAVE_MAX_CASE_BYTES)
            return fail(error, HEXWAVE_BAD_INPUT, "line %zu is longer than %d MiB", number,
                        HEXWAVE_MAX_CASE_BYTES >> 20);
        if (strspn(line, " \t\r") < size && !hexwave_step(stepper, line, size, (hexwave_sink){write_answer}, error)) {
            fprintf(stderr, "hexwave: line %zu: %s\n", number, error->message);
            *exit_status = error->status;
        }
    }
    return !ferror(stdin) || fail_reading(error, "standard input", errno);
}

bool step_command(char **argv, int *exit_status, hexwave_error *error)
{
    const char *host = NULL, *target = NULL;
    uint64_t wave_size = 0;
    struct syntax syntax = {
        "usage: hexwave step [OPTIONS] < REQUESTS   runs bytes on given registers, a line of JSON each way:\n"
        "  {\"target\": \"gfx1250\", \"code\": \"01050006\", \"state\": {\"v1\": \"3f800000\", \"v2\": "
        "\"40000000\"}}\n",
        {
            {"target", "NAME", "for requests that name none", .text = &target},
            wave_size_option("for requests that give none; default: 32 where the target has both", &wave_size),
            {"host", "NAME", "default: scalar, the reference", .text = &host},
        },
    };
    if (!parse_options(&syntax, argv, error))
        return false;
    if (argv[0])
        return fail(error, HEXWAVE_BAD_INPUT, "unexpected '%s'; requests come on standard input", argv[0]);
    hexwave_stepper *stepper = hexwave_stepper_create(host, target, error);
    char *line = malloc(HEXWAVE_MAX_CASE_BYTES + 1);
    bool done = stepper && hexwave_stepper_set_wave_size(stepper, wave_size, error) &&
                (line ? serve(stepper, line, exit_status, error) : fail_no_memory(error));
    free(line);
    hexwave_stepper_destroy(stepper);
    return done;
}
