#include "emu/hexagon/interpreter/probe.h"

#include "emu/hexagon/interpreter/code_cache.h"

void *hexagon_probe_data(struct thread *t, size_t size)
{
    struct code_cache *cache = t->code;
    void *data = cache->next_probe_byte;
    cache->next_probe_byte += align_up(size, sizeof(uint64_t));
    return data;
}

void hexagon_insert_probe(struct thread *t, struct ir_block *block, unsigned position, const struct uop *probe)
{
    struct uop *kept = memcpy(hexagon_probe_data(t, sizeof *probe), probe, sizeof *probe);
    struct ir_op *op = &block->ops[position];
    memmove(op + 1, op, (block->count++ - position) * sizeof *op);
    *op = (struct ir_op){OP_PROBE, .effects = IR_READS_ANY | IR_UNNAMED, .instruction = kept};
}

static struct uop *count_run(struct thread *t, struct uop *u)
{
    uint64_t *runs = u->probe.data;
    ++*runs;
    return uop_next(t, u);
}

/* It keeps its place among exits and faults, but reads no register, so a counted run is as quick as another. */
void hexagon_insert_counter(struct thread *t, struct ir_block *block, unsigned position, uint64_t *runs)
{
    hexagon_insert_probe(t, block, position, &(struct uop){{count_run}, .probe.data = runs});
    block->ops[position].effects = IR_MAY_FAULT | IR_UNNAMED;
}
