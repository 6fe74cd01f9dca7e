#include "emu/hexagon/opcodes/lower.h"

#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/opcodes/scalar/rows.h"
#include "emu/hexagon/state/control_registers.h"

cell constant_cell(struct thread *t, uint32_t value)
{
    uint16_t *known = &t->code->constant_indexes[(value ^ value >> 11 ^ value >> 22) % CONSTANT_BUCKETS];
    if (*known >= t->constant_count || t->constants[*known] != value) {
        *known = t->constant_count++;
        t->constants[*known] = value;
    }
    return CELL_OF(constants) + *known * sizeof value;
}

static cell word_cell(cell first, unsigned n) { return first + n * sizeof(uint32_t); }
static cell vector_cell(cell first, unsigned n) { return first + n * sizeof(vreg); }

cell take_temporary(struct lowered *lowered, bool is_vector)
{
    return is_vector ? vector_cell(CELL_OF(vector_temporaries), lowered->vector_temporaries++)
                     : word_cell(CELL_OF(scalar_temporaries), lowered->scalar_temporaries++);
}

struct step step_of_kind(enum step_kind kind)
{
    struct step step = {.kind = kind};
    memset(step.out, UINT8_MAX, sizeof step.out);
    memset(step.in, UINT8_MAX, sizeof step.in);
    return step;
}

struct lowering {
    struct thread *t;
    const struct hex_packet *packet;
    struct lowered *lowered;
    unsigned index; /* of the instruction in hand */
    cell temporaries[ROW_TEMPORARIES];
};

static struct step *insert_step(struct lowered *lowered, unsigned at, struct step step)
{
    struct step *steps = lowered->steps;
    memmove(&steps[at + 1], &steps[at], (lowered->count++ - at) * sizeof step);
    steps[at] = step;
    return &steps[at];
}

static struct step *add_step(const struct lowering *l, enum step_kind kind)
{
    struct step *step = &l->lowered->steps[l->lowered->count++];
    *step = step_of_kind(kind);
    step->instruction = l->index;
    return step;
}

static cell operand_cell(const struct lowering *l, int operand, bool is_high)
{
    const struct hex_instruction *instruction = &l->packet->instructions[l->index];
    uint32_t value = instruction->operands[operand];
    switch (instruction->info->operands[operand].kind) {
    case HEX_CLASS_R:
    case HEX_CLASS_RR: return word_cell(CELL_OF(r), value ^ is_high);
    case HEX_CLASS_P: return word_cell(CELL_OF(p), value);
    case HEX_CLASS_M: return word_cell(CELL_OF(c), CONTROL_M0 + value);
    case HEX_CLASS_C:
    case HEX_CLASS_CC:
        l->lowered->uses_control_views |= control_is_view(value ^ is_high);
        return word_cell(CELL_OF(c), value ^ is_high);
    case HEX_CLASS_V:
    case HEX_CLASS_VV: return value == HEX_VTMP ? CELL_OF(gathered) : vector_cell(CELL_OF(v), value ^ is_high);
    case HEX_CLASS_Q: return vector_cell(CELL_OF(q), value);
    default: return constant_cell(l->t, value);
    }
}

static cell place_cell(struct lowering *l, const struct place *place)
{
    const struct hex_instruction *instruction = &l->packet->instructions[l->index];
    switch (place->kind) {
    case PLACE_OPERAND: return operand_cell(l, place->value, place->is_high);
    case PLACE_VECTORS: return constant_cell(l->t, instruction->operands[place->value] * l->t->machine.vector_bytes);
    case PLACE_CIRCULAR_START: return word_cell(CELL_OF(c), CONTROL_CS0 + instruction->operands[place->value]);
    case PLACE_CELL: return place->value;
    case PLACE_LITERAL: return constant_cell(l->t, place->value);
    case PLACE_PC: return constant_cell(l->t, l->packet->address);
    case PLACE_NEXT_PC: return constant_cell(l->t, l->packet->address + l->packet->size);
    case PLACE_GP: return instruction->is_extended ? constant_cell(l->t, 0) : CELL_OF(c[CONTROL_GP]);
    default:
        if (l->temporaries[place->value] == NO_CELL)
            l->temporaries[place->value] = take_temporary(l->lowered, false);
        return l->temporaries[place->value];
    }
}

