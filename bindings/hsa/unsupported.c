/* The calls of unsupported.txt and ignored.txt. */
#include "bindings/hsa/runtime.h"

static hsa_status_t unsupported(const char *name)
{
    return refuse(HSA_STATUS_ERROR, "%s is not supported; have the program do without it, or run it on a GPU", name);
}

static hsa_status_t ignored(const char *name)
{
    (void)name;
    return HSA_STATUS_SUCCESS;
}

#define CALL(list, name) \
    EXPORT hsa_status_t name(void) { return list(#name); }
#include "bindings/hsa/ignored_calls.h"
#include "bindings/hsa/unsupported_calls.h"
