/* Choosing handler variants. handlers.h says what they are. */
#pragma once

#include "emu/hexagon/interpreter/rewrites.h"

/* The vector that each source holds, or none. Start from {0}. */
struct cached_registers {
    struct ir_value values[SOURCE_COUNT];
};

/* A bit for each. */
static inline uint64_t cached_vectors(const struct cached_registers *cached)
{
    return vectors_among(cached->values, SOURCE_COUNT);
}

/* The variant with this linkage that takes the most inputs from the cache. NULL if none has that linkage. */
const struct variant *best_variant(struct variants variants, const struct ir_op *op,
                                   const struct cached_registers *cached, enum linkage linkage);
/* Moves on past the operation. One without variants leaves nothing cached. */
void update_cached(struct cached_registers *cached, struct variants variants, const struct ir_op *op);

/* Gives each operation its variant, or NULL for its plain handler. */
void hexagon_choose_variants(const struct machine *machine, const struct ir_block *block,
                             const struct variant **chosen);
/* Has a resolved micro-op run as the variant. */
void uop_take_variant(struct uop *u, const struct variant *variant);
