#include "emu/hexagon/translate/translate.h"

#include "emu/hexagon/opcodes/uop.h"
#include "emu/hexagon/reference/fetch.h"
#include "emu/hexagon/state/hooks.h"

enum {
    MAX_JUMPS_FOLLOWED = 4,
    ROOM_FOR_PACKET = 10 * MAX_PACKET_OPS, /* with copies of old values, probes and exits */
    CONSTANTS_PER_OP = 2,                  /* that passes and back ends may add */
};

struct translator {
    struct thread *t;
    struct superblock *superblock;
    struct ir_block *block;
    const struct region *region;
    uint32_t address; /* of the next packet */
    unsigned packet_count, executed, jumps_left;
    bool is_leader; /* the next packet starts a basic block */
    bool has_ended;
};

/* The reference must be able to expand a packet at any time. */
bool hexagon_constants_suffice(const struct thread *t, unsigned op_count)
{
    unsigned needed = CONSTANTS_PER_OP * (op_count + ROOM_FOR_PACKET) + 2 * MAX_PACKET_CONSTANTS;
    return t->constant_count + needed <= MAX_CONSTANTS;
}

static void end_with(struct translator *tr, enum hexagon_op opcode)
{
    ir_append(tr->block, &(struct ir_op){opcode, .effects = IR_EXITS, .in = {constant_value(tr->t, tr->address)},
                                         .immediate = tr->executed, .pc = tr->address});
    tr->has_ended = true;
}

/* The end of loop 0 also counts down a software pipeline in USR, and may set P3. */
static void end_loop(struct translator *tr, const struct hex_packet *packet, unsigned loop)
{
    struct ir_value start = loop == 0 ? SCALAR_OF(c[CONTROL_SA0]) : SCALAR_OF(c[CONTROL_SA1]);
    struct ir_value count = loop == 0 ? SCALAR_OF(c[CONTROL_LC0]) : SCALAR_OF(c[CONTROL_LC1]);
    ir_append(tr->block, &(struct ir_op){OP_END_LOOP0 + loop, .effects = IR_EXITS | IR_MERGES | IR_UNNAMED,
                                         .out = {count, loop == 0 ? SCALAR_OF(p[3]) : (struct ir_value){0}},
                                         .in = {start, count}, .immediate = tr->executed, .pc = packet->address});
}

static bool ends_loop(const struct hex_packet *packet) { return packet->ends_loop0 || packet->ends_loop1; }

static bool needs_reference(const struct thread *t, const struct hex_packet *packet, const struct bundle *bundle)
{
    for (const struct ir_op *op = bundle->ops; op < bundle->ops + bundle->count; op++)
        if (op->opcode == OP_REQUEST || op->opcode == OP_SYNCHRONISE)
            return true;
    for (struct hooks *hooks = t->hooks; hooks; hooks = hooks->next)
        if (hooks->needs_reference && hooks->needs_reference(hooks, packet, bundle))
            return true;
    return bundle->uses_control_views || (bundle->effects & IR_EXITS && ends_loop(packet));
}

/* A packet that faults has stored nothing. */
static void mark_undoable_stores(struct ir_op *first, struct ir_op *end)
{
    struct ir_op *store = NULL;
    for (struct ir_op *op = first; op < end; op++) {
        if (store && op->effects & IR_MAY_FAULT) {
            store->effects |= OP_UNDOABLE;
            op->effects |= OP_UNDOES_STORE;
        }
        if (op_is_store(op) && !is_vector_type(op_memory_type(op)))
            store = op;
    }
}

/* A jump back closes a loop, which is better linked than unrolled. */
static bool should_follow(const struct translator *tr, const struct ir_op *jump)
{
    return tr->jumps_left > 0 && jump->in[0].file == IR_CONSTANT &&
           (word_of(tr->t, jump->in[0]) > jump->pc || op_instruction(jump)->info->flags & HEX_CALL);
}

