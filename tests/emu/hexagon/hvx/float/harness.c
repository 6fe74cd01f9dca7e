#include "tests/emu/hexagon/hvx/float/harness.h"

#include "emu/hexagon/opcodes/hvx/float/mode.h"

#include <criterion/criterion.h>
#include <stdlib.h>

struct thread *bare_thread(const char *target, enum host host)
{
    static struct thread threads[HOST_COUNT];
    threads[host].machine = (struct machine){target_named(target), host, VREG_BYTES};
    return &threads[host];
}

void run_opcode(struct thread *t, enum hex_opcode opcode)
{
    struct uop u = {{hexagon_handler(&t->machine, OP_HVX + opcode)},
                    {offset_of(ir_vector(RESULT, 1)), offset_of(ir_vector(RESULT + 1, 1))}};
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    unsigned count = 0;
    for (const struct hex_operand *operand = info->operands; operand < info->operands + info->operand_count; operand++)
        for (int half = 0; operand->access & HEX_READ && half <= (operand->kind == HEX_CLASS_VV); half++, count++)
            u.in[count] = offset_of(operand->kind == HEX_CLASS_R ? ir_scalar(0, 1) : ir_vector(count, 1));
    if (!(hvx_rows[opcode].effects & OP_WRITES_HIDDEN) || !has_extended_qfloat(&t->machine))
        memset(&t->hidden[RESULT], 0, RESULT_VECTORS * sizeof *t->hidden);
    uop_run_alone(t, &u);
}

void fill_vector(struct thread *t, int number, uint32_t lane)
{
    for (size_t i = 0; i < ARRAY_LEN(t->v[number].u32); i++)
        t->v[number].u32[i] = lane;
    t->hidden[number] = (struct hidden_bits){0};
}

void feed_back(struct thread *t, int from, int to)
{
    t->v[to] = t->v[from];
    t->hidden[to] = t->hidden[from];
}

static uint32_t random_field(unsigned width)
{
    uint32_t ones = (uint32_t)low_bits(width), any = (uint32_t)mrand48(), few = lrand48() % 3;
    const uint32_t choices[] = {any,
                                any,
                                few,
                                ones - few,
                                ones / 2 + few,
                                ones / 2 - few,
                                any << lrand48() % width,
                                (uint32_t)((int32_t)any >> lrand48() % 32)};
    return choices[lrand48() % ARRAY_LEN(choices)] & ones;
}

static uint32_t random_element(unsigned width, unsigned exponent_bits)
{
    unsigned fraction_bits = width - exponent_bits - 1;
    uint32_t exponent = random_field(exponent_bits);
    if (lrand48() % 2)
        return random_field(fraction_bits + 1) << exponent_bits | exponent;
    return (uint32_t)(lrand48() % 2) << (width - 1) | exponent << fraction_bits | random_field(fraction_bits);
}

uint32_t random_lane(void)
{
    if (lrand48() % 2)
        return random_element(32, 8);
    unsigned exponent_bits = lrand48() % 4 ? 5 : 8;
    uint32_t low = random_element(16, exponent_bits);
    return low | random_element(16, exponent_bits) << 16;
}
