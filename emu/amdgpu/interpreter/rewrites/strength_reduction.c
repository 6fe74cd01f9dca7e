/* Cheaper opcodes for operations whose generality goes unused. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"

/* The truth tables of the three sources themselves. */
enum { A = 0xf0, B = 0xcc, C = 0xaa };

enum { BOTH_SIGNED = 3 };

static const struct logic {
    uint16_t opcode;
    uint8_t table;
} simple_logic[] = {
    {OP_V_AND_B32, A & B},
    {OP_V_OR_B32, A | B},
    {OP_V_XOR_B32, A ^ B},
    {OP_V_AND_OR_B32, (A & B) | C},
    {OP_V_OR3_B32, A | B | C},
    {OP_V_XOR3_B32, A ^ B ^ C},
    {OP_V_BFI_B32, (A & B) | (~A & C)},
};

/* What a function gives for three inputs, when all four are truth tables. */
static uint8_t compose(uint8_t function, uint8_t a, uint8_t b, uint8_t c)
{
    unsigned result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |= (function >> ((a >> row & 1) << 2 | (b >> row & 1) << 1 | (c >> row & 1)) & 1U) << row;
    return (uint8_t)result;
}

static void simplify_logic(struct ir_op *op, const struct constant_pool *constants)
{
    static const uint8_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    const struct ir_value sources[] = {op->in[0], op->in[1], op->in[2]};
    uint8_t inputs[] = {A, B, C};
    for (unsigned i = 0; i < 3; i++)
        if (sources[i].file == IR_CONSTANT && constants->words[sources[i].index] == 0)
            inputs[i] = 0;
    const uint8_t wanted = compose(immediate_of(op).fields.truth_table, inputs[0], inputs[1], inputs[2]);

    for (const struct logic *logic = simple_logic; logic < simple_logic + ARRAY_LEN(simple_logic); logic++)
        for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
            const uint8_t *order = orders[i];
            if (compose(logic->table, inputs[order[0]], inputs[order[1]], inputs[order[2]]) != wanted)
                continue;
            op->opcode = IR_LANEWISE + logic->opcode;
            for (unsigned place = 0; place < 3; place++)
                op->in[place] = sources[order[place]];
            return;
        }
}

static void drop_high_word(struct ir_op *op)
{
    const bool has_carry = op->out[1].file != IR_NONE && !(op->unused_outputs >> 1 & 1);
    if (has_carry || immediate_of(op).fields.clamp)
        return;
    op->opcode = IR_LANEWISE + OP_V_MAD_U32;
    op->out[1] = op->out[OUT_HIGH_WORD] = (struct ir_value){0};
    op->in[2].count = 1;
}

void reduce_strength(const struct rewriter *rewriter)
{
    for (struct ir_op *op = rewriter->block->ops, *end = op + rewriter->block->count; op < end; op++)
        if (op->opcode == IR_LANEWISE + OP_V_BITOP3_B32)
            simplify_logic(op, rewriter->constants);
        else if (op->opcode == IR_LANEWISE + OP_V_DOT4_I32_IU8 && immediate_of(op).fields.signedness % 4 == BOTH_SIGNED)
            op->opcode = IR_LANEWISE + OP_V_DOT4_I32_I8;
        else if (kind_of(op) == IR_LANEWISE && op->unused_outputs >> OUT_HIGH_WORD & 1)
            drop_high_word(op);
}
