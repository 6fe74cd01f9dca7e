#include "emu/tools/cli/options.h"

#include "emu/support/error.h"
#include "emu/tools/cli/numbers.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, FIRST_ROW = 256 };

static size_t row_count(const struct syntax *syntax)
{
    size_t count = 0;
    while (count < MAX_OPTIONS && syntax->rows[count].name)
        count++;
    return count;
}

void syntax_add(struct syntax *syntax, const struct option_row *rows, size_t count)
{
    for (size_t at = row_count(syntax); count > 0 && at < MAX_OPTIONS; count--)
        syntax->rows[at++] = *rows++;
}

static void print_help(const struct syntax *syntax)
{
    printf("%s\n", syntax->usage);
    for (size_t i = 0; i < row_count(syntax); i++) {
        const struct option_row *row = &syntax->rows[i];
        int width = printf("  --%s %s", row->name, row->placeholder ? row->placeholder : "");
        printf("%*s%s\n", width < 28 ? 28 - width : 1, "", row->help);
    }
}

static bool parse_sizes(const char *text, uint32_t *sizes)
{
    uint64_t values[3] = {1, 1, 1};
    bool good = parse_unsigned_list(text, ',', values, 3) > 0;
    for (int axis = 0; axis < 3; axis++) {
        good &= values[axis] >= 1 && values[axis] <= UINT32_MAX;
        sizes[axis] = values[axis];
    }
    return good;
}

static bool apply(const struct option_row *row, const char *text, hexwave_error *error)
{
    uint64_t most = row->most ? row->most : UINT64_MAX;
    if (row->flag)
        *row->flag = true;
    if (row->text)
        *row->text = text;
    if (row->list) {
        string_list_add(row->list, "%s", text);
        return !row->list->out_of_memory || fail_no_memory(error);
    }
    if (row->number && !(parse_unsigned(text, row->number) && *row->number >= row->least && *row->number <= most))
        return fail(error, HEXWAVE_BAD_INPUT, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    row->name, row->least, most, text);
    if (row->real && !(parse_real(text, row->real) && isfinite(*row->real) && *row->real >= 0))
        return fail(error, HEXWAVE_BAD_INPUT, "--%s takes a number that is not negative, not '%s'", row->name, text);
    if (row->sizes && !parse_sizes(text, row->sizes))
        return fail(error, HEXWAVE_BAD_INPUT, "--%s takes X[,Y[,Z]], each from 1 to %" PRIu32 ", not '%s'", row->name,
                    UINT32_MAX, text);
    return true;
}

bool parse_options(struct syntax *syntax, char **argv, hexwave_error *error)
{
    struct option options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < row_count(syntax); i++)
        options[i + 1] = (struct option){syntax->rows[i].name, syntax->rows[i].flag ? no_argument : required_argument,
                                         NULL, FIRST_ROW + (int)i};
    int argc = 0, kept = 0;
    while (argv[argc])
        argc++;
    const char *command = argv[0];
    const char *letters = syntax->options_come_first ? "+:h" : "-:h";
    opterr = 0;
    optind = 0;
    for (int word = 1, found; (found = getopt_long(argc, argv, letters, options, NULL)) != -1; word = optind) {
        if (found == 'h') {
            print_help(syntax);
            exit(EXIT_SUCCESS);
        }
        if (found == ':')
            return fail(error, HEXWAVE_BAD_INPUT, "%s needs a value", argv[word]);
        if (found == '?')
            return fail(error, HEXWAVE_BAD_INPUT, "unknown option '%s'; see hexwave %s --help", argv[word], command);
        if (found == OPERAND)
            argv[kept++] = optarg;
        else if (apply(&syntax->rows[found - FIRST_ROW], optarg, error))
            syntax->is_given[found - FIRST_ROW] = true;
        else
            return false;
    }
    memmove((void *)&argv[kept], (void *)&argv[optind], (size_t)(argc - optind + 1) * sizeof *argv);
    return true;
}

bool refuse_options(const struct syntax *syntax, const char *const *names, const char *reason, hexwave_error *error)
{
    for (; *names; names++)
        for (size_t i = 0; i < row_count(syntax); i++)
            if (syntax->is_given[i] && strcmp(syntax->rows[i].name, *names) == 0)
                return fail(error, HEXWAVE_BAD_INPUT, "--%s has no effect %s", *names, reason);
    return true;
}

bool at_most_one_operand(char **operands, hexwave_error *error)
{
    return !operands[0] || !operands[1] ||
           fail(error, HEXWAVE_BAD_INPUT, "unexpected '%s' after '%s'", operands[1], operands[0]);
}
