/* Chains of qf32 operations. A sum or a product only notes its terms. What reads it decides whether it is worked out as
 * a single, unpacked, or packed; if nothing does before an exit, the interpreter's handlers finish it there. The chains
 * between two stores share one test of their range, and the interpreter runs them all again if that fails. */
#include "emu/hexagon/compile/emitter.h"
#include "emu/hexagon/interpreter/qfloat_chains.h"

enum { INTERLEAVED_CHAINS = 4 }; /* any more, and they spill */

/* No test may follow a store in its packet. */
static bool has_chains(const struct emitter *e, const struct node *node)
{
    return e->settings.vector_bytes == VREG_BYTES && !node->loads_after_storing;
}

bool starts_chains(const struct emitter *e, const struct block *head)
{
    for (const struct block *block = head; block; block = block->next)
        for (const struct node *node = block->first; node; node = node->next)
            for (const struct ir_op *op = node->ops; op < node->ops + node->op_count; op++)
                if (has_chains(e, node) && chain_operation_of(op, e->is_extended).kinds[0] != NO_TERM)
                    return true;
    return false;
}

/* The range */

static uint32_t chain_state(struct emitter *e)
{
    if (!e->untested) {
        e->untested = e->next_name++;
        print(e, "struct chain_state x%u = start_chain(true);\nx%u.has_noted_factors = true;\n", e->untested,
              e->untested);
    }
    return e->untested;
}

/* Products share their factors, and one look at each will do for the rest of its block. */
static void emit_note_of_factor(struct emitter *e, struct value factor)
{
    uint32_t *noted = &e->noted_factors[factor.number % ARRAY_LEN(e->noted_factors)];
    for (int i = 0; *noted != factor.number && i < e->parts; i++)
        print(e, "note_factor(&x%u, x%u_%d);\n", chain_state(e), factor.number, i);
    *noted = factor.number;
}

void test_chains(struct emitter *e)
{
    if (!e->untested)
        return;
    begin_guard(e, "!is_in_range(&x%u) || float_mode_at(t, %u, %d).flushes", e->untested, e->settings.version,
                e->is_extended);
    end_by_declining(e);
    e->untested = 0;
}

/* Forms */

/* Of a term's two vectors. Hidden bits stand for one that is absent. */
static struct spelling spell_second(const struct value term[2], int part)
{
    return term[1].kind == ABSENT ? spell_hidden(term[0], part) : spelled("x%u_%d", term[1].number, part);
}

/* Calls `head` for each part, with two arguments for each two of the vectors. */
static struct value take_pairs(struct emitter *e, bool has_second, const char *head, const struct value *vectors,
                               int count)
{
    const struct value result = new_vector(e, has_second);
    for (int part = 0; part < e->parts; part++) {
        const uint32_t pair = e->next_name++;
        print(e, "const struct vec_pair x%u = %s", pair, head);
        for (const struct value *each = vectors; each < vectors + count; each += 2)
            print(e, "%sx%u_%d, %s", each == vectors ? "" : ", ", each->number, part, spell_second(each, part).text);
        print(e, ");\nconst vec x%u_%d = x%u.lo;\n", result.number, part, pair);
        if (has_second)
            print(e, "const vec h%u_%d = x%u.hi;\n", result.number, part, pair);
    }
    return result;
}

static unsigned define_chain(struct emitter *e, union chain chain, enum term_kind result)
{
    const unsigned shape = ((chain.family * TERM_KINDS + chain.kinds[0]) * TERM_KINDS + chain.kinds[1]) * TERM_KINDS;
    const unsigned number = (shape + result) * 4 + chain_negates(chain, 0) * 2 + chain_negates(chain, 1);
    if (e->has_chain[number])
        return number;
    e->has_chain[number] = true;
    swap_streams(e);
    print(e, "ALWAYS_INLINE struct vec_pair LOCAL(chain%u)(struct chain_state *chain, vec a, vec b, vec c, vec d) {\n",
          number);
    print(e,
          "return vectors_of(%d, chain_part(chain, %d, %d, chain_term_of(%d, %d, a, b), chain_term_of(%d, %d, c, d)));",
          result, chain.family, result, chain.kinds[0], chain_negates(chain, 0), chain.kinds[1],
          chain_negates(chain, 1));
    print(e, "\n}\n");
    swap_streams(e);
    return number;
}

