/* Each lanewise row's kernel, as C. Generated from the rows by scripts/tables/amdgpu_expressions.py. */
#pragma once

#include "emu/amdgpu/compile/kernel_names.h"
#include "emu/amdgpu/opcodes/binding.h"

enum logic {
    LOGIC_NONE,
    LOGIC_MOVE,
    LOGIC_NOT,
    LOGIC_AND,
    LOGIC_OR,
    LOGIC_XOR,
    LOGIC_NAND,
    LOGIC_NOR,
    LOGIC_XNOR,
    LOGIC_AND_NOT,
    LOGIC_OR_NOT,
};

struct expression {
    enum kernel kernel;
    const char *name;
    /* A letter for each parameter: s for the next source, f for the flag's address, m for the mode, and for the fields
     * t (truth table), b (byte select), o (op_sel), n (signedness) and l (lane). */
    const char *parameters;
    enum logic logic; /* if it is such, on whole dwords */
};

/* By a binding's table and index. */
extern const struct expression *const amdgpu_expression_tables[];

static inline const struct expression *expression_of(const struct binding *binding)
{
    return &amdgpu_expression_tables[binding->table][binding->index];
}
