/* What the chains of both qfloat formats share. They run on the host's floats, since every qf32 is a float's worth of
 * digits. A result holds only if `is_in_range` says so afterwards, which it does for zeros and for all but very large
 * and very small numbers. */
#pragma once

#include "semantics/vector/hvx_float/qfloat_elements.h"

enum {
    BINADE = 1 << SINGLE_FRACTION_BITS,
    EXPONENT_BITS = 0xff * BINADE,
    /* Values are held times 2^MAGNIFICATION, which makes a normal float of 2^-150. That is the older format's zero, and
     * what either format reads in a register of zero bits. */
    MAGNIFICATION = 72,
    /* The product of two such factors is normal, and so is the last place of its digits. Its error does not vanish. */
    LEAST_FACTOR = (SINGLE_BIAS - 48) * BINADE,
    TOO_LARGE = 253 * BINADE,
};

struct chain_state {
    int magnification;   /* 0 will do for a single of the extended format, which needs no exponents */
    vec least, greatest; /* as unsigned integers: less one, so that zero passes, and as they are */
    mask32 is_at_an_end;
    bool has_noted_factors; /* one by one, before their products */
};

ALWAYS_INLINE struct chain_state start_chain(bool is_magnified)
{
    return (struct chain_state){is_magnified ? MAGNIFICATION : 0, splat_i32(LEAST_FACTOR), splat_i32(TOO_LARGE)};
}

ALWAYS_INLINE bool is_in_range(const struct chain_state *chain)
{
    vec excess = (chain->least ^ (int)LEAST_FACTOR) | (chain->greatest ^ (int)TOO_LARGE);
    return !any_mask32(ne_i32(excess, (vec){0}) | chain->is_at_an_end);
}

ALWAYS_INLINE void note_factor(struct chain_state *chain, vec a)
{
    chain->least = min_u32(chain->least, magnitudes_of(SF, a) - 1);
}

ALWAYS_INLINE void note_factors(struct chain_state *chain, vec a, vec b)
{
    if (!chain->has_noted_factors)
        chain->least = min_u32(chain->least, min_u32(magnitudes_of(SF, a), magnitudes_of(SF, b)) - 1);
}

ALWAYS_INLINE vec magnified(const struct chain_state *chain, vec single)
{
    return chain->magnification ? mul_f32(single, splat_i32((SINGLE_BIAS + chain->magnification) * BINADE)) : single;
}

ALWAYS_INLINE vec signs_of(vec a) { return a & sign_bit_of(SF); }
ALWAYS_INLINE vec error_of_product(vec a, vec b, vec product) { return fma_f32(a, b, (vec)(-(vec_f32)product)); }

/* What takes a value at this exponent to an integer with `places` bits after the point. */
ALWAYS_INLINE vec scale_for(vec exponent, int places) { return (2u * SINGLE_BIAS + places) * BINADE - exponent; }

ALWAYS_INLINE struct vec_qlane negated_where(vec condition, struct vec_qlane a)
{
    struct vec_qlane flips = negated(QF32, (struct vec_qlane){0});
    return (struct vec_qlane){a.bits ^ (flips.bits & condition), a.hidden ^ (flips.hidden & condition)};
}
