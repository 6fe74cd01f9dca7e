/* --expect OUTFILE=WANT */
#pragma once

#include "emu/tools/cli/arrays/compare.h"
#include "emu/tools/cli/launch/launch.h"

/* Start from {0}. */
struct expectations {
    struct string_list texts;
    struct tolerance tolerance;
    struct expectation *all;
};

void expectations_add_options(struct syntax *syntax, struct expectations *expectations);
/* Reads the wanted arrays, and refuses any that could not be compared. */
bool expectations_open(struct expectations *expectations, const struct cli_launch *launch, hexwave_error *error);
const char *expectation_path(const struct expectations *expectations, size_t index);
/* Reports every output that differs. */
bool expectations_check(const struct expectations *expectations, hexwave_error *error);
void expectations_free(struct expectations *expectations);
