/* Comes before every OpenCL source. libclc gives the rest of the library, but its work-item functions and its copies
 * read an older layout of the hidden arguments, or know nothing of partial workgroups. */
#pragma clang system_header

#include "hexwave_grid.h"
#include "opencl_library.h"

HEXWAVE_INLINE uint get_work_dim(void) { return HEXWAVE_DIMENSIONS; }
HEXWAVE_INLINE size_t get_local_id(uint axis) { return hexwave_local_id(axis); }
HEXWAVE_INLINE size_t get_local_size(uint axis) { return hexwave_local_size(axis); }
HEXWAVE_INLINE size_t get_enqueued_local_size(uint axis) { return hexwave_group_size(axis); }
HEXWAVE_INLINE size_t get_group_id(uint axis) { return hexwave_group_id(axis); }
HEXWAVE_INLINE size_t get_num_groups(uint axis) { return hexwave_group_count(axis); }
HEXWAVE_INLINE size_t get_global_offset(uint axis) { return axis < 3 ? HEXWAVE_GLOBAL_OFFSET(axis) : 0; }
HEXWAVE_INLINE size_t get_global_size(uint axis)
{
    return hexwave_whole_groups(axis) * get_enqueued_local_size(axis) + hexwave_remainder(axis);
}
HEXWAVE_INLINE size_t get_global_id(uint axis)
{
    return get_global_offset(axis) + get_group_id(axis) * get_enqueued_local_size(axis) + get_local_id(axis);
}
HEXWAVE_INLINE size_t hexwave_local_linear_id(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

HEXWAVE_INLINE void barrier(cl_mem_fence_flags flags)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
HEXWAVE_INLINE void mem_fence(cl_mem_fence_flags flags) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }

/* The work-items share out the elements. A copy is done at once, and libclc's wait_group_events is a barrier. */
#define HEXWAVE_COPY(to_space, from_space, to_stride, from_stride)                                                 \
    HEXWAVE_INLINE event_t hexwave_copy(to_space void *to, const from_space void *from, size_t size, size_t count, \
                                        size_t stride, event_t event)                                              \
    {                                                                                                              \
        size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);                                  \
        for (size_t i = hexwave_local_linear_id(); i < count; i += items)                                          \
            __builtin_memcpy((to_space char *)to + i * (to_stride) * size,                                         \
                             (const from_space char *)from + i * (from_stride) * size, size);                      \
        return event;                                                                                              \
    }
HEXWAVE_COPY(local, global, 1, stride)
HEXWAVE_COPY(global, local, stride, 1)
#define async_work_group_strided_copy(to, from, ...) hexwave_copy(to, from, sizeof *(to), __VA_ARGS__)
#define async_work_group_copy(to, from, count, event) async_work_group_strided_copy(to, from, count, 1, event)

#if __OPENCL_C_VERSION__ >= 200
HEXWAVE_INLINE size_t get_local_linear_id(void) { return hexwave_local_linear_id(); }
HEXWAVE_INLINE size_t get_global_linear_id(void)
{
    size_t id = 0;
    for (int axis = 2; axis >= 0; axis--)
        id = id * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    return id;
}

HEXWAVE_INLINE void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }
#endif

/* printf compiles to calls of this. The buffer starts with the bytes used and its size. */
__attribute__((nodebug)) global char *__printf_alloc(uint size)
{
    global uint *buffer = (global uint *)HEXWAVE_PRINTF_BUFFER;
    uint used = __atomic_load_n(buffer, __ATOMIC_RELAXED);
    do {
        if (used + size + 2 * sizeof(uint) > buffer[1])
            return 0;
    } while (!__atomic_compare_exchange_n(buffer, &used, used + size, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return (global char *)(buffer + 2) + used;
}
