/* Running clang. */
#pragma once

#include "emu/support/file.h"
#include "emu/support/string_list.h"
#include "emu/support/text.h"

/* Of an option whose value is joined to it or is the `next` flag. NULL if the flag is another. */
static inline const char *flag_value(const char *flag, const char *option, const char *next)
{
    const char *joined = after_prefix(flag, option);
    return joined && !*joined ? next : joined;
}

/* Runs the command so that it writes `output`, which must not exist yet. A failure gives clang's errors about `source`.
 * After a success, what clang said goes to standard error if `shows_warnings`. */
bool run_clang(const struct string_list *command, const char *source, const char *output, bool shows_warnings,
               hexwave_error *error);
