/* Vector loads, stores and copies. */
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/interpreter/variant.h"

enum { SHORT_VECTOR_BYTES = VREG_BYTES / 2, DATA_FROM_LATEST = FROM_LATEST << IN_DATA * SOURCE_BITS };

_Static_assert(offsetof(struct window, base) == 0 && offsetof(struct window, count) == 4, "one load fetches both");

/* The window's base has the access's constant offset taken off. The base register advances only on success. */
ALWAYS_INLINE bool enter_window(const struct flow *flow, enum element element, unsigned size, bool advances,
                                uint8_t **host)
{
    uint64_t limits = fetch_whole(&flow->u->window);
    uint32_t window_base = (uint32_t)limits, window_count = limits >> 32, base = word_flowing(flow, IN_BASE);
    uint32_t offset = (base - window_base) & -(element == ELEMENT_UNALIGNED ? 1 : size);
    if (UNLIKELY(offset >= window_count))
        return false;
    if (advances)
        *word_at(flow->t, output_cell(flow, OUT_BASE)) = base + word_flowing(flow, IN_INCREMENT);
    *host = flow->u->window.host + offset;
    return true;
}

ALWAYS_INLINE bool load(struct flow *flow, enum element element, unsigned size, bool advances)
{
    uint8_t *from;
    if (!enter_window(flow, element, size, advances, &from))
        return false;
    struct vec_register value = {0};
    UNROLLED
    for (int part = 0; part < parts_in(size); part++)
        value.part[part] = load_vec(from + part * VEC_BYTES);
    yield_register(flow, HOLDS_LATEST, value, size);
    return true;
}

ALWAYS_INLINE bool store(struct flow *flow, enum element element, unsigned size, bool advances)
{
    uint8_t *to;
    if (!enter_window(flow, element, size, advances, &to))
        return false;
    UNROLLED
    for (int part = 0; part < parts_in(size); part++, to += VEC_BYTES) {
        vec value = lane_flowing(flow, IN_DATA, part);
        if (element == ELEMENT_WHERE_SET)
            value = select_bits(lane_flowing(flow, IN_MASK, part), value, load_vec(to));
        if (element == ELEMENT_WHERE_CLEAR)
            value = select_bits(lane_flowing(flow, IN_MASK, part), load_vec(to), value);
        store_vec(to, value);
    }
    return true;
}

__attribute__((noinline)) FORWARDING_HANDLER(load_slowly)
{
    struct flow flow = FLOW_WITH(0, 0);
    if (!hexagon_access_vector_slowly(t, u, ACCESS_READ))
        return uop_fault(t, u);
    hold(&flow, FROM_LATEST, load_register(vector_at(t, u->out[OUT_DATA]), VREG_BYTES));
    return flow_on(&flow);
}

__attribute__((noinline)) FORWARDING_HANDLER(store_slowly)
{
    struct flow flow = FLOW_WITH(0, 0);
    return hexagon_access_vector_slowly(t, u, ACCESS_WRITE) ? flow_on(&flow) : uop_fault(t, u);
}

static struct uop *copy(struct thread *t, struct uop *u)
{
    store_register(vector_at(t, u->out[0]), load_register(vector_at(t, u->in[0]), VREG_BYTES), VREG_BYTES);
    return uop_next(t, u);
}

static struct uop *copy_with_hidden_bits(struct thread *t, struct uop *u)
{
    *hidden_at(t, u->out[0]) = *hidden_at(t, u->in[0]);
    return copy(t, u);
}

#define ACCESS(name, access, element, size, advances, sources)                                           \
    FORWARDING_HANDLER(name)                                                                             \
    {                                                                                                    \
        struct flow flow = FLOW_WITH(sources, 0);                                                        \
        return access(&flow, element, size, advances) ? flow_on(&flow)                                   \
                                                      : access##_slowly(t, u, EACH_HELD(HELD_ARGUMENT)); \
    }

#define LOAD_FORMS(name, element, size, advances)          \
    ACCESS(name##_plain, load, element, size, advances, 0) \
    static const struct form name[] = {{AS_HANDLER(name##_plain), 0}, {0}};
#define STORE_FORMS(name, element, size, advances)                             \
    ACCESS(name##_plain, store, element, size, advances, 0)                    \
    ACCESS(name##_forwarded, store, element, size, advances, DATA_FROM_LATEST) \
    static const struct form name[] = {                                        \
        {AS_HANDLER(name##_plain), 0}, {AS_HANDLER(name##_forwarded), DATA_FROM_LATEST}, {0}};

#define ACCESSES(KIND, access, element)                                                     \
    KIND(access##_##element##_short, ELEMENT_##element, SHORT_VECTOR_BYTES, false)          \
    KIND(access##_##element##_short_advancing, ELEMENT_##element, SHORT_VECTOR_BYTES, true) \
    KIND(access##_##element##_long, ELEMENT_##element, VREG_BYTES, false)                   \
    KIND(access##_##element##_long_advancing, ELEMENT_##element, VREG_BYTES, true)

ACCESSES(LOAD_FORMS, load, VECTOR)
ACCESSES(LOAD_FORMS, load, UNALIGNED)
ACCESSES(STORE_FORMS, store, VECTOR)
ACCESSES(STORE_FORMS, store, UNALIGNED)
ACCESSES(STORE_FORMS, store, WHERE_SET)
ACCESSES(STORE_FORMS, store, WHERE_CLEAR)

#define FORMS(access, element, length) \
    .access[ELEMENT_##element] = {access##_##element##_##length, access##_##element##_##length##_advancing}
#define MOVES(length)                     \
    {FORMS(load, VECTOR, length),         \
     FORMS(load, UNALIGNED, length),      \
     FORMS(store, VECTOR, length),        \
     FORMS(store, UNALIGNED, length),     \
     FORMS(store, WHERE_SET, length),     \
     FORMS(store, WHERE_CLEAR, length),   \
     .relays = HOST_NAME(hexagon_relays), \
     .copy = copy,                        \
     .copy_with_hidden_bits = copy_with_hidden_bits}

extern uop_handler *const HOST_NAME(hexagon_relays)[FREQUENT_COUNT];
const struct vector_moves HOST_NAME(hexagon_vector_moves)[] = {MOVES(short), MOVES(long)};
