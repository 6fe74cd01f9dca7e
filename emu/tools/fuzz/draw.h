/* Seeded choices, and values drawn towards the edges. Everything here is the same on every host. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum fuzz_kind {
    FUZZ_I8, /* integers favour saturation bounds, powers of two and shift counts; FUZZ_I8 serves for 8-bit floats too
              */
    FUZZ_I16,
    FUZZ_I32,
    FUZZ_F16, /* floats favour zeros, denormals, infinities, NaNs, ties and the bounds of conversions */
    FUZZ_BF16,
    FUZZ_F32,
    FUZZ_I64,
    FUZZ_F64,
    FUZZ_KIND_COUNT
};

/* A kernel may take another path when no lane is special, so a case has one distribution for all its values. */
enum fuzz_distribution { VALUES_EDGES, VALUES_MIXED, VALUES_TAME, VALUES_RANDOM, FUZZ_DISTRIBUTION_COUNT };

enum { FUZZ_POOL_DWORDS = 256 };

struct fuzz_draw {
    uint64_t state;
    enum fuzz_distribution distribution;              /* the framework picks one for each case */
    bool omits_dpp, omits_modifiers, omits_odd_modes; /* as the options ask */
    bool is_for_compiler;
    /* Vectors are cut from these, which are made on first use after each fuzz_draw_seed. */
    bool has_pool[FUZZ_KIND_COUNT][FUZZ_DISTRIBUTION_COUNT];
    uint32_t pools[FUZZ_KIND_COUNT][FUZZ_DISTRIBUTION_COUNT][2][FUZZ_POOL_DWORDS];
};

void fuzz_draw_seed(struct fuzz_draw *draw, uint64_t seed);

/* SplitMix64's finaliser. */
static inline uint64_t fuzz_mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* C leaves the order of operands and arguments open, so draw at most once in each expression. */
static inline uint64_t fuzz_bits(struct fuzz_draw *draw) { return fuzz_mix(draw->state += 0x9e3779b97f4a7c15); }
static inline uint32_t fuzz_below(struct fuzz_draw *draw, uint32_t bound)
{
    return (fuzz_bits(draw) >> 32) * bound >> 32;
}
static inline bool fuzz_one_in(struct fuzz_draw *draw, uint32_t odds) { return fuzz_below(draw, odds) == 0; }

#define DRAW_FROM(draw, array) ((array)[fuzz_below(draw, sizeof(array) / sizeof *(array))])

/* A fresh value: 32 bits filled with elements of the kind, or one 64-bit element. */
uint64_t fuzz_value(struct fuzz_draw *draw, enum fuzz_kind kind);
/* Many dwords, quickly. The 64-bit kinds give their high halves. */
void fuzz_fill(struct fuzz_draw *draw, enum fuzz_kind kind, uint32_t *dwords, size_t count);
/* The two halves of up to FUZZ_POOL_DWORDS / 2 values of a 64-bit kind. */
void fuzz_fill_wide(struct fuzz_draw *draw, enum fuzz_kind kind, uint32_t *low, uint32_t *high, size_t count);
