/* The garbage with which an operation is tried, to learn which bits of its results depend on undefined ones. */
#pragma once

#include <stdint.h>

enum { GARBAGE_ROUNDS = 4 };

/* The rounds put zeros, ones, noise and its complement in the undefined bits. `place` tells words apart. */
static inline uint32_t with_garbage(uint32_t value, uint32_t undefined, unsigned round, uint32_t place)
{
    const uint32_t golden_ratio = 0x9e3779b9;
    uint32_t noise = (place + 1) * golden_ratio;
    uint32_t garbage = (round & 2 ? noise ^ noise >> 15 : 0) ^ (round & 1 ? UINT32_MAX : 0);
    return (value & ~undefined) | (garbage & undefined);
}
