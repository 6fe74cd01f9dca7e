/* The shapes of binding rows for the reference. See rows.h. */
#pragma once

#include "emu/hexagon/opcodes/hvx/rows.h"
#include "semantics/reference/hvx/lane.h"

static inline unsigned lane_index(unsigned lane) { return lane; }
static inline uint32_t lane_input(struct thread *t, const struct uop *u, int input, unsigned lane)
{
    return register_input(t, u, input)->u32[lane];
}
static inline struct ref_pair pair_input(struct thread *t, const struct uop *u, int input, unsigned lane)
{
    return (struct ref_pair){lane_input(t, u, input, lane), lane_input(t, u, input + 1, lane)};
}

static inline bool put_register(struct thread *t, cell place, const vreg *value, unsigned length)
{
    memcpy(vector_at(t, place), value, length);
    return true;
}

static inline bool put_registers(struct thread *t, cell lo, cell hi, const struct ref_registers *values,
                                 unsigned length)
{
    return put_register(t, lo, &values->lo, length) && put_register(t, hi, &values->hi, length);
}

#define HVX_LANES(name, expression)                         \
    HVX_BODY(name)                                          \
    {                                                       \
        vreg result;                                        \
        for (unsigned i = 0; i < length / 4; i++)           \
            result.u32[i] = (expression);                   \
        return put_register(t, u->out[0], &result, length); \
    }

#define HVX_LANES_2(name, first, second, expression)                             \
    HVX_BODY(name)                                                               \
    {                                                                            \
        struct ref_registers result;                                             \
        for (unsigned i = 0; i < length / 4; i++) {                              \
            struct ref_pair lanes = (expression);                                \
            result.lo.u32[i] = lanes.lo;                                         \
            result.hi.u32[i] = lanes.hi;                                         \
        }                                                                        \
        return put_registers(t, u->out[first], u->out[second], &result, length); \
    }

#define HVX_WHOLE(name, expression)                         \
    HVX_BODY(name)                                          \
    {                                                       \
        vreg result = (expression);                         \
        return put_register(t, u->out[0], &result, length); \
    }

#define HVX_WHOLE_2(name, first, second, expression)                             \
    HVX_BODY(name)                                                               \
    {                                                                            \
        struct ref_registers result = (expression);                              \
        return put_registers(t, u->out[first], u->out[second], &result, length); \
    }

#define HVX_SERIAL(name, statement) \
    HVX_BODY(name)                  \
    {                               \
        statement;                  \
        return true;                \
    }

#define HVX_MEMORY(name, succeeds) \
    HVX_BODY(name) { return succeeds; }
