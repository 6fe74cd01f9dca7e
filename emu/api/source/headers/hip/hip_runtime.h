/* The part of HIP's device library that plain kernels use, so that they compile without ROCm. */
#pragma once

#include <hexwave_grid.h>
#include <hip/hexwave_math.h>
#include <hip/hexwave_print.h>

#define HEXWAVE_AXES(name, function)                            \
    struct __hip_builtin_##name##_t {                           \
        __declspec(property(get = get_x)) unsigned x;           \
        __declspec(property(get = get_y)) unsigned y;           \
        __declspec(property(get = get_z)) unsigned z;           \
        HEXWAVE_INLINE unsigned get_x() { return function(0); } \
        HEXWAVE_INLINE unsigned get_y() { return function(1); } \
        HEXWAVE_INLINE unsigned get_z() { return function(2); } \
    };                                                          \
    static constexpr __hip_builtin_##name##_t name {}

HEXWAVE_AXES(threadIdx, hexwave_local_id);
HEXWAVE_AXES(blockIdx, hexwave_group_id);
HEXWAVE_AXES(blockDim, hexwave_local_size);
HEXWAVE_AXES(gridDim, hexwave_group_count);

/* No int, as in HIP 7: that decides which overload a call such as min(warpSize, 1u) takes. */
static constexpr struct {
    __host__ __device__ __attribute__((always_inline, nodebug)) constexpr operator int() const
    {
        return HEXWAVE_WAVE_SIZE;
    }
} warpSize{};

/* Under HIP's name, which is part of a kernel's mangled name. */
template <class T, unsigned rank> struct HIP_vector_type;
template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
    T x, y;
};
template <class T> struct HIP_vector_type<T, 3> {
    T x, y, z;
};
template <class T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
    T x, y, z, w;
};

#define HEXWAVE_VECTORS(name, type)                                                     \
    using name##2 = HIP_vector_type<type, 2>;                                           \
    using name##3 = HIP_vector_type<type, 3>;                                           \
    using name##4 = HIP_vector_type<type, 4>;                                           \
    HEXWAVE_INLINE name##2 make_##name##2(type x, type y) { return {x, y}; }            \
    HEXWAVE_INLINE name##3 make_##name##3(type x, type y, type z) { return {x, y, z}; } \
    HEXWAVE_INLINE name##4 make_##name##4(type x, type y, type z, type w) { return {x, y, z, w}; }

HEXWAVE_VECTORS(int, int)
HEXWAVE_VECTORS(uint, unsigned)
HEXWAVE_VECTORS(uchar, unsigned char)
HEXWAVE_VECTORS(float, float)
HEXWAVE_VECTORS(double, double)

HEXWAVE_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
HEXWAVE_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
HEXWAVE_INLINE void __syncthreads()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* The value's type follows the pointer's, so that atomicAdd(unsigned *, 1) resolves. */
template <class T> struct hexwave_same {
    using type = T;
};

/* Floats may lie in fine-grained memory, so clang makes a loop that keeps denormals, unless -munsafe-fp-atomics. */
#ifdef __AMDGCN_UNSAFE_FP_ATOMICS__
#define HEXWAVE_FLOAT_MEMORY
#else
#define HEXWAVE_FLOAT_MEMORY [[clang::atomic(fine_grained_memory, remote_memory)]]
#endif

#define HEXWAVE_ATOMIC(name, builtin)                                                                          \
    template <class T> HEXWAVE_INLINE T name(T *place, typename hexwave_same<T>::type value)                   \
    {                                                                                                          \
        if (__is_floating_point(T)) {                                                                          \
            HEXWAVE_FLOAT_MEMORY { return builtin(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); } \
        }                                                                                                      \
        return builtin(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);                              \
    }

HEXWAVE_ATOMIC(atomicAdd, __hip_atomic_fetch_add)
HEXWAVE_ATOMIC(atomicMin, __hip_atomic_fetch_min)
HEXWAVE_ATOMIC(atomicMax, __hip_atomic_fetch_max)
HEXWAVE_ATOMIC(atomicAnd, __hip_atomic_fetch_and)
HEXWAVE_ATOMIC(atomicOr, __hip_atomic_fetch_or)
HEXWAVE_ATOMIC(atomicXor, __hip_atomic_fetch_xor)
HEXWAVE_ATOMIC(atomicExch, __hip_atomic_exchange)

