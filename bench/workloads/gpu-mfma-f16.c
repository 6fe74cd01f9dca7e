/* out = a * transpose(b) for 1024x1024 f16 matrices. Each wave sums a 64x64 tile with MFMA. */
enum { N = 1024, TILES = 2, STEP = 8 };

typedef unsigned __attribute__((ext_vector_type(2))) words;
typedef _Float16 __attribute__((ext_vector_type(4))) fragment;
typedef float __attribute__((ext_vector_type(16))) sums;

/* The random bits are made into numbers between 2^-7 and 2 in magnitude, with every bit of their fractions in use. */
static fragment load_fragment(const unsigned *matrix, unsigned row, unsigned k)
{
    unsigned lane = FIRST_IN_GROUP % 64;
    return (fragment)((((const words *)matrix)[((row + lane % 32) * N + k) / 4 + lane / 32] & 0x9fff9fff) | 0x20002000);
}

WORKLOAD(unsigned)
{
    unsigned wave = FIRST / 64, lane = FIRST_IN_GROUP % 64, row = wave / (N / 64) * 64, column = wave % (N / 64) * 64;
    sums total[TILES][TILES] = {0};
    for (unsigned k = 0; k < N; k += STEP)
#pragma unroll
        for (int i = 0; i < TILES * TILES; i++)
            total[i / TILES][i % TILES] = __builtin_amdgcn_mfma_f32_32x32x8f16(
                load_fragment(a, row + i / TILES * 32, k), load_fragment(b, column + i % TILES * 32, k),
                total[i / TILES][i % TILES], 0, 0, 0);
#pragma unroll
    for (int i = 0; i < TILES * TILES * 16; i++) {
        int tile = i / 16, element = i % 16;
        unsigned within = element / 4 * 8 + lane / 32 * 4 + element % 4;
        ((float *)out)[(row + tile / TILES * 32 + within) * N + column + tile % TILES * 32 + lane % 32] =
            total[tile / TILES][tile % TILES][element];
    }
}
