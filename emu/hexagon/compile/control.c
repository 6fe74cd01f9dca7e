/* Regions, their blocks, and the ways from one to the next. */
#include "emu/hexagon/compile/emitter.h"

/* Hands the registers over as the block expects them. It changes nothing that the emitter knows: the forms that it
 * needs have been worked out. */
static void emit_goto(struct emitter *e, const struct block *to)
{
    store_dirty(e, &e->now, to->first->live & ~to->dirty);
    for (register_set left = to->held; left; left &= left - 1) {
        const struct ir_value home = first_of(left);
        if (value_in(&e->now, home)->kind == ABSENT)
            load_from_thread(e, carrier_of(e, home), home);
        else
            assign(e, carrier_of(e, home), emit_form(e, *value_in(&e->now, home), carried_form(e, to, home)));
    }
    print(e, "goto block%u;\n", to->order);
}

static bool stays_in_region(const struct emitter *e, const struct exit *exit)
{
    const struct block *to = successor_by(exit);
    return to && to->region == e->node->block->region;
}

static void emit_direct_jump(struct emitter *e, const struct exit *exit)
{
    const struct block *to = exit->target ? exit->target->block : NULL;
    if (stays_in_region(e, exit)) {
        emit_goto(e, to);
        return;
    }
    store_dirty(e, &e->now, to ? to->first->live : ALL_REGISTERS);
    if (to)
        print(e, "TAIL_CALL return LOCAL(region%u)(t, u, budget, %#xu);\n", to->region->order, exit->address);
    else
        print(e, "TAIL_CALL return jump_out(t, u, budget, %#xu);\n", exit->address);
}

static void emit_indirect_jump(struct emitter *e, const char *function, struct value address)
{
    store_dirty(e, &e->now, ALL_REGISTERS);
    print(e, "TAIL_CALL return %s(t, u, budget, %s);\n", function, spell(address).text);
}

static void emit_jump(struct emitter *e, const struct exit *exit)
{
    const struct value mask = read_value(e, exit->op->mask), address = read_value(e, exit->op->in[0]);
    if (ir_is_masked(exit->op))
        print(e, "if (%s) ", spell_condition(mask, exit->op->negated).text);
    print(e, "{\n");
    if (exit->is_direct)
        emit_direct_jump(e, exit);
    else
        emit_indirect_jump(e, "jump_indirectly", address);
    print(e, "}\n");
}

static void emit_pipeline_stage(struct emitter *e)
{
    const struct ir_value p3 = SCALAR_OF(p[3]);
    struct value *held = value_in(&e->now, p3);
    const struct value filled = new_scalar(e);
    if (held->kind != ABSENT)
        print(e, "uint32_t x%u = %s;\n", filled.number, spell(*held).text);
    print(e, "if (UNLIKELY(*status_of(t) & USR_PIPELINE)) {\n");
    store_dirty(e, &e->now, set_of(p3));
    print(e, "control_fill_pipeline(t);\n");
    if (held->kind != ABSENT)
        load_from_thread(e, *held = filled, p3);
    print(e, "}\n");
}

static void emit_loop_end(struct emitter *e, const struct exit *exit)
{
    const struct ir_value counter = exit->op->in[1];
    const struct value start = read_value(e, exit->op->in[0]), count = read_value(e, counter);
    const register_set dirty = e->now.dirty;
    if (exit->op->opcode == OP_END_LOOP0)
        emit_pipeline_stage(e);
    print(e, "if (LIKELY(%s > 1)) {\n", spell(count).text);
    write_value(e, counter, emit_sum(e, count, constant(UINT32_MAX), false));
    if (exit->is_direct) {
        print(e, "if (LIKELY(%s == %#xu)) {\n", spell(start).text, exit->address);
        emit_direct_jump(e, exit);
        print(e, "}\n");
    }
    emit_indirect_jump(e, "jump_out", start);
    print(e, "}\n");
    *value_in(&e->now, counter) = count;
    e->now.dirty = dirty;
}

/* A predicate is stored after the jump that it decides, where it is a constant. */
static void store_for_all_exits(struct emitter *e)
{
    register_set stored = ~(register_set)0;
    for (int i = 0; i < e->node->exit_count; i++)
        stored &= live_after(&e->node->exits[i]) & ~set_of(e->node->exits[i].op->mask);
    store_dirty(e, &e->now, stored);
    e->now.dirty &= ~stored;
}

static void emit_exits(struct emitter *e)
{
    test_chains(e);
    count_packets(e, NULL);
    print(e, "budget -= %u;\n", e->executed);
    if (!e->node->block->is_in_loop)
        store_for_all_exits(e);
    for (const struct exit *exit = e->node->exits; exit < e->node->exits + e->node->exit_count; exit++)
        (op_ends_loop(exit->op) ? emit_loop_end : emit_jump)(e, exit);
}

static void begin_packet(struct emitter *e, const struct node *node)
{
    e->node = node;
    if (e->untested)
        return;
    e->resume.node = node;
    e->resume.executed = e->executed;
    e->resume.registers = e->now;
    e->written = 0;
}

/* One that waited for the end of the block would be spilled meanwhile. */
static void store_final_vectors(struct emitter *e)
{
    const struct node *last = e->node->block->last;
    register_set stored = 0;
    for (int i = 0; i < last->exit_count; i++)
        stored |= live_after(&last->exits[i]);
    stored &= ~e->node->written_later & ~SCALAR_REGISTERS & e->now.dirty;
    for (register_set left = stored; left; left &= left - 1)
        if (value_in(&e->now, first_of(left))->kind == PENDING)
            stored ^= set_of(first_of(left));
    store_dirty(e, &e->now, stored);
    e->now.dirty &= ~stored;
}

