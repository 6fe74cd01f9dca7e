/* The calls of unsupported.txt and declined.txt. */
#include "bindings/hip/runtime.h"

static hipError_t unsupported(const char *name)
{
    return runtime_leave(refuse(runtime_enter(), hipErrorNotSupported,
                                "%s is not supported; have the program do without it, or run it on a GPU", name));
}

static hipError_t declined(const char *name)
{
    return note(explain(hipErrorNotSupported, "%s is not supported", name));
}

#define CALL(list, name) \
    HIP_API hipError_t name(void) { return list(#name); }
#include "bindings/hip/declined_calls.h"
#include "bindings/hip/unsupported_calls.h"

/* These two name the calls in a trace, and hipRegisterTracerCallback is unsupported. */
HIP_API const char *hipApiName(void) { return "unknown"; }
SAME_AS(hipApiName, hipGetCmdName);
