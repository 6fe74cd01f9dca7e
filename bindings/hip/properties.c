#include "bindings/hip/properties.h"

#include "bindings/hip/modules.h"
#include "semantics/bits.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { NAME_SIZE = 256, NONE = -1, REGISTERS = 65536, KILOHERTZ = CLOCK_MEGAHERTZ * 1000 };

/* hipDeviceArch_t: bits 0 to 10 are atomics, doubles, votes and shuffles; 12 is the system's fence, 15 the 3D grid. */
enum { ARCHITECTURE_FLAGS = 0x7ff | 1 << 12 | 1 << 15 };

/* hipDeviceAttribute_t has two ranges. The two attributes of the host data path are pointers. */
enum { LAST_PORTABLE = 91, FIRST_AMD = 10000, LAST_AMD = 10020, HDP_MEMORY_FLUSH = 10005, HDP_REGISTER_FLUSH = 10006 };

/* hipDeviceProp_t of HIP 6 on, and of the versions before. Both start with the name. */
enum layout { R0600, R0000, LAYOUT_COUNT };
static const struct {
    size_t size, target_name;
} layouts[] = {[R0600] = {1472, 1160}, [R0000] = {792, 396}};

static const char uuid[16] = "hexwave device0";

struct property {
    int attribute;
    int offset[LAYOUT_COUNT];
    size_t size;
    uint64_t value;
};

/* Those that are not zero. The table ends at the first without a size. */
struct properties {
    struct property all[64];
};

struct gpu gpu_of(struct runtime *runtime)
{
    const hexwave_gpu *gpu = settle_target(runtime);
    const struct gpu_version version = version_of(gpu);
    return (struct gpu){version.major, version.minor, gpu->wave_size, gpu->vgprs, gpu->lds_bytes, gpu->has_clusters};
}

/* A multiprocessor is a host thread, which is sure to hold only one workgroup at a time. */
static struct properties properties_of(struct runtime *runtime)
{
    struct gpu gpu = gpu_of(runtime);
    unsigned processors = hexwave_device_threads(runtime->device);
    return (struct properties){{
        {2, {600, NONE}, 4, 2},                            /* asyncEngineCount */
        {3, {400, 388}, 4, 1},                             /* canMapHostMemory */
        {4, {684, NONE}, 4, 1},                            /* canUseHostPointerForRegisteredMem */
        {5, {348, 308}, 4, KILOHERTZ},                     /* clockRate */
        {8, {576, 360}, 4, 1},                             /* concurrentKernels */
        {9, {676, 780}, 4, 1},                             /* concurrentManagedAccess */
        {12, {384, NONE}, 4, 1},                           /* deviceOverlap */
        {14, {632, NONE}, 4, 1},                           /* globalL1CacheSupported */
        {15, {664, NONE}, 4, 1},                           /* hostNativeAtomicSupported */
        {19, {616, 340}, 4, L2_BYTES},                     /* l2CacheSize */
        {20, {636, NONE}, 4, 1},                           /* localL1CacheSupported */
        {23, {360, 328}, 4, gpu.major},                    /* major */
        {24, {652, 772}, 4, 1},                            /* managedMemory */
        {25, {712, NONE}, 4, 1},                           /* maxBlocksPerMultiProcessor */
        {26, {324, 284}, 4, MAX_BLOCK},                    /* maxThreadsDim[0] */
        {27, {328, 288}, 4, MAX_BLOCK},                    /* maxThreadsDim[1] */
        {28, {332, 292}, 4, MAX_BLOCK},                    /* maxThreadsDim[2] */
        {29, {336, 296}, 4, INT32_MAX},                    /* maxGridSize[0] */
        {30, {340, 300}, 4, UINT16_MAX},                   /* maxGridSize[1] */
        {31, {344, 304}, 4, UINT16_MAX},                   /* maxGridSize[2] */
        {56, {320, 280}, 4, MAX_BLOCK},                    /* maxThreadsPerBlock */
        {57, {624, 344}, 4, MAX_BLOCK},                    /* maxThreadsPerMultiProcessor */
        {58, {312, 712}, 8, INT32_MAX},                    /* memPitch */
        {59, {612, 316}, 4, MEMORY_BUS_BITS},              /* memoryBusWidth */
        {60, {608, 312}, 4, KILOHERTZ},                    /* memoryClockRate */
        {61, {364, 332}, 4, gpu.minor},                    /* minor */
        {63, {388, 336}, 4, processors},                   /* multiProcessorCount */
        {67, {584, 368}, 4, PCI_BUS},                      /* pciBusID */
        {70, {620, NONE}, 4, L2_BYTES},                    /* persistingL2CacheMaxSize */
        {71, {304, 272}, 4, REGISTERS},                    /* regsPerBlock */
        {72, {648, NONE}, 4, REGISTERS},                   /* regsPerMultiprocessor */
        {74, {296, 264}, 8, gpu.lds_bytes},                /* sharedMemPerBlock */
        {75, {696, NONE}, 8, gpu.lds_bytes},               /* sharedMemPerBlockOptin */
        {76, {640, NONE}, 8, gpu.lds_bytes},               /* sharedMemPerMultiprocessor */
        {78, {628, NONE}, 4, 1},                           /* streamPrioritiesSupported */
        {79, {568, NONE}, 8, PITCH_ALIGNMENT},             /* surfaceAlignment */
        {81, {368, 720}, 8, PITCH_ALIGNMENT},              /* textureAlignment */
        {82, {376, 728}, 8, PITCH_ALIGNMENT},              /* texturePitchAlignment */
        {83, {352, 320}, 8, INT32_MAX},                    /* totalConstMem */
        {84, {288, 256}, 8, total_memory()},               /* totalGlobalMem */
        {85, {604, NONE}, 4, 1},                           /* unifiedAddressing */
        {87, {308, 276}, 4, gpu.wave_size},                /* warpSize */
        {88, {744, NONE}, 4, 1},                           /* memoryPoolsSupported */
        {90, {728, NONE}, 4, 1},                           /* hostRegisterSupported */
        {10000, {1424, 352}, 4, KILOHERTZ},                /* clockInstructionRate */
        {10002, {1416, 376}, 8, gpu.lds_bytes},            /* maxSharedMemoryPerMultiProcessor */
        {10015, {NONE, NONE}, 4, processors},              /* PhysicalMultiProcessorCount */
        {10016, {NONE, NONE}, 4, 1},                       /* FineGrainSupport */
        {10017, {NONE, NONE}, 4, WALL_CLOCK_HERTZ / 1000}, /* WallClockRate */
        {10018, {NONE, NONE}, 4, 1},                       /* NumberOfXccs */
        {10019, {NONE, NONE}, 4, gpu.vgprs},               /* MaxAvailableVgprsPerThread */
        {NONE, {772, NONE}, 4, gpu.has_clusters},          /* clusterLaunch */
        {NONE, {1428, 356}, 4, ARCHITECTURE_FLAGS},        /* arch */
    }};
}

