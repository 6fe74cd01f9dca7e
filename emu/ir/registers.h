/* Sets of registers. */
#pragma once

#include "emu/ir/ir.h"

struct ir_registers {
    uint64_t words[IR_REGISTERS / 64]; /* a bit for each ir_register_number */
};

/* A value that is no register has none to add or remove, and none in any set. */
static inline void ir_registers_add(struct ir_registers *set, struct ir_value value)
{
    for (unsigned n = ir_register_number(value), end = n + value.count; ir_is_register(value) && n < end; n++)
        set->words[n / 64] |= UINT64_C(1) << n % 64;
}

static inline void ir_registers_remove(struct ir_registers *set, struct ir_value value)
{
    for (unsigned n = ir_register_number(value), end = n + value.count; ir_is_register(value) && n < end; n++)
        set->words[n / 64] &= ~(UINT64_C(1) << n % 64);
}

static inline bool ir_registers_has(const struct ir_registers *set, unsigned number)
{
    return set->words[number / 64] >> number % 64 & 1;
}

/* How many of the value's registers are in the set. */
static inline unsigned ir_registers_count(const struct ir_registers *set, struct ir_value value)
{
    unsigned count = 0;
    for (unsigned n = ir_register_number(value), end = n + value.count; ir_is_register(value) && n < end; n++)
        count += ir_registers_has(set, n);
    return count;
}
