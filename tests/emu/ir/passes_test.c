/* Each pass must leave what a small machine computes from a random block as it was, and do its job on a plain example.
 */
#include "emu/ir/passes.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { REGISTERS = 5, WITH_TEMPORARIES = 64, LANES = 4, ALL_LANES = 15, MAX_OPS = 12, ROUNDS = 30000 };
enum { MIX = IR_FIRST_GUEST_OPCODE };

/* A scalar is a vector whose lanes are alike. `history` sums up stores, faults and what exits see, in order. */
struct machine {
    uint64_t values[IR_FILE_COUNT][WITH_TEMPORARIES][LANES];
    uint64_t memory, clock, history;
};

static unsigned below(unsigned bound) { return (unsigned)lrand48() % bound; }
static uint64_t mix(uint64_t a, uint64_t b)
{
    return ((a ^ a >> 29) * 0x9e3779b97f4a7c15 + b) * 0xbf58476d1ce4e5b9 >> 7;
}

static struct machine random_machine(void)
{
    struct machine machine = {0};
    for (int file = IR_SCALAR; file < IR_FILE_COUNT; file++)
        for (int n = 0; n < REGISTERS; n++)
            for (int lane = 0; lane < LANES; lane++)
                machine.values[file][n][lane] =
                    lane && file != IR_VECTOR ? machine.values[file][n][0] : (uint64_t)lrand48();
    return machine;
}

static uint64_t all_registers(const struct machine *machine)
{
    uint64_t sum = 0;
    for (int n = 0; n < REGISTERS; n++)
        for (int lane = 0; lane < LANES; lane++)
            sum = mix(mix(sum, machine->values[IR_SCALAR][n][lane]), machine->values[IR_VECTOR][n][lane]);
    return sum;
}

static unsigned lanes_of(const struct machine *machine, struct ir_value mask, bool negated)
{
    return mask.file == IR_NONE ? ALL_LANES : (machine->values[mask.file][mask.index][0] ^ -negated) & ALL_LANES;
}

/* A scalar output, like any other effect, goes by lane 0 of the mask. Old inputs are read from `old`. */
static void execute(struct machine *machine, const struct machine *old, const struct ir_op *op, bool is_last)
{
    const struct machine before = *machine;
    old = old ? old : &before;
    unsigned lanes = lanes_of(op->new_inputs & IR_NEW_MASK ? &before : old, op->mask, op->negated);
    uint64_t sums[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) {
        for (int i = 0; i < IR_INPUTS; i++)
            for (int n = 0; n < op->in[i].count; n++) {
                uint64_t value =
                    (op->new_inputs >> i & 1 ? &before : old)->values[op->in[i].file][op->in[i].index + n][lane];
                sums[lane] = mix(sums[lane],
                                 i == 0 && op->effects & IR_OFFSETS_INPUT ? (uint32_t)(value + op->immediate) : value);
            }
        sums[lane] += op->effects & IR_READS_MEMORY ? machine->memory : 0;
        sums[lane] += op->effects & IR_UNNAMED ? machine->clock : 0;
        sums[lane] += op->effects & IR_READS_ANY ? all_registers(&before) : 0;
    }
    for (int i = 0; i < IR_OUTPUTS; i++)
        for (int n = 0; n < op->out[i].count; n++)
            for (int lane = 0; lane < LANES; lane++) {
                int from = op->out[i].file == IR_SCALAR ? 0 : lane;
                uint64_t *out = &machine->values[op->out[i].file][op->out[i].index + n][lane];
                uint64_t source = old->values[op->in[i].file][op->in[i].index + n][from];
                uint64_t result = op->opcode == IR_COPY            ? source
                                  : op->opcode == IR_ADD_IMMEDIATE ? (uint32_t)(source + op->immediate)
                                                                   : (uint32_t)mix(sums[from], 4 * i + n);
                if (lanes >> from & 1)
                    *out = op->effects & IR_MERGES ? (*out & 0xaaaa) | (result & 0x5555) : result;
            }
    for (int lane = 0; lane < LANES && lanes & 1 && op->effects & IR_WRITES_ANY; lane++) {
        machine->values[IR_SCALAR][sums[0] % REGISTERS][lane] = (uint32_t)sums[0];
        machine->values[IR_VECTOR][sums[0] % REGISTERS][lane] = (uint32_t)sums[0];
    }
    if (lanes & 1) {
        machine->clock += !!(op->effects & IR_UNNAMED);
        machine->memory = op->effects & IR_WRITES_MEMORY ? mix(machine->memory, sums[0]) : machine->memory;
        if (op->effects & IR_MAY_FAULT)
            machine->history = mix(mix(machine->history, machine->memory), sums[0]);
        if (op->effects & IR_EXITS)
            machine->history = mix(machine->history, is_last ? 1 : all_registers(machine) + machine->memory);
    }
}

