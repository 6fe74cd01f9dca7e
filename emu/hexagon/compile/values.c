/* Values, their variables, and their way to and from the thread. */
#include "emu/hexagon/compile/emitter.h"

#include <stdarg.h>

void print(struct emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(e->out, format, arguments);
    va_end(arguments);
}

void swap_streams(struct emitter *e)
{
    FILE *other = e->definitions;
    e->definitions = e->out;
    e->out = other;
}

struct spelling spelled(const char *format, ...)
{
    struct spelling spelling;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spelling.text, sizeof spelling.text, format, arguments);
    va_end(arguments);
    return spelling;
}

struct spelling spell(struct value scalar)
{
    return scalar.kind == SCALAR ? spelled("x%u", scalar.number) : spelled("%#xu", scalar.number);
}

struct spelling spell_pair(struct value low, struct value high)
{
    if (low.pair && low.pair == high.pair && !low.is_high && high.is_high)
        return spelled("x%u", low.pair);
    return spelled("((uint64_t)%s << 32 | %s)", spell(high).text, spell(low).text);
}

struct spelling spell_hidden(struct value vector, int part)
{
    return vector.has_hidden ? spelled("h%u_%d", vector.number, part) : spelled("(vec){0}");
}

struct spelling spell_condition(struct value mask, bool negated)
{
    return spelled("%s(%s & 1)", negated ? "!" : "", spell(mask).text);
}

static struct value scalar_named(uint32_t number) { return (struct value){SCALAR, .number = number, .root = number}; }

struct value new_scalar(struct emitter *e) { return scalar_named(e->next_name++); }
struct value new_vector(struct emitter *e, bool has_hidden)
{
    return (struct value){VECTOR, .number = e->next_name++, has_hidden};
}

/* Q registers and vtmp have none. */
static bool has_hidden_bits(const struct emitter *e, struct ir_value home)
{
    return e->keeps_hidden_bits && (home.index < VECTOR_REGISTERS || home.index >= LASTING_VECTORS);
}

static struct value variable_for(struct emitter *e, struct ir_value home)
{
    return home.file == IR_VECTOR ? new_vector(e, has_hidden_bits(e, home)) : new_scalar(e);
}

struct value carrier_of(const struct emitter *e, struct ir_value home)
{
    return home.file == IR_VECTOR
               ? (struct value){VECTOR, .number = SCALAR_VALUES + home.index, has_hidden_bits(e, home)}
               : scalar_named(home.index);
}

void declare(struct emitter *e, struct value variable)
{
    if (variable.kind == SCALAR) {
        print(e, "uint32_t x%u;\n", variable.number);
        return;
    }
    for (int i = 0; i < e->parts; i++) {
        print(e, "vec x%u_%d;\n", variable.number, i);
        if (variable.has_hidden)
            print(e, "vec h%u_%d;\n", variable.number, i);
    }
}

void assign(struct emitter *e, struct value variable, struct value value)
{
    if (variable.kind == SCALAR) {
        print(e, "x%u = %s;\n", variable.number, spell(value).text);
        return;
    }
    for (int i = 0; i < e->parts; i++) {
        print(e, "x%u_%d = x%u_%d;\n", variable.number, i, value.number, i);
        if (variable.has_hidden)
            print(e, "h%u_%d = %s;\n", variable.number, i, spell_hidden(value, i).text);
    }
}

void load_from_thread(struct emitter *e, struct value variable, struct ir_value home)
{
    if (variable.kind == SCALAR) {
        print(e, "x%u = SCALAR(%u);\n", variable.number, home.index);
        return;
    }
    for (int i = 0; i < e->parts; i++) {
        print(e, "x%u_%d = PART(%u, %d);\n", variable.number, i, home.index, i);
        if (variable.has_hidden)
            print(e, "h%u_%d = load_lane_bytes(HIDDEN(%u, %d));\n", variable.number, i, home.index, i);
    }
}

static void store_to_thread(struct emitter *e, struct ir_value home, struct value value)
{
    if (home.file == IR_SCALAR) {
        print(e, "SCALAR(%u) = %s;\n", home.index, spell(value).text);
        return;
    }
    for (int i = 0; i < e->parts; i++) {
        print(e, "PART(%u, %d) = x%u_%d;\n", home.index, i, value.number, i);
        if (value.has_hidden && has_hidden_bits(e, home))
            print(e, "store_lane_bytes(HIDDEN(%u, %d), h%u_%d);\n", home.index, i, value.number, i);
    }
    if (!value.has_hidden && has_hidden_bits(e, home))
        print(e, "t->hidden[%u] = (struct hidden_bits){0};\n", home.index);
}

/* To keep a loaded vector for a loop's exit, each trip would spill it. */
void store_dirty(struct emitter *e, struct registers *registers, register_set wanted)
{
    unsigned parked = 0;
    for (register_set left = registers->dirty & wanted; left; left &= left - 1) {
        const struct ir_value home = first_of(left);
        struct value value = without_excess(e, *value_in(registers, home));
        if (value.kind == PENDING)
            value = pack_or_park(e, home, value, &parked);
        else if (e->node->block->is_in_loop && is_still_in_memory(e, value))
            value = emit_vector_load(e, value.pointer, value.distance, "unknown_zero()");
        if (value.kind != ABSENT)
            store_to_thread(e, home, value);
    }
    if (parked > 0)
        print(e, "finish_chains(t, u->parked, %u);\n", parked);
}

struct value peek_value(struct emitter *e, struct ir_value input)
{
    if (!ir_is_register(input))
        return input.file == IR_CONSTANT ? constant(e->graph->constants[input.index]) : (struct value){ABSENT};
    struct value *value = value_in(&e->now, input);
    if (value->kind == ABSENT) {
        *value = *value_in(&e->resume.registers, input) = variable_for(e, input);
        declare(e, *value);
        load_from_thread(e, *value, input);
    }
    return *value;
}

struct value read_value(struct emitter *e, struct ir_value input)
{
    return emit_form(e, peek_value(e, input), QFLOAT_TERM);
}

void write_value(struct emitter *e, struct ir_value output, struct value value)
{
    *value_in(&e->now, output) = value;
    e->now.dirty |= set_of(output);
    e->written |= set_of(output);
}

void write_pair(struct emitter *e, const struct ir_value *outputs, uint32_t pair)
{
    for (int i = 0; i < 2; i++) {
        struct value half = new_scalar(e);
        half.pair = pair;
        half.is_high = i;
        print(e, "const uint32_t x%u = x%u >> %d;\n", half.number, pair, 32 * i);
        write_value(e, outputs[i], half);
    }
}

struct merge begin_masked(struct emitter *e, const struct ir_op *op, struct value mask)
{
    struct merge merge = {0};
    for (int i = 0; i < IR_OUTPUTS; i++)
        if (op->out[i].file != IR_NONE) {
            const struct value old = read_value(e, op->out[i]);
            merge.variables[i] = variable_for(e, op->out[i]);
            declare(e, merge.variables[i]);
            assign(e, merge.variables[i], old);
        }
    print(e, "if (%s) {\n", spell_condition(mask, op->negated).text);
    return merge;
}

void end_masked(struct emitter *e, const struct ir_op *op, const struct merge *merge)
{
    for (int i = 0; i < IR_OUTPUTS; i++)
        if (op->out[i].file != IR_NONE)
            assign(e, merge->variables[i], *value_in(&e->now, op->out[i]));
    print(e, "}\n");
    for (int i = 0; i < IR_OUTPUTS; i++)
        if (op->out[i].file != IR_NONE)
            write_value(e, op->out[i], merge->variables[i]);
}
