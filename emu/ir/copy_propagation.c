#include "emu/ir/passes.h"

/* Positions count operations from 1, so that 0 is before the block. */
struct writes {
    const struct ir_op *ops;
    uint16_t latest[IR_REGISTERS];
    unsigned latest_unlisted; /* of any register */
};

static unsigned latest_write(const struct writes *writes, struct ir_value value)
{
    if (!ir_is_register(value))
        return 0;
    unsigned latest = writes->latest_unlisted;
    for (unsigned n = ir_register_number(value), end = n + value.count; n < end; n++)
        latest = writes->latest[n] > latest ? writes->latest[n] : latest;
    return latest;
}

/* The input that a copy or sum has put in `value`, or none if it has written only a part. */
static struct ir_value source_of(const struct ir_op *writer, struct ir_value value)
{
    for (unsigned i = IR_OUTPUTS; i--;) {
        struct ir_value out = writer->out[i], source = writer->in[i];
        if (!ir_overlap(out, value))
            continue;
        if (source.count != out.count || value.index < out.index || value.index + value.count > out.index + out.count)
            break;
        return (struct ir_value){source.index + (value.index - out.index), value.count, source.file, value.type};
    }
    return (struct ir_value){0};
}

/* Goes back by one copy or sum, if it can. */
static bool read_source(const struct writes *writes, struct ir_op *op, unsigned input)
{
    unsigned position = latest_write(writes, op->in[input]);
    if (position <= writes->latest_unlisted)
        return false;
    const struct ir_op *writer = &writes->ops[position - 1];
    bool is_sum = writer->opcode == IR_ADD_IMMEDIATE;
    if (is_sum ? input != 0 || !(op->effects & IR_OFFSETS_INPUT) : writer->opcode != IR_COPY)
        return false;
    if (ir_is_masked(writer) && !(ir_same_mask(writer, op) && latest_write(writes, writer->mask) < position))
        return false;
    struct ir_value source = source_of(writer, op->in[input]);
    if (source.file == IR_NONE || !(op->accepts[source.file] >> input & 1) || latest_write(writes, source) >= position)
        return false;
    op->in[input] = source;
    if (is_sum)
        op->immediate = (uint32_t)(op->immediate + writer->immediate);
    return true;
}

unsigned ir_propagate_copies(struct ir_block *block)
{
    struct writes writes = {.ops = block->ops};
    unsigned changes = 0;
    for (unsigned position = 1; position <= block->count; position++) {
        struct ir_op *op = &block->ops[position - 1];
        unsigned inputs = op->accepts[IR_SCALAR] | op->accepts[IR_VECTOR] | op->accepts[IR_CONSTANT];
        for (; inputs; inputs &= inputs - 1) {
            bool has_changed = false;
            while (read_source(&writes, op, (unsigned)__builtin_ctz(inputs)))
                has_changed = true;
            changes += has_changed;
        }
        for (const struct ir_value *out = op->out; out < op->out + IR_OUTPUTS; out++)
            for (unsigned i = 0; i < out->count; i++)
                writes.latest[ir_register_number(*out) + i] = (uint16_t)position;
        if (op->effects & IR_WRITES_ANY)
            writes.latest_unlisted = position;
    }
    return changes;
}
