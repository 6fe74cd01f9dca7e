#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "tests/emu/hexagon/hvx/float/harness.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { ROUNDS = 600 };

static void draw_inputs(struct thread *t)
{
    for (int number = 0; number < INPUT_VECTORS; number++)
        for (size_t lane = 0; lane < ARRAY_LEN(t->v[0].u32); lane++) {
            bool is_like_first = number > 0 && lrand48() % 8 == 0; /* for ties and cancellation */
            t->v[number].u32[lane] = is_like_first ? t->v[0].u32[lane] ^ (mrand48() & 0x80018101) : random_lane();
            t->hidden[number].lanes[lane] = lrand48() % 16;
        }
    t->r[0] = random_lane();
    t->c[CONTROL_USR] = mrand48() & (USR_SUBNORMALS_ARE_ZERO | USR_SATURATE_F8);
}

/* A kernel takes its short way only if no lane needs the long one, so most lanes are made to repeat a few. */
static void repeat_lanes(struct thread *t, size_t period)
{
    for (int number = 0; number < INPUT_VECTORS; number++)
        for (size_t lane = period; lane < ARRAY_LEN(t->v[0].u32); lane++) {
            t->v[number].u32[lane] = t->v[number].u32[lane - period];
            t->hidden[number].lanes[lane] = t->hidden[number].lanes[lane - period];
        }
}

static bool agrees(const struct thread *want, struct thread *got, enum hex_opcode opcode)
{
    memcpy(got->v, want->v, INPUT_VECTORS * sizeof *got->v);
    memcpy(got->hidden, want->hidden, INPUT_VECTORS * sizeof *got->hidden);
    got->r[0] = want->r[0];
    got->c[CONTROL_USR] = want->c[CONTROL_USR];
    run_opcode(got, opcode);

    for (int out = RESULT; out < RESULT + RESULT_VECTORS; out++)
        for (size_t i = 0; i < ARRAY_LEN(got->v[0].u32); i++) {
            if (got->v[out].u32[i] == want->v[out].u32[i] && got->hidden[out].lanes[i] == want->hidden[out].lanes[i])
                continue;
            cr_expect_fail("%s on %s, %s: %08x/%x, %08x/%x, %08x gives %08x/%x, not %08x/%x", hex_opcode_name(opcode),
                           got->machine.target->name, host_name(got->machine.host), got->v[0].u32[i],
                           got->hidden[0].lanes[i], got->v[1].u32[i], got->hidden[1].lanes[i], got->v[2].u32[i],
                           got->v[out].u32[i], got->hidden[out].lanes[i], want->v[out].u32[i],
                           want->hidden[out].lanes[i]);
            return false;
        }
    return true;
}

static bool is_float(enum hex_opcode opcode)
{
    const char *syntax = hex_opcode_syntax(opcode);
    unsigned extension = hex_opcodes[opcode].extension;
    return extension == HEX_NEEDS_HVX_IEEE || extension == HEX_NEEDS_HVX_QFLOAT || strstr(syntax, ".sf") ||
           strstr(syntax, ".hf");
}

static void compare_hosts(const char *target)
{
    if (host_best() == HOST_scalar)
        cr_skip_test("this CPU runs none of the vector hosts that were built");
    struct thread *reference = bare_thread(target, HOST_scalar);
    srand48(reference->machine.target->version);
    for (enum hex_opcode opcode = 0; opcode < HEX_OPCODE_COUNT; opcode++) {
        bool going = is_float(opcode) && hex_opcodes[opcode].since <= reference->machine.target->version;
        for (int round = 0; going && round < ROUNDS; round++) {
            draw_inputs(reference);
            if (round % 4)
                repeat_lanes(reference, round % 4);
            fill_vector(reference, RESULT + 1, 0);
            run_opcode(reference, opcode);
            for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++) {
                fill_vector(bare_thread(target, host), RESULT + 1, 0);
                going &= !host_available(host) || agrees(reference, bare_thread(target, host), opcode);
            }
        }
    }
}

Test(float_kernels, agree_with_the_reference_on_v75) { compare_hosts("hexagonv75"); }
Test(float_kernels, agree_with_the_reference_on_v79) { compare_hosts("hexagonv79"); }
Test(float_kernels, agree_with_the_reference_on_v81) { compare_hosts("hexagonv81"); }
