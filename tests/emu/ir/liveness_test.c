/* Small programs whose answers are worked out by hand. Each asks about v0, and s0 is the mask. */
#include "emu/ir/liveness.h"

#include <criterion/criterion.h>

/* A program has a character for each instruction, and its pc is an index:
 * r reads v0, a reads any register, w writes v0, m writes it under the mask, n under its inverse, h merges into it,
 * b writes it and reads it in one bundle, x changes the mask, X may write any register, - does nothing, . ends,
 * ? cannot be followed, a digit may jump there, and j always jumps to 0. */
static bool summarise(const void *program, struct ir_place place, struct ir_summary *summary)
{
    const char c = ((const char *)program)[place.pc];
    const struct ir_value v0 = ir_vector(0, 1), mask = ir_scalar(0, 1);
    *summary = (struct ir_summary){.count = 1, .falls_through = c != '.' && c != 'j', .next = {place.pc + 1}};
    struct ir_op *op = summary->ops;
    switch (c) {
    case 'r': *op = (struct ir_op){.in = {[3] = ir_vector(0, 2)}}; break;
    case 'a': *op = (struct ir_op){.effects = IR_READS_ANY}; break;
    case 'w': *op = (struct ir_op){.out = {v0}}; break;
    case 'm': *op = (struct ir_op){.out = {v0}, .mask = mask}; break;
    case 'n': *op = (struct ir_op){.out = {v0}, .mask = mask, .negated = true}; break;
    case 'h': *op = (struct ir_op){.out = {v0}, .effects = IR_MERGES}; break;
    case 'x': *op = (struct ir_op){.out = {mask}}; break;
    case 'X': *op = (struct ir_op){.effects = IR_WRITES_ANY}; break;
    case 'b':
        *op = (struct ir_op){.out = {v0}};
        summary->ops[summary->count++] = (struct ir_op){.in = {v0}};
        break;
    default:
        summary->jumps = c == 'j' || (c >= '0' && c <= '9');
        summary->target.pc = c == 'j' ? 0 : (uint64_t)(c - '0');
    }
    return c != '?';
}

static bool is_dead(const char *program, bool wholly)
{
    struct ir_dead_registers dead = {.mask = ir_scalar(0, 1)};
    struct ir_registers *asked = wholly ? &dead.wholly : &dead.under_mask;
    ir_registers_add(asked, ir_vector(0, 1));
    ir_prove_dead(&dead, (struct ir_place){0}, summarise, program);
    return ir_registers_count(asked, ir_vector(0, 1));
}

Test(liveness, known_answers)
{
    static const struct {
        const char *why, *program;
        bool wholly, under_mask;
    } cases[] = {
        {"the program ends", "--.", true, true},
        {"it is read", "-r.", false, false},
        {"it may be read by an index", "a.", false, false},
        {"the way is lost", "-?", false, false},
        {"it is overwritten first", "wr?", true, true},
        {"only the mask's lanes are overwritten", "mr.", false, true},
        {"the other lanes are overwritten", "nr.", false, false},
        {"some bits survive", "hr.", false, false},
        {"a bundle reads before it writes", "b.", false, false},
        {"the mask is another by then", "xmr.", false, false},
        {"the mask may be another by then", "Xmr.", false, false},
        {"the mask changes too late to matter", "mxr.", false, true},
        {"a branch passes over the write", "2wr.", false, false},
        {"both ways write", "3w?wr.", true, true},
        {"a loop never reads it", "-j", true, true},
        {"the loop comes round with another mask", "4xj-mr.", false, false},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        cr_expect_eq(is_dead(cases[i].program, true), cases[i].wholly, "wholly: %s", cases[i].why);
        cr_expect_eq(is_dead(cases[i].program, false), cases[i].under_mask, "under the mask: %s", cases[i].why);
    }
}

Test(liveness, what_lies_too_far_ahead_is_live)
{
    static char program[10000];
    memset(program, '-', sizeof program);
    program[sizeof program - 1] = '.';
    cr_expect_not(is_dead(program, true));
}
