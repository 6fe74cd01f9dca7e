/* Uses the HIP runtime as programs do. Prints what it found; an argument makes it misbehave. */
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <vector>

#define CHECK(call)                                             \
    do {                                                        \
        if (hipError_t result = (call)) {                       \
            printf("%s: %s\n", #call, hipGetErrorName(result)); \
            exit(9);                                            \
        }                                                       \
    } while (0)

__constant__ int weights[2];
__device__ int total = 1000;
__managed__ int launches = 5;

struct span {
    int *values;
    int count;
};

template <class T> __global__ void weigh(span from, T *to)
{
    extern __shared__ int staged[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = i < from.count ? from.values[i] : 0;
    __syncthreads();
    if (i < from.count)
        to[i] = staged[threadIdx.x ^ 1] * weights[0] + weights[1];
    atomicAdd(&total, staged[threadIdx.x]);
    if (i == 0)
        launches++;
}

__global__ void speak(int value)
{
    printf("device says %d and %s\n", value, "hello");
    assert(value >= 0);
}

__global__ void race(int *to) { *to = threadIdx.x; }

static void use_module(const char *path, int *on_device)
{
    hipModule_t module;
    hipFunction_t function;
    CHECK(hipModuleLoad(&module, path));
    CHECK(hipModuleGetFunction(&function, module, "add"));
    struct {
        int *to;
        int value;
    } packed = {on_device, 30};
    size_t size = sizeof packed;
    void *values[] = {&packed.to, &packed.value};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    CHECK(hipMemset(on_device, 0, sizeof(int)));
    CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, values, nullptr));
    CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    CHECK(hipMemcpyDtoH(&packed.value, on_device, sizeof(int)));
    printf("module %d %s\n", packed.value, hipGetErrorName(hipModuleGetFunction(&function, module, "absent")));
    CHECK(hipModuleUnload(module));
}

int main(int argc, char **argv)
{
    const int count = 100, host_weights[2] = {3, 1};
    const char *fault = argc > 2 ? argv[2] : "";
    hipDeviceProp_t properties;
    int warp, *on_device, host_total;
    CHECK(hipGetDeviceProperties(&properties, 0));
    CHECK(hipDeviceGetAttribute(&warp, hipDeviceAttributeWarpSize, 0));
    printf("%s %d %d %d\n", properties.gcnArchName, properties.warpSize, warp, properties.maxThreadsDim[1]);

    std::vector<int> values(count);
    for (int i = 0; i < count; i++)
        values[i] = i;
    double *managed;
    short *pinned;
    hipStream_t stream;
    hipEvent_t start, stop;
    CHECK(hipMalloc(&on_device, count * sizeof(int)));
    CHECK(hipMallocManaged(&managed, count * sizeof(double)));
    CHECK(hipHostMalloc(&pinned, count * sizeof(short)));
    CHECK(hipStreamCreate(&stream));
    CHECK(hipEventCreate(&start));
    CHECK(hipEventCreate(&stop));
    CHECK(hipMemcpyAsync(on_device, values.data(), count * sizeof(int), hipMemcpyHostToDevice, stream));
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(weights), host_weights, sizeof host_weights));

    CHECK(hipEventRecord(start, stream));
    weigh<<<2, 64, 64 * sizeof(int), stream>>>(span{on_device, count + !strcmp(fault, "overrun")}, managed);
    hipLaunchKernelGGL(weigh<short>, dim3(1), dim3(128), 128 * sizeof(int), stream, span{on_device, count}, pinned);
    CHECK(hipEventRecord(stop, stream));
    CHECK(hipStreamSynchronize(stream));
    float milliseconds;
    CHECK(hipEventElapsedTime(&milliseconds, start, stop));
    CHECK(hipMemcpyFromSymbol(&host_total, HIP_SYMBOL(total), sizeof host_total));
    printf("%g %d %d %d\n", managed[98], pinned[5], host_total, launches);

    speak<<<1, 1>>>(strcmp(fault, "assert") ? 7 : -7);
    CHECK(hipDeviceSynchronize());
    if (!strcmp(fault, "race"))
        race<<<1, 64>>>(on_device);
    use_module(argv[1], on_device);

    speak<<<1, 2048>>>(0);
    hipError_t too_wide = hipGetLastError();
    hipGraph_t graph;
    printf("%s %s", hipGetErrorName(too_wide), hipGetErrorName(hipGetLastError()));
    printf(" %s", hipGetErrorName(hipMemcpy(on_device + 1, values.data(), count * sizeof(int), hipMemcpyDefault)));
    printf(" %s\n", hipGetErrorName(strcmp(fault, "graph") ? hipProfilerStart() : hipGraphCreate(&graph, 0)));
    CHECK(hipFree(on_device));
    CHECK(hipFree(managed));
    CHECK(hipHostFree(pinned));
    return 0;
}