static struct machine run(struct machine machine, const struct ir_block *block)
{
    for (unsigned i = 0; i < block->count; i++)
        execute(&machine, NULL, &block->ops[i], block->ops[i].pc == MAX_OPS);
    return machine;
}

static bool agree(const struct machine *a, const struct machine *b)
{
    return all_registers(a) == all_registers(b) && a->memory == b->memory && a->clock == b->clock &&
           a->history == b->history;
}

static struct ir_value random_value(enum ir_file file, unsigned count)
{
    return (struct ir_value){below(REGISTERS + 1 - count), count, file};
}

static struct ir_op random_op(uint32_t effects)
{
    struct ir_op op = {.opcode = below(2) ? MIX : below(3) ? IR_COPY : IR_ADD_IMMEDIATE, .immediate = below(9) - 4};
    if (below(2)) {
        op.mask = ir_scalar(0, 1);
        op.negated = below(4) == 0;
    }
    enum ir_file file = op.opcode == IR_ADD_IMMEDIATE || below(2) ? IR_SCALAR : IR_VECTOR;
    for (unsigned i = 0, operands = op.opcode == IR_ADD_IMMEDIATE ? 1 : 1 + below(2); i < operands; i++) {
        unsigned count = op.opcode != IR_ADD_IMMEDIATE && below(4) == 0 ? 2 : 1;
        op.out[i] = random_value(file, count);
        op.in[i] = random_value(below(4) ? file : below(2) ? IR_SCALAR : IR_CONSTANT, count);
    }
    for (int accepted = IR_SCALAR; accepted < IR_FILE_COUNT; accepted++)
        op.accepts[accepted] = below(8) ? 3 : below(4);
    if (op.opcode == MIX)
        for (int i = 0; i < 2; i++)
            op.effects |= effects & 1U << below(16);
    op.effects |= op.opcode == IR_ADD_IMMEDIATE ? IR_OFFSETS_INPUT : 0;
    if (ir_is_masked(&op)) /* one mask is a condition, and the other has a bit for each lane */
        op.mask.index = file == IR_SCALAR ? 0 : 1;
    return op;
}

/* The last operation has MAX_OPS for its pc. */
static struct ir_block random_block(struct ir_op *ops, uint32_t effects)
{
    struct ir_block block = {ops, 1 + below(MAX_OPS), MAX_OPS};
    for (unsigned i = 0; i < block.count; i++)
        ops[i] = random_op(effects);
    ops[block.count - 1].pc = MAX_OPS;
    return block;
}

enum { ALL_EFFECTS = IR_FIRST_GUEST_EFFECT - 1 };

Test(ir, copy_propagation_keeps_every_value)
{
    srand48(1);
    unsigned changes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct ir_op ops[MAX_OPS];
        struct ir_block block = random_block(ops, ALL_EFFECTS);
        struct machine start = random_machine(), wanted = run(start, &block);
        changes += ir_propagate_copies(&block);
        struct machine got = run(start, &block);
        if (!agree(&got, &wanted))
            cr_assert_fail("round %d", round);
    }
    cr_assert_gt(changes, ROUNDS / 10);
}

static void forget(struct machine *machine, const struct ir_dead_registers *dead)
{
    unsigned lanes = lanes_of(machine, dead->mask, false);
    for (unsigned n = 0; n < REGISTERS; n++)
        for (int lane = 0; lane < LANES; lane++) {
            if (ir_registers_count(&dead->wholly, ir_scalar(n, 1)))
                machine->values[IR_SCALAR][n][lane] = 0;
            if (ir_registers_count(&dead->wholly, ir_vector(n, 1)) ||
                (ir_registers_count(&dead->under_mask, ir_vector(n, 1)) && lanes >> lane & 1))
                machine->values[IR_VECTOR][n][lane] = 0;
        }
}

Test(ir, dead_code_removal_keeps_every_live_value)
{
    srand48(2);
    unsigned dropped = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct ir_op ops[MAX_OPS];
        struct ir_block block = random_block(ops, ALL_EFFECTS);
        struct ir_dead_registers dead = {.mask = ir_scalar(1, 1)};
        ir_registers_add(&dead.wholly, ir_scalar(2 + below(3), 1));
        ir_registers_add(&dead.wholly, random_value(IR_VECTOR, 1));
        ir_registers_add(&dead.under_mask, random_value(IR_VECTOR, 2));
        struct machine start = random_machine(), wanted = run(start, &block);
        dropped += block.count;
        ir_remove_dead_code(&block, &dead);
        dropped -= block.count;
        struct machine got = run(start, &block);
        forget(&got, &dead);
        forget(&wanted, &dead);
        if (!agree(&got, &wanted))
            cr_assert_fail("round %d", round);
    }
    cr_assert_gt(dropped, ROUNDS / 10);
}

