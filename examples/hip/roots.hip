#include <hip/hip_runtime.h>

__global__ void take_roots(float *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = sqrtf(values[i]);
}

void roots(float *values, int count) { take_roots<<<(count + 255) / 256, 256>>>(values, count); }
