/* Copies and fills. Each is of a box, which is checked whole before a byte is written. */
#include "bindings/hip/memory.h"
#include "bindings/hip/streams.h"

#include <string.h>

typedef struct {
    struct side_of_copy {
        void *array;
        struct {
            size_t x, y, z;
        } position;
        hipPitchedPtr memory;
    } from, to;
    hipExtent extent;
    unsigned kind;
} hipMemcpy3DParms;

static bool is_empty(hipExtent box) { return !box.width || !box.height || !box.depth; }
static size_t row_offset(hipPitchedPtr memory, size_t y, size_t z) { return (z * memory.ysize + y) * memory.pitch; }

/* From the first byte to the last; SIZE_MAX if that overflows. */
static size_t span_of(hipPitchedPtr memory, hipExtent box)
{
    size_t span;
    bool overflows = __builtin_mul_overflow(box.depth - 1, memory.ysize, &span) ||
                     __builtin_add_overflow(span, box.height - 1, &span) ||
                     __builtin_mul_overflow(span, memory.pitch, &span) ||
                     __builtin_add_overflow(span, box.width, &span);
    return overflows ? SIZE_MAX : span;
}

static bool is_pageable(const struct runtime *runtime, const void *address)
{
    return !hexwave_device_base(runtime->device, (uintptr_t)address) &&
           !hexwave_address_is_emulated((uintptr_t)address);
}

/* NULL for a box that leaves its allocation or lies in none. */
static char *reach(const struct runtime *runtime, hipPitchedPtr memory, hipExtent box)
{
    return hexwave_device_memory(runtime->device, (uintptr_t)memory.ptr, span_of(memory, box));
}

/* As in AMD's runtime, the addresses decide the direction, but a kind that names the device needs one of its own. */
static hipError_t copy_box(const struct runtime *runtime, hipPitchedPtr to, hipPitchedPtr from, hipExtent box,
                           unsigned kind)
{
    if (is_empty(box))
        return hipSuccess;
    if (kind > hipMemcpyDefault && kind != hipMemcpyDeviceToDeviceNoCU)
        return hipErrorInvalidMemcpyDirection;
    if (box.width > to.pitch || box.width > from.pitch)
        return hipErrorInvalidPitchValue;
    bool to_pageable = is_pageable(runtime, to.ptr), from_pageable = is_pageable(runtime, from.ptr);
    char *target = to_pageable ? to.ptr : reach(runtime, to, box);
    const char *source = from_pageable ? from.ptr : reach(runtime, from, box);
    if (!target || !source)
        return explain(hipErrorInvalidValue, "a copy's %s, %p, is null or freed, or too small for %zu bytes",
                       target ? "source" : "destination", (void *)(target ? from.ptr : to.ptr),
                       span_of(target ? from : to, box));
    if (to_pageable && from_pageable && kind != hipMemcpyHostToHost && kind != hipMemcpyDefault)
        return explain(hipErrorInvalidValue, "a copy's kind names the device, but %p and %p are both host memory",
                       (void *)from.ptr, (void *)to.ptr);
    for (size_t z = 0; z < box.depth; z++)
        for (size_t y = 0; y < box.height; y++)
            memmove(target + row_offset(to, y, z), source + row_offset(from, y, z), box.width);
    return hipSuccess;
}

EXPORT hipError_t hipMemcpy2D(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                              size_t height, unsigned kind)
{
    return runtime_leave(copy_box(runtime_enter(), (hipPitchedPtr){to, to_pitch},
                                  (hipPitchedPtr){(char *)from, from_pitch}, (hipExtent){width, height, 1}, kind));
}
SAME_AS(hipMemcpy2D, hipMemcpy2D_spt);

EXPORT hipError_t hipMemcpy2DAsync(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                                   size_t height, unsigned kind, hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}
SAME_AS(hipMemcpy2DAsync, hipMemcpy2DAsync_spt);

hipError_t hipMemcpy(void *to, const void *from, size_t size, unsigned kind)
{
    return hipMemcpy2D(to, size, from, size, size, 1, kind);
}
SAME_AS(hipMemcpy, hipMemcpy_spt);

EXPORT hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, unsigned kind, hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpy(to, from, size, kind);
}
SAME_AS(hipMemcpyAsync, hipMemcpyAsync_spt);
SAME_AS(hipMemcpyAsync, hipMemcpyWithStream);

EXPORT hipError_t hipMemcpyDtoD(void *to, const void *from, size_t size)
{
    return hipMemcpy(to, from, size, hipMemcpyDeviceToDevice);
}
SAME_AS(hipMemcpyDtoD, hipMemcpyHtoD);
SAME_AS(hipMemcpyDtoD, hipMemcpyDtoH);

EXPORT hipError_t hipMemcpyDtoDAsync(void *to, const void *from, size_t size, hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpyDtoD(to, from, size);
}
SAME_AS(hipMemcpyDtoDAsync, hipMemcpyHtoDAsync);
SAME_AS(hipMemcpyDtoDAsync, hipMemcpyDtoHAsync);

