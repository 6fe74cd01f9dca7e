#include "emu/hexagon/interpreter/register_caching.h"

enum {
    LONG_RUN = 4, /* a shorter run of variants must use its cache, to be worth entering and leaving */
    LONG_GAP = 3, /* so many scalar operations in a row are better fused, unless a vector is cached past them */
};

/* How many inputs the variant takes from the cache, or -1 if it wants one that is not there. */
static int cached_inputs(const struct variant *variant, const struct ir_op *op, const struct cached_registers *cached)
{
    int count = 0;
    for (int i = 0; variant->sources >> i * SOURCE_BITS; i++) {
        enum source source = source_of(variant->sources, i);
        if (source != FROM_THREAD && !ir_same(op->in[i], cached->values[source]))
            return -1;
        count += source != FROM_THREAD;
    }
    return count;
}

const struct variant *best_variant(struct variants variants, const struct ir_op *op,
                                   const struct cached_registers *cached, enum linkage linkage)
{
    const struct variant *best = NULL, *variant = variants.list;
    int most = -1;
    do {
        int count = variant->linkage == linkage ? cached_inputs(variant, op, cached) : -1;
        if (count > most) {
            most = count;
            best = variant;
        }
    } while (!variant++->is_last);
    return best;
}

void update_cached(struct cached_registers *cached, struct variants variants, const struct ir_op *op)
{
    for (int source = FROM_LATEST; source < SOURCE_COUNT; source++)
        if (cached->values[source].file != IR_NONE && (!variants.list || ir_writes(op, cached->values[source])))
            cached->values[source] = (struct ir_value){0};
    if (variants.result == CACHES_LATEST || variants.result == CACHES_LATEST_AND_ACCUMULATOR)
        cached->values[FROM_LATEST] = op->out[0];
    if (variants.result == CACHES_LATEST_AND_ACCUMULATOR || variants.result == CACHES_PAIR) {
        cached->values[FROM_ACCUMULATOR] = op->out[0];
        cached->values[FROM_ACCUMULATOR_HIGH] = op->out[1];
    }
}

static bool is_scalar(const struct ir_op *op) { return op->out[0].file == IR_SCALAR; }

/* Whether any operation from `op` on would take an input from what is cached now. */
static bool will_be_used(const struct machine *machine, const struct ir_op *op, const struct ir_op *end,
                         struct cached_registers cached)
{
    for (; op < end && cached_vectors(&cached); op++) {
        struct variants variants = hexagon_variants_of(machine, op);
        if (variants.list && best_variant(variants, op, &cached, CONTINUES)->sources)
            return true;
        update_cached(&cached, variants, op);
        for (int source = FROM_LATEST; source < SOURCE_COUNT; source++)
            if (ir_writes(op, cached.values[source]))
                cached.values[source] = (struct ir_value){0};
    }
    return false;
}

/* A run is operations that all have variants, with no scalar one at either end. */
static unsigned run_length(const struct machine *machine, const struct ir_op *first, const struct ir_op *end)
{
    struct cached_registers cached = {0};
    unsigned length = 0;
    for (unsigned i = 0; !is_scalar(first) && first + i < end; i++) {
        struct variants variants = hexagon_variants_of(machine, &first[i]);
        if (variants.list && is_scalar(&first[i]))
            continue;
        if (!variants.list || (i - length >= LONG_GAP && !will_be_used(machine, &first[i], end, cached)))
            break;
        update_cached(&cached, variants, &first[i]);
        length = i + 1;
    }
    return length;
}

/* The cache is empty where a run starts, and every operation in it runs as a variant. So an input that is taken from
 * the cache has been handed along all the way from its producer. */
static void choose_for_run(const struct machine *machine, const struct ir_op *ops, unsigned length,
                           const struct variant **chosen)
{
    struct cached_registers cached = {0};
    bool is_worth_it = length >= LONG_RUN;
    for (unsigned i = 0; i < length; i++) {
        struct variants variants = hexagon_variants_of(machine, &ops[i]);
        enum linkage ends = (i == 0 ? ENTERS : CONTINUES) | (i + 1 == length ? LEAVES : CONTINUES);
        chosen[i] = ends == CONTINUES ? NULL : best_variant(variants, &ops[i], &cached, ends);
        if (!chosen[i])
            chosen[i] = best_variant(variants, &ops[i], &cached, CONTINUES);
        is_worth_it |= chosen[i]->sources != 0;
        update_cached(&cached, variants, &ops[i]);
    }
    for (unsigned i = 0; i < length && !is_worth_it; i++)
        chosen[i] = NULL;
}

void hexagon_choose_variants(const struct machine *machine, const struct ir_block *block, const struct variant **chosen)
{
    for (unsigned i = 0; i < block->count;) {
        unsigned length = run_length(machine, &block->ops[i], &block->ops[block->count]);
        if (length == 0) {
            chosen[i++] = NULL;
        } else {
            choose_for_run(machine, &block->ops[i], length, &chosen[i]);
            i += length;
        }
    }
}

void uop_take_variant(struct uop *u, const struct variant *variant)
{
    u->run = variant->run;
    if (!variant->is_packed)
        return;
    thread_offset packed[UOP_OUTPUTS + UOP_INPUTS] = {0}, *next = packed;
    for (int i = 0; i < UOP_OUTPUTS && u->out[i] != NO_OFFSET; i++)
        *next++ = u->out[i];
    for (int i = 0; i < UOP_INPUTS; i++)
        if (source_of(variant->sources, i) == FROM_THREAD)
            *next++ = u->in[i];
    memcpy(u->out, packed, sizeof u->out);
    memcpy(u->in, packed + UOP_OUTPUTS, sizeof u->in);
}
