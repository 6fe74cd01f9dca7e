/* Table-driven command-line options, with the help text made from the same table. */
#pragma once

#include "emu/support/string_list.h"

#include <hexwave/hexwave.h>

/* One option. Exactly one of the pointers is set, and says what kind of value it takes. */
struct option_row {
    const char *name, *placeholder, *help;
    bool *flag;
    const char **text;
    struct string_list *list; /* may be given many times */
    uint64_t *number;         /* from `least` to `most`; a `most` of 0 is no limit */
    double *real;             /* finite and not negative */
    uint32_t *sizes;          /* X[,Y[,Z]], each at least 1 */
    uint64_t least, most;
};

static inline struct option_row wave_size_option(const char *help, uint64_t *lanes)
{
    return (struct option_row){"wave-size", "32|64", help, .number = lanes, .least = 32, .most = 64};
}

enum { MAX_OPTIONS = 48 };

/* `rows` ends at the first without a name, or when full. */
struct syntax {
    const char *usage; /* the lines above the options in the help */
    struct option_row rows[MAX_OPTIONS];
    bool options_come_first; /* whatever follows the first operand is not ours */
    bool is_given[MAX_OPTIONS];
};

/* Appends rows that several commands share. */
void syntax_add(struct syntax *syntax, const struct option_row *rows, size_t count);

/* Sets the options and moves the operands to the front of argv, ending them with NULL. Prints the help and exits if
 * asked to. argv[0] is the command's name. */
bool parse_options(struct syntax *syntax, char **argv, hexwave_error *error);

/* Fails if any of the named options was given: "--NAME has no effect REASON". `names` ends in NULL. */
bool refuse_options(const struct syntax *syntax, const char *const *names, const char *reason, hexwave_error *error);
#define OPTION_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* For a command that takes a single FILE. */
bool at_most_one_operand(char **operands, hexwave_error *error);
