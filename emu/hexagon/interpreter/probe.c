#include "emu/hexagon/interpreter/probe.h"

#include "emu/hexagon/interpreter/code_cache.h"

void *hexagon_probe_data(struct thread *t, size_t size)
{
    struct code_cache *cache = t->code;
    uint64_t *data = &cache->probe_words[cache->probe_word_count];
    cache->probe_word_count += align_up(size, sizeof *data) / sizeof *data;
    return data;
}

void hexagon_insert_probe(struct thread *t, struct ir_block *block, unsigned position, const struct uop *probe)
{
    struct uop *kept = memcpy(hexagon_probe_data(t, sizeof *probe), probe, sizeof *probe);
    struct ir_op *op = &block->ops[position];
    memmove(op + 1, op, (block->count++ - position) * sizeof *op);
    *op = (struct ir_op){OP_PROBE, .effects = IR_READS_ANY | IR_UNNAMED, .instruction = kept};
}

struct uop *hexagon_count_run(struct thread *t, struct uop *u)
{
    uint64_t *runs = u->probe.data;
    ++*runs;
    return uop_next(t, u);
}