template <class T> HEXWAVE_INLINE T atomicSub(T *place, typename hexwave_same<T>::type value)
{
    return atomicAdd(place, -value);
}

template <class T>
HEXWAVE_INLINE T atomicCAS(T *place, typename hexwave_same<T>::type seen, typename hexwave_same<T>::type value)
{
    __hip_atomic_compare_exchange_strong(place, &seen, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                         __HIP_MEMORY_SCOPE_AGENT);
    return seen;
}

HEXWAVE_INLINE unsigned __lane_id() { return HEXWAVE_LANE; }
HEXWAVE_INLINE unsigned long long __ballot(int vote) { return HEXWAVE_BALLOT(vote != 0); }
HEXWAVE_INLINE unsigned long long __activemask() { return __ballot(1); }
HEXWAVE_INLINE unsigned long long __lanemask_lt() { return (1ull << __lane_id()) - 1; }
HEXWAVE_INLINE int __any(int vote) { return __ballot(vote) != 0; }
HEXWAVE_INLINE int __all(int vote) { return __ballot(!vote) == 0; }

/* HIP's shuffles are overloads, none of them narrower than int. */
template <class T, bool = __is_integral(T) || __is_enum(T)> struct hexwave_promoted : hexwave_same<T> {
};
template <class T> struct hexwave_promoted<T, true> : hexwave_same<decltype(+T())> {
};

/* An inactive lane gives 0. */
HEXWAVE_INLINE int hexwave_from_lane(unsigned source, int word)
{
#if HEXWAVE_WAVE_SIZE == 64 && (defined(__GFX10__) || defined(__GFX11__)) /* where ds_bpermute keeps to one half */
    int found = 0;
    for (unsigned long long lanes = __activemask(); lanes; lanes &= lanes - 1) {
        const unsigned lane = __builtin_ctzll(lanes);
        const int offered = __builtin_amdgcn_readlane(word, lane);
        found = lane == source % 64 ? offered : found;
    }
    return found;
#else
    return __builtin_amdgcn_ds_bpermute(4 * source, word);
#endif
}

/* `source` works out the lane to read from `self`. Lanes that nobody reads may hold an uninitialised value. */
#define HEXWAVE_SHUFFLE(name, parameter, source)                                                            \
    template <class T>                                                                                      \
    HEXWAVE_INLINE typename hexwave_promoted<T>::type name(__attribute__((maybe_undef)) T given, parameter, \
                                                           int width = warpSize)                            \
    {                                                                                                       \
        typename hexwave_promoted<T>::type value = given;                                                   \
        int words[(sizeof value + 3) / 4] = {}, self = __lane_id();                                         \
        __builtin_memcpy(words, &value, sizeof value);                                                      \
        for (int &word : words)                                                                             \
            word = hexwave_from_lane(source, word);                                                         \
        __builtin_memcpy(&value, words, sizeof value);                                                      \
        return value;                                                                                       \
    }

HEXWAVE_SHUFFLE(__shfl, int lane, (self & -width) + (lane & (width - 1)))
HEXWAVE_SHUFFLE(__shfl_up, unsigned by, (int)(self - by) < (self & -width) ? self : self - by)
HEXWAVE_SHUFFLE(__shfl_down, unsigned by, (int)((self & (width - 1)) + by) < width ? self + by : self)
HEXWAVE_SHUFFLE(__shfl_xor, int flipped, (self ^ flipped) < ((self + width) & -width) ? self ^ flipped : self)

HEXWAVE_INLINE unsigned __popc(unsigned a) { return __builtin_popcount(a); }
HEXWAVE_INLINE unsigned __popcll(unsigned long long a) { return __builtin_popcountll(a); }
HEXWAVE_INLINE int __clz(int a) { return a ? __builtin_clz(a) : 32; }
HEXWAVE_INLINE int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
HEXWAVE_INLINE int __ffs(int a) { return __builtin_ffs(a); }
HEXWAVE_INLINE int __ffsll(long long a) { return __builtin_ffsll(a); }
HEXWAVE_INLINE int __float_as_int(float a) { return __builtin_bit_cast(int, a); }
HEXWAVE_INLINE float __int_as_float(int a) { return __builtin_bit_cast(float, a); }
HEXWAVE_INLINE unsigned __float_as_uint(float a) { return __builtin_bit_cast(unsigned, a); }
HEXWAVE_INLINE float __uint_as_float(unsigned a) { return __builtin_bit_cast(float, a); }