static void lower_row(struct lowering *l, const struct step_row *row)
{
    struct step *step = add_step(l, row->kind);
    step->element = row->element;
    step->flags = row->flags;
    step->negated = row->negated;
    if (row->kind == STEP_COMPUTE) {
        const struct scalar_handler *handler = &hexagon_scalar_handlers[row->handler];
        step->run = l->t->machine.host == HOST_scalar ? handler->reference : handler->fast;
        step->frequent = handler->frequent;
    }
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (row->out[i])
            step->out[i] = place_cell(l, &hexagon_places[row->out[i]]);
    for (int i = 0; i < STEP_INPUTS; i++)
        if (row->in[i]) {
            step->in[i] = place_cell(l, &hexagon_places[row->in[i]]);
            step->new_inputs |= hexagon_places[row->in[i]].is_new << i;
        }
}

static void lower_bound(const struct lowering *l, const struct hex_opcode_info *info, struct binding binding)
{
    struct step *step = add_step(l, STEP_COMPUTE);
    step->run = binding.run;
    step->flags = binding.flags;
    cell *out = step->out, *in = step->in;
    if (binding.flags & BINDING_GATHERS)
        *out++ = CELL_OF(gathered);
    for (int i = 0; i < info->operand_count; i++) {
        const struct hex_operand *operand = &info->operands[i];
        if (i == info->predicate) {
            step->in[IN_CONDITION] = operand_cell(l, i, false);
            step->negated = info->flags & HEX_PREDICATE_FALSE;
            continue;
        }
        for (int half = 0; half <= (operand->kind == HEX_CLASS_RR || operand->kind == HEX_CLASS_VV); half++) {
            if (operand->access & HEX_WRITTEN)
                *out++ = operand_cell(l, i, half);
            if (operand->access != HEX_WRITTEN)
                *in++ = operand_cell(l, i, half);
        }
    }
    /* It stands in until a .tmp load is found. */
    if (binding.flags & BINDING_HISTOGRAM)
        *in = CELL_OF(gathered);
}

static bool lower_instruction(struct lowering *l)
{
    const struct hex_instruction *instruction = &l->packet->instructions[l->index];
    const struct opcode_row *row = &hexagon_opcode_rows[instruction->opcode];
    if (row->is_bound) {
        memset(l->temporaries, UINT8_MAX, sizeof l->temporaries);
        for (int i = 0; i < row->step_count; i++)
            lower_row(l, &hexagon_step_rows[row->first_step + i]);
        return true;
    }
    struct binding binding = {0};
    if (instruction->info->flags & HEX_HVX)
        binding = hvx_binding(&l->t->machine, instruction->opcode);
    if (binding.run)
        lower_bound(l, instruction->info, binding);
    else
        l->t->fault = (struct fault){.kind = FAULT_UNSUPPORTED, .opcode = instruction->opcode};
    return binding.run;
}

static uint32_t flags_of(const struct lowering *l, const struct step *step)
{
    return l->packet->instructions[step->instruction].info->flags;
}

static int producer_of(const struct lowering *l, const struct step *step)
{
    return l->packet->instructions[step->instruction].producer;
}

/* The other instructions read a .cur or .tmp result in place of the register. A .tmp assignment sees only loads, so
 * that no two wait for each other. */
static void forward_vector(const struct lowering *l, struct step *producer)
{
    cell named = producer->out[0];
    if (flags_of(l, producer) & HEX_TEMPORARY)
        producer->out[0] = take_temporary(l->lowered, true);
    for (struct step *step = l->lowered->steps; step < l->lowered->steps + l->lowered->count; step++) {
        if (step->instruction == producer->instruction ||
            (flags_of(l, step) & HEX_TEMPORARY && producer->kind != STEP_LOAD))
            continue;
        cell wanted = step->flags & BINDING_HISTOGRAM ? CELL_OF(gathered) : named;
        for (int i = 0; i < UOP_INPUTS; i++)
            if (step->in[i] == wanted && (!step_reads_new(step, i) || producer_of(l, step) == producer->instruction)) {
                step->in[i] = producer->out[0];
                step->new_inputs |= 1 << i;
            }
    }

    /* If the load is not taken, they read the register after all. */
    if (producer->out[0] != named && step_is_conditional(producer)) {
        struct step copy = step_of_kind(STEP_COPY_VECTOR);
        copy.instruction = producer->instruction;
        copy.out[0] = producer->out[0];
        copy.in[0] = named;
        insert_step(l->lowered, producer - l->lowered->steps, copy);
    }
}

