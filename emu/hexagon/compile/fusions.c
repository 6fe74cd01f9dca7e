/* HVX operations that are cheaper together. The later one notices what made its accumulator and starts from that
 * operation's inputs, so the compiler drops whatever of the earlier one nothing else reads. */
#include "emu/hexagon/compile/emitter.h"
#include "semantics/host/extensions.h"

enum { ACCUMULATOR, FIRST_FACTOR, SECOND_FACTOR };

/* Products of words, which HVX makes from a word by each half of the other */

void note_low_product(struct emitter *e, const struct ir_op *op, const struct value *inputs)
{
    const bool is_wide = op->opcode == OP_HVX + HEX_V6_vmpyewuh_64;
    if (!is_wide && op->opcode != OP_HVX + HEX_V6_vmpyewuh)
        return;
    for (int i = 0; i <= is_wide; i++)
        value_in(&e->now, op->out[i])->low_product =
            (struct low_product){is_wide && i == 0 ? LOW_BITS : HIGH_BITS, {inputs[0].number, inputs[1].number}};
}

static bool is_low_product(struct value value, enum product_bits bits, const struct value factors[2])
{
    const struct low_product made = value.low_product;
    return made.bits == bits && made.factors[0] == factors[0].number && made.factors[1] == factors[1].number;
}

static bool emit_fraction(struct emitter *e, const struct ir_op *op, const struct value *in, const char *dropped)
{
    if (!is_low_product(in[ACCUMULATOR], HIGH_BITS, &in[FIRST_FACTOR]))
        return false;
    const struct value result = new_vector(e, false);
    for (int i = 0; i < e->parts; i++)
        print(e, "const vec x%u_%d = vec_mul_word_fraction(x%u_%d, x%u_%d, %s);\n", result.number, i,
              in[FIRST_FACTOR].number, i, in[SECOND_FACTOR].number, i, dropped);
    write_value(e, op->out[0], result);
    return true;
}

static bool emit_wide_product(struct emitter *e, const struct ir_op *op, const struct value *in)
{
    const struct value *factors = &in[2];
    if (!is_low_product(in[0], LOW_BITS, factors) || !is_low_product(in[1], HIGH_BITS, factors))
        return false;
    for (int half = 0; half < 2; half++) {
        const struct value result = new_vector(e, false);
        for (int i = 0; i < e->parts; i++)
            print(e, "const vec x%u_%d = vec_mul_words_64(x%u_%d, x%u_%d).%s;\n", result.number, i, factors[0].number,
                  i, factors[1].number, i, half ? "hi" : "lo");
        write_value(e, op->out[half], result);
    }
    return true;
}

bool emit_word_product(struct emitter *e, const struct ir_op *op, const struct value *inputs)
{
    switch (op->opcode - OP_HVX) {
    case HEX_V6_vmpyowh_sacc: return emit_fraction(e, op, inputs, "TRUNCATE");
    case HEX_V6_vmpyowh_rnd_sacc: return emit_fraction(e, op, inputs, "ROUND");
    case HEX_V6_vmpyowh_64_acc: return emit_wide_product(e, op, inputs);
    default: return false;
    }
}

/* Runs of dot products whose bytes are signed alike. Their excess comes off once, when something else reads the sum. */

struct value without_excess(struct emitter *e, struct value vector)
{
    if (!vector.excess)
        return vector;
    const struct value sum = new_vector(e, false);
    for (int i = 0; i < e->parts; i++)
        print(e, "const vec x%u_%d = x%u_%d - x%u_%d;\n", sum.number, i, vector.number, i, vector.excess, i);
    return sum;
}

static struct spelling spell_lanes(struct value value, int part)
{
    return value.kind == VECTOR ? spelled("x%u_%d", value.number, part) : spelled("vec_splat(%s)", spell(value).text);
}

bool emit_dot_product(struct emitter *e, const struct ir_op *op)
{
    const unsigned opcode = op->opcode - OP_HVX;
    if ((opcode != HEX_V6_vrmpyub_acc && opcode != HEX_V6_vrmpyubv_acc && opcode != HEX_V6_vrmpybv_acc) ||
        ir_is_masked(op) || e->settings.host != HOST_avx512 || !host_extensions.vnni)
        return false;
    struct value before = peek_value(e, op->in[ACCUMULATOR]);
    if (before.kind == PENDING)
        before = read_value(e, op->in[ACCUMULATOR]);
    const struct value a = read_value(e, op->in[FIRST_FACTOR]), b = read_value(e, op->in[SECOND_FACTOR]);
    struct value sum = new_vector(e, false);
    sum.excess = e->next_name++;
    for (int i = 0; i < e->parts; i++) {
        const uint32_t pair = e->next_name++;
        const struct spelling excess = before.excess ? spelled("x%u_%d", before.excess, i) : spelled("vec_zero()");
        print(e, "const struct vec_pair x%u = vec_dot4_with_excess(%s, x%u_%d, %s, x%u_%d, %s);\n", pair,
              opcode == HEX_V6_vrmpybv_acc ? "I8" : "U8", before.number, i, excess.text, a.number, i,
              spell_lanes(b, i).text);
        print(e, "const vec x%u_%d = x%u.lo, x%u_%d = x%u.hi;\n", sum.number, i, pair, sum.excess, i, pair);
    }
    write_value(e, op->out[0], sum);
    return true;
}
