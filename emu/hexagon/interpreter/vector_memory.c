/* Vector loads and stores. Most runs of variants start and end with one, so each has every linkage. */
#include "emu/hexagon/interpreter/tlb.h"
#include "emu/hexagon/interpreter/variant.h"

enum { DATA_FROM_LATEST = FROM_LATEST << IN_DATA * SOURCE_BITS };

_Static_assert(offsetof(struct tlb_entry, base) == 0 && offsetof(struct tlb_entry, count) == 4,
               "one load fetches both");

/* The entry's base has the access's constant offset taken off. The base register advances only on a hit. */
ALWAYS_INLINE bool hits_tlb(const struct operands *o, enum memory_type type, unsigned size, bool advances,
                            uint8_t **host)
{
    uint64_t limits = fetch_whole(&o->u->tlb);
    uint32_t first = (uint32_t)limits, count = limits >> 32, base = word_input(o, IN_BASE);
    uint32_t offset = (base - first) & -(type == MEMORY_UNALIGNED ? 1 : size);
    if (UNLIKELY(offset >= count))
        return false;
    if (advances)
        *word_at(o->t, output_offset(o, OUT_BASE)) = base + word_input(o, IN_INCREMENT);
    *host = o->u->tlb.host + offset;
    return true;
}

ALWAYS_INLINE struct uop *miss(struct operands *o, enum access access, enum linkage linkage)
{
    if (!hexagon_access_vector_slowly(o->t, o->u, access))
        return uop_fault(o->u);
    if (access == ACCESS_READ)
        cache_vector(o, FROM_LATEST, load_register(vector_at(o->t, o->u->out[OUT_DATA]), VREG_BYTES));
    return go_on(o, linkage);
}

__attribute__((noinline)) static variant_handler load_missed, store_missed;
__attribute__((noinline)) static uop_handler plain_load_missed, plain_store_missed;
DEFINE_VARIANT(load_missed, 0, 0, miss, ACCESS_READ, CONTINUES)
DEFINE_VARIANT(store_missed, 0, 0, miss, ACCESS_WRITE, CONTINUES)
DEFINE_PLAIN(plain_load_missed, miss, ACCESS_READ, PLAIN)
DEFINE_PLAIN(plain_store_missed, miss, ACCESS_WRITE, PLAIN)

ALWAYS_INLINE struct uop *load(struct operands *o, enum linkage linkage, enum memory_type type, unsigned size,
                               bool advances)
{
    uint8_t *from;
    if (!hits_tlb(o, type, size, advances, &from))
        return linkage & LEAVES ? plain_load_missed(o->t, o->u) : call_variant(o, load_missed, o->u);
    struct vec_register value = {0};
    UNROLLED
    for (int part = 0; part < parts_in(size); part++)
        value.part[part] = load_vec(from + part * VEC_BYTES);
    put_register(o, CACHES_LATEST, value, size);
    return go_on(o, linkage);
}

ALWAYS_INLINE struct uop *store(struct operands *o, enum linkage linkage, enum memory_type type, unsigned size,
                                bool advances)
{
    uint8_t *to;
    if (!hits_tlb(o, type, size, advances, &to))
        return linkage & LEAVES ? plain_store_missed(o->t, o->u) : call_variant(o, store_missed, o->u);
    UNROLLED
    for (int part = 0; part < parts_in(size); part++, to += VEC_BYTES) {
        vec value = lane_input(o, IN_DATA, part);
        if (type == MEMORY_WHERE_SET)
            value = select_bits(lane_input(o, IN_SELECTION, part), value, load_vec(to));
        if (type == MEMORY_WHERE_CLEAR)
            value = select_bits(lane_input(o, IN_SELECTION, part), load_vec(to), value);
        store_vec(to, value);
    }
    return go_on(o, linkage);
}

#define DEFINE_LINKAGES(name, access, ...)                                  \
    DEFINE_PLAIN(name##_plain, access, PLAIN, __VA_ARGS__)                  \
    DEFINE_PLAIN(name##_entering, access, ENTERS, __VA_ARGS__)              \
    DEFINE_VARIANT(name##_continuing, 0, 0, access, CONTINUES, __VA_ARGS__) \
    DEFINE_VARIANT(name##_leaving, 0, 0, access, LEAVES, __VA_ARGS__)
#define LIST_LINKAGES(name, ends_list)                                                                             \
    {{name##_plain}, 0, PLAIN}, {{name##_entering}, 0, ENTERS}, {OPAQUE_VARIANT(name##_continuing), 0, CONTINUES}, \
    {                                                                                                              \
        OPAQUE_VARIANT(name##_leaving), 0, LEAVES, ends_list                                                       \
    }

#define LOADS(name, ...)                     \
    DEFINE_LINKAGES(name, load, __VA_ARGS__) \
    static const struct variant name[] = {LIST_LINKAGES(name, true)};

#define STORES(name, ...)                                                                               \
    DEFINE_LINKAGES(name, store, __VA_ARGS__)                                                           \
    DEFINE_VARIANT(name##_cached, DATA_FROM_LATEST, 0, store, CONTINUES, __VA_ARGS__)                   \
    DEFINE_VARIANT(name##_cached_leaving, DATA_FROM_LATEST, 0, store, LEAVES, __VA_ARGS__)              \
    static const struct variant name[] = {LIST_LINKAGES(name, false),                                   \
                                          {OPAQUE_VARIANT(name##_cached), DATA_FROM_LATEST, CONTINUES}, \
                                          {OPAQUE_VARIANT(name##_cached_leaving), DATA_FROM_LATEST, LEAVES, true}};

#define EACH_SHAPE(DEFINE, access, type)                                               \
    DEFINE(access##_##type##_short, MEMORY_##type, SHORT_VECTOR_BYTES, false)          \
    DEFINE(access##_##type##_short_advancing, MEMORY_##type, SHORT_VECTOR_BYTES, true) \
    DEFINE(access##_##type##_long, MEMORY_##type, VREG_BYTES, false)                   \
    DEFINE(access##_##type##_long_advancing, MEMORY_##type, VREG_BYTES, true)

EACH_SHAPE(LOADS, load, VECTOR)
EACH_SHAPE(LOADS, load, UNALIGNED)
EACH_SHAPE(STORES, store, VECTOR)
EACH_SHAPE(STORES, store, UNALIGNED)
EACH_SHAPE(STORES, store, WHERE_SET)
EACH_SHAPE(STORES, store, WHERE_CLEAR)

#define LIST(access, type, length) \
    .access[MEMORY_##type] = {access##_##type##_##length, access##_##type##_##length##_advancing}
#define ACCESSES(length)                                                                          \
    {LIST(load, VECTOR, length),     LIST(load, UNALIGNED, length),  LIST(store, VECTOR, length), \
     LIST(store, UNALIGNED, length), LIST(store, WHERE_SET, length), LIST(store, WHERE_CLEAR, length)}

const struct vector_accesses HOST_NAME(hexagon_vector_accesses)[] = {ACCESSES(short), ACCESSES(long)};
