/* What each vector host gives to predecoding and to the scheduler. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"

/* Hot bindings have handlers for these too, where they apply. */
enum variant {
    VARIANT_PLAIN,
    VARIANT_SIGNED,    /* applies `abs` and `neg` to the f32 or f64 sources */
    VARIANT_FLUSHING,  /* for f32, the same, and flushes the sources and the result */
    VARIANT_UNFLAGGED, /* leaves out the mask of an integer operation with two results */
};

/* A vector host's side of a lanewise binding. */
struct kernels {
    /* Just one, unless the binding is hot. Then the index has the variant, above a bit for each source that is scalar,
     * and some are NULL. */
    uop_handler *const *handlers;
};

struct block;
struct code_cache;

struct host_interpreter {
    bool (*take_turn)(struct gang *gang);
    /* Adds the micro-ops for rewritten operations to the cache, and gives the block its exit. */
    void (*select_handlers)(struct code_cache *cache, struct block *block, const struct ir_block *ir,
                            uint32_t vgpr_count);
    const struct kernels *const *kernels; /* by a binding's table and index */
    uop_handler *count_run;               /* adds to the block_counter in `data` */
};

/* By the sources that are scalar. */
static inline uop_handler *const *handlers_of(const struct host_interpreter *host, const struct binding *binding,
                                              enum variant variant)
{
    return host->kernels[binding->table][binding->index].handlers + (variant << binding->source_count);
}

static inline bool has_variant(const struct host_interpreter *host, const struct binding *binding, enum variant variant)
{
    return (binding->flags & BINDING_HOT) && handlers_of(host, binding, variant)[0];
}
