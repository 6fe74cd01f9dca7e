#include "emu/tools/cli/installation.h"

#include "emu/support/error.h"
#include "emu/support/file.h"
#include "semantics/bits.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

bool find_command_folder(char folder[PATH_MAX], hexwave_error *error)
{
    if (!realpath("/proc/self/exe", folder))
        return fail_reading(error, "/proc/self/exe", errno);
    *strrchr(folder, '/') = '\0';
    return true;
}

/* lib lies beside the command in a build folder, and one level up once installed. */
bool find_installed(const char *name, char folder[PATH_MAX], hexwave_error *error)
{
    static const char *const places[] = {"lib/hexwave", "../lib/hexwave"};
    char start[PATH_MAX], candidate[2 * PATH_MAX];
    if (!find_command_folder(start, error))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        snprintf(candidate, sizeof candidate, "%s/%s/%s", start, places[i], name);
        if (realpath(candidate, folder))
            return !strpbrk(folder, ":;") ||
                   fail(error, HEXWAVE_BAD_INPUT, "the loader cannot use %s: its name has a : or ;", folder);
    }
    return fail(error, HEXWAVE_BAD_INPUT, "lib/hexwave/%s is missing from hexwave's installation", name);
}
