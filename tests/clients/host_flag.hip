/* A kernel waits for a flag that the host sets after the launch. With the argument "counting" it counts its tries. */
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

__global__ void wait_for(volatile int *flag, int step)
{
    int tries = 0;
    while (!flag[0])
        tries += step;
    flag[1] = tries | 1;
}

int main(int, char **argv)
{
    volatile int *flag;
    hipHostMalloc((void **)&flag, 2 * sizeof(int));
    flag[0] = flag[1] = 0;
    wait_for<<<1, 1>>>(flag, !strcmp(argv[1], "counting"));
    flag[0] = 1;
    hipDeviceSynchronize();
    printf("%d\n", flag[1] & 1);
}
