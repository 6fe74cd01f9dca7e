/* What a handler variant is made of. See handlers.h. */
#pragma once

#include "emu/hexagon/interpreter/handlers.h"
#include "semantics/vector/hvx/register.h"

/* Both calling conventions pass up to eight vectors in registers, but only as separate arguments. */
#if VEC_BYTES == 64
enum { CACHED_VECTORS = 3 };
#define EACH_CACHED_PART(X, name) X(name, 0), X(name, 1), X(name, 2), X(name, 3), X(name, 4), X(name, 5)
#elif VEC_BYTES == 32
enum { CACHED_VECTORS = 1 };
#define EACH_CACHED_PART(X, name) X(name, 0), X(name, 1), X(name, 2), X(name, 3)
#else
enum { CACHED_VECTORS = 1 };
#define EACH_CACHED_PART(X, name) \
    X(name, 0), X(name, 1), X(name, 2), X(name, 3), X(name, 4), X(name, 5), X(name, 6), X(name, 7)
#endif
#define CACHES_ACCUMULATOR (VEC_BYTES == 64)

#define AS_PARAMETER(name, n) vec name##n
#define AS_ARGUMENT(name, n) name##n
#define AS_ELEMENT(array, n) (array)[n]

typedef struct uop *variant_handler(struct thread *t, struct uop *u, EACH_CACHED_PART(AS_PARAMETER, cached));

/* For a table. The conditional holds the function to the type by which it is called. */
#define OPAQUE_VARIANT(function) {.variant = (opaque_variant *)(true ? (function) : (variant_handler *)NULL)}

enum { OFFSETS_PER_WORD = sizeof(uint64_t) / sizeof(thread_offset) };

struct cache_parts {
    vec parts[CACHED_VECTORS * VREG_PARTS];
};

/* One handler's view of its operands. It is only ever in host registers. */
struct operands {
    struct thread *t;
    struct uop *u;
    unsigned sources;
    int packed_outputs; /* how many outputs lead the offsets if those are packed, or else 0 */
    uint64_t offsets[(UOP_OUTPUTS + UOP_INPUTS + OFFSETS_PER_WORD - 1) / OFFSETS_PER_WORD];
    struct cache_parts cached;
};

_Static_assert(offsetof(struct uop, in) == offsetof(struct uop, out[UOP_OUTPUTS]), "the offsets must adjoin");

/* Loads are scarcer than shifts, so small fields are fetched together. The assembly keeps the compiler from undoing it.
 */
ALWAYS_INLINE uint64_t fetch_whole(const void *fields)
{
    uint64_t bits;
    memcpy(&bits, fields, sizeof bits);
    __asm__("" : "+r"(bits));
    return bits;
}

ALWAYS_INLINE uint64_t fetch_offsets(const struct uop *u, int word)
{
    return fetch_whole((const char *)u + offsetof(struct uop, out) + word * sizeof(uint64_t));
}

ALWAYS_INLINE struct operands plain_operands(struct thread *t, struct uop *u)
{
    return (struct operands){t, u, .offsets = {fetch_offsets(u, 0), fetch_offsets(u, 1), fetch_offsets(u, 2)}};
}

/* Each of these defines a handler from `body`, a function of its operands and of any further arguments. */
#define DEFINE_PLAIN(name, body, ...)                        \
    static struct uop *name(struct thread *t, struct uop *u) \
    {                                                        \
        struct operands o = plain_operands(t, u);            \
        return body(&o, ##__VA_ARGS__);                      \
    }

#define DEFINE_VARIANT(name, its_sources, its_packed_outputs, body, ...)                             \
    static struct uop *name(struct thread *t, struct uop *u, EACH_CACHED_PART(AS_PARAMETER, cached)) \
    {                                                                                                \
        struct operands o = plain_operands(t, u);                                                    \
        o.sources = (its_sources);                                                                   \
        o.packed_outputs = (its_packed_outputs);                                                     \
        o.cached = (struct cache_parts){{EACH_CACHED_PART(AS_ARGUMENT, cached)}};                    \
        return body(&o, ##__VA_ARGS__);                                                              \
    }

/* Inputs and outputs */

ALWAYS_INLINE thread_offset output_offset(const struct operands *o, int index)
{
    return (thread_offset)(o->offsets[index / OFFSETS_PER_WORD] >> index % OFFSETS_PER_WORD * 16);
}

ALWAYS_INLINE thread_offset input_offset(const struct operands *o, int input)
{
    if (!o->packed_outputs)
        return output_offset(o, UOP_OUTPUTS + input);
    unsigned earlier = o->sources & ((1U << input * SOURCE_BITS) - 1);
    int cached_earlier = __builtin_popcount((earlier | earlier >> 1) & 0x55555555);
    return output_offset(o, o->packed_outputs + input - cached_earlier);
}

#include "emu/hexagon/opcodes/hvx/shapes.h"

ALWAYS_INLINE vec lane_input(const struct operands *o, int input, int part)
{
    enum source source = source_of(o->sources, input);
    if (source == FROM_THREAD)
        return load_part(address_input(o, input), part);
    return o->cached.parts[(source - FROM_LATEST) * VREG_PARTS + part];
}

ALWAYS_INLINE void cache_vector(struct operands *o, enum source source, struct vec_register value)
{
    if (source - FROM_LATEST >= CACHED_VECTORS)
        return;
    UNROLLED
    for (int i = 0; i < VREG_PARTS; i++)
        o->cached.parts[(source - FROM_LATEST) * VREG_PARTS + i] = value.part[i];
}

ALWAYS_INLINE bool put_register(struct operands *o, enum cached_result result, struct vec_register value,
                                unsigned length)
{
    store_register(vector_at(o->t, output_offset(o, 0)), value, length);
    cache_vector(o, FROM_LATEST, value);
    if (result == CACHES_LATEST_AND_ACCUMULATOR)
        cache_vector(o, FROM_ACCUMULATOR, value);
    return true;
}

/* Going on */

ALWAYS_INLINE struct uop *call_variant(const struct operands *o, variant_handler *handler, struct uop *u)
{
    return handler(o->t, u, EACH_CACHED_PART(AS_ELEMENT, o->cached.parts));
}

ALWAYS_INLINE struct uop *continue_at(const struct operands *o, struct uop *next)
{
    __asm__ volatile("" : "+r"(next)); /* saves an instruction, by stepping to it in place */
    return call_variant(o, (variant_handler *)next->run.variant, next);
}

ALWAYS_INLINE struct uop *go_on(const struct operands *o, enum linkage linkage)
{
    return linkage & LEAVES ? uop_next(o->t, o->u) : continue_at(o, o->u + 1);
}