EXPORT hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return check_device(to_device) ?: check_device(from_device) ?: hipMemcpyDtoD(to, from, size);
}

EXPORT hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                                     hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpyPeer(to, to_device, from, from_device, size);
}

/* No array can exist. */
static bool is_usable(const struct side_of_copy *side, hipExtent box)
{
    return !side->array && side->memory.ptr && side->position.x <= side->memory.pitch &&
           box.width <= side->memory.pitch - side->position.x && (box.depth <= 1 || box.height <= side->memory.ysize);
}

static hipPitchedPtr corner_of(const struct side_of_copy *side)
{
    hipPitchedPtr memory = side->memory;
    memory.ptr += row_offset(memory, side->position.y, side->position.z) + side->position.x;
    return memory;
}

EXPORT hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy)
{
    return check_value(copy && is_usable(&copy->to, copy->extent) && is_usable(&copy->from, copy->extent))
               ?: runtime_leave(copy_box(runtime_enter(), corner_of(&copy->to), corner_of(&copy->from), copy->extent,
                                         copy->kind));
}
SAME_AS(hipMemcpy3D, hipMemcpy3D_spt);

EXPORT hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpy3D(copy);
}
SAME_AS(hipMemcpy3DAsync, hipMemcpy3DAsync_spt);

/* Fills */

/* The box's width is in units. */
static hipError_t fill_box(const struct runtime *runtime, hipPitchedPtr to, hipExtent box, uint64_t value, size_t unit)
{
    if (is_empty(box))
        return hipSuccess;
    if (__builtin_mul_overflow(box.width, unit, &box.width) || (box.width > to.pitch && box.height + box.depth > 2))
        return hipErrorInvalidValue;
    char *target = reach(runtime, to, box);
    if (!target)
        return explain(hipErrorInvalidValue, "a fill's destination, %p, is no allocation with room for %zu bytes",
                       (void *)to.ptr, span_of(to, box));
    for (size_t z = 0; z < box.depth; z++)
        for (size_t y = 0; y < box.height; y++) {
            char *row = target + row_offset(to, y, z);
            if (unit == 1)
                memset(row, (int)value, box.width);
            else
                for (size_t x = 0; x < box.width; x += unit)
                    memcpy(row + x, &value, unit);
        }
    return hipSuccess;
}

static hipError_t fill(hipPitchedPtr to, hipExtent box, uint64_t value, size_t unit, hipStream_t stream)
{
    return check_stream(stream) ?: runtime_leave(fill_box(runtime_enter(), to, box, value, unit));
}

static hipError_t fill_row(void *to, size_t count, uint64_t value, size_t unit, hipStream_t stream)
{
    return fill((hipPitchedPtr){to}, (hipExtent){count, 1, 1}, value, unit, stream);
}

EXPORT hipError_t hipMemsetAsync(void *to, int value, size_t count, hipStream_t stream)
{
    return fill_row(to, count, value, 1, stream);
}
SAME_AS(hipMemsetAsync, hipMemsetAsync_spt);
SAME_AS(hipMemsetAsync, hipMemsetD8Async);

EXPORT hipError_t hipMemsetD16Async(void *to, uint16_t value, size_t count, hipStream_t stream)
{
    return fill_row(to, count, value, sizeof value, stream);
}

EXPORT hipError_t hipMemsetD32Async(void *to, uint32_t value, size_t count, hipStream_t stream)
{
    return fill_row(to, count, value, sizeof value, stream);
}

EXPORT hipError_t hipMemset(void *to, int value, size_t count) { return fill_row(to, count, value, 1, NULL); }
SAME_AS(hipMemset, hipMemset_spt);
SAME_AS(hipMemset, hipMemsetD8);
EXPORT hipError_t hipMemsetD16(void *to, uint16_t value, size_t count) { return fill_row(to, count, value, 2, NULL); }
EXPORT hipError_t hipMemsetD32(void *to, uint32_t value, size_t count) { return fill_row(to, count, value, 4, NULL); }

EXPORT hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent box, hipStream_t stream)
{
    return check_value(box.depth <= 1 || box.height <= to.ysize) ?: fill(to, box, value, 1, stream);
}
SAME_AS(hipMemset3DAsync, hipMemset3DAsync_spt);

EXPORT hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent box)
{
    return hipMemset3DAsync(to, value, box, NULL);
}
SAME_AS(hipMemset3D, hipMemset3D_spt);

EXPORT hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream)
{
    return fill((hipPitchedPtr){to, pitch}, (hipExtent){width, height, 1}, value, 1, stream);
}
SAME_AS(hipMemset2DAsync, hipMemset2DAsync_spt);

EXPORT hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return hipMemset2DAsync(to, pitch, value, width, height, NULL);
}
SAME_AS(hipMemset2D, hipMemset2D_spt);

EXPORT hipError_t hipStreamWriteValue32(hipStream_t stream, void *to, uint32_t value)
{
    return fill_row(to, 1, value, sizeof value, stream);
}

EXPORT hipError_t hipStreamWriteValue64(hipStream_t stream, void *to, uint64_t value)
{
    return fill_row(to, 1, value, sizeof value, stream);
}
