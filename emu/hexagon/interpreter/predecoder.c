#include "emu/hexagon/interpreter/predecoder.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/peeled_loop.h"
#include "emu/hexagon/interpreter/probe.h"
#include "emu/hexagon/interpreter/register_caching.h"

struct emitter {
    struct thread *t;
    const struct superblock *superblock;
    struct uop *next;
    enum component previous; /* of the last micro-op */
    bool passes_cache;       /* the last micro-op calls a variant */
    struct loop_labels labels;
};

static void fill_exit(struct thread *t, struct uop *u, const struct ir_op *op)
{
    struct ir_value target = op->in[op->opcode >= OP_COMPONENT ? IN_TARGET : 0];
    u->exit.address = target.file == IR_CONSTANT ? word_of(t, target) : 0;
    u->exit.cost = (int32_t)op->immediate;
}

static void resolve(const struct emitter *e, struct uop *u, const struct ir_op *op)
{
    uop_resolve(u, e->t, op);
    if (op->effects & IR_EXITS) {
        fill_exit(e->t, u, op);
    } else if (op->effects & IR_MAY_FAULT) {
        unsigned executed = superblock_packet_of(e->superblock, op)->executed;
        *cache_origin(e->t->code, u) = (struct origin){(uint32_t)op->pc, executed, op->effects & OP_UNDOES_STORE};
    } else if (op->opcode == OP_COMPONENT + COMPONENT_skip) {
        u->skipped = (uint8_t)op->immediate;
    } else if (op->opcode == OP_CLEAR_HIDDEN) {
        u->vectors = op->immediate;
    } else if (op->opcode == OP_QFLOAT_CHAIN) {
        uop_take_chain(u, (union chain){.immediate = op->immediate});
    }
}

/* Each micro-op is fused with its successor, so that it does not matter at which one a skip arrives. */
static void fuse(struct emitter *e, struct uop *u, enum component component)
{
    uop_handler *both = hexagon_superinstructions[e->previous][component];
    if (both)
        u[-1].run.plain = both;
    e->previous = component;
}

/* Every handler is called by its own type: where the last micro-op would call by the other, one goes between. */
static struct uop *append(struct emitter *e, enum linkage linkage)
{
    bool takes_cache = !(linkage & ENTERS);
    if (takes_cache != e->passes_cache) {
        const struct host_handlers *host = hexagon_host_handlers(e->t->machine.host);
        *e->next++ = (struct uop){takes_cache ? host->enter : host->leave};
    }
    e->passes_cache = !(linkage & LEAVES);
    return e->next++;
}

static void emit(struct emitter *e, const struct ir_op *op, const struct variant *variant)
{
    struct uop *u = append(e, variant ? variant->linkage : PLAIN);
    enum component component = variant ? COMPONENT_none : hexagon_component_of(op);
    if (op->opcode == OP_PROBE) {
        *u = *(const struct uop *)op->instruction;
    } else {
        resolve(e, u, op);
        hexagon_link_peeled_loop(&e->labels, e->t, op, u);
        if (variant)
            uop_take_variant(u, variant);
        else
            u->run.plain = component ? hexagon_components[component] : hexagon_plain_handler(&e->t->machine, op);
    }
    fuse(e, u, component);
}

static void rewrite(struct thread *t, struct ir_block *block, block_rewrite *pass)
{
    struct predecoder *p = t->code->predecoder;
    struct ir_block out = {p->ops[block->ops == p->ops[0]], 0, MAX_SUPERBLOCK_UOPS};
    pass(t, block, &out);
    *block = out;
}

/* The passes over vector work would cost scalar code more than they save. */
static void improve(struct thread *t, struct superblock *superblock)
{
    struct ir_block *block = &superblock->block;
    if (superblock->uses_hvx) {
        hexagon_optimise(t, block, t->code->keeps_hidden_bits);
        if (hexagon_has_qfloat_chains(&t->machine, block))
            rewrite(t, block, hexagon_chain_qfloats);
        rewrite(t, block, hexagon_schedule);
        if (t->code->keeps_hidden_bits)
            rewrite(t, block, hexagon_place_hidden_bit_clears);
    }
    hexagon_fuse_comparisons(block);
    rewrite(t, block, hexagon_lower_conditions);
    if (superblock->uses_hvx)
        hexagon_choose_variants(&t->machine, block, t->code->predecoder->variants);
}

/* That the thread can have once the block is resolved, which makes a constant of each access's offset. */
static unsigned most_constants(const struct thread *t, const struct ir_block *block)
{
    unsigned count = t->constant_count;
    for (const struct ir_op *op = block->ops; op < block->ops + block->count; op++)
        count += op_is_access(op) && op->in[IN_INDEX].file == IR_NONE;
    return count;
}

struct cached_block *hexagon_predecode(struct thread *t)
{
    struct code_cache *cache = t->code;
    struct predecoder *p = cache->predecoder;
    struct superblock *superblock = &p->superblock;
    cache_make_room(t, ROOM_FOR_SUPERBLOCK, (size_t)MAX_SUPERBLOCK_OPS * MAX_PROBE_BYTES);
    t->constant_count = cache->shared_constants;
    superblock->block = (struct ir_block){p->ops[0], 0, MAX_SUPERBLOCK_OPS};
    superblock->stops_at = cache->gates ? cache->gates->is_entry : NULL;
    hexagon_translate(t, superblock);
    if (superblock->effects & OP_WRITES_HIDDEN && !cache->keeps_hidden_bits) {
        cache->keeps_hidden_bits = true;
        cache_flush(t);
        return hexagon_predecode(t);
    }
    improve(t, superblock);

    const unsigned constants = most_constants(t, &superblock->block);
    cache->has_closed_constants |= constants > MAX_SHARED_CONSTANTS;
    struct cached_block *block = (struct cached_block *)cache->next_uop;
    const bool has_gate = cache->gates && cache->gates->is_entry(t, t->pc);
    if (has_gate)
        *block_entry(block) = (struct uop){{cache->gates->run}, .exit.address = t->pc};
    struct uop *loader = block_entry(block) + has_gate, *body = loader;
    if (cache->has_closed_constants)
        body += own_constants_length(constants - cache->shared_constants);
    struct emitter e = {t, superblock, body};
    for (unsigned i = 0; i < superblock->block.count; i++)
        emit(&e, &superblock->block.ops[i], superblock->uses_hvx ? p->variants[i] : NULL);
    *block = (struct cached_block){t->pc, has_gate, .body = body, .end = e.next};
    if (cache->has_closed_constants)
        hexagon_keep_own_constants(t, cache->shared_constants, loader, body);
    else
        cache->shared_constants = t->constant_count;
    cache_add_block(t, superblock->end - t->pc);
    return block;
}
