// Uses all that the bundled headers declare. Each work-item writes a row with the line, type and bits of each result.
#include <cassert>
#include <cmath>
#include <initializer_list>

#include <hip/hip_runtime.h>

enum { MAX_RESULTS = 512 };

struct Result {
    unsigned line, type;
    unsigned long long bits;
};

template <class T> __device__ unsigned hash_of_name()
{
    unsigned hash = 0;
    for (char letter : __PRETTY_FUNCTION__)
        hash = hash * 31 + letter;
    return hash;
}

template <class T> __device__ void record(Result *&next, unsigned line, T value)
{
    *next = {line, hash_of_name<T>(), 0};
    if (value == value) // a NaN's payload follows the order of operands, which is the compiler's choice
        __builtin_memcpy(&next->bits, &value, sizeof value);
    next++;
}

#define SHOW(...) record(next, __LINE__, __VA_ARGS__)

template <class T> __device__ void unary(Result *&next, T a)
{
    SHOW(sqrt(a)), SHOW(fabs(a)), SHOW(floor(a)), SHOW(ceil(a)), SHOW(trunc(a)), SHOW(rint(a)), SHOW(round(a));
    SHOW(std::sqrt(a)), SHOW(std::floor(a)), SHOW(isnan(a)), SHOW(signbit(a));
    SHOW(sqrtf(a)), SHOW(expf(a)), SHOW(exp2f(a)), SHOW(logf(a)), SHOW(log2f(a)), SHOW(log10f(a)), SHOW(rsqrtf(a));
    SHOW(__expf(a)), SHOW(__logf(a)), SHOW(__sinf(a)), SHOW(__cosf(a));
}

template <class A, class B> __device__ void binary(Result *&next, A a, B b)
{
    SHOW(min(a, b)), SHOW(max(a, b)), SHOW(fmin(a, b)), SHOW(fmax(a, b)), SHOW(copysign(a, b)), SHOW(fma(a, b, a));
}

template <class T> __device__ void shuffles(Result *&next, T value, int lane)
{
    for (int width : {+warpSize, 8, 12}) {
        SHOW(__shfl(value, lane, width)), SHOW(__shfl_xor(value, lane, width));
        SHOW(__shfl_up(value, lane, width)), SHOW(__shfl_down(value, lane, width));
    }
    SHOW(__shfl(value, 3)), SHOW(__shfl_xor(value, 1)), SHOW(__shfl_up(value, 2)), SHOW(__shfl_down(value, 2));
}

template <class T> __device__ void atomics(Result *&next, T *place, T a, T b)
{
    *place = a;
    SHOW(atomicAdd(place, b)), SHOW(atomicSub(place, 1)), SHOW(atomicExch(place, a)), SHOW(atomicMin(place, b));
    SHOW(atomicMax(place, a)), SHOW(atomicCAS(place, a, b)), SHOW(atomicSub(place, b));
    if constexpr (__is_integral(T))
        SHOW(atomicOr(place, a)), SHOW(atomicXor(place, b)), SHOW(atomicAnd(place, a));
    SHOW(atomicAdd(place, 0));
}

template <class V2, class V3, class V4> __device__ void vectors(Result *&next, V2 two, V3 three, V4 four)
{
    SHOW(hash_of_name<V2>()), SHOW(sizeof two), SHOW(alignof(V2)), SHOW(two.x), SHOW(two.y);
    SHOW(hash_of_name<V3>()), SHOW(sizeof three), SHOW(alignof(V3)), SHOW(three.z);
    SHOW(hash_of_name<V4>()), SHOW(sizeof four), SHOW(alignof(V4)), SHOW(four.w), SHOW(V4{two.y}.y);
}

#define VECTORS(name) vectors(next, make_##name##2(i, 2), make_##name##3(1, 2, i), make_##name##4(1, 2, 3, i))

__constant__ int bias = 5;

__global__ __launch_bounds__(256, 2) void everything(Result *results, const float2 *reals, const int2 *integers,
                                                     double *scratch)
{
    unsigned local = threadIdx.x + threadIdx.y * blockDim.x, item = local + blockIdx.z * blockDim.x * blockDim.y;
    Result *next = results + item * MAX_RESULTS;
    float x = reals[item].x, y = reals[item].y;
    int i = integers[item].x, j = integers[item].y;

    SHOW(threadIdx.x), SHOW(threadIdx.y), SHOW(threadIdx.z), SHOW(blockIdx.x), SHOW(blockIdx.y), SHOW(blockIdx.z);
    SHOW(blockDim.x), SHOW(blockDim.y), SHOW(blockDim.z), SHOW(gridDim.x), SHOW(gridDim.y), SHOW(gridDim.z);
    SHOW(+warpSize), SHOW(sizeof warpSize), SHOW(min(warpSize, j)), SHOW(min(warpSize, (unsigned)i)), SHOW(__lane_id());

    unary(next, x), unary(next, (double)y / 3), unary(next, j);
    SHOW(abs(x)), SHOW(abs(j)), SHOW(exp(x)), SHOW(log(x)), SHOW(std::exp(x)), SHOW(fma((_Float16)x, 2.f16, 1.f16));
    binary(next, x, y), binary(next, x, (double)y), binary(next, x, j), binary(next, i, j);
    binary(next, i, (unsigned)j), binary(next, (unsigned)i, (unsigned)j), binary(next, (long)i << 30, j);
    binary(next, (char)i, (char)j);

    SHOW(__popc(i)), SHOW(__popcll((long long)i)), SHOW(__clz(j)), SHOW(__ffs(j)), SHOW(__ffs((unsigned)i));
    SHOW(__float_as_int(x)), SHOW(__float_as_uint(x)), SHOW(__int_as_float(i)), SHOW(__uint_as_float(i));

    SHOW(__ballot(j)), SHOW(__any(j > 30)), SHOW(__all(j > -30));
    if (j > 0)
        SHOW(__ballot(i & 1)), SHOW(__any(j < 0)), SHOW(__all(j > 0));
    shuffles(next, i, j), shuffles(next, (unsigned)i, j), shuffles(next, x, j), shuffles(next, (double)x, j);
    shuffles(next, (long long)i << 20, j), shuffles(next, (unsigned char)i, j), shuffles(next, i < 0, j);

    VECTORS(int), VECTORS(uint), VECTORS(uchar), VECTORS(float), VECTORS(double);

    __shared__ __align__(16) double shared[256];
    for (void *place : {(void *)&scratch[item], (void *)&shared[local]}) {
        atomics(next, (int *)place, i, j), atomics<unsigned>(next, (unsigned *)place, i, j);
        atomics<unsigned long long>(next, (unsigned long long *)place, i, j);
        atomics(next, (float *)place, x, y), atomics<double>(next, (double *)place, x, y);
        __threadfence_block(), __threadfence();
    }
    shared[local] = j + bias;
    __syncthreads();
    SHOW(shared[local ^ 32]);

    assert(j < 100);
    if (item == 70)
        SHOW(printf("%d %s %.3f %c%c%c%c%c%c%c %llu\n", j,
                    "and a text that is longer than one part of a message can be", 0.5, 'a', 'b', 'c', 'd', 'e', 'f',
                    'g', 1ull << 40));
}
