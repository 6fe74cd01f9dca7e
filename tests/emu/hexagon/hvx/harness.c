#include "tests/emu/hexagon/hvx/harness.h"

#include <criterion/criterion.h>
#include <stdlib.h>

struct thread *harness_create(enum host host, unsigned length)
{
    struct thread *t = aligned_alloc(_Alignof(struct thread), sizeof *t);
    cr_assert_not_null(t);
    memset(t, 0, sizeof *t);
    t->machine = (struct machine){.target = target_named("hexagonv81"), .host = host, .vector_bytes = length};
    return t;
}

void harness_destroy(struct thread *t) { free(t); }

static bool is_vector(enum hex_class kind)
{
    return kind == HEX_CLASS_V || kind == HEX_CLASS_VV || kind == HEX_CLASS_Q;
}

enum hex_class harness_input_class(enum hex_opcode opcode, unsigned input)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    for (const struct hex_operand *operand = info->operands; operand < info->operands + info->operand_count;
         operand++) {
        if (operand->access == HEX_WRITTEN || operand->kind == HEX_CLASS_P)
            continue;
        unsigned registers = operand->kind == HEX_CLASS_VV || operand->kind == HEX_CLASS_RR ? 2 : 1;
        if (input < registers)
            return operand->kind;
        input -= registers;
    }
    return HEX_CLASS_IMM;
}

void harness_run(struct thread *t, enum hex_opcode opcode, bool in_place)
{
    cr_assert(hvx_rows[opcode].exists, "%s has no row", hex_opcode_name(opcode));
    struct uop u = {{hexagon_handler(&t->machine, OP_HVX + opcode)}};
    for (unsigned i = 0; i < UOP_INPUTS; i++)
        u.in[i] = offset_of((is_vector(harness_input_class(opcode, i)) ? ir_vector : ir_scalar)(FIRST_INPUT + i, 1));
    for (unsigned i = 0; i < UOP_OUTPUTS; i++)
        u.out[i] =
            offset_of(opcode == HEX_V6_extractw ? ir_scalar(0, 1) : ir_vector(in_place ? FIRST_INPUT + i : i, 1));
    if (!uop_run_alone(t, &u))
        cr_assert_fail("%s faulted", hex_opcode_name(opcode));
}