static struct value emit_by_row(struct emitter *e, unsigned opcode, const struct value *inputs)
{
    return emit_row(e, &(struct ir_op){(uint16_t)opcode}, inputs, NULL);
}

static struct value emit_chain(struct emitter *e, const struct pending *pending, enum term_kind form)
{
    const union chain chain = pending->chain;
    if (e->is_extended && chain.kinds[1] == NO_TERM && form == QFLOAT_TERM)
        return emit_by_row(e, chain.opcode, pending->terms[0]);
    const unsigned number = define_chain(e, chain, form);
    if (e->chain_count++ % INTERLEAVED_CHAINS == 0)
        print(e, "__asm__ volatile(\"\");\n");
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2 && chain.kinds[i] == PRODUCT_TERM; j++)
            emit_note_of_factor(e, pending->terms[i][j]);
    const struct value *second = pending->terms[chain.kinds[1] != NO_TERM];
    const struct value terms[] = {pending->terms[0][0], pending->terms[0][1], second[0], second[1]};
    return take_pairs(e, e->is_extended && form != SINGLE_TERM,
                      spelled("LOCAL(chain%u)(&x%u, ", number, chain_state(e)).text, terms, 4);
}

/* A short path of the older format, of one input or two. */
static struct value emit_checked(struct emitter *e, const char *kernel, struct value a, struct value b)
{
    const struct value result = new_vector(e, false);
    const uint32_t state = chain_state(e);
    for (int i = 0; i < e->parts; i++)
        print(e, "const vec x%u_%d = checked(&x%u, %sx%u_%d%s));\n", result.number, i, state, kernel, a.number, i,
              b.kind == ABSENT ? "" : spelled(", x%u_%d", b.number, i).text);
    return result;
}

static struct value emit_unpacked(struct emitter *e, struct value packed)
{
    return take_pairs(e, true, spelled("unpacked_vectors(&x%u, ", chain_state(e)).text, (struct value[2]){packed}, 2);
}

static struct value emit_single(struct emitter *e, struct value packed)
{
    return e->is_extended ? emit_by_row(e, OP_CONVERSION, &packed)
                          : emit_checked(e, "short_single(", packed, (struct value){ABSENT});
}

struct value emit_form(struct emitter *e, struct value value, enum term_kind form)
{
    value = without_excess(e, value);
    if (value.kind != PENDING)
        return form == SINGLE_TERM ? emit_single(e, value) : form == UNPACKED_TERM ? emit_unpacked(e, value) : value;
    struct value *known = &value.pending->forms[form];
    if (known->kind != ABSENT)
        return *known;
    *known = emit_chain(e, value.pending, form);
    if (form == QFLOAT_TERM)
        value.pending->packing_test = e->untested;
    return *known;
}

/* Operations */

static struct value new_pending(struct emitter *e, struct pending pending)
{
    e->pendings[e->pending_count] = pending;
    return (struct value){PENDING, &e->pendings[e->pending_count++]};
}

static bool is_lone_product(struct value value)
{
    return value.kind == PENDING && value.pending->chain.kinds[0] == PRODUCT_TERM &&
           value.pending->chain.kinds[1] == NO_TERM;
}