EXPORT hipError_t hipDeviceGetName(char *name, int capacity, int device)
{
    hipError_t result = check_device(device) ?: check_value(name && capacity > 0);
    if (result != hipSuccess)
        return result;
    snprintf(name, (size_t)capacity, "hexwave %s", settle_target(runtime_enter())->processor);
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipDeviceGetUuid(char *bytes, int device)
{
    hipError_t result = check_device(device) ?: check_value(bytes);
    if (result == hipSuccess)
        memcpy(bytes, uuid, sizeof uuid);
    return result;
}

static hipError_t get_properties(char *bytes, int device, enum layout layout)
{
    hipError_t result = check_value(bytes) ?: check_device(device);
    if (result != hipSuccess)
        return result;
    memset(bytes, 0, layouts[layout].size);
    hipDeviceGetName(bytes, NAME_SIZE, device);
    if (layout == R0600)
        hipDeviceGetUuid(bytes + NAME_SIZE, device);
    struct runtime *runtime = runtime_enter();
    snprintf(bytes + layouts[layout].target_name, NAME_SIZE, "%s", settle_target(runtime)->complete_target);
    struct properties properties = properties_of(runtime);
    for (const struct property *property = properties.all; property->size; property++)
        if (property->offset[layout] != NONE)
            memcpy(bytes + property->offset[layout], &property->value, property->size);
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipGetDevicePropertiesR0600(char *bytes, int device) { return get_properties(bytes, device, R0600); }
EXPORT hipError_t hipGetDevicePropertiesR0000(char *bytes, int device) { return get_properties(bytes, device, R0000); }
SAME_AS(hipGetDevicePropertiesR0000, hipGetDeviceProperties);

EXPORT hipError_t hipDeviceGetAttribute(int *value, int attribute, int device)
{
    bool exists = (attribute >= 0 && attribute <= LAST_PORTABLE) || (attribute >= FIRST_AMD && attribute <= LAST_AMD);
    hipError_t result = check_value(value) ?: check_device(device) ?: check_value(exists);
    if (result != hipSuccess)
        return result;
    memset(value, 0, attribute == HDP_MEMORY_FLUSH || attribute == HDP_REGISTER_FLUSH ? sizeof(void *) : sizeof *value);
    struct properties properties = properties_of(runtime_enter());
    for (const struct property *property = properties.all; property->size; property++)
        if (property->attribute == attribute)
            *value = property->value < INT_MAX ? (int)property->value : INT_MAX;
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipDeviceComputeCapability(int *major, int *minor, int device)
{
    struct gpu gpu = gpu_of(runtime_enter());
    runtime_leave(hipSuccess);
    return check_device(device) ?: answer(major, (int)gpu.major) ?: answer(minor, (int)gpu.minor);
}

EXPORT hipError_t hipDeviceTotalMem(size_t *total, int device)
{
    hipError_t result = check_device(device) ?: check_value(total);
    if (result == hipSuccess)
        *total = total_memory();
    return result;
}

EXPORT hipError_t hipMemGetInfo(size_t *unused, size_t *total)
{
    size_t all = total_memory(), used = runtime_enter()->device_bytes;
    if (unused)
        *unused = used < all ? all - used : 0;
    if (total)
        *total = all;
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipDeviceGetPCIBusId(char *text, int capacity, int device)
{
    return check_device(device)
               ?: check_value(text && capacity > 0 &&
                              snprintf(text, (size_t)capacity, "0000:%02x:00.0", PCI_BUS) < capacity);
}

/* The text is DOMAIN:BUS:DEVICE.FUNCTION. */
EXPORT hipError_t hipDeviceGetByPCIBusId(int *device, const char *text)
{
    static const unsigned long fields[] = {0, PCI_BUS, 0, 0};
    for (size_t i = 0; text && i < ARRAY_LEN(fields); i++) {
        char *end;
        text = strtoul(text, &end, 16) == fields[i] && end != text && *end == "::."[i] ? end + 1 : NULL;
    }
    return check_value(text) ?: answer(device, 0);
}
