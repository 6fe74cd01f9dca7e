/* Chains of qfloat operations. A product takes two inputs, and the kinds of a chain's terms descend. Only the extended
 * format is ever left unpacked. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

enum term_kind { NO_TERM, SINGLE_TERM, QFLOAT_TERM, UNPACKED_TERM, PRODUCT_TERM, TERM_KINDS };

/* The `type` of an input whose hidden bits the chain reads. */
enum { READ_AS_QFLOAT = 1 };
enum { MAX_CHAIN_INPUTS = 4 };

/* What joins the terms, in which format. */
enum chain_family { LEGACY_SUM, EXTENDED_SUM, EXTENDED_PRODUCT, CHAIN_FAMILIES };

/* The immediate of OP_QFLOAT_CHAIN. */
union chain {
    struct {
        uint16_t opcode;          /* of what joins the terms, or of a lone product */
        uint8_t family;           /* enum chain_family */
        uint8_t kinds[2], result; /* enum term_kind */
        bool is_swapped;          /* the terms are not in the order of that operation's inputs */
        bool subtracts;
    };
    uint64_t immediate;
};

static inline bool chain_negates(union chain chain, int term) { return chain.subtracts && term == !chain.is_swapped; }

static inline void uop_take_chain(struct uop *u, union chain chain)
{
    u->chain.immediate = chain.immediate;
    for (int i = 0; i < 2; i++)
        u->chain.negations[i] = (uint32_t)chain_negates(chain, i) << 31;
}
