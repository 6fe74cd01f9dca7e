/* A quantised matrix times a quantised vector, as when a language model decodes a token. A workgroup sums one row,
 * which is too short to occupy it all, and then reduces through LDS and shuffles. Little of the work is the products.
 */
enum { BLOCKS = 50, WEIGHTS = 32 };

struct block {
    unsigned short scale;
    signed char weights[WEIGHTS];
};

/* Random bits become 0.5 or 1 with a sign. The sums are then exact, so the host may add in its own order. */
static float scale_of(const struct block *block)
{
    return __builtin_bit_cast(_Float16, (unsigned short)((block->scale & 0x8400) | 0x3800));
}

#ifdef __AMDGCN__

enum { SHARE = 8, LANES_PER_BLOCK = WEIGHTS / SHARE, SHUFFLED = 32 };

typedef int __attribute__((aligned(2))) four_weights;

static int dot4(const signed char *x, const signed char *y, int sum)
{
#if __has_builtin(__builtin_amdgcn_sudot4)
    return __builtin_amdgcn_sudot4(1, AT(four_weights, x), 1, AT(four_weights, y), sum, 0);
#else
    return sum + x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3];
#endif
}

static void sum_row(float *out, const struct block *row, const struct block *vector)
{
    static float __attribute__((address_space(3), loader_uninitialized)) sums[BLOCK];
    const unsigned item = FIRST_IN_GROUP, block = item / LANES_PER_BLOCK, first = item % LANES_PER_BLOCK * SHARE;
    float sum = 0;
    if (block < BLOCKS) {
        const signed char *x = row[block].weights + first, *y = vector[block].weights + first;
        sum = (float)dot4(x + 4, y + 4, dot4(x, y, 0)) * (scale_of(row + block) * scale_of(vector + block));
    }
    sums[item] = sum;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    if (item >= SHUFFLED)
        return;
    for (unsigned other = SHUFFLED; other < BLOCK; other += SHUFFLED)
        sum += sums[item + other];
    for (unsigned distance = SHUFFLED / 2; distance; distance /= 2)
        sum += __builtin_bit_cast(float,
                                  __builtin_amdgcn_ds_bpermute(4 * (item ^ distance), __builtin_bit_cast(int, sum)));
    if (item == 0)
        *out = sum;
}

#else

typedef signed char __attribute__((ext_vector_type(WEIGHTS), aligned(2))) weights;
typedef int __attribute__((ext_vector_type(WEIGHTS))) products;
typedef float __attribute__((ext_vector_type(WEIGHTS / 2))) pair_sums;

static void sum_row(float *out, const struct block *row, const struct block *vector)
{
    pair_sums sums = 0;
    for (unsigned block = 0; block < BLOCKS; block++) {
        const products each =
            CONVERT(AT(weights, row[block].weights), products) * CONVERT(AT(weights, vector[block].weights), products);
        sums += CONVERT(each.even + each.odd, pair_sums) * (scale_of(row + block) * scale_of(vector + block));
    }
    *out = 0;
    for (unsigned i = 0; i < WEIGHTS / 2; i++)
        *out += sums[i];
}

#endif

WORKLOAD(unsigned)
{
#ifndef __AMDGCN__
    if (FIRST_IN_GROUP != 0)
        return;
#endif
    sum_row((float *)out + GROUP, (const struct block *)a + GROUP * BLOCKS, (const struct block *)b);
}