/* A jump that is always taken either ends the superblock, or is dropped so that translation goes on at its target. */
static void settle_jumps(struct translator *tr, unsigned first)
{
    for (unsigned i = first; i < tr->block->count; i++) {
        struct ir_op *jump = &tr->block->ops[i];
        if (jump->opcode != OP_JUMP)
            continue;
        jump->immediate = tr->executed;
        if (ir_is_masked(jump))
            continue;
        tr->has_ended = !should_follow(tr, jump);
        tr->block->count = i + tr->has_ended;
        if (!tr->has_ended) {
            tr->address = word_of(tr->t, jump->in[0]);
            tr->jumps_left--;
        }
    }
}

/* False if it is left to the reference. */
static bool translate_packet(struct translator *tr, const struct hex_packet *packet)
{
    struct ir_block *block = tr->block;
    unsigned first = block->count;
    struct bundle bundle;
    if (!hexagon_expand(tr->t, packet, &bundle))
        return false;
    tr->superblock->effects |= bundle.effects;
    if (needs_reference(tr->t, packet, &bundle) ||
        !ir_sequence_bundle(block, bundle.ops, bundle.count, &bundle.temporaries))
        return false;

    for (int i = 0; i < packet->count; i++)
        tr->superblock->uses_hvx |= (packet->instructions[i].info->flags & HEX_HVX) != 0;
    tr->executed += packet->count;
    tr->address += packet->size;
    if (bundle.effects & IR_WRITES_MEMORY)
        mark_undoable_stores(&block->ops[first], &block->ops[block->count]);
    if (bundle.effects & IR_EXITS)
        settle_jumps(tr, first);
    CALL_HOOKS(tr->t, instrument, block, first, packet, tr->is_leader);
    if (packet->ends_loop0)
        end_loop(tr, packet, 0);
    if (packet->ends_loop1)
        end_loop(tr, packet, 1);
    tr->is_leader = bundle.effects & IR_EXITS || ends_loop(packet);
    return true;
}

/* NULL if it lies in another region, or would fault. */
static const struct hex_packet *fetch_next(struct translator *tr)
{
    bool is_near = tr->region && region_holds(tr->region, tr->address, 1);
    const struct hex_packet *packet = is_near ? hexagon_fetch(tr->t, tr->address) : NULL;
    if (!packet)
        return NULL;
    struct translated_packet *kept = &tr->superblock->packets[tr->packet_count++];
    kept->packet = *packet;
    kept->executed = tr->executed;
    return &kept->packet;
}

static bool is_full(const struct translator *tr)
{
    return tr->packet_count == MAX_SUPERBLOCK_PACKETS || tr->block->count + ROOM_FOR_PACKET > MAX_SUPERBLOCK_OPS ||
           !hexagon_constants_suffice(tr->t, tr->block->count);
}

static bool is_stopped(const struct translator *tr)
{
    return tr->packet_count > 0 && tr->superblock->stops_at && tr->superblock->stops_at(tr->t, tr->address);
}

void hexagon_translate(struct thread *t, struct superblock *superblock)
{
    const struct region *region = space_find(t->machine.space, t->pc);
    struct translator tr = {
        .t = t,
        .superblock = superblock,
        .block = &superblock->block,
        .region = region,
        .address = t->pc,
        /* Code in writable memory is kept to one span, which stores can be held against. */
        .jumps_left = region && !(region->allowed & ACCESS_WRITE) ? MAX_JUMPS_FOLLOWED : 0,
        .is_leader = true,
    };
    superblock->block.count = superblock->effects = 0;
    superblock->uses_hvx = false;
    while (!tr.has_ended && !is_full(&tr) && !is_stopped(&tr)) {
        const struct hex_packet *packet = fetch_next(&tr);
        if (!packet || !translate_packet(&tr, packet)) {
            t->fault.kind = FAULT_NONE;
            end_with(&tr, OP_STEP);
        }
    }
    if (!tr.has_ended)
        end_with(&tr, OP_JUMP);
    superblock->end = tr.address;
}
