/* Operations that only compute: a row's expression, with variables in the place of its inputs. */
#include "emu/hexagon/compile/emitter.h"
#include "emu/hexagon/compile/texts.h"
#include "emu/hexagon/opcodes/scalar/special.h"

struct inputs {
    const struct ir_op *op;
    struct value values[IR_INPUTS];
};

struct value emit_sum(struct emitter *e, struct value a, struct value b, bool has_symbol)
{
    if (a.kind == CONSTANT && b.kind == CONSTANT)
        return constant(a.number + b.number);
    struct value sum = new_scalar(e);
    print(e, "const uint32_t x%u = %s + %s;\n", sum.number, spell(a).text, spell(b).text);
    if (b.kind == CONSTANT && !has_symbol) {
        sum.root = a.root;
        sum.offset = a.offset + b.number;
    }
    return sum;
}

static void print_scalar_input(struct emitter *e, const void *context, char letter, int input)
{
    const struct value *in = (const struct value *)context + input;
    print(e, "%s", (letter == 'd' ? spell_pair(in[0], in[1]) : spell(*in)).text);
}

static struct value emit_formula(struct emitter *e, const char *type, const struct inputs *inputs)
{
    const struct value result = new_scalar(e);
    print(e, "const %s x%u = ", type, result.number);
    print_text(e, hexagon_formula_texts[inputs->op->opcode], print_scalar_input, inputs->values);
    print(e, ";\n");
    return result;
}

/* A scalar that comes of a vector may set flags, so it must not come of a chain that is out of range. */
static void emit_hvx(struct emitter *e, const struct inputs *inputs)
{
    const struct ir_op *op = inputs->op;
    const struct row_text *row = &hvx_row_texts[op->opcode - OP_HVX];
    struct value high;
    write_value(e, op->out[row->outputs[0]], emit_row(e, op, inputs->values, &high));
    if (op->out[1].file != IR_NONE)
        write_value(e, op->out[row->outputs[1]], high);
    note_low_product(e, op, inputs->values);
    if (row->gives == ROW_GIVES_SCALAR)
        test_chains(e);
}

/* Compilers make an unaligned load of two aligned ones and a valign, and the host can do it in one. */
static bool emit_alignment_as_load(struct emitter *e, const struct inputs *inputs)
{
    const unsigned opcode = inputs->op->opcode - OP_HVX, length = e->settings.vector_bytes;
    const bool is_left = opcode == HEX_V6_vlalignb || opcode == HEX_V6_vlalignbi;
    const struct value high = inputs->values[0], low = inputs->values[1];
    if ((!is_left && opcode != HEX_V6_valignb && opcode != HEX_V6_valignbi) || !is_still_in_memory(e, low) ||
        !is_still_in_memory(e, high) || low.pointer != high.pointer || high.distance - low.distance != (int)length)
        return false;
    const struct spelling offset =
        spelled("%d * (ptrdiff_t)(%s %% %u)", is_left ? -1 : 1, spell(inputs->values[2]).text, length);
    write_value(e, inputs->op->out[0], emit_vector_load(e, low.pointer, (is_left ? high : low).distance, offset.text));
    return true;
}

/* The interpreter reports a frame below the limit. */
static void emit_open_frame(struct emitter *e, const struct inputs *inputs)
{
    const struct value *in = inputs->values;
    begin_guard(e, "scalar_frame_bottom(%s, %s) < %s", spell(in[FRAME_STACK]).text, spell(in[FRAME_SIZE]).text,
                spell(in[FRAME_LIMIT]).text);
    end_by_declining(e);
    const struct value link = new_scalar(e);
    print(e, "const uint32_t x%u = scalar_scramble_link(%s, %s);\n", link.number, spell(in[FRAME_LINK]).text,
          spell(in[FRAME_KEY]).text);
    write_value(e, inputs->op->out[0], link);
}

static struct value emit_scalar(struct emitter *e, const struct inputs *inputs)
{
    const struct ir_op *op = inputs->op;
    if (op->opcode == IR_COPY)
        return inputs->values[0];
    if (op->opcode == OP_ADD)
        return emit_sum(e, inputs->values[0], inputs->values[1], op->effects & OP_HAS_SYMBOL);
    return emit_formula(e, "uint32_t", inputs);
}

static struct value without_hidden_bits(struct value vector)
{
    vector.has_hidden = false;
    return vector;
}

static void emit_unmasked(struct emitter *e, const struct inputs *inputs)
{
    const struct ir_op *op = inputs->op;
    if (op->opcode == OP_HVX + HEX_V6_vassign) {
        write_value(e, op->out[0], without_hidden_bits(inputs->values[0]));
    } else if (op->opcode == OP_HVX + HEX_V6_vcombine) {
        write_value(e, op->out[0], without_hidden_bits(inputs->values[1]));
        write_value(e, op->out[1], without_hidden_bits(inputs->values[0]));
    } else if (op->opcode >= OP_HVX) {
        if (!emit_alignment_as_load(e, inputs) && !emit_word_product(e, op, inputs->values))
            emit_hvx(e, inputs);
    } else if (op->effects & IR_MAY_FAULT) {
        emit_open_frame(e, inputs);
    } else if (op->opcode == OP_COMBINE) {
        write_value(e, op->out[0], inputs->values[1]);
        write_value(e, op->out[1], inputs->values[0]);
    } else if (op->out[1].file != IR_NONE) {
        write_pair(e, op->out, emit_formula(e, "uint64_t", inputs).number);
    } else {
        write_value(e, op->out[0], emit_scalar(e, inputs));
    }
}

/* Compilers use conditional arithmetic where a branch would be hard to predict, so it must not become one here. */
static void emit_select(struct emitter *e, const struct inputs *inputs, struct value mask)
{
    const struct ir_op *op = inputs->op;
    const struct value old = read_value(e, op->out[0]), computed = emit_scalar(e, inputs), chosen = new_scalar(e);
    print(e, "const uint32_t x%u = SELECT(%s, %s, %s);\n", chosen.number, spell_condition(mask, op->negated).text,
          spell(computed).text, spell(old).text);
    write_value(e, op->out[0], chosen);
}

void emit_computation(struct emitter *e, const struct ir_op *op)
{
    if (emit_chain_operation(e, op) || emit_dot_product(e, op))
        return;
    struct inputs inputs = {op};
    for (int i = 0; i < IR_INPUTS; i++)
        inputs.values[i] = read_value(e, op->in[i]);
    const struct value mask = read_value(e, op->mask);
    if (!ir_is_masked(op)) {
        emit_unmasked(e, &inputs);
    } else if (!(op->effects & ~OP_HAS_SYMBOL) && op->out[0].file == IR_SCALAR && op->out[1].file == IR_NONE) {
        emit_select(e, &inputs, mask);
    } else {
        const struct merge merge = begin_masked(e, op, mask);
        emit_unmasked(e, &inputs);
        end_masked(e, op, &merge);
    }
}