/* The lanes that a gather leaves out keep what its store's destination holds, so vtmp starts as a copy of that. */
static void preload_gather(struct lowered *lowered, unsigned gather)
{
    for (const struct step *store = lowered->steps; store < lowered->steps + lowered->count; store++)
        if (store->kind == STEP_STORE && store->in[IN_DATA] == CELL_OF(gathered)) {
            struct step load = *store;
            load.kind = STEP_LOAD;
            load.out[OUT_DATA] = CELL_OF(gathered);
            load.out[OUT_BASE] = load.in[IN_DATA] = load.in[IN_INCREMENT] = NO_CELL;
            load.new_inputs &= ~(1 << IN_DATA);
            insert_step(lowered, gather, load);
            return;
        }
}

static void link_vectors(const struct lowering *l)
{
    for (unsigned i = l->lowered->count; i-- > 0;) {
        struct step *step = &l->lowered->steps[i];
        if (flags_of(l, step) & (HEX_CURRENT | HEX_TEMPORARY))
            forward_vector(l, step);
        else if (step->flags & BINDING_GATHERS)
            preload_gather(l->lowered, i);
    }
}

/* Several writes to one predicate are ANDed. */
static void join_predicates(const struct lowering *l)
{
    struct lowered *lowered = l->lowered;
    struct step *writers[PREDICATE_REGISTERS] = {0};
    for (unsigned i = 0, count = lowered->count; i < count; i++) {
        struct step *step = &lowered->steps[i];
        cell predicate = step->out[0];
        if (predicate < CELL_OF(p) || predicate >= CELL_OF(c))
            continue;
        struct step **writer = &writers[(predicate - CELL_OF(p)) / sizeof(uint32_t)];
        if (*writer) {
            struct step *join = add_step(l, STEP_COMPUTE);
            join->instruction = step->instruction;
            join->run = hexagon_alone[FREQUENT_and];
            join->frequent = FREQUENT_and;
            join->out[0] = predicate;
            join->in[0] = (*writer)->out[0] = take_temporary(lowered, false);
            join->in[1] = step->out[0] = take_temporary(lowered, false);
            join->new_inputs = 1 << 0 | 1 << 1;
            step = join;
        }
        *writer = step;
    }
}

bool hexagon_lower(struct thread *t, const struct hex_packet *packet, struct lowered *lowered)
{
    lowered->count = lowered->scalar_temporaries = lowered->vector_temporaries = 0;
    lowered->uses_control_views = false;
    struct lowering l = {.t = t, .packet = packet, .lowered = lowered};
    for (; l.index < packet->count; l.index++)
        if (!lower_instruction(&l))
            return false;
    join_predicates(&l);
    link_vectors(&l);
    return true;
}

/* Jumps come last, and before them a histogram, which changes every vector. */
static int phase_of(const struct step *step)
{
    return step->kind == STEP_JUMP ? 2 : (step->flags & BINDING_HISTOGRAM) != 0;
}

static bool step_follows(const struct step *step, const struct step *other)
{
    if (phase_of(step) != phase_of(other))
        return phase_of(step) > phase_of(other);
    for (unsigned inputs = step->new_inputs; inputs; inputs &= inputs - 1)
        if (step_writes(other, step->in[__builtin_ctz(inputs)]))
            return true;
    if (other > step)
        return false;
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (step->out[i] != NO_CELL && step_writes(other, step->out[i]))
            return true;
    return step->kind == STEP_JUMP || (step_can_fault(step) && step_can_fault(other));
}

uint32_t steps_ready(const struct lowered *lowered, uint32_t waiting)
{
    uint32_t ready = waiting;
    for (uint32_t steps = waiting; steps; steps &= steps - 1) {
        uint32_t step = steps & -steps;
        for (uint32_t others = waiting ^ step; others && ready & step; others &= others - 1)
            if (step_follows(&lowered->steps[__builtin_ctz(step)], &lowered->steps[__builtin_ctz(others)]))
                ready ^= step;
    }
    return ready;
}
