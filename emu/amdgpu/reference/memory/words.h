/* Fields of values that span several registers. */
#pragma once

#include "emu/amdgpu/state/wave.h"

/* Bit 0 is the lowest of words[0]. */
static inline uint64_t words_field(const uint32_t *words, unsigned first, unsigned width)
{
    uint64_t value = 0;
    for (unsigned word = first / 32; word * 32 < first + width; word++)
        value |= word * 32 >= first ? (uint64_t)words[word] << (word * 32 - first) : words[word] >> first % 32;
    return value & low_bits(width);
}

/* The field holds zero so far, and `value` fits it. */
static inline void add_words_field(uint32_t *words, unsigned first, unsigned width, uint64_t value)
{
    for (unsigned word = first / 32; word * 32 < first + width; word++)
        words[word] |= (uint32_t)(word * 32 >= first ? value >> (word * 32 - first) : value << first % 32);
}

/* Zeros for words that the operand does not have. */
static inline void read_words(const struct wave *wave, const struct amdgpu_operand *operand, uint32_t *words,
                              unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        words[i] = operand->kind == OPERAND_SGPR && i < operand->count ? wave_sgpr(wave, operand->index + i) : 0;
}
