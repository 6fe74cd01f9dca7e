/* An audit library for the dynamic loader (rtld-audit(7)), which lies beside the stand-in. Preloading alone would let
 * a program reach another libamdhip64 through dlopen: by its path, or by another soname and an RPATH. */
#include "emu/cli/exec_ledger.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define AUDIT_API __attribute__((visibility("default")))

static char stand_in[PATH_MAX];

AUDIT_API unsigned la_version(unsigned version)
{
    Dl_info self;
    if (!dladdr(stand_in, &self))
        return 0;
    snprintf(stand_in, sizeof stand_in, "%.*s" RUNTIME_SONAME, (int)(basename(self.dli_fname) - self.dli_fname),
             self.dli_fname);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* Any other bare name is left until the search makes a path of it: the loader then keeps it as a name of the stand-in,
 * which it needs to check symbol versions. Wheels rename their copy to libamdhip64-HASH.so. */
AUDIT_API char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie, (void)flag;
    const char *file = basename(name);
    bool is_runtime =
        file == name ? strcmp(name, RUNTIME_SONAME) == 0 : strncmp(file, "libamdhip64", strlen("libamdhip64")) == 0;
    return is_runtime ? stand_in : (char *)name;
}
