/* The library itself: its version, its entry points by name, and the helpers that AMD's exports beside the API. */
#include "bindings/hip/runtime.h"
#include "emu/support/exec_shm.h"

#include <dlfcn.h>
#include <string.h>

enum { HIP_VERSION = 70100000 };
enum { SYMBOL_FOUND, SYMBOL_NOT_FOUND, hipEnablePerThreadDefaultStream = 2 };

EXPORT hipError_t hipRuntimeGetVersion(int *version) { return answer(version, HIP_VERSION); }
SAME_AS(hipRuntimeGetVersion, hipDriverGetVersion);

EXPORT const char *amd_dbgapi_get_build_name(void) { return "hexwave"; }
EXPORT const char *amd_dbgapi_get_git_hash(void) { return hexwave_version(); }
EXPORT size_t amd_dbgapi_get_build_id(void) { return HIP_VERSION; }

/* `version` is 100 times the major plus the minor. From HIP 6 on, two names stand for calls with a newer layout. */
EXPORT hipError_t hipGetProcAddress(const char *name, void **address, int version, uint64_t flags, int *status)
{
    if (!name || !address || flags > hipEnablePerThreadDefaultStream)
        return note(hipErrorInvalidValue);
    if (version >= 600 && strcmp(name, "hipGetDeviceProperties") == 0)
        name = "hipGetDevicePropertiesR0600";
    else if (version >= 600 && strcmp(name, "hipChooseDevice") == 0)
        name = "hipChooseDeviceR0600";
    void *self = dlopen(HIP_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    *address = self ? dlsym(self, name) : NULL;
    if (status)
        *status = *address ? SYMBOL_FOUND : SYMBOL_NOT_FOUND;
    return check_value(*address);
}
SAME_AS(hipGetProcAddress, hipGetProcAddress_spt);

EXPORT hipError_t hipGetDriverEntryPoint(const char *name, void **address, uint64_t flags, int *status)
{
    return hipGetProcAddress(name, address, HIP_VERSION / 10000000 * 100, flags, status);
}
SAME_AS(hipGetDriverEntryPoint, hipGetDriverEntryPoint_spt);

typedef struct {
    int x, y, z, w, kind;
} hipChannelFormatDesc;

EXPORT hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, int kind)
{
    return (hipChannelFormatDesc){x, y, z, w, kind};
}

/* Older versions of clang compile the host's half-precision conversions to calls of these. */
union half {
    uint16_t bits;
    _Float16 value;
};

EXPORT float __gnu_h2f_ieee(uint16_t bits) { return (union half){.bits = bits}.value; }
EXPORT uint16_t __gnu_f2h_ieee(float value) { return (union half){.value = (_Float16)value}.bits; }
