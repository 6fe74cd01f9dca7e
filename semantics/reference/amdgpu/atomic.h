/* What AMDGPU's memory atomics store. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum atomic_operation {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_REVERSE_SUB,
    ATOMIC_SUB_CLAMP,
    ATOMIC_SUB_IF_ENOUGH,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_MIN_SIGNED,
    ATOMIC_MAX_SIGNED,
    ATOMIC_MIN_UNSIGNED,
    ATOMIC_MAX_UNSIGNED,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_SWAP,
    ATOMIC_SWAP_MARKED, /* each word whose operand has its top bit set */
    ATOMIC_ORDERED_ADD,
    ATOMIC_ARRIVE, /* at a barrier that lives in LDS */
    ATOMIC_ARRIVE_ONCE,
    ATOMIC_ADD_FLOAT,
    ATOMIC_MIN_FLOAT,
    ATOMIC_MAX_FLOAT,
    ATOMIC_ADD_F16_PAIR,
    ATOMIC_ADD_BF16_PAIR,
    /* These have a second operand. */
    ATOMIC_COMPARE_SWAP_FLOAT,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_MASK_OR,
    ATOMIC_WRAP,
};

static inline bool atomic_has_second_operand(enum atomic_operation operation)
{
    return operation >= ATOMIC_COMPARE_SWAP_FLOAT;
}

static inline bool atomic_is_float(enum atomic_operation operation)
{
    return operation >= ATOMIC_ADD_FLOAT && operation <= ATOMIC_COMPARE_SWAP_FLOAT;
}

struct atomic_rule {
    uint8_t operation; /* enum atomic_operation */
    uint8_t bits;      /* 32 or 64 */
    bool flush_inputs, flush_outputs;
    bool operand_first;   /* of two NaNs, the operand's is kept */
    bool signalling_wins; /* in minimum and maximum, over a number */
    bool picks_unflushed; /* those two flush only to compare */
};

/* The value that replaces `old`. Floats round to nearest. */
uint64_t ref_atomic(struct atomic_rule rule, uint64_t old, uint64_t operand, uint64_t second);