/* Gives the kind that a qf32 input comes to have. */
static enum term_kind take_qfloat_term(struct emitter *e, struct ir_value input, bool may_fold, struct value term[2])
{
    const struct value value = peek_value(e, input);
    if (may_fold && is_lone_product(value)) {
        memcpy(term, value.pending->terms[0], 2 * sizeof *term);
        return PRODUCT_TERM;
    }
    const bool is_unpacked = value.kind == PENDING && e->is_extended;
    term[0] = is_unpacked ? emit_form(e, value, UNPACKED_TERM) : read_value(e, input);
    return is_unpacked ? UNPACKED_TERM : QFLOAT_TERM;
}

/* Kernels prepare the first factor, and the older is the likelier to be shared with other products. */
static void take_factors(struct emitter *e, const struct ir_op *op, struct value term[2])
{
    const struct value a = read_value(e, op->in[0]), b = read_value(e, op->in[1]);
    term[a.number > b.number] = a;
    term[a.number <= b.number] = b;
}

static struct value note_chain(struct emitter *e, const struct ir_op *op, struct chain_operation operation)
{
    struct value terms[2][2] = {0};
    if (op->opcode == OP_PRODUCT)
        take_factors(e, op, terms[0]);
    for (int i = 0; i < 2 && op->opcode != OP_PRODUCT; i++)
        if (operation.kinds[i] == SINGLE_TERM)
            terms[i][0] = read_value(e, op->in[i]);
        else
            operation.kinds[i] = take_qfloat_term(e, op->in[i], !operation.multiplies_qfloats, terms[i]);
    struct pending pending = {chain_of(op, e->is_extended, operation.kinds, QFLOAT_TERM)};
    for (int i = 0; i < 2; i++)
        memcpy(pending.terms[i], terms[i ^ pending.chain.is_swapped], sizeof terms[i]);
    return new_pending(e, pending);
}

static struct value emit_legacy_product(struct emitter *e, const struct ir_op *op)
{
    const struct value a = read_value(e, op->in[0]), b = read_value(e, op->in[1]);
    return emit_checked(e, "short_product(QF32, ", a, b);
}

bool emit_chain_operation(struct emitter *e, const struct ir_op *op)
{
    if (!has_chains(e, e->node) || ir_is_masked(op))
        return false;
    const struct chain_operation operation = chain_operation_of(op, e->is_extended);
    if (operation.kinds[0] != NO_TERM)
        write_value(e, op->out[0], note_chain(e, op, operation));
    else if (operation.multiplies_qfloats)
        write_value(e, op->out[0], emit_legacy_product(e, op));
    else if (op->opcode == OP_CONVERSION)
        write_value(e, op->out[0], emit_form(e, peek_value(e, op->in[0]), SINGLE_TERM));
    else if (op_copies_vector(op))
        write_value(e, op->out[0], peek_value(e, op->in[0]));
    else
        return false;
    return true;
}

/* Loops. A result that only the next trip reads comes round in the form that it is read in. An exit before then stores
 * a qf32 that those readers cannot tell from the true one, and which the trip goes on to overwrite. */

static enum term_kind form_read_by(const struct emitter *e, const struct node *node, const struct ir_op *op, int input)
{
    if (!has_chains(e, node))
        return QFLOAT_TERM;
    if (op->opcode == OP_CONVERSION)
        return SINGLE_TERM;
    const bool is_term = input < 2 && chain_operation_of(op, e->is_extended).kinds[input] == QFLOAT_TERM;
    return is_term && e->is_extended ? UNPACKED_TERM : QFLOAT_TERM;
}

static bool ends_as_chain(const struct emitter *e, const struct block *block, struct ir_value home)
{
    for (const struct node *node = block->last; node; node = node->previous)
        for (const struct ir_op *op = node->ops + node->op_count; op-- > node->ops;)
            if (ir_writes(op, home))
                return has_chains(e, node) && chain_operation_of(op, e->is_extended).kinds[0] != NO_TERM;
    return false;
}

