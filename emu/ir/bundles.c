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

/* How the operations of a bundle bear on each other, with a bit for each. */
struct relations {
    uint32_t predecessors[IR_MAX_BUNDLE];
    uint32_t readers[IR_MAX_BUNDLE]; /* the others that may want an old value which it overwrites */
    uint32_t exits;
};

/* A bit for each register's number modulo 64, with vectors starting halfway. Values whose signatures share no bit
 * cannot overlap, which settles most pairs of operations quickly. */
static uint64_t signature_of(struct ir_value value)
{
    if (!ir_is_register(value))
        return 0;
    uint64_t bits = value.count < 64 ? (UINT64_C(1) << value.count) - 1 : UINT64_MAX;
    unsigned first = value.index + (value.file == IR_VECTOR ? 32 : 0);
    return bits << first % 64 | bits >> -first % 64;
}

static void relate(struct relations *relations, const struct ir_op *bundle, unsigned count)
{
    enum { ORDERING = IR_EXITS | IR_WRITES_ANY | IR_MAY_FAULT }; /* `follows` goes by registers for all others */
    uint64_t read[IR_MAX_BUNDLE], written[IR_MAX_BUNDLE];
    relations->exits = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct ir_op *op = &bundle[i];
        read[i] = signature_of(op->mask);
        written[i] = signature_of(op->out[0]) | signature_of(op->out[1]) | signature_of(op->out[2]);
#pragma GCC unroll IR_INPUTS
        for (unsigned input = 0; input < IR_INPUTS; input++)
            read[i] |= signature_of(op->in[input]);
        relations->exits |= (uint32_t)!!(op->effects & IR_EXITS) << i;
    }
    for (unsigned i = 0; i < count; i++) {
        uint32_t predecessors = 0, readers = 0;
        uint64_t awaited = written[i] | (bundle[i].new_inputs ? read[i] : 0);
        for (unsigned other = 0; other < count; other++) {
            if (other == i)
                continue;
            if ((bundle[i].effects & ORDERING || awaited & written[other]) && follows(&bundle[i], &bundle[other]))
                predecessors |= 1U << other;
            if (read[other] & written[i])
                readers |= 1U << other;
        }
        relations->predecessors[i] = predecessors;
        relations->readers[i] = readers;
    }
}

/* A copy costs most, that of a vector above all. A comparison is best kept next to its jump. */
static unsigned cost_of_going_next(const struct ir_op *bundle, const struct relations *relations, uint32_t waiting,
                                   unsigned index)
{
    enum { PARTED_FROM_EXIT = 1 };
    static const uint8_t copy_costs[IR_FILE_COUNT] = {[IR_SCALAR] = 2, [IR_VECTOR] = 3};
    const struct ir_op *op = &bundle[index];
    uint32_t exits = relations->exits & waiting, readers = relations->readers[index] & waiting;
    unsigned cost = exits && ir_overlap(bundle[__builtin_ctz(exits)].mask, op->out[0]) ? PARTED_FROM_EXIT : 0;
    for (unsigned i = 0; readers && i < IR_OUTPUTS; i++)
        cost += copy_costs[endangered(bundle, readers, op, op->out[i]).file];
    return cost;
}

/* IR_MAX_BUNDLE if they all wait for each other. */
static unsigned choose_next(const struct ir_op *bundle, const struct relations *relations, uint32_t waiting)
{
    unsigned best = IR_MAX_BUNDLE, least = UINT32_MAX;
    for (uint32_t rest = waiting; rest && least > 0; rest &= rest - 1) {
        unsigned index = (unsigned)__builtin_ctz(rest);
        unsigned cost =
            relations->predecessors[index] & waiting ? least : cost_of_going_next(bundle, relations, waiting, index);
        if (cost < least) {
            least = cost;
            best = index;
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
static bool save_old_values(struct ir_block *block, struct ir_op *bundle, uint32_t readers, unsigned index,
                            struct ir_temporaries *temporaries)
{
    const struct ir_op *writer = &bundle[index];
    for (unsigned i = 0; readers && i < IR_OUTPUTS;) {
        struct ir_value old = endangered(bundle, readers, writer, writer->out[i]), saved = old;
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
        read_instead(bundle, readers, old, saved.index);
    }
    return block->count < block->capacity;
}

bool ir_sequence_bundle(struct ir_block *block, struct ir_op *bundle, unsigned count,
                        struct ir_temporaries *temporaries)
{
    unsigned first = block->count;
    struct relations relations;
    relate(&relations, bundle, count);
    for (uint32_t waiting = (uint32_t)((UINT64_C(1) << count) - 1); waiting;) {
        unsigned next = choose_next(bundle, &relations, waiting);
        if (next == IR_MAX_BUNDLE ||
            !save_old_values(block, bundle, relations.readers[next] & waiting, next, temporaries)) {
            block->count = first;
            return false;
        }
        ir_append(block, &bundle[next]);
        waiting &= ~(1U << next);
    }
    return true;
}
