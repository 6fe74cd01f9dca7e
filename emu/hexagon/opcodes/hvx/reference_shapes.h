/* The shapes of HVX rows in the reference, where a part of a vector is one 32-bit lane. See shapes.h. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "semantics/reference/hvx/lane.h"

struct operands {
    struct thread *t;
    const struct uop *u;
};

static inline struct operands plain_operands(struct thread *t, const struct uop *u) { return (struct operands){t, u}; }
static inline thread_offset input_offset(const struct operands *o, int input) { return o->u->in[input]; }
static inline thread_offset output_offset(const struct operands *o, int output) { return o->u->out[output]; }

#include "emu/hexagon/opcodes/hvx/shapes.h"

static inline unsigned lane_index(int lane) { return (unsigned)lane; }
static inline uint32_t lane_input(const struct operands *o, int input, int lane)
{
    return address_input(o, input)->u32[lane];
}
static inline struct ref_pair pair_input(const struct operands *o, int input, int lane)
{
    return (struct ref_pair){lane_input(o, input, lane), lane_input(o, input + 1, lane)};
}

static inline bool put_register(const struct operands *o, int output, const vreg *value, unsigned length)
{
    memcpy(vector_at(o->t, output_offset(o, output)), value, length);
    return true;
}

#define HVX_LANES(name)                                          \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length) \
    {                                                            \
        vreg result;                                             \
        for (int i = 0; i < (int)length / 4; i++)                \
            result.u32[i] = name##_value(o, length, i);          \
        return put_register(o, 0, &result, length);              \
    }

#define HVX_LANES_2(name, first, second)                                                       \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)                               \
    {                                                                                          \
        vreg low, high;                                                                        \
        for (int i = 0; i < (int)length / 4; i++) {                                            \
            struct ref_pair lanes = name##_value(o, length, i);                                \
            low.u32[i] = lanes.lo;                                                             \
            high.u32[i] = lanes.hi;                                                            \
        }                                                                                      \
        return put_register(o, first, &low, length) && put_register(o, second, &high, length); \
    }

#define HVX_WHOLE(name)                                          \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length) \
    {                                                            \
        vreg result = name##_value(o, length);                   \
        return put_register(o, 0, &result, length);              \
    }

#define HVX_WHOLE_2(name, first, second)                                                                  \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length)                                          \
    {                                                                                                     \
        struct ref_registers result = name##_value(o, length);                                            \
        return put_register(o, first, &result.lo, length) && put_register(o, second, &result.hi, length); \
    }

#define HVX_SERIAL(name)                                         \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length) \
    {                                                            \
        name##_value(o, length);                                 \
        return true;                                             \
    }

#define HVX_MEMORY(name) \
    ALWAYS_INLINE bool name(struct operands *o, unsigned length) { return name##_value(o, length); }
