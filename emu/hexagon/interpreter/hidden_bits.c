/* Only qfloat handlers touch hidden bits. Clearing them after any other write is put off until something can tell, and
 * is then done for many vectors at once. */
#include "emu/hexagon/interpreter/rewrites.h"

/* A bit for each vector. */
struct clears {
    struct ir_block *out;
    uint64_t owed, known_clear;
    uint64_t plain; /* the last write left none, whether or not that has been settled */
};

/* Q registers and vtmp have none. */
static uint64_t with_hidden_bits(const struct ir_value *values, int count)
{
    return vectors_among(values, count) & ~(low_bits(VECTOR_PREDICATES + 1) << VECTOR_INDEX(q));
}

static struct ir_op *add_clear(struct ir_block *out, uint64_t vectors)
{
    return ir_append(out, &(struct ir_op){OP_CLEAR_HIDDEN, .effects = IR_UNNAMED, .immediate = vectors});
}

static void settle(struct clears *clears, uint64_t wanted)
{
    if (!(clears->owed & wanted))
        return;
    add_clear(clears->out, clears->owed);
    clears->known_clear |= clears->owed;
    clears->owed = 0;
}

static uint64_t hidden_bits_read(const struct ir_op *op)
{
    uint64_t vectors = 0;
    for (int i = 0; (op->opcode == IR_COPY || op->effects & OP_READS_HIDDEN) && i < UOP_INPUTS; i++)
        if (op->opcode != OP_QFLOAT_CHAIN || op->in[i].type == READ_AS_QFLOAT)
            vectors |= with_hidden_bits(&op->in[i], 1);
    return vectors;
}

static void add_op(struct clears *clears, const struct ir_op *op)
{
    bool is_copy = op->opcode == IR_COPY;
    uint64_t read = hidden_bits_read(op);
    uint64_t written =
        op->effects & IR_WRITES_ANY ? low_bits(VECTOR_REGISTERS) : with_hidden_bits(op->out, UOP_OUTPUTS);
    uint64_t shown = op->effects & IR_READS_ANY ? UINT64_MAX : op->effects & IR_EXITS ? low_bits(VECTOR_REGISTERS) : 0;
    settle(clears, read | shown | (ir_is_masked(op) ? written : 0));
    ir_append(clears->out, op);

    if (is_copy || op->effects & OP_WRITES_HIDDEN) {
        clears->owed &= ~written;
        clears->known_clear &= ~written;
        clears->plain &= ~written;
    } else if (!ir_is_masked(op)) {
        clears->plain |= written;
        clears->owed |= written & ~clears->known_clear;
    } else if (written & ~clears->known_clear) {
        struct ir_op *clear = add_clear(clears->out, written);
        clear->mask = op->mask;
        clear->negated = op->negated;
        clear->pc = op->pc;
    }
}

void hexagon_place_hidden_bit_clears(struct thread *t, const struct ir_block *in, struct ir_block *out)
{
    (void)t;
    struct clears clears = {out};
    for (const struct ir_op *op = in->ops; op < in->ops + in->count; op++) {
        if (op->opcode == OP_TURN_LOOP ||
            op->opcode == OP_REPEAT_LOOP) { /* either trip before it may have left any of these owing */
            ir_append(out, op);
            clears = (struct clears){out, .owed = clears.plain, .plain = clears.plain};
            continue;
        }
        add_op(&clears, op);
        if (op->opcode == OP_JOIN_LOOP)
            clears = (struct clears){out};
    }
}
