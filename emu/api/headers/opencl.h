/* Comes before every OpenCL source. libclc gives the maths and atomics, but its work-item functions read the hidden
 * arguments in a layout older than code object version 5 and its barrier has no fence, so they are defined here.
 * They have no source lines of their own, so that reports show the line of the call. */
#pragma clang system_header

#define HEXWAVE_BUILTIN static inline __attribute__((overloadable, always_inline, nodebug))
#define HEXWAVE_HIDDEN(type, offset) ((constant type *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + (offset)))
#define HEXWAVE_BY_AXIS(name, axis, otherwise)     \
    ((axis) == 0   ? __builtin_amdgcn_##name##_x() \
     : (axis) == 1 ? __builtin_amdgcn_##name##_y() \
     : (axis) == 2 ? __builtin_amdgcn_##name##_z() \
                   : (otherwise))

HEXWAVE_BUILTIN uint get_work_dim(void) { return *HEXWAVE_HIDDEN(ushort, 64); }
HEXWAVE_BUILTIN size_t get_local_id(uint axis) { return HEXWAVE_BY_AXIS(workitem_id, axis, 0); }
HEXWAVE_BUILTIN size_t get_group_id(uint axis) { return HEXWAVE_BY_AXIS(workgroup_id, axis, 0); }
HEXWAVE_BUILTIN size_t get_global_offset(uint axis) { return axis < 3 ? HEXWAVE_HIDDEN(ulong, 40)[axis] : 0; }
HEXWAVE_BUILTIN size_t get_enqueued_local_size(uint axis) { return axis < 3 ? HEXWAVE_HIDDEN(ushort, 12)[axis] : 1; }

/* The hidden block count leaves out a partial last workgroup, whose size is the remainder. */
static HEXWAVE_BUILTIN size_t hexwave_whole_groups(uint axis) { return axis < 3 ? HEXWAVE_HIDDEN(uint, 0)[axis] : 1; }
static HEXWAVE_BUILTIN size_t hexwave_remainder(uint axis) { return axis < 3 ? HEXWAVE_HIDDEN(ushort, 18)[axis] : 0; }

HEXWAVE_BUILTIN size_t get_num_groups(uint axis) { return hexwave_whole_groups(axis) + (hexwave_remainder(axis) != 0); }
HEXWAVE_BUILTIN size_t get_global_size(uint axis)
{
    return hexwave_whole_groups(axis) * get_enqueued_local_size(axis) + hexwave_remainder(axis);
}
HEXWAVE_BUILTIN size_t get_local_size(uint axis)
{
    return get_group_id(axis) < hexwave_whole_groups(axis) ? get_enqueued_local_size(axis) : hexwave_remainder(axis);
}
HEXWAVE_BUILTIN size_t get_global_id(uint axis)
{
    return get_global_offset(axis) + get_group_id(axis) * get_enqueued_local_size(axis) + get_local_id(axis);
}

HEXWAVE_BUILTIN void barrier(cl_mem_fence_flags flags)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
HEXWAVE_BUILTIN void mem_fence(cl_mem_fence_flags flags) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }

#if __OPENCL_C_VERSION__ >= 200
HEXWAVE_BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }
HEXWAVE_BUILTIN size_t get_local_linear_id(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
HEXWAVE_BUILTIN size_t get_global_linear_id(void)
{
    size_t id = 0;
    for (int axis = 2; axis >= 0; axis--)
        id = id * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    return id;
}
#endif

/* printf compiles to calls of this. The buffer starts with the bytes used and its size. */
__attribute__((nodebug)) global char *__printf_alloc(uint size)
{
    global uint *buffer = (global uint *)*HEXWAVE_HIDDEN(ulong, 72);
    uint used = __atomic_load_n(buffer, __ATOMIC_RELAXED);
    do {
        if (used + size + 2 * sizeof(uint) > buffer[1])
            return 0;
    } while (!__atomic_compare_exchange_n(buffer, &used, used + size, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return (global char *)(buffer + 2) + used;
}

#undef HEXWAVE_BUILTIN
#undef HEXWAVE_HIDDEN
#undef HEXWAVE_BY_AXIS
