/* HIP 6 exports the run-time compiler from libamdhip64 as well as from libhiprtc. There is none here, but a preloaded
 * library must not hide the one that a program has loaded. */
#include "bindings/hip/runtime.h"
#include "emu/support/text.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { HIPRTC_ERROR_INTERNAL_ERROR = 11 };

/* No call has more parameters, and each is an integer or a pointer. */
#define PARAMETERS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h
typedef intptr_t hiprtc_call(PARAMETERS);

static int note_libhiprtc(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    const char *file = basename(object->dlpi_name);
    if (!has_prefix(file, "libhiprtc") || strstr(file, "builtins"))
        return false;
    *(const char **)path = object->dlpi_name;
    return true;
}

static hiprtc_call *find_call(const char *name)
{
    const char *path;
    void *library = dl_iterate_phdr(note_libhiprtc, (void *)&path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    hiprtc_call *call = library ? (hiprtc_call *)dlsym(library, name) : NULL;
    if (!call)
        refuse(0, "%s is not supported; link AMD's libhiprtc, or compile the kernel beforehand", name);
    return call;
}

#define FORWARD(name, failure)                                            \
    EXPORT intptr_t name(PARAMETERS)                                      \
    {                                                                     \
        hiprtc_call *call = find_call(#name);                             \
        return call ? call(a, b, c, d, e, f, g, h) : (intptr_t)(failure); \
    }

FORWARD(hiprtcGetErrorString, "HIPRTC_ERROR_INTERNAL_ERROR")
FORWARD(hiprtcAddNameExpression, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcCompileProgram, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcCreateProgram, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcDestroyProgram, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetBitcode, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetBitcodeSize, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetCode, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetCodeSize, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetLoweredName, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetProgramLog, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcGetProgramLogSize, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcLinkAddData, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcLinkAddFile, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcLinkComplete, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcLinkCreate, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcLinkDestroy, HIPRTC_ERROR_INTERNAL_ERROR)
FORWARD(hiprtcVersion, HIPRTC_ERROR_INTERNAL_ERROR)
