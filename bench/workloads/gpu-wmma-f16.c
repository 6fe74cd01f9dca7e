/* out = a * transpose(b) for 1024x1024 f16 matrices. Each wave sums a 64x64 tile with the WMMA of gfx11 or gfx12. */
enum { N = 1024, TILES = 4, STEP = 16 };

/* On gfx12 the halves of a wave share a row of a factor. On gfx11 each has it all, and they take turns at the sums. */
#ifdef __GFX12__
enum { HELD = 8, UPPER_K = 8, UPPER_ROW = 8, ROW_STEP = 1 };
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#else
enum { HELD = 16, UPPER_K = 0, UPPER_ROW = 1, ROW_STEP = 2 };
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#endif

typedef unsigned __attribute__((ext_vector_type(HELD / 2))) words;
typedef _Float16 __attribute__((ext_vector_type(HELD))) fragment;
typedef float __attribute__((ext_vector_type(8))) sums;

/* The random bits are made into numbers between 2^-7 and 2 in magnitude, with every bit of their fractions in use. */
static fragment load_fragment(const unsigned *matrix, unsigned row, unsigned k)
{
    unsigned lane = FIRST_IN_GROUP % 32, first = (row + lane % 16) * N + k + lane / 16 * UPPER_K;
    return (fragment)((((const words *)matrix)[first / HELD] & 0x9fff9fff) | 0x20002000);
}

WORKLOAD(unsigned)
{
    unsigned wave = FIRST / 32, lane = FIRST_IN_GROUP % 32, row = wave / (N / 64) * 64, column = wave % (N / 64) * 64;
    sums total[TILES][TILES] = {0};
    for (unsigned k = 0; k < N; k += STEP)
#pragma unroll
        for (int i = 0; i < TILES * TILES; i++)
            total[i / TILES][i % TILES] =
                WMMA(load_fragment(a, row + i / TILES * 16, k), load_fragment(b, column + i % TILES * 16, k),
                     total[i / TILES][i % TILES]);
#pragma unroll
    for (int i = 0; i < TILES * TILES * 8; i++) {
        int tile = i / 8, element = i % 8;
        unsigned within = lane / 16 * UPPER_ROW + element * ROW_STEP;
        ((float *)out)[(row + tile / TILES * 16 + within) * N + column + tile % TILES * 16 + lane % 16] =
            total[tile / TILES][tile % TILES][element];
    }
}
