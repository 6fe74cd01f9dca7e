#include "emu/ir/passes.h"

/* The mask counts as the last input. */
enum { OPERANDS = IR_INPUTS + 1 };

static struct ir_value operand_of(const struct ir_op *op, unsigned operand)
{
    return operand == IR_INPUTS ? op->mask : op->in[operand];
}

static unsigned phase_of(const struct ir_op *op)
{
    return op->effects & IR_EXITS ? 2 : !!(op->effects & IR_WRITES_ANY);
}

static bool follows(const struct ir_op *op, const struct ir_op *other)
{
    if (phase_of(op) != phase_of(other))
        return phase_of(op) > phase_of(other);
    for (unsigned inputs = op->new_inputs; inputs; inputs &= inputs - 1)
        if (ir_writes(other, operand_of(op, (unsigned)__builtin_ctz(inputs))))
            return true;
    if (other > op)
        return false;
    for (unsigned i = 0; i < IR_OUTPUTS; i++)
        if (op->out[i].count && ir_writes(other, op->out[i]))
            return true;
    return op->effects & other->effects & (IR_EXITS | IR_MAY_FAULT);
}

uint32_t ir_bundle_ready(const struct ir_op *bundle, uint32_t waiting)
{
    uint32_t ready = waiting;
    for (uint32_t ops = waiting; ops; ops &= ops - 1) {
        uint32_t op = ops & -ops;
        for (uint32_t others = waiting ^ op; others && ready & op; others &= others - 1)
            if (follows(&bundle[__builtin_ctz(op)], &bundle[__builtin_ctz(others)]))
                ready ^= op;
    }
    return ready;
}

static bool exclude_each_other(const struct ir_op *a, const struct ir_op *b)
{
    return ir_is_masked(a) && ir_same(a->mask, b->mask) && a->negated != b->negated &&
           !((a->new_inputs ^ b->new_inputs) & IR_NEW_MASK);
}

/* An old value that one of the readers wants, and that the writer would overwrite in `out`; or none. */
static struct ir_value endangered(const struct ir_op *bundle, uint32_t readers, const struct ir_op *writer,
                                  struct ir_value out)
{
    for (; readers && out.count; readers &= readers - 1) {
        const struct ir_op *reader = &bundle[__builtin_ctz(readers)];
        for (unsigned i = 0; i < OPERANDS; i++)
            if (ir_overlap(operand_of(reader, i), out) && !(reader->new_inputs >> i & 1) &&
                (i == IR_INPUTS || !exclude_each_other(reader, writer)))
                return operand_of(reader, i);
    }
    return (struct ir_value){0};
}

static bool decides_exit(const struct ir_op *bundle, uint32_t waiting, const struct ir_op *op)
{
    for (; waiting; waiting &= waiting - 1) {
        const struct ir_op *exit = &bundle[__builtin_ctz(waiting)];
        if (exit->effects & IR_EXITS)
            return ir_overlap(exit->mask, op->out[0]);
    }
    return false;
}

/* A copy costs most, that of a vector above all. A comparison is best kept next to its jump. */
static unsigned cost_of_going_next(const struct ir_op *bundle, uint32_t waiting, unsigned index)
{
    enum { PARTED_FROM_EXIT = 1 };
    static const uint8_t copy_costs[IR_FILE_COUNT] = {[IR_SCALAR] = 2, [IR_VECTOR] = 3};
    const struct ir_op *op = &bundle[index];
    unsigned cost = decides_exit(bundle, waiting, op) ? PARTED_FROM_EXIT : 0;
    for (unsigned i = 0; i < IR_OUTPUTS; i++)
        cost += copy_costs[endangered(bundle, waiting & ~(1U << index), op, op->out[i]).file];
    return cost;
}

static unsigned choose_next(const struct ir_op *bundle, uint32_t waiting, uint32_t ready)
{
    unsigned best = (unsigned)__builtin_ctz(ready);
    if (ready == 1U << best)
        return best;
    for (unsigned least = UINT32_MAX; ready && least > 0; ready &= ready - 1) {
        unsigned cost = cost_of_going_next(bundle, waiting, (unsigned)__builtin_ctz(ready));
        if (cost < least) {
            least = cost;
            best = (unsigned)__builtin_ctz(ready);
        }
    }
    return best;
}

static void read_instead(struct ir_op *bundle, uint32_t readers, struct ir_value old, unsigned temporary)
{
    for (; readers; readers &= readers - 1) {
        struct ir_op *reader = &bundle[__builtin_ctz(readers)];
        for (unsigned i = 0; i < OPERANDS; i++) {
            struct ir_value *operand = i == IR_INPUTS ? &reader->mask : &reader->in[i];
            if (ir_same(*operand, old) && !(reader->new_inputs >> i & 1))
                operand->index = (uint16_t)temporary;
        }
    }
}

/* Leaves room in the block for the writer too. */
static bool save_old_values(struct ir_block *block, struct ir_op *bundle, uint32_t waiting, unsigned index,
                            struct ir_temporaries *temporaries)
{
    const struct ir_op *writer = &bundle[index];
    for (unsigned i = 0; i < IR_OUTPUTS;) {
        struct ir_value old = endangered(bundle, waiting & ~(1U << index), writer, writer->out[i]), saved = old;
        if (old.file == IR_NONE) {
            i++;
            continue;
        }
        saved.index = temporaries->next[old.file];
        temporaries->next[old.file] += old.count;
        if (temporaries->next[old.file] > temporaries->end[old.file] || block->count == block->capacity)
            return false;
        struct ir_op copy = {IR_COPY, .out = {saved}, .in = {old}, .pc = writer->pc,
                             .instruction = writer->instruction};
        copy.accepts[old.file] = 1;
        ir_append(block, &copy);
        read_instead(bundle, waiting, old, saved.index);
    }
    return block->count < block->capacity;
}

bool ir_sequence_bundle(struct ir_block *block, struct ir_op *bundle, unsigned count,
                        struct ir_temporaries *temporaries)
{
    unsigned first = block->count;
    for (uint32_t waiting = (uint32_t)((UINT64_C(1) << count) - 1); waiting;) {
        uint32_t ready = ir_bundle_ready(bundle, waiting);
        unsigned next = ready ? choose_next(bundle, waiting, ready) : 0;
        if (!ready || !save_old_values(block, bundle, waiting, next, temporaries)) {
            block->count = first;
            return false;
        }
        ir_append(block, &bundle[next]);
        waiting &= ~(1U << next);
    }
    return true;
}
