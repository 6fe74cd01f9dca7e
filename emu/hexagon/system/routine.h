/* What the built-in routines share: their rows, and the callee's side of the calling convention. */
#pragma once

#include "emu/hexagon/state/memory.h"

struct routine;

/* One call, whose arguments are taken in order. `pc` is already the return address. */
struct invocation {
    struct thread *t;
    const struct routine *routine;
    hexwave_error *error;
    unsigned next_register;
    uint32_t stack_used;
};

/* A fault that an access has recorded also counts as a failure. */
typedef bool routine_body(struct invocation *call);

struct routine {
    const char *name;
    routine_body *run;
    unsigned variant;
};

struct routine_table {
    const struct routine *rows;
    unsigned count;
};

extern const struct routine_table hexagon_arithmetic_routines;

/* A word or a pair. After a fault on the stack it is zero. */
static inline uint64_t take_argument(struct invocation *call, bool is_pair)
{
    unsigned words = is_pair ? 2 : 1, first = align_up(call->next_register, words), size = words * sizeof(uint32_t);
    const uint32_t *registers = call->t->r;
    call->next_register = first + words;
    if (first + words <= ARGUMENT_REGISTERS)
        return is_pair ? registers[first] | (uint64_t)registers[first + 1] << 32 : registers[first];
    uint64_t value = 0;
    call->stack_used = align_up(call->stack_used, size) + size;
    hexagon_read(call->t, registers[REG_SP] + call->stack_used - size, &value, size);
    return value;
}

static inline uint32_t take_word(struct invocation *call) { return (uint32_t)take_argument(call, false); }

static inline bool give(struct invocation *call, uint64_t result)
{
    call->t->r[0] = (uint32_t)result;
    call->t->r[1] = (uint32_t)(result >> 32);
    return true;
}