enum term_kind carried_form(const struct emitter *e, const struct block *block, struct ir_value home)
{
    if (home.file != IR_VECTOR || !block->is_in_loop || block->region->next || e->graph->has_writable_code ||
        !ends_as_chain(e, block, home))
        return QFLOAT_TERM;
    enum term_kind form = NO_TERM;
    for (const struct node *node = block->first;; node = node->next)
        for (const struct ir_op *op = node->ops; op < node->ops + node->op_count; op++) {
            for (int i = 0; i < IR_INPUTS; i++)
                if (ir_same(op->in[i], home)) {
                    const enum term_kind wanted = form_read_by(e, node, op, i);
                    form = form == NO_TERM || form == wanted ? wanted : QFLOAT_TERM;
                }
            if (ir_writes(op, home))
                return form == NO_TERM || ir_is_masked(op) || !has_chains(e, node) ? QFLOAT_TERM : form;
        }
}

struct value carried_value(struct emitter *e, struct value variable, enum term_kind form)
{
    if (form == QFLOAT_TERM)
        return variable;
    struct pending pending = {0};
    variable.has_hidden = form == UNPACKED_TERM;
    pending.forms[form] = variable;
    return new_pending(e, pending);
}

/* Exits */

static void park_term(struct emitter *e, unsigned slot, int index, enum term_kind kind, const struct value term[2])
{
    for (int i = 0; i < e->parts; i++) {
        print(e, "store_part(PARKED(%u, %d, 0), %d, x%u_%d);\n", slot, index, i, term[0].number, i);
        if (kind == PRODUCT_TERM || (kind != SINGLE_TERM && e->is_extended))
            print(e, "store_part(PARKED(%u, %d, 1), %d, %s);\n", slot, index, i, spell_second(term, i).text);
    }
}

static void park(struct emitter *e, struct ir_value home, const struct pending *pending, unsigned slot)
{
    print(e, "u->parked[%u].chain = %#llxull;\n", slot, (unsigned long long)pending->chain.immediate);
    print(e, "u->parked[%u].result = %u;\n", slot, home.index);
    for (int i = 0; i < 2 && pending->chain.kinds[i] != NO_TERM; i++)
        park_term(e, slot, i, pending->chain.kinds[i], pending->terms[i]);
}

/* Adding -0 changes no single. */
static struct pending sum_with_nothing(struct emitter *e, struct value single)
{
    const struct value nothing = new_vector(e, false);
    for (int i = 0; i < e->parts; i++)
        print(e, "const vec x%u_%d = splat_f32(-0.0f);\n", nothing.number, i);
    const uint8_t kinds[] = {SINGLE_TERM, SINGLE_TERM};
    return (struct pending){chain_of(&(struct ir_op){OP_HVX + HEX_V6_vadd_sf}, true, kinds, QFLOAT_TERM),
                            {{single}, {nothing}}};
}

static struct value emit_legacy_qfloat(struct emitter *e, struct value single)
{
    const struct value packed = new_vector(e, false);
    for (int i = 0; i < e->parts; i++)
        print(e, "const vec x%u_%d = legacy_qfloat_of_single(x%u_%d);\n", packed.number, i, single.number, i);
    return packed;
}

struct value pack_or_park(struct emitter *e, struct ir_value home, struct value value, unsigned *parked)
{
    struct pending pending = *value.pending;
    if (pending.forms[QFLOAT_TERM].kind != ABSENT && (!e->untested || pending.packing_test != e->untested))
        return pending.forms[QFLOAT_TERM];
    if (pending.chain.kinds[0] == NO_TERM) {
        if (pending.forms[UNPACKED_TERM].kind != ABSENT)
            return take_pairs(e, true, "packed_vectors(", (struct value[2]){pending.forms[UNPACKED_TERM]}, 2);
        if (!e->is_extended)
            return emit_legacy_qfloat(e, pending.forms[SINGLE_TERM]);
        pending = sum_with_nothing(e, pending.forms[SINGLE_TERM]);
    }
    park(e, home, &pending, (*parked)++);
    return (struct value){ABSENT};
}
