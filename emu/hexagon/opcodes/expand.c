#include "emu/hexagon/opcodes/expand.h"

#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "emu/hexagon/opcodes/hvx/rows.h"
#include "emu/hexagon/opcodes/scalar/rows.h"
#include "emu/hexagon/state/control_registers.h"

struct expander {
    struct thread *t;
    const struct hex_packet *packet;
    struct bundle *bundle;
    const struct hex_instruction *instruction; /* the one in hand */
    struct ir_value temporaries[ROW_TEMPORARIES];
};

static struct ir_op *add_op(const struct expander *x, unsigned opcode, uint32_t effects)
{
    struct ir_op *op = &x->bundle->ops[x->bundle->count++];
    *op = (struct ir_op){(uint16_t)opcode, .effects = effects, .pc = x->packet->address, .instruction = x->instruction};
    x->bundle->effects |= effects;
    return op;
}

static void insert_before(struct bundle *bundle, struct ir_op *next, const struct ir_op *op)
{
    memmove(next + 1, next, (size_t)(&bundle->ops[bundle->count++] - next) * sizeof *op);
    *next = *op;
}

/* Instructions */

static struct ir_value operand_value(const struct expander *x, unsigned operand, bool is_high)
{
    uint32_t number = x->instruction->operands[operand];
    switch (x->instruction->info->operands[operand].kind) {
    case HEX_CLASS_R:
    case HEX_CLASS_RR: return ir_scalar(SCALAR_INDEX(r) + (number ^ is_high), 1);
    case HEX_CLASS_P: return ir_scalar(SCALAR_INDEX(p) + number, 1);
    case HEX_CLASS_M: return ir_scalar(SCALAR_INDEX(c[CONTROL_M0]) + number, 1);
    case HEX_CLASS_C:
    case HEX_CLASS_CC:
        x->bundle->uses_control_views |= control_is_view(number ^ is_high);
        return ir_scalar(SCALAR_INDEX(c) + (number ^ is_high), 1);
    case HEX_CLASS_V:
    case HEX_CLASS_VV: return number == HEX_VTMP ? VECTOR_OF(gathered) : ir_vector(number ^ is_high, 1);
    case HEX_CLASS_Q: return ir_vector(VECTOR_INDEX(q) + number, 1);
    default: return constant_value(x->t, number);
    }
}

static uint32_t term_number(const struct expander *x, const struct term *term)
{
    switch (term->kind) {
    case TERM_OPERAND: return x->instruction->operands[term->value];
    case TERM_VECTORS: return x->instruction->operands[term->value] * x->t->machine.vector_bytes;
    case TERM_PC: return x->packet->address;
    case TERM_NEXT_PC: return x->packet->address + x->packet->size;
    default: return term->value;
    }
}

static struct ir_value term_value(struct expander *x, const struct term *term)
{
    switch (term->kind) {
    case TERM_OPERAND: return operand_value(x, term->value, term->is_high);
    case TERM_CIRCULAR_START: return ir_scalar(SCALAR_INDEX(c[CONTROL_CS0]) + x->instruction->operands[term->value], 1);
    case TERM_REGISTER: return ir_scalar(term->value, 1);
    case TERM_GP: return x->instruction->is_extended ? constant_value(x->t, 0) : SCALAR_OF(c[CONTROL_GP]);
    case TERM_TEMPORARY:
        if (x->temporaries[term->value].file == IR_NONE)
            x->temporaries[term->value] = bundle_temporary(x->bundle, IR_SCALAR);
        return x->temporaries[term->value];
    default: return constant_value(x->t, term_number(x, term));
    }
}

static void expand_template(struct expander *x, const struct op_template *template)
{
    struct ir_op *op = add_op(x, template->opcode, template->effects);
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (template->out[i])
            op->out[i] = term_value(x, &hexagon_terms[template->out[i]]);
    for (int i = 0; i < UOP_INPUTS; i++)
        if (template->in[i]) {
            op->in[i] = term_value(x, &hexagon_terms[template->in[i]]);
            op->new_inputs |= hexagon_terms[template->in[i]].is_new << i;
        }
    if (template->mask) {
        op->mask = term_value(x, &hexagon_terms[template->mask]);
        op->new_inputs |= hexagon_terms[template->mask].is_new ? IR_NEW_MASK : 0;
        op->negated = template->negated;
    }
    if (template->immediate)
        op->immediate = term_number(x, &hexagon_terms[template->immediate]);
}

static void expand_hvx(const struct expander *x, const struct hvx_row *row)
{
    const struct hex_opcode_info *info = x->instruction->info;
    uint32_t absent = has_extended_qfloat(&x->t->machine) ? 0 : OP_READS_HIDDEN | OP_WRITES_HIDDEN;
    struct ir_op *op = add_op(x, OP_HVX + x->instruction->opcode, row->effects & ~absent);
    struct ir_value *out = op->out, *in = op->in;
    if (row->effects & IR_MERGES)
        *out++ = VECTOR_OF(gathered);
    for (int i = 0; i < info->operand_count; i++) {
        const struct hex_operand *operand = &info->operands[i];
        if (i == info->predicate) {
            op->mask = operand_value(x, i, false);
            op->negated = info->flags & HEX_PREDICATE_FALSE;
            continue;
        }
        for (int half = 0; half <= (operand->kind == HEX_CLASS_RR || operand->kind == HEX_CLASS_VV); half++) {
            if (operand->access & HEX_WRITTEN)
                *out++ = operand_value(x, i, half);
            if (operand->access != HEX_WRITTEN)
                *in++ = operand_value(x, i, half);
        }
    }
    if (row->effects & IR_WRITES_ANY) /* it stands in until a .tmp load is found */
        *in = VECTOR_OF(gathered);
}

