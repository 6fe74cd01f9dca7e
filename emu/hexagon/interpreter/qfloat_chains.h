/* A qf32 that only other qfloat operations read need never be packed. A chain is a sum with the products that it adds
 * and the conversion of its result, or a product with its conversion, as one operation. See docs/internals/hexagon.md.
 */
#pragma once

#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/translate/translate.h"

enum { OP_PRODUCT = OP_HVX + HEX_V6_vmpy_qf32_sf, OP_CONVERSION = OP_HVX + HEX_V6_vconv_sf_qf32 };

struct chain_operation {
    uint8_t kinds[2]; /* NO_TERM if it is in no chain */
    bool subtracts, multiplies_qfloats;
};

struct chain_operation chain_operation_of(const struct ir_op *op, bool is_extended);
/* For such an operation whose terms, in the order of its inputs, have come to be of these kinds. */
union chain chain_of(const struct ir_op *op, bool is_extended, const uint8_t kinds[2], enum term_kind result);

/* What becomes of a result: it is as the guest has it, left to the sum that reads it, made a single at once, or not
 * packed. */
enum fate { LINK_KEPT, LINK_FOLDED, LINK_CONVERTED, LINK_UNPACKED };

struct producer {
    const struct chain_link *link; /* NULL if it is kept */
    bool is_of_last_trip;
};

/* One operation. */
struct chain_link {
    uint64_t reads, writes; /* a bit for each vector */
    enum fate fate;
    bool outlasts_trip;        /* its result is overwritten only in the loop's next trip */
    struct ir_value places[2]; /* where its users find the factors, or else the result */
    struct producer producers[2];
};

struct chain_plan {
    const struct ir_op *ops;
    unsigned count;
    bool is_loop, is_extended;
    struct chain_link links[MAX_SUPERBLOCK_OPS];
};

bool hexagon_has_qfloat_chains(const struct machine *machine, const struct ir_block *block);
