/* An f32 matrix product in which each work-item sums eight rows of one column. */
enum { N = 1024, ROWS = 8 };

#ifdef SUBTRACTS_AND_FLUSHES
#define FACTOR(x) (-(x))
#else
#define FACTOR(x) (x)
#endif

WORKLOAD(float)
{
#if defined(SUBTRACTS_AND_FLUSHES) && defined(__AMDGCN__) /* there are no denormals, so the host need not flush */
    enum { F32_DENORMAL_MODE = 1 | 4 << 6 | 1 << 11 };
    __builtin_amdgcn_s_setreg(F32_DENORMAL_MODE, 0);
#endif
    unsigned row = GROUP / (N / BLOCK) * ROWS, column = GROUP % (N / BLOCK) * BLOCK + FIRST_IN_GROUP;
    f32 sums[ROWS] = {0};
    for (unsigned long k = 0; k < N; k++)
        for (int i = 0; i < ROWS; i++)
            sums[i] = FMA((f32)FACTOR(a[(unsigned long)(row + i) * N + k]), AT(f32, b + k * N + column), sums[i]);
    for (int i = 0; i < ROWS; i++)
        AT(f32, out + (row + i) * N + column) = sums[i];
}
