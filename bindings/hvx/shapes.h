/* The shapes of HVX rows as intrinsics, and the intrinsics that have no row. scripts/tables/hvx_intrinsics.py
 * expands this with the kernels into one header for each host. */
#pragma once

#include "bindings/hvx/float_mode.h"
#include "semantics/vector/hvx/logic.h"
#include "semantics/vector/hvx_float/qfloat_conversions.h"

enum { LENGTH = sizeof(HVX_Vector), PARTS = LENGTH / VEC_BYTES };

ALWAYS_INLINE vec lane_of(const void *vector, int part) { return load_vec((const vec *)vector + part); }
ALWAYS_INLINE vec flags_of(const void *predicate, int part)
{
    return vec_bytes_overlap(lane_of(predicate, part), vec_ones());
}
ALWAYS_INLINE struct vec_pair pair_of(const void *pair, int part)
{
    return (struct vec_pair){lane_of(pair, part), lane_of(pair, PARTS + part)};
}

ALWAYS_INLINE void put_lane(void *to, int part, vec value) { store_vec((vec *)to + part, value); }
ALWAYS_INLINE void put_pair(void *to, int part, struct vec_pair value)
{
    put_lane(to, part, value.lo);
    put_lane(to, PARTS + part, value.hi);
}

ALWAYS_INLINE vec visible_lane(struct vec_qlane value) { return value.bits; }
ALWAYS_INLINE struct vec_pair visible_pair(struct vec_qpair value)
{
    return (struct vec_pair){value.lo.bits, value.hi.bits};
}

/* Gives an intrinsic's own copy of a predicate the form that kernels expect. */
ALWAYS_INLINE const void *made_flags(void *predicate)
{
    UNROLLED
    for (int i = 0; i < PARTS; i++)
        put_lane(predicate, i, flags_of(predicate, i));
    return predicate;
}

ALWAYS_INLINE void put_register(void *to, struct vec_register value) { store_register((vreg *)to, value, LENGTH); }
ALWAYS_INLINE void put_registers(void *to, struct vec_registers values)
{
    put_register(to, values.lo);
    put_register((vec *)to + PARTS, values.hi);
}

/* How the processor's version bears on floats, with USR as it is at reset. */
ALWAYS_INLINE struct float_mode mode_of(bool extended)
{
    return (struct float_mode){.extended = extended, .honours_nans = extended && __HVX_ARCH__ >= 81};
}

#define INTRINSIC_LANES(type, declarator, put, expression) \
    ALWAYS_INLINE type declarator                          \
    {                                                      \
        type result;                                       \
        UNROLLED                                           \
        for (int i = 0; i < PARTS; i++)                    \
            put(&result, i, expression);                   \
        return result;                                     \
    }

#define PIN(variable) pin_vectors(&(variable), sizeof(variable))

#define INTRINSIC_FLOAT(type, declarator, put, pin_inputs, expression) \
    ALWAYS_INLINE type declarator                                      \
    {                                                                  \
        type result;                                                   \
        host_mode callers = reset_host_mode();                         \
        pin_inputs;                                                    \
        UNROLLED                                                       \
        for (int i = 0; i < PARTS; i++)                                \
            put(&result, i, expression);                               \
        PIN(result);                                                   \
        restore_host_mode(callers);                                    \
        return result;                                                 \
    }

/* The second result goes to the predicate behind the pointer Qx. */
#define INTRINSIC_CARRY(type, declarator, expression) \
    ALWAYS_INLINE type declarator                     \
    {                                                 \
        type result;                                  \
        UNROLLED                                      \
        for (int i = 0; i < PARTS; i++) {             \
            struct vec_pair value = (expression);     \
            put_lane(&result, i, value.lo);           \
            put_lane(Qx, i, value.hi);                \
        }                                             \
        return result;                                \
    }

#define INTRINSIC_WHOLE(type, declarator, put, expression) \
    ALWAYS_INLINE type declarator                          \
    {                                                      \
        type result;                                       \
        put(&result, expression);                          \
        return result;                                     \
    }

#define INTRINSIC_SCALAR(type, declarator, expression) \
    ALWAYS_INLINE type declarator { return (type)(expression); }

INTRINSIC_LANES(HVX_Vector, Q6_V_vzero(void), put_lane, vec_zero())
INTRINSIC_LANES(HVX_VectorPair, Q6_W_vzero(void), put_pair, vec_combine(vec_zero(), vec_zero()))
INTRINSIC_LANES(HVX_Vector, Q6_V_lo_W(HVX_VectorPair pair), put_lane, pair_of(&pair, i).lo)
INTRINSIC_LANES(HVX_Vector, Q6_V_hi_W(HVX_VectorPair pair), put_lane, pair_of(&pair, i).hi)
INTRINSIC_LANES(HVX_VectorPair, Q6_W_equals_W(HVX_VectorPair pair), put_pair, pair_of(&pair, i))

/* Byte by byte, so that a sanitizer sees only what is stored. Like vmem, it ignores the low bits of the address. */
static inline void store_where(bool wanted, const void *predicate, void *address, const void *value)
{
    char *to = (char *)address - (uintptr_t)address % LENGTH;
    for (int i = 0; i < LENGTH; i++)
        if ((((const char *)predicate)[i] != 0) == wanted)
            to[i] = ((const char *)value)[i];
}

#define MASKED_STORE(name, wanted)                                                     \
    ALWAYS_INLINE void name(HVX_VectorPred predicate, void *address, HVX_Vector value) \
    {                                                                                  \
        store_where(wanted, &predicate, address, &value);                              \
    }

MASKED_STORE(Q6_vmem_QRIV, true)
MASKED_STORE(Q6_vmem_QRIV_nt, true)
MASKED_STORE(Q6_vmem_QnRIV, false)
MASKED_STORE(Q6_vmem_QnRIV_nt, false)
