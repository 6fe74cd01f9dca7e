/* The binary interface of HIP 6 and 7, as far as several files of this library use it. A call whose name ends in _spt
 * differs only in its default stream, and all streams are alike here. */
#pragma once

#include "bindings/hip/error_codes.h"
#include "bindings/rocm/exports.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t x, y, z;
} dim3;

/* Each is the value of a `struct handle`. */
typedef void *hipStream_t, *hipEvent_t, *hipModule_t, *hipFunction_t, *hipMemPool_t;

enum { hipMemoryTypeUnregistered, hipMemoryTypeHost, hipMemoryTypeDevice, hipMemoryTypeManaged };
enum { hipMemAttachGlobal = 1, hipMemAttachHost = 2, hipMemAttachSingle = 4 };
enum { hipCpuDeviceId = -1, hipInvalidDeviceId = -2 };
enum { hipFuncCachePreferEqual = 3, hipSharedMemBankSizeFourByte = 1, hipSharedMemBankSizeEightByte = 2 };

enum {
    hipMemcpyHostToHost,
    hipMemcpyHostToDevice,
    hipMemcpyDeviceToHost,
    hipMemcpyDeviceToDevice,
    hipMemcpyDefault,
    hipMemcpyDeviceToDeviceNoCU = 1024,
};

enum { hipMemLocationTypeDevice = 1, hipMemLocationTypeHostNumaCurrent = 4 };

typedef struct {
    int type, id;
} hipMemLocation;

typedef struct {
    char *ptr;
    size_t pitch, xsize, ysize;
} hipPitchedPtr;

/* The width is in bytes. */
typedef struct {
    size_t width, height, depth;
} hipExtent;
