/* One host vector's worth of a chain, for the interpreter's handlers and for compiled code. */
#pragma once

#include "emu/hexagon/interpreter/chain.h"
#include "semantics/vector/hvx_float/extended_chains.h"
#include "semantics/vector/hvx_float/legacy_chains.h"

struct chain_term {
    enum term_kind kind;
    vec negation;   /* the sign bit, if it is subtracted */
    vec singles[2]; /* the second is a product's other factor */
    struct vec_qlane packed;
    struct unpacked_term unpacked;
};

union chain_result {
    struct vec_qlane packed;
    struct unpacked_term unpacked;
};

ALWAYS_INLINE vec single_of(struct chain_term x) { return x.singles[0] ^ x.negation; }
ALWAYS_INLINE struct vec_qlane packed_of(struct chain_term x)
{
    return negated_where(where_negative(SF, x.negation), x.packed);
}

ALWAYS_INLINE struct fixed fixed_of(struct chain_state *chain, struct chain_term x)
{
    if (x.kind == PRODUCT_TERM)
        return fixed_product(chain, legacy_product(chain, single_of(x), x.singles[1]));
    if (x.kind == SINGLE_TERM)
        return fixed_single(single_of(x), where_negative(SF, single_of(x)));
    return fixed_qfloat(packed_of(x).bits);
}

ALWAYS_INLINE vec legacy_part(struct chain_state *chain, enum term_kind result, struct chain_term a,
                              struct chain_term b)
{
    if (a.kind == SINGLE_TERM)
        return result == SINGLE_TERM ? legacy_single_of_singles(chain, single_of(a), single_of(b))
                                     : checked(chain, short_sum(SF, SF, single_of(a), single_of(b)));
    if (result == SINGLE_TERM && a.kind == PRODUCT_TERM && b.kind <= SINGLE_TERM) {
        struct legacy_product product = legacy_product(chain, single_of(a), a.singles[1]);
        return b.kind == NO_TERM ? legacy_single_of_product(chain, product)
                                 : legacy_single_of_multiply_add(chain, product, single_of(b));
    }
    if (b.kind == NO_TERM)
        return checked(chain, short_product(SF, a.singles[0], a.singles[1]));
    struct fixed x = fixed_of(chain, a), y = fixed_of(chain, b);
    vec sum = checked(chain, packed_or_zero(fixed_sum(QF32, b.kind == SINGLE_TERM ? SF : QF32, x, y), (vec){0}));
    return result == SINGLE_TERM ? checked(chain, short_single(sum)) : sum;
}

ALWAYS_INLINE struct term term_of(struct chain_state *chain, struct chain_term x)
{
    if (x.kind == QFLOAT_TERM)
        return qfloat_term(chain, packed_of(x));
    if (x.kind == UNPACKED_TERM)
        return unpacked_term(x.unpacked, x.negation);
    return x.kind == SINGLE_TERM ? single_term(chain, single_of(x)) : product_term(chain, single_of(x), x.singles[1]);
}

ALWAYS_INLINE union chain_result packed_result(vec bits) { return (union chain_result){vec_plain(bits)}; }
ALWAYS_INLINE union chain_result unpacked_result(struct term x)
{
    return (union chain_result){.unpacked = unpacked_term_of(x)};
}

/* A lone product is never packed here. */
ALWAYS_INLINE union chain_result extended_part(struct chain_state *chain, enum chain_family family,
                                               enum term_kind result, struct chain_term first, struct chain_term second)
{
    struct term a = term_of(chain, first);
    if (second.kind == NO_TERM)
        return result == SINGLE_TERM ? packed_result(extended_single_of_product(chain, a))
                                     : unpacked_result(noted(chain, a));
    struct term b = term_of(chain, second);
    if (family == EXTENDED_SUM && result == SINGLE_TERM)
        return packed_result(extended_single_of_sum(chain, a, b));
    struct extended_result x = family == EXTENDED_SUM ? extended_sum(chain, a, b) : extended_product(chain, a, b);
    if (result == SINGLE_TERM)
        return packed_result(with_sign_of_zero(unmagnified(x.term.value), x.term.deferred));
    return result == UNPACKED_TERM ? unpacked_result(x.term) : (union chain_result){extended_qfloat_of(x)};
}

/* All but the vectors are constants. Several chains may share one state, and so one test of their range. */
ALWAYS_INLINE union chain_result chain_part(struct chain_state *chain, enum chain_family family, enum term_kind result,
                                            struct chain_term a, struct chain_term b)
{
    const bool has_unpacked = a.kind == UNPACKED_TERM || b.kind == UNPACKED_TERM;
    chain->magnification = family != EXTENDED_SUM || result != SINGLE_TERM || has_unpacked ? MAGNIFICATION : 0;
    return family == LEGACY_SUM ? packed_result(legacy_part(chain, result, a, b))
                                : extended_part(chain, family, result, a, b);
}
