#include "emu/hexagon/interpreter/peeled_loop.h"

#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/translate/translate.h"
#include "semantics/reference/hexagon/status.h"

enum { PEELED_TRIPS = 3 };

/* Forecasts. They write temporaries, which hold nothing between trips. */

static struct ir_value add_forecast(struct loop *loop, const struct ir_op *first, const struct ir_op *user,
                                    struct ir_value value, unsigned depth);

static bool is_pure_scalar(const struct ir_op *op)
{
    return op_is_computation(op) && !op->effects && op->out[0].file == IR_SCALAR && op->out[1].file == IR_NONE;
}

static struct ir_value add_copy_of(struct loop *loop, const struct ir_op *first, const struct ir_op *writer,
                                   struct ir_value value, unsigned depth)
{
    struct ir_op copy = *writer;
    if (op_is_access(writer) && ir_same(writer->out[OUT_BASE], value))
        copy = (struct ir_op){OP_ADD, .in = {writer->in[IN_BASE], writer->in[IN_INCREMENT]}};
    else if (!is_pure_scalar(writer))
        return (struct ir_value){0};
    for (int i = 0; i < IR_INPUTS && copy.in[i].file != IR_NONE; i++) {
        copy.in[i] = add_forecast(loop, first, writer, copy.in[i], depth + 1);
        if (copy.in[i].file == IR_NONE)
            return copy.in[i];
    }
    if (loop->forecast_length == MOST_FORECAST_OPS)
        return (struct ir_value){0};
    copy.out[0] = ir_scalar(SCALAR_INDEX(scalar_temporaries) + loop->forecast_length, 1);
    loop->forecast[loop->forecast_length++] = copy;
    return copy.out[0];
}

/* Where, as a trip starts, to find what `user` will read in `value`. None if that cannot be foreseen. */
static struct ir_value add_forecast(struct loop *loop, const struct ir_op *first, const struct ir_op *user,
                                    struct ir_value value, unsigned depth)
{
    if (value.file == IR_VECTOR || depth == MOST_FORECAST_OPS)
        return (struct ir_value){0};
    for (const struct ir_op *op = user; op-- > first;)
        if (ir_writes(op, value))
            return ir_is_masked(op) ? (struct ir_value){0} : add_copy_of(loop, first, op, value, depth);
    return value;
}

/* Peeling */

static bool can_foresee_end(const struct thread *t, const struct ir_op *first, const struct ir_op *end,
                            struct loop *loop)
{
    if (end->opcode == OP_END_LOOP0) {
        for (const struct ir_op *op = first; op < end; op++)
            if (ir_writes(op, SCALAR_OF(c[CONTROL_SA0])) || ir_writes(op, SCALAR_OF(c[CONTROL_LC0])))
                return false;
        return t->c[CONTROL_SA0] == t->pc;
    }
    if (end->opcode != OP_JUMP || !ir_is_masked(end) || end->in[0].file != IR_CONSTANT ||
        t->constants[end->in[0].index] != t->pc)
        return false;
    loop->test.negated = end->negated;
    loop->test.in[0] = add_forecast(loop, first, end, end->mask, 0);
    return loop->test.in[0].file != IR_NONE;
}

bool hexagon_find_peelable_loop(const struct thread *t, const struct ir_block *block, struct loop *loop)
{
    const struct region *region = space_find(t->machine.space, t->pc);
    const struct ir_op *end = block->ops;
    while (!(end->effects & (IR_EXITS | IR_READS_ANY | IR_WRITES_ANY)))
        end++;
    *loop = (struct loop){(unsigned)(end - block->ops), .test = {.effects = IR_READS_ANY, .immediate = end->immediate}};
    const unsigned total = 1 + PEELED_TRIPS * (MOST_FORECAST_OPS + 1 + loop->length) + block->count;
    return region && !(region->allowed & ACCESS_WRITE) && total <= MAX_SUPERBLOCK_OPS &&
           hexagon_constants_suffice(t, total) && can_foresee_end(t, block->ops, end, loop);
}

void hexagon_peel_loop(const struct loop *loop, trip_writer *write, const void *context, struct ir_block *out)
{
    static const struct {
        uint16_t test;
        enum trip trip;
    } parts[PEELED_TRIPS] = {{OP_ENTER_LOOP, FIRST_TRIP}, {OP_TURN_LOOP, STEADY_TRIP}, {OP_REPEAT_LOOP, LAST_TRIP}};
    for (int i = 0; i < PEELED_TRIPS; i++) {
        for (unsigned j = 0; j < loop->forecast_length; j++)
            ir_append(out, &loop->forecast[j]);
        ir_append(out, &loop->test)->opcode = parts[i].test;
        write(context, parts[i].trip, out);
    }
    ir_append(out, &(struct ir_op){OP_JOIN_LOOP, .effects = IR_READS_ANY});
}

void hexagon_link_peeled_loop(struct loop_labels *labels, const struct thread *t, const struct ir_op *op, struct uop *u)
{
    if (op->opcode == OP_ENTER_LOOP) {
        labels->enter = u;
        u->exit.address = t->pc;
        u->exit.cost = (int32_t)op->immediate;
    } else if (op->opcode == OP_TURN_LOOP) {
        labels->turn = u;
        u->exit = labels->enter->exit;
    } else if (op->opcode == OP_REPEAT_LOOP) {
        u->exit = labels->enter->exit;
        u->exit.target = labels->turn + 1;
        labels->turn->exit.target = u + 1;
    } else if (op->opcode == OP_JOIN_LOOP) {
        labels->join = u;
        labels->enter->exit.target = u + 1;
    } else if (op->effects & IR_EXITS && labels->join) {
        labels->join->exit.target = u;
        labels->join = NULL;
    }
}

/* Handlers */

static bool is_hardware_loop(const struct uop *u) { return u->in[0] == NO_OFFSET; }

/* The last trip is the one that the guest or the budget would have made the last anyway. */
static bool will_go_round(struct thread *t, const struct uop *u)
{
    const bool guest_will = is_hardware_loop(u) ? t->c[CONTROL_LC0] > 1 : (*word_at(t, u->in[0]) & 1) != u->negated;
    return guest_will && t->budget > u->exit.cost;
}

static void end_trip(struct thread *t, const struct uop *u)
{
    t->c[CONTROL_LC0] -= is_hardware_loop(u);
    t->budget -= u->exit.cost;
}

struct uop *hexagon_join_peeled_loop(struct thread *t, struct uop *u)
{
    return u->exit.target->run.plain(t, u->exit.target);
}

struct uop *hexagon_enter_peeled_loop(struct thread *t, struct uop *u)
{
    const bool is_steady =
        !is_hardware_loop(u) || (t->c[CONTROL_SA0] == u->exit.address && !(t->c[CONTROL_USR] & USR_PIPELINE));
    return is_steady && will_go_round(t, u) ? uop_next(t, u) : hexagon_join_peeled_loop(t, u);
}

struct uop *hexagon_turn_peeled_loop(struct thread *t, struct uop *u)
{
    end_trip(t, u);
    return will_go_round(t, u) ? uop_next(t, u) : hexagon_join_peeled_loop(t, u);
}

struct uop *hexagon_repeat_peeled_loop(struct thread *t, struct uop *u)
{
    end_trip(t, u);
    return will_go_round(t, u) ? hexagon_join_peeled_loop(t, u) : uop_next(t, u);
}
