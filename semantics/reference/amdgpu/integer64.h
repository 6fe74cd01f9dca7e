/* Integer arithmetic on 64 bits. */
#pragma once

#include "semantics/bits.h"

static inline uint64_t ref_join_dwords(uint32_t low, uint32_t high) { return (uint64_t)high << 32 | low; }
static inline uint64_t ref_move_b64(uint64_t a) { return a; }
static inline uint64_t ref_add_u64(uint64_t a, uint64_t b) { return a + b; }
static inline uint64_t ref_sub_u64(uint64_t a, uint64_t b) { return a - b; }
static inline uint64_t ref_add_saturate_u64(uint64_t a, uint64_t b) { return b > UINT64_MAX - a ? UINT64_MAX : a + b; }
static inline uint64_t ref_sub_saturate_u64(uint64_t a, uint64_t b) { return b > a ? 0 : a - b; }
static inline uint64_t ref_mul_u64(uint64_t a, uint64_t b) { return a * b; }

static inline uint64_t ref_min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t ref_max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t ref_min_i64(uint64_t a, uint64_t b) { return (int64_t)a < (int64_t)b ? a : b; }
static inline uint64_t ref_max_i64(uint64_t a, uint64_t b) { return (int64_t)a > (int64_t)b ? a : b; }

static inline uint64_t ref_shift_left_b64(uint32_t count, uint64_t a) { return a << count % 64; }
static inline uint64_t ref_shift_right_u64(uint32_t count, uint64_t a) { return a >> count % 64; }
static inline uint64_t ref_shift_right_i64(uint32_t count, uint64_t a) { return (uint64_t)((int64_t)a >> count % 64); }

/* The count has three bits, and the shifter stops at 4: more is no shift at all. */
static inline uint64_t ref_shift_add_u64(uint64_t a, uint32_t count, uint64_t c)
{
    return (count % 8 > 4 ? a : a << count % 8) + c;
}

/* The carry is bit 64 of the exact sum, so for signed operands it is the sign. */
static inline uint64_t ref_mad_wide_carry_u32(uint32_t a, uint32_t b, uint64_t c, bool *carry)
{
    unsigned __int128 exact = (unsigned __int128)a * b + c;
    *carry = exact > UINT64_MAX;
    return (uint64_t)exact;
}
static inline uint64_t ref_mad_wide_carry_i32(uint32_t a, uint32_t b, uint64_t c, bool *carry)
{
    __int128 exact = (__int128)(int32_t)a * (int32_t)b + (int64_t)c;
    *carry = exact < 0;
    return (uint64_t)exact;
}
static inline uint64_t ref_mad_wide_carry_saturate_u32(uint32_t a, uint32_t b, uint64_t c, bool *carry)
{
    uint64_t wrapped = ref_mad_wide_carry_u32(a, b, c, carry);
    return *carry ? UINT64_MAX : wrapped;
}
static inline uint64_t ref_mad_wide_carry_saturate_i32(uint32_t a, uint32_t b, uint64_t c, bool *carry)
{
    uint64_t wrapped = ref_mad_wide_carry_i32(a, b, c, carry);
    if (*carry == ((int64_t)wrapped < 0))
        return wrapped;
    return (uint64_t)(*carry ? INT64_MIN : INT64_MAX);
}

#define WITHOUT_CARRY(name, with_carry)                             \
    static inline uint64_t name(uint32_t a, uint32_t b, uint64_t c) \
    {                                                               \
        bool carry;                                                 \
        return with_carry(a, b, c, &carry);                         \
    }

WITHOUT_CARRY(ref_mad_wide_u32, ref_mad_wide_carry_u32)
WITHOUT_CARRY(ref_mad_wide_i32, ref_mad_wide_carry_i32)
WITHOUT_CARRY(ref_mad_wide_saturate_u32, ref_mad_wide_carry_saturate_u32)
WITHOUT_CARRY(ref_mad_wide_saturate_i32, ref_mad_wide_carry_saturate_i32)
