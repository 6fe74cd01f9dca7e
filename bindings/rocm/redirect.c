/* A dlopen that is preloaded beside the stand-in. Preloading alone would let a program open another libamdhip64, or
 * libhsa-runtime64, by its path or its other names, and look the calls up there. (LD_AUDIT could do this too, but it
 * keeps libraries with much initial-exec TLS, such as jemalloc, from loading.) */
#include "emu/support/text.h"

#include <dlfcn.h>
#include <string.h>

/* The last call must compile to a jump: the loader takes the RUNPATH and $ORIGIN from its return address. Wheels rename
 * their copy to libamdhip64-HASH.so. */
__attribute__((visibility("default"))) void *dlopen(const char *file, int mode)
{
    __typeof__(dlopen) *next = (__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen");
    bool is_runtime = file && has_prefix(basename(file), LIBRARY_NAME);
    return next(is_runtime ? LIBRARY_SONAME : file, mode);
}
