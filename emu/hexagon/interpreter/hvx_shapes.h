/* The shapes of binding rows for the vector hosts. See emu/hexagon/opcodes/hvx/rows.h. Here the `lanes` and `whole`
 * shapes have `flow` in scope in place of `t` and `u`, and are compiled once for each of their forms. */
#pragma once

#include "emu/hexagon/interpreter/variant.h"
#include "emu/hexagon/opcodes/hvx/rows.h"
#include "semantics/vector/hvx/lane.h"

ALWAYS_INLINE vec lane_index(int part) { return lane_numbers(part); }
ALWAYS_INLINE vec lane_input(struct thread *t, const struct uop *u, int input, int part)
{
    return load_part(register_input(t, u, input), part);
}
ALWAYS_INLINE struct vec_pair pair_input(struct thread *t, const struct uop *u, int input, int part)
{
    return (struct vec_pair){lane_input(t, u, input, part), lane_input(t, u, input + 1, part)};
}

#define HVX_FLOWING_BODY(name) ALWAYS_INLINE void name(struct flow *flow, unsigned length)

#define HVX_LANES(name, holding, expression)           \
    HVX_FLOWING_BODY(name)                             \
    {                                                  \
        struct vec_register result = {0};              \
        UNROLLED                                       \
        for (int i = 0; i < parts_in(length); i++)     \
            result.part[i] = (expression);             \
        yield_register(flow, holding, result, length); \
    }

#define HVX_LANES_2(name, holding, first, second, expression)          \
    HVX_FLOWING_BODY(name)                                             \
    {                                                                  \
        struct vec_registers result = {0};                             \
        UNROLLED                                                       \
        for (int i = 0; i < parts_in(length); i++) {                   \
            struct vec_pair parts = (expression);                      \
            result.lo.part[i] = parts.lo;                              \
            result.hi.part[i] = parts.hi;                              \
        }                                                              \
        yield_registers(flow, holding, first, second, result, length); \
    }

#define HVX_WHOLE(name, holding, expression) \
    HVX_FLOWING_BODY(name) { yield_register(flow, holding, expression, length); }

#define HVX_WHOLE_2(name, holding, first, second, expression) \
    HVX_FLOWING_BODY(name) { yield_registers(flow, holding, first, second, expression, length); }

#define HVX_ON_ANY_CPU(handler, body, length) \
    FORWARDING_HANDLER(handler)               \
    {                                         \
        struct flow flow = FLOW_WITH(0, 0);   \
        body(&flow, length);                  \
        return flow_on(&flow);                \
    }

#define HVX_FORM(handler, body, outputs, sources)       \
    FORWARDING_HANDLER(handler)                         \
    {                                                   \
        if (!host_can_run_forms(THIS_HOST))             \
            __builtin_unreachable();                    \
        struct flow flow = FLOW_WITH(sources, outputs); \
        body(&flow, VREG_BYTES);                        \
        return flow_on(&flow);                          \
    }