static void work_out_carried_forms(struct emitter *e)
{
    for (const struct exit *exit = e->node->exits; exit < e->node->exits + e->node->exit_count; exit++) {
        const struct block *to = !e->node->next && stays_in_region(e, exit) ? exit->target->block : NULL;
        for (register_set left = to ? to->held : 0; left; left &= left - 1)
            if (value_in(&e->now, first_of(left))->kind == PENDING)
                emit_form(e, *value_in(&e->now, first_of(left)), carried_form(e, to, first_of(left)));
    }
}

/* Outside a loop, an exit is no rarer than the chains before it, and parking would cost more than packing. */
static void pack_live_chains(struct emitter *e)
{
    for (int i = 0; !e->node->next && !e->node->block->is_in_loop && i < e->node->exit_count; i++)
        for (register_set left = e->now.dirty & live_after(&e->node->exits[i]); left; left &= left - 1)
            read_value(e, first_of(left));
}

/* A packet whose store lands early must start no chain after that. */
static void finish_chains_early(struct emitter *e)
{
    for (const struct ir_op *op = e->node->ops; op < e->node->ops + e->node->op_count; op++)
        for (int i = 0; i < IR_INPUTS; i++) {
            const struct ir_value old = i < IR_OUTPUTS && ir_is_masked(op) ? op->out[i] : (struct ir_value){0};
            read_value(e, op->in[i]);
            read_value(e, old);
        }
    work_out_carried_forms(e);
}

static void emit_packet(struct emitter *e, const struct node *node)
{
    begin_packet(e, node);
    if (node->loads_after_storing)
        finish_chains_early(e);
    for (const struct ir_op *op = node->ops; op < node->ops + node->op_count; op++)
        (op_is_access(op) ? emit_access : emit_computation)(e, op);
    work_out_carried_forms(e);
    if (!node->loads_after_storing)
        pack_live_chains(e);
    emit_waiting_stores(e);
    if (!node->block->is_in_loop && !e->untested && node->next)
        store_final_vectors(e);
    e->executed += node->instruction_count;
}

/* The carriers are copied, since a jump back assigns to them one by one. */
static void begin_block(struct emitter *e, const struct block *block)
{
    e->now = (struct registers){.dirty = block->dirty};
    e->executed = e->group_count = e->pending_count = 0;
    e->uncounted = block->first;
    for (register_set left = block->held; left; left &= left - 1) {
        const struct value carrier = carrier_of(e, first_of(left));
        struct value *value = value_in(&e->now, first_of(left));
        *value = carrier.kind == VECTOR ? new_vector(e, carrier.has_hidden) : new_scalar(e);
        declare(e, *value);
        assign(e, *value, carrier);
        *value = carried_value(e, *value, carried_form(e, block, first_of(left)));
    }
    begin_packet(e, block->first);
}

static void emit_block(struct emitter *e, const struct block *block)
{
    print(e, "block%u: {\n", block->order);
    begin_block(e, block);
    if (block->is_loop_head || block == block->region) {
        begin_guard(e, "budget <= 0");
        print(e, "return move_on(t, u, budget, %#xu);\n}\n", block->first->address);
    }
    check_known_pointers(e, block);
    for (const struct node *node = block->first; node; node = node->next)
        emit_packet(e, node);
    emit_exits(e);
    print(e, "}\n");
}

/* A single that is out of a chain's range could not be made a qf32 again. */
static void enter_head(struct emitter *e, const struct block *head)
{
    e->executed = e->pending_count = 0;
    e->uncounted = head->first;
    print(e, "{\n");
    begin_packet(e, head->first);
    for (register_set left = head->held; left; left &= left - 1) {
        const struct ir_value home = first_of(left);
        const enum term_kind form = carried_form(e, head, home);
        if (form == QFLOAT_TERM)
            continue;
        const struct value packed = read_value(e, home);
        if (e->is_extended && form == SINGLE_TERM)
            emit_form(e, packed, UNPACKED_TERM);
        *value_in(&e->now, home) = carried_value(e, emit_form(e, packed, form), form);
    }
    test_chains(e);
    emit_goto(e, head);
    print(e, "}\n");
}

void print_signature(struct emitter *e, const struct block *head)
{
    const char *kind = !head->is_in_loop ? "ACYCLIC" : starts_chains(e, head) ? "INTERLEAVED" : "";
    print(e, "%s REGION(LOCAL(region%u))", kind, head->order);
}

void emit_region(struct emitter *e, const struct block *head)
{
    register_set carried = 0;
    for (const struct block *block = head; block; block = block->next)
        carried |= block->held;
    print_signature(e, head);
    print(e, " {\n");
    for (; carried; carried &= carried - 1)
        declare(e, carrier_of(e, first_of(carried)));

    e->now = (struct registers){0};
    e->node = head->first;
    for (const struct block *block = head->next; block; block = block->next)
        if (block->first->is_entry) {
            print(e, "if (pc == %#xu) {\nif (UNLIKELY(budget <= 0)) return move_on(t, u, budget, pc);\n",
                  block->first->address);
            emit_goto(e, block);
            print(e, "}\n");
        }
    enter_head(e, head);
    for (const struct block *block = head; block; block = block->next)
        emit_block(e, block);
    print(e, "}\n");
}
