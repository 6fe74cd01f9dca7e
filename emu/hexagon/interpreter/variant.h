/* What a forwarding handler is made of. See emu/hexagon/interpreter/register_caching.h. */
#pragma once

#include "emu/hexagon/interpreter/register_caching.h"
#include "semantics/vector/hvx/register.h"

/* Both calling conventions pass up to eight vectors in registers, and let a callee ignore them. That is why forwarding
 * handlers and plain ones can call each other. */
#if VEC_BYTES == 64
enum { HELD_REGISTERS = 3 };
#define EACH_HELD(X) X(0), X(1), X(2), X(3), X(4), X(5)
#define WITH_ACCUMULATOR(...) __VA_ARGS__
#elif VEC_BYTES == 32
enum { HELD_REGISTERS = 1 };
#define EACH_HELD(X) X(0), X(1), X(2), X(3)
#define WITH_ACCUMULATOR(...)
#else
enum { HELD_REGISTERS = 1 };
#define EACH_HELD(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#define WITH_ACCUMULATOR(...)
#endif

#define HELD_PARAMETER(n) vec held##n
#define HELD_ARGUMENT(n) held##n
#define HELD_IN_FLOW(n) flow->held[n]

#ifdef __clang__
#define MIXES_HANDLER_TYPES __attribute__((no_sanitize("function")))
#else
#define MIXES_HANDLER_TYPES
#endif

#define FORWARDING_HANDLER(name) \
    MIXES_HANDLER_TYPES static struct uop *name(struct thread *t, struct uop *u, EACH_HELD(HELD_PARAMETER))
#define AS_HANDLER(name) ((uop_handler *)(void (*)(void))(name))

typedef struct uop *forwarding_handler(struct thread *t, struct uop *u, EACH_HELD(HELD_PARAMETER));

enum { CELLS_PER_WORD = sizeof(uint64_t) / sizeof(cell) };

/* One handler's view of its operands. It is only ever in host registers. */
struct flow {
    struct thread *t;
    struct uop *u;
    unsigned sources;
    int packed_outputs; /* how many outputs lead the cells if those are packed, or else 0 */
    uint64_t cells[(UOP_OUTPUTS + UOP_INPUTS + CELLS_PER_WORD - 1) / CELLS_PER_WORD];
    vec held[HELD_REGISTERS * VREG_PARTS];
};

_Static_assert(offsetof(struct uop, in) == offsetof(struct uop, out) + UOP_OUTPUTS * sizeof(cell), "cells adjoin");

/* Loads are scarcer than shifts, so small fields are fetched together. The assembly keeps the compiler from undoing it.
 */
ALWAYS_INLINE uint64_t fetch_whole(const void *fields)
{
    uint64_t bits;
    memcpy(&bits, fields, sizeof bits);
    __asm__("" : "+r"(bits));
    return bits;
}

ALWAYS_INLINE uint64_t fetch_cells(const struct uop *u, int word)
{
    return fetch_whole((const char *)u + offsetof(struct uop, out) + word * sizeof(uint64_t));
}

#define FLOW_WITH(sources, packed_outputs)                                                        \
    {                                                                                             \
        t, u, sources, packed_outputs, {fetch_cells(u, 0), fetch_cells(u, 1), fetch_cells(u, 2)}, \
        {                                                                                         \
            EACH_HELD(HELD_ARGUMENT)                                                              \
        }                                                                                         \
    }

ALWAYS_INLINE cell output_cell(const struct flow *flow, int index)
{
    return (cell)(flow->cells[index / CELLS_PER_WORD] >> index % CELLS_PER_WORD * 16);
}
ALWAYS_INLINE cell input_cell(const struct flow *flow, int input)
{
    if (!flow->packed_outputs)
        return output_cell(flow, UOP_OUTPUTS + input);
    unsigned earlier = flow->sources & ((1u << input * SOURCE_BITS) - 1);
    int held_earlier = __builtin_popcount((earlier | earlier >> 1) & 0x55555555);
    return output_cell(flow, flow->packed_outputs + input - held_earlier);
}

ALWAYS_INLINE uint32_t word_flowing(const struct flow *flow, int input)
{
    return *word_at(flow->t, input_cell(flow, input));
}
ALWAYS_INLINE uint64_t doubleword_flowing(const struct flow *flow, int input)
{
    return (uint64_t)word_flowing(flow, input + 1) << 32 | word_flowing(flow, input);
}
ALWAYS_INLINE const vreg *address_flowing(const struct flow *flow, int input)
{
    return vector_at(flow->t, input_cell(flow, input));
}

ALWAYS_INLINE vec lane_flowing(const struct flow *flow, int input, int part)
{
    enum source source = source_of(flow->sources, input);
    if (source == FROM_CELL)
        return load_part(address_flowing(flow, input), part);
    return flow->held[(source - FROM_LATEST) * VREG_PARTS + part];
}

ALWAYS_INLINE struct vec_pair pair_flowing(const struct flow *flow, int input, int part)
{
    return (struct vec_pair){lane_flowing(flow, input, part), lane_flowing(flow, input + 1, part)};
}

ALWAYS_INLINE struct vec_register register_flowing(const struct flow *flow, int input)
{
    struct vec_register value;
    UNROLLED
    for (int i = 0; i < VREG_PARTS; i++)
        value.part[i] = lane_flowing(flow, input, i);
    return value;
}

ALWAYS_INLINE void hold(struct flow *flow, enum source place, struct vec_register value)
{
    if (place - FROM_LATEST >= HELD_REGISTERS)
        return;
    UNROLLED
    for (int i = 0; i < VREG_PARTS; i++)
        flow->held[(place - FROM_LATEST) * VREG_PARTS + i] = value.part[i];
}

ALWAYS_INLINE void yield_register(struct flow *flow, enum holding holding, struct vec_register value, unsigned length)
{
    store_register(vector_at(flow->t, output_cell(flow, 0)), value, length);
    hold(flow, FROM_LATEST, value);
    if (holding == HOLDS_LATEST_AND_ACCUMULATOR)
        hold(flow, FROM_ACCUMULATOR, value);
}

ALWAYS_INLINE void yield_registers(struct flow *flow, enum holding holding, int first, int second,
                                   struct vec_registers values, unsigned length)
{
    store_register(vector_at(flow->t, output_cell(flow, first)), values.lo, length);
    store_register(vector_at(flow->t, output_cell(flow, second)), values.hi, length);
    if (holding == HOLDS_PAIR) {
        hold(flow, FROM_ACCUMULATOR, values.lo);
        hold(flow, FROM_ACCUMULATOR_HIGH, values.hi);
    }
}

MIXES_HANDLER_TYPES ALWAYS_INLINE struct uop *flow_to(const struct flow *flow, struct uop *next)
{
    __asm__ volatile("" : "+r"(next)); /* saves an instruction, by stepping to it in place */
    return ((forwarding_handler *)(void (*)(void))next->run)(flow->t, next, EACH_HELD(HELD_IN_FLOW));
}

MIXES_HANDLER_TYPES ALWAYS_INLINE struct uop *flow_on(const struct flow *flow) { return flow_to(flow, flow->u + 1); }
