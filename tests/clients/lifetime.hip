/* Device constructors and destructors, and a launch in clusters where the GPU has them. */
#include <hip/hip_runtime.h>

#include <cstdio>

__device__ volatile int seed = 10;
__managed__ int found;

__device__ struct table {
    int value;
    __device__ table() : value(seed + 1) {}
} the_table;

__attribute__((constructor(101))) __device__ void greet() { printf("constructed\n"); }
__attribute__((destructor)) __device__ void part() { printf("destructed with %d\n", the_table.value); }

__global__ void look()
{
#ifdef __gfx1250__
    found = the_table.value + __builtin_amdgcn_cluster_workgroup_max_flat_id();
#else
    found = the_table.value;
#endif
}

int main()
{
    int value = 0, changed = 20;
    hipDeviceProp_t properties;
    hipGetDeviceProperties(&properties, 0);
    hipMemcpyFromSymbol(&value, HIP_SYMBOL(the_table), sizeof value);
    hipMemcpyToSymbol(HIP_SYMBOL(the_table), &changed, sizeof changed);

    /* These headers predate hipLaunchAttributeClusterDimension. */
    dim3 size(properties.clusterLaunch ? 4 : 1);
    hipLaunchAttribute cluster = {(hipLaunchAttributeID)4};
    __builtin_memcpy(&cluster.val, &size, sizeof size);
    hipLaunchConfig_t configuration = {8, 1, 0, nullptr, &cluster, 1};
    hipLaunchKernelExC(&configuration, (void *)look, nullptr);
    hipDeviceSynchronize();
    printf("%s %d %d\n", properties.gcnArchName, value, found);
}