static bool expand_instruction(struct expander *x)
{
    unsigned opcode = x->instruction->opcode;
    const struct scalar_row *row = &hexagon_scalar_rows[opcode];
    if (row->exists) {
        memset(x->temporaries, 0, sizeof x->temporaries);
        for (int i = 0; i < row->count; i++)
            expand_template(x, &hexagon_op_templates[row->first + i]);
    } else if (hvx_rows[opcode].exists) {
        expand_hvx(x, &hvx_rows[opcode]);
    } else {
        x->t->fault = (struct fault){.kind = FAULT_UNSUPPORTED, .opcode = opcode};
        return false;
    }
    return true;
}

/* Packets */

static uint32_t flags_of(const struct ir_op *op) { return op_instruction(op)->info->flags; }

static bool takes_new_value_of(const struct expander *x, const struct ir_op *op, const struct ir_op *producer)
{
    return op_instruction(op)->producer == op_instruction(producer) - x->packet->instructions;
}

/* The other instructions read a .cur or .tmp result in place of the register. A .tmp assignment sees only loads, so
 * that no two wait for each other. */
static void forward_vector(const struct expander *x, struct ir_op *producer)
{
    struct bundle *bundle = x->bundle;
    struct ir_value named = producer->out[0];
    bool is_temporary = flags_of(producer) & HEX_TEMPORARY;
    if (is_temporary)
        producer->out[0] = bundle_temporary(bundle, IR_VECTOR);
    for (struct ir_op *op = bundle->ops; op < bundle->ops + bundle->count; op++) {
        if (op->instruction == producer->instruction || (flags_of(op) & HEX_TEMPORARY && !op_is_load(producer)))
            continue;
        struct ir_value wanted = op->effects & IR_WRITES_ANY ? VECTOR_OF(gathered) : named;
        for (int i = 0; i < UOP_INPUTS; i++)
            if (ir_same(op->in[i], wanted) && (!(op->new_inputs >> i & 1) || takes_new_value_of(x, op, producer))) {
                op->in[i] = producer->out[0];
                op->new_inputs |= 1 << i;
            }
    }

    /* If the load is not taken, they read the register after all. */
    if (is_temporary && ir_is_masked(producer))
        insert_before(bundle, producer,
                      &(struct ir_op){IR_COPY, .out = {producer->out[0]}, .in = {named}, .pc = producer->pc,
                                      .instruction = producer->instruction});
}

/* The lanes that a gather leaves out keep what its store's destination holds, so vtmp starts as a copy of that. */
static void preload_gather(struct bundle *bundle, struct ir_op *gather)
{
    for (const struct ir_op *store = bundle->ops; store < bundle->ops + bundle->count; store++)
        if (op_is_store(store) && ir_same(store->in[IN_DATA], VECTOR_OF(gathered))) {
            struct ir_op load = *store;
            load.opcode = OP_LOAD + op_memory_type(store);
            load.effects = IR_READS_MEMORY | IR_MAY_FAULT;
            load.out[OUT_DATA] = VECTOR_OF(gathered);
            load.out[OUT_BASE] = load.in[IN_DATA] = load.in[IN_INCREMENT] = (struct ir_value){0};
            load.new_inputs &= ~(1 << IN_DATA);
            insert_before(bundle, gather, &load);
            return;
        }
}

static void link_vectors(const struct expander *x)
{
    for (unsigned i = x->bundle->count; i-- > 0;) {
        struct ir_op *op = &x->bundle->ops[i];
        if (flags_of(op) & (HEX_CURRENT | HEX_TEMPORARY))
            forward_vector(x, op);
        else if (op->effects & IR_MERGES)
            preload_gather(x->bundle, op);
    }
}

/* Several writes to one predicate are ANDed. */
static void join_predicates(struct expander *x)
{
    struct bundle *bundle = x->bundle;
    struct ir_op *writers[PREDICATE_REGISTERS] = {0};
    for (unsigned i = 0, count = bundle->count; i < count; i++) {
        struct ir_op *op = &bundle->ops[i];
        if (!ir_overlap(op->out[0], ir_scalar(SCALAR_INDEX(p), PREDICATE_REGISTERS)))
            continue;
        struct ir_op **writer = &writers[op->out[0].index - SCALAR_INDEX(p)];
        if (*writer) {
            x->instruction = op->instruction;
            struct ir_op *join = add_op(x, OP_AND, 0);
            join->out[0] = op->out[0];
            join->in[0] = (*writer)->out[0] = bundle_temporary(bundle, IR_SCALAR);
            join->in[1] = op->out[0] = bundle_temporary(bundle, IR_SCALAR);
            join->new_inputs = 1 << 0 | 1 << 1;
            op = join;
        }
        *writer = op;
    }
}

bool hexagon_expand(struct thread *t, const struct hex_packet *packet, struct bundle *bundle)
{
    bundle->count = bundle->effects = 0;
    bundle->uses_control_views = false;
    bundle->temporaries = (struct ir_temporaries){
        .next = {[IR_SCALAR] = SCALAR_INDEX(scalar_temporaries), [IR_VECTOR] = VECTOR_INDEX(vector_temporaries)},
        .end = {[IR_SCALAR] = SPARE_SCALAR, [IR_VECTOR] = VECTOR_INDEX(spare_vectors)},
    };
    struct expander x = {.t = t, .packet = packet, .bundle = bundle};
    for (x.instruction = packet->instructions; x.instruction < packet->instructions + packet->count; x.instruction++)
        if (!expand_instruction(&x))
            return false;
    join_predicates(&x);
    link_vectors(&x);
    return true;
}
