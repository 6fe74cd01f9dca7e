/* The calls of unsupported.txt and declined.txt. */
#include "bindings/hip/runtime.h"

static hipError_t unsupported(const char *name)
{
    return note(refuse(hipErrorNotSupported, "%s is not supported by hexwave's own HIP runtime\n  " TRY_HSA, name));
}

static hipError_t declined(const char *name)
{
    return note(explain(hipErrorNotSupported, "%s is not supported", name));
}

#define CALL(list, name) \
    EXPORT hipError_t name(void) { return list(#name); }
#include "bindings/hip/declined_calls.h"
#include "bindings/hip/unsupported_calls.h"

/* These two name the calls in a trace, and hipRegisterTracerCallback is unsupported. */
EXPORT const char *hipApiName(void) { return "unknown"; }
SAME_AS(hipApiName, hipGetCmdName);
