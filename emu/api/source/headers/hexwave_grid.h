/* The shape of a launch, for OpenCL and HIP alike. An axis beyond the third has one work-item. */
#pragma once
#pragma clang system_header

/* With no source lines of their own, so that reports show the line of the call. */
#ifdef __HIP__
#define HEXWAVE_INLINE static inline __attribute__((device, always_inline, nodebug))
#define HEXWAVE_CONSTANT const __attribute__((address_space(4)))
#else
#define HEXWAVE_INLINE static inline __attribute__((overloadable, always_inline, nodebug))
#define HEXWAVE_CONSTANT __constant
#endif

/* No macro gives the wave size, but a builtin exists only where the target has its feature. */
#if __has_builtin(__builtin_amdgcn_ballot_w32)
#define HEXWAVE_WAVE_SIZE 32
#define HEXWAVE_BALLOT(vote) __builtin_amdgcn_ballot_w32(vote)
#define HEXWAVE_LANE __builtin_amdgcn_mbcnt_lo(~0u, 0)
#else
#define HEXWAVE_WAVE_SIZE 64
#define HEXWAVE_BALLOT(vote) __builtin_amdgcn_ballot_w64(vote)
#define HEXWAVE_LANE __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))
#endif

#define HEXWAVE_FIELD(base, type, offset) ((HEXWAVE_CONSTANT type *)((HEXWAVE_CONSTANT char *)(base) + (offset)))
#define HEXWAVE_HIDDEN(type, offset) HEXWAVE_FIELD(__builtin_amdgcn_implicitarg_ptr(), type, offset)
#define HEXWAVE_PACKET(type, offset) HEXWAVE_FIELD(__builtin_amdgcn_dispatch_ptr(), type, offset)
#define HEXWAVE_BY_AXIS(name, axis)                \
    ((axis) == 0   ? __builtin_amdgcn_##name##_x() \
     : (axis) == 1 ? __builtin_amdgcn_##name##_y() \
     : (axis) == 2 ? __builtin_amdgcn_##name##_z() \
                   : 0)

/* The count of whole workgroups leaves out a partial last one, whose size is the remainder. */
#ifdef HEXWAVE_CODE_OBJECT_V4
#define HEXWAVE_DIMENSIONS (*HEXWAVE_PACKET(unsigned short, 2) & 3)
#define HEXWAVE_GROUP_SIZE(axis) HEXWAVE_PACKET(unsigned short, 4)[axis]
#define HEXWAVE_WHOLE_GROUPS(axis) (HEXWAVE_PACKET(unsigned, 12)[axis] / HEXWAVE_GROUP_SIZE(axis))
#define HEXWAVE_REMAINDER(axis) (HEXWAVE_PACKET(unsigned, 12)[axis] % HEXWAVE_GROUP_SIZE(axis))
#define HEXWAVE_GLOBAL_OFFSET(axis) HEXWAVE_HIDDEN(unsigned long, 0)[axis]
#define HEXWAVE_PRINTF_BUFFER (*HEXWAVE_HIDDEN(unsigned long, 24))
#define HEXWAVE_HOSTCALL_BUFFER (*HEXWAVE_HIDDEN(unsigned long, 24))
#else
#define HEXWAVE_DIMENSIONS (*HEXWAVE_HIDDEN(unsigned short, 64))
#define HEXWAVE_GROUP_SIZE(axis) HEXWAVE_HIDDEN(unsigned short, 12)[axis]
#define HEXWAVE_WHOLE_GROUPS(axis) HEXWAVE_HIDDEN(unsigned, 0)[axis]
#define HEXWAVE_REMAINDER(axis) HEXWAVE_HIDDEN(unsigned short, 18)[axis]
#define HEXWAVE_GLOBAL_OFFSET(axis) HEXWAVE_HIDDEN(unsigned long, 40)[axis]
#define HEXWAVE_PRINTF_BUFFER (*HEXWAVE_HIDDEN(unsigned long, 72))
#define HEXWAVE_HOSTCALL_BUFFER (*HEXWAVE_HIDDEN(unsigned long, 80))
#endif

HEXWAVE_INLINE unsigned hexwave_local_id(unsigned axis) { return HEXWAVE_BY_AXIS(workitem_id, axis); }
HEXWAVE_INLINE unsigned hexwave_group_id(unsigned axis) { return HEXWAVE_BY_AXIS(workgroup_id, axis); }
HEXWAVE_INLINE unsigned hexwave_group_size(unsigned axis) { return axis < 3 ? HEXWAVE_GROUP_SIZE(axis) : 1; }
HEXWAVE_INLINE unsigned hexwave_whole_groups(unsigned axis) { return axis < 3 ? HEXWAVE_WHOLE_GROUPS(axis) : 1; }
HEXWAVE_INLINE unsigned hexwave_remainder(unsigned axis) { return axis < 3 ? HEXWAVE_REMAINDER(axis) : 0; }

HEXWAVE_INLINE unsigned hexwave_group_count(unsigned axis)
{
    return hexwave_whole_groups(axis) + (hexwave_remainder(axis) != 0);
}

HEXWAVE_INLINE unsigned hexwave_local_size(unsigned axis)
{
    unsigned whole = hexwave_group_size(axis), partial = hexwave_remainder(axis);
    return hexwave_group_id(axis) < hexwave_whole_groups(axis) ? whole : partial;
}
