#include <hip/hip_runtime_api.h>

#include <cstdio>

void roots(float *values, int count);

int main()
{
    const int count = 1000;
    float *values;
    hipDeviceProp_t gpu;
    if (hipGetDeviceProperties(&gpu, 0) != hipSuccess ||
        hipMallocManaged(&values, count * sizeof *values) != hipSuccess)
        return 1;
    for (int i = 0; i < count; i++)
        values[i] = i * i;
    roots(values, count);
    int wrong = hipDeviceSynchronize() != hipSuccess;
    for (int i = 0; i < count; i++)
        wrong += values[i] != i;
    printf("%d wrong on %s\n", wrong, gpu.gcnArchName);
    return wrong > 0;
}
