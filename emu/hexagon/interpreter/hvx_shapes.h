/* The shapes of HVX rows on a vector host, where a part of a vector is one host register. See opcodes/hvx/shapes.h. The
 * `lanes` and `whole` shapes are compiled once for each of their variants. */
#pragma once

#include "emu/hexagon/interpreter/variant.h"
#include "semantics/vector/hvx/lane.h"

ALWAYS_INLINE vec lane_index(int part) { return lane_numbers(part); }

ALWAYS_INLINE struct vec_pair pair_input(const struct operands *o, int input, int part)
{
    return (struct vec_pair){lane_input(o, input, part), lane_input(o, input + 1, part)};
}

ALWAYS_INLINE struct vec_register register_input(const struct operands *o, int input)
{
    struct vec_register value;
    UNROLLED
    for (int i = 0; i < VREG_PARTS; i++)
        value.part[i] = lane_input(o, input, i);
    return value;
}

ALWAYS_INLINE bool put_registers(struct operands *o, enum cached_result result, int first, int second,
                                 struct vec_registers values, unsigned length)
{
    store_register(vector_at(o->t, output_offset(o, first)), values.lo, length);
    store_register(vector_at(o->t, output_offset(o, second)), values.hi, length);
    if (result == CACHES_PAIR) {
        cache_vector(o, FROM_ACCUMULATOR, values.lo);
        cache_vector(o, FROM_ACCUMULATOR_HIGH, values.hi);
    }
    return true;
}

#define HVX_LANES(name, cached_result)                           \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length) \
    {                                                            \
        struct vec_register result = {0};                        \
        UNROLLED                                                 \
        for (int i = 0; i < parts_in(length); i++)               \
            result.part[i] = name##_value(o, length, i);         \
        return put_register(o, cached_result, result, length);   \
    }

#define HVX_LANES_2(name, cached_result, first, second)                        \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)               \
    {                                                                          \
        struct vec_registers result = {0};                                     \
        UNROLLED                                                               \
        for (int i = 0; i < parts_in(length); i++) {                           \
            struct vec_pair parts = name##_value(o, length, i);                \
            result.lo.part[i] = parts.lo;                                      \
            result.hi.part[i] = parts.hi;                                      \
        }                                                                      \
        return put_registers(o, cached_result, first, second, result, length); \
    }

#define HVX_WHOLE(name, cached_result)                                          \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)                \
    {                                                                           \
        return put_register(o, cached_result, name##_value(o, length), length); \
    }

#define HVX_WHOLE_2(name, cached_result, first, second)                                         \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)                                \
    {                                                                                           \
        return put_registers(o, cached_result, first, second, name##_value(o, length), length); \
    }

/* The body of all of a row's variants. */
#define HVX_VARIANT_BODY(name)                                      \
    ALWAYS_INLINE struct uop *name##_continuing(struct operands *o) \
    {                                                               \
        if (!host_can_run_variants(THIS_HOST))                      \
            __builtin_unreachable();                                \
        name(o, VREG_BYTES);                                        \
        return go_on(o, CONTINUES);                                 \
    }
