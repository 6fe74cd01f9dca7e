#include "emu/amdgpu/reference/memory/host_atomic.h"

static uint64_t update_word(void *word, struct atomic_rule rule, uint64_t operand, uint64_t second)
{
    if (rule.bits == 32) {
        uint32_t old = __atomic_load_n((uint32_t *)word, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n((uint32_t *)word, &old, (uint32_t)ref_atomic(rule, old, operand, second),
                                            true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        }
        return old;
    }
    uint64_t old = __atomic_load_n((uint64_t *)word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n((uint64_t *)word, &old, ref_atomic(rule, old, operand, second), true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
    return old;
}

/* The one to three bytes are a pair, an odd byte, or both. A widened atomic changes only one of those two, so that is
 * the one to swap. */
static uint32_t swap_part_of_word(uint8_t *bytes, unsigned size, uint32_t value, uint32_t expected)
{
    uint16_t *pair = (uint16_t *)bytes;
    uint8_t *odd = bytes + size - 1;
    const unsigned odd_shift = 8 * (size - 1);
    const uint8_t new_odd = (uint8_t)(value >> odd_shift);
    for (;;) {
        const uint16_t old_pair = size > 1 ? __atomic_load_n(pair, __ATOMIC_SEQ_CST) : 0;
        const uint8_t old_odd = size % 2 ? __atomic_load_n(odd, __ATOMIC_SEQ_CST) : 0;
        const uint32_t old = old_pair | (uint32_t)old_odd << odd_shift;
        const bool pair_changes = size > 1 && old_pair != (uint16_t)value, odd_changes = size % 2 && old_odd != new_odd;
        if (old != expected || !(pair_changes || odd_changes))
            return old;
        if (pair_changes ? __sync_bool_compare_and_swap(pair, old_pair, (uint16_t)value)
                         : __sync_bool_compare_and_swap(odd, old_odd, new_odd)) {
            if (pair_changes && odd_changes)
                __atomic_store_n(odd, new_odd, __ATOMIC_SEQ_CST);
            return old;
        }
    }
}

uint64_t host_atomic_update(uint8_t *bytes, unsigned size, struct atomic_rule rule, uint64_t operand, uint64_t second)
{
    return size < sizeof(uint32_t) ? swap_part_of_word(bytes, size, (uint32_t)operand, (uint32_t)second)
                                   : update_word(bytes, rule, operand, second);
}