Test(ir, independent_operations_may_change_places)
{
    srand48(3);
    unsigned swaps = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct ir_op a = random_op(ALL_EFFECTS), b = random_op(ALL_EFFECTS);
        if (ir_depends(&b, &a))
            continue;
        struct machine start = random_machine(), wanted = run(start, &(struct ir_block){(struct ir_op[]){a, b}, 2});
        struct machine got = run(start, &(struct ir_block){(struct ir_op[]){b, a}, 2});
        if (!agree(&got, &wanted))
            cr_assert_fail("round %d", round);
        swaps++;
    }
    cr_assert_gt(swaps, ROUNDS / 10);
}

static struct ir_temporaries temporaries(void)
{
    return (struct ir_temporaries){{0, REGISTERS, REGISTERS}, {0, WITH_TEMPORARIES, WITH_TEMPORARIES}};
}

Test(ir, a_sequenced_bundle_reads_old_values)
{
    srand48(4);
    for (int round = 0; round < ROUNDS; round++) {
        struct ir_op bundle[MAX_OPS], ops[WITH_TEMPORARIES];
        unsigned count = 1 + below(5);
        struct machine start = random_machine(), wanted = start;
        for (unsigned i = 0; i < count; i++) {
            bundle[i] = random_op(IR_MAY_FAULT);
            execute(&wanted, &start, &bundle[i], false);
        }
        struct ir_block block = {ops, 0, ARRAY_LEN(ops)};
        struct ir_temporaries spare = temporaries();
        bool is_sequenced = ir_sequence_bundle(&block, bundle, count, &spare);
        struct machine got = run(start, &block);
        if (!is_sequenced || !agree(&got, &wanted))
            cr_assert_fail("round %d", round);
    }
}

static struct ir_op copy_of(unsigned to, unsigned from)
{
    return (struct ir_op){IR_COPY, .out = {ir_scalar(to, 1)}, .in = {ir_scalar(from, 1)}};
}

Test(ir, a_bundle_costs_a_copy_only_for_a_circle)
{
    struct ir_op ops[4];
    struct ir_temporaries spare = temporaries();
    struct ir_block block = {ops, 0, ARRAY_LEN(ops)};
    cr_assert(ir_sequence_bundle(&block, (struct ir_op[]){copy_of(0, 1), copy_of(2, 0)}, 2, &spare));
    cr_expect(block.count == 2 && ops[0].out[0].index == 2, "the reader goes first");
    block.count = 0;
    cr_assert(ir_sequence_bundle(&block, (struct ir_op[]){copy_of(0, 1), copy_of(1, 0)}, 2, &spare));
    cr_expect_eq(block.count, 3, "a swap");
    cr_expect_not(ir_sequence_bundle(&block, (struct ir_op[]){copy_of(0, 1), copy_of(2, 3)}, 2, &spare), "no room");
    cr_expect_eq(block.count, 3);
}

Test(ir, a_new_input_waits_for_its_writer)
{
    struct ir_op bundle[] = {copy_of(2, 0), copy_of(0, 1)}, ops[4];
    bundle[0].new_inputs = 1;
    cr_expect_eq(ir_bundle_ready(bundle, 3), 2);
    bundle[1].in[0] = ir_scalar(2, 1);
    bundle[1].new_inputs = 1;
    struct ir_temporaries spare = temporaries();
    cr_expect_not(ir_sequence_bundle(&(struct ir_block){ops, 0, ARRAY_LEN(ops)}, bundle, 2, &spare), "a circle");
}

Test(ir, sums_fold_into_an_address)
{
    const struct ir_op offsetting = {.accepts = {[IR_SCALAR] = 1}, .effects = IR_OFFSETS_INPUT};
    struct ir_op ops[] = {offsetting, offsetting, copy_of(3, 2), offsetting};
    for (unsigned i = 0; i < 2; i++) {
        ops[i].opcode = IR_ADD_IMMEDIATE;
        ops[i].out[0] = ir_scalar(i + 1, 1);
        ops[i].in[0] = ir_scalar(i, 1);
        ops[i].immediate = 128;
    }
    ops[3].opcode = MIX;
    ops[3].in[0] = ir_scalar(3, 1);
    ops[3].immediate = (uint32_t)-6;
    ir_propagate_copies(&(struct ir_block){ops, ARRAY_LEN(ops)});
    cr_expect(ir_same(ops[3].in[0], ir_scalar(0, 1)) && ops[3].immediate == 250);
}
