#include "emu/hexagon/interpreter/predecode.h"

#include "emu/hexagon/interpreter/stretch.h"
#include "emu/hexagon/trace/inspector.h"
#include "emu/runtime/trace/block_counters.h"

enum { MAX_TRACE_PACKETS = 128, MAX_JUMPS_FOLLOWED = 4 };

static bool has_room_for_trace(const struct thread *t)
{
    const struct code_cache *cache = t->code;
    bool keeps_packets = cache->is_observed || cache->counts_opcodes;
    return cache->uop_count + MAX_TRACE_UOPS <= MAX_UOPS && cache->trace_count < MAX_TRACES && constants_have_room(t) &&
           (!keeps_packets || cache->packet_count + MAX_TRACE_PACKETS <= MAX_PACKETS);
}

static bool needs_reference(const struct hex_packet *packet, const struct lowered *lowered)
{
    for (const struct step *step = lowered->steps; step < lowered->steps + lowered->count; step++)
        if (step->kind == STEP_REQUEST || step->kind == STEP_SYNCHRONISE ||
            (step->kind == STEP_JUMP && (packet->ends_loop0 || packet->ends_loop1)))
            return true;
    return lowered->uses_control_views;
}

static bool makes_hidden_bits(const struct lowered *lowered)
{
    for (unsigned i = 0; i < lowered->count; i++)
        if (lowered->steps[i].flags & BINDING_WRITES_HIDDEN)
            return true;
    return false;
}

static bool can_exit(const struct hex_packet *packet)
{
    for (int i = 0; i < packet->count; i++)
        if (packet->instructions[i].info->flags & HEX_BRANCH)
            return true;
    return packet->ends_loop0 || packet->ends_loop1;
}

/* Adds the packet to `tally`, or to a new one if that is NULL. Gives the tally for the next packet. */
static struct tally *count_packet(struct emitter *e, struct tally *tally, const struct hex_packet *packet)
{
    struct code_cache *cache = e->t->code;
    if (!tally) {
        tally = &cache->tallies[cache->tally_count++];
        *tally = (struct tally){.first = cache->opcode_count};
        emit(e, FREQUENT_none, hexagon_count_run)->data = &tally->runs;
    }
    for (int i = 0; i < packet->count; i++)
        cache->opcodes[cache->opcode_count++] = packet->instructions[i].opcode;
    tally->count += packet->count;
    return can_exit(packet) ? NULL : tally;
}

/* The same for a profile. */
static struct block_counter *profile_packet(struct emitter *e, struct block_counter *counter,
                                            const struct hex_packet *packet)
{
    if (!counter) {
        counter = block_counters_add(hexagon_inspector_counters(e->t), packet->address, packet->address);
        emit(e, FREQUENT_none, hexagon_count_run)->data = &counter->runs;
    }
    counter->end += packet->size;
    return can_exit(packet) ? NULL : counter;
}

/* If the packet ends in a call or a forward jump that is always taken, removes that and gives its target. A jump back
 * closes a loop, which is better linked than unrolled. */
static bool follow_jump(struct thread *t, const struct hex_packet *packet, struct schedule *schedule, uint32_t *target)
{
    if (schedule->count == 0)
        return false;
    const struct step *last = &schedule->steps[schedule->count - 1];
    if (last->kind != STEP_JUMP || step_is_conditional(last) || !is_constant_cell(last->in[0]))
        return false;
    if (*word_at(t, last->in[0]) <= packet->address &&
        !(packet->instructions[last->instruction].info->flags & HEX_CALL))
        return false;
    *target = *word_at(t, last->in[0]);
    schedule->count--;
    return true;
}

/* Each micro-op is fused with its successor, so that it does not matter at which one a skip arrives. */
static void fuse(const struct emitter *e)
{
    for (unsigned i = 0; i + 1 < e->count; i++) {
        uop_handler *both = hexagon_fused[e->kinds[i]][e->kinds[i + 1]];
        if (both)
            e->uops[i].run = both;
    }
}

/* Emits packets from `*address` on, and moves that past them. False if hidden bits turn out to need keeping. */
static bool emit_packets(struct emitter *e, uint32_t *address)
{
    struct thread *t = e->t;
    const struct region *region = space_find(t->machine.space, *address);
    struct tally *tally = NULL;
    struct block_counter *counter = NULL;
    /* A trace in writable memory is kept to one span, which stores can be held against. */
    unsigned jumps_left = region && !(region->allowed & ACCESS_WRITE) ? MAX_JUMPS_FOLLOWED : 0;
    for (unsigned packets = 0; !e->has_ended; packets++) {
        if (packets == MAX_TRACE_PACKETS || e->count + MAX_PACKET_UOPS > MAX_TRACE_UOPS || !constants_have_room(t)) {
            emit_exit(e, FREQUENT_jump, NULL, *address);
            break;
        }
        const struct hex_packet *packet =
            region && region_holds(region, *address, 1) ? hexagon_fetch(t, *address) : NULL;
        struct lowered lowered;
        struct schedule schedule;
        if (!packet || !hexagon_lower(t, packet, &lowered)) {
            t->fault.kind = FAULT_NONE;
            emit_exit(e, FREQUENT_none, hexagon_step_by_reference, *address);
            break;
        }
        if (!t->code->keeps_hidden_bits && makes_hidden_bits(&lowered))
            return false;
        if (needs_reference(packet, &lowered) || (t->inspector && hexagon_inspector_must_see(t, packet, &lowered)) ||
            !hexagon_schedule(&lowered, &schedule)) {
            emit_exit(e, FREQUENT_none, hexagon_step_by_reference, *address);
            break;
        }
        if (t->code->counts_opcodes)
            tally = count_packet(e, tally, packet);
        if (t->inspector && hexagon_inspector_counters(t))
            counter = profile_packet(e, counter, packet);
        *address += packet->size;
        jumps_left -= jumps_left > 0 && follow_jump(t, packet, &schedule, address);
        emit_packet(e, packet, &schedule);
        t->code->packet_count++;
    }
    return true;
}

struct uop *hexagon_predecode(struct thread *t)
{
    struct code_cache *cache = t->code;
    if (!has_room_for_trace(t))
        cache_clear(t);

    struct emitter *e = &cache->builder->emitter;
    memset(e, 0, offsetof(struct emitter, kinds));
    e->t = t;
    e->moves = hexagon_vector_moves(&t->machine);
    e->uops = &cache->uops[cache->uop_count];
    uint32_t end = t->pc;
    if (!emit_packets(e, &end)) {
        cache->keeps_hidden_bits = true;
        cache_clear(t);
        return hexagon_predecode(t);
    }
    if (e->has_forwarding)
        hexagon_improve_stretches(e);
    fuse(e);
    cache->uop_count += e->count;
    cache_add_trace(t, t->pc, end - t->pc, e->uops);
    return e->uops;
}
