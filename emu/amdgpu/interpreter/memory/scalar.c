/* Scalar loads. Waves mostly agree on the address, and then one load fills a row for the whole gang. */
#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/memory/gather.h"
#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/reference/memory/scalar_address.h"

/* Where the whole gang last loaded from. Kernel arguments are read there again by every gang. */
struct last_load {
    uint32_t base[2];
    uint64_t revision;
    const uint8_t *from; /* NULL if there is none */
};

struct scalar_load {
    struct last_load last;
    struct known_region region;
    uint64_t pc;
    struct scalar_addressing addressing;
    int32_t base, offset, destination; /* row_offsets */
    bool offset_varies;                /* it is no constant */
    struct memory_opcode opcode;
};

ALWAYS_INLINE uint64_t offset_in(struct gang *gang, const struct scalar_load *load, size_t slot)
{
    return scalar_offset(&load->addressing, gang_row(gang, load->offset)[slot]);
}

ALWAYS_INLINE uint64_t address_of(struct gang *gang, const struct scalar_load *load, size_t slot,
                                  unsigned element_bytes)
{
    return (row_pair(gang, load->base, slot) & -(uint64_t)element_bytes) + offset_in(gang, load, slot);
}

/* The same, or through a descriptor. False if that clips any of the load. */
ALWAYS_INLINE bool find_address(uint64_t *address, struct gang *gang, const struct scalar_load *load, size_t slot,
                                unsigned bytes)
{
    if (load->opcode.action == ACTION_LOAD_SCALAR) {
        *address = address_of(gang, load, slot, element_in(bytes));
        return true;
    }
    const struct buffer_resource buffer = buffer_resource_of(
        row_pair(gang, load->base, slot), row_pair(gang, load->base + row_offset(2), slot), gang->features);
    const uint64_t offset = offset_in(gang, load, slot), limit = scalar_buffer_bytes(&buffer);
    *address = (buffer.base & load->addressing.mask) + offset;
    return offset < limit && bytes <= limit - offset;
}

ALWAYS_INLINE uint32_t read_element(const struct scalar_load *load, const uint8_t *from, unsigned element_bytes)
{
    uint32_t value = load_element(from, element_bytes);
    return element_bytes < 4 && load->opcode.is_signed ? (uint32_t)sign_extend(value, 8 * element_bytes) : value;
}

/* Each wave's distance from the lowest address that they may have. False unless only the low words of their bases
 * differ, by whole dwords, and all stay in the region. `within` is where the first wave's load starts in that. */
ALWAYS_INLINE bool find_distances(int32_t distances[GANG_SLOTS], uint32_t *below, struct gang *gang, int32_t base,
                                  slot_set slots, uint64_t within, uint64_t room)
{
    enum { FARTHEST = 1 << 29 };
    const uint32_t *lows = gang_row(gang, base), first = lows[__builtin_ctz(slots)];
    *below = (uint32_t)least(least(within, first), FARTHEST);
    const uint32_t range = *below + (uint32_t)least(least(room - 1 - within, UINT32_MAX - first), FARTHEST);
    vec wrong = {0};
    UNROLLED
    for (int slot = 0; slot < GANG_SLOTS; slot += VEC_LANES) {
        vec difference = select_i32(mask32_of_bits(slots >> slot), load_vec(lows + slot) - first, (vec){0});
        store_vec(distances + slot, difference + *below);
        wrong |= difference % sizeof(uint32_t) | vec_of_mask32(gt_u32(difference + *below, splat_i32(range)));
    }
    return is_zero(wrong);
}

ALWAYS_INLINE void write_slots(uint32_t *row, int slot, slot_set slots, vec value)
{
    store_vec(row + slot, as_vector(select_i32(mask32_of_bits(slots >> slot), value, load_vec(row + slot))));
}

/* A row is filled as a vector load fills a register, with waves for lanes. An upper half takes what its lower half has
 * read, since another thread may write between the two. */
ALWAYS_INLINE void gather_rows(const struct gang *gang, uint32_t *rows, slot_set slots, const uint8_t *origin,
                               const int32_t distances[GANG_SLOTS], unsigned count)
{
    const unsigned at_once = count < MAX_DWORDS ? count : MAX_DWORDS;
    for (int slot = 0; slot < GANG_SLOTS && slots >> slot; slot += VEC_LANES) {
        for (size_t first = 0; first < count; first += at_once) {
            vec values[MAX_DWORDS];
            load_anywhere(values, origin + first * sizeof(uint32_t), distances + slot, at_once * sizeof(uint32_t));
            UNROLLED
            for (size_t i = 0; i < at_once; i++)
                write_slots(rows + (first + i) * GANG_SLOTS, slot, slots,
                            own_halves(gang, slot / VEC_LANES, values[i], from_lower_slots(values[i])));
        }
    }
}

/* How many places in the region a load could start at. */
ALWAYS_INLINE uint64_t room_for(const struct known_region *region, uint64_t bytes)
{
    return region->size >= bytes ? region->size - bytes + 1 : 0;
}

/* Returns the waves whose load does not lie in the region of the first's. */
static TOUCHES_GUEST_MEMORY slot_set load_each(struct gang *gang, struct scalar_load *kept, slot_set slots)
{
    const unsigned bytes = opcode_bytes(&kept->opcode), element_bytes = element_in(bytes), count = dwords_in(bytes);
    uint64_t address;
    find_address(&address, gang, kept, (size_t)__builtin_ctz(slots), bytes);
    update_region(&kept->region, gang->space, address, ACCESS_READ);
    const struct scalar_load load = *kept; /* which no store to a row can then be thought to change */
    const uint64_t room = room_for(&load.region, bytes);
    uint32_t *rows = gang_row(gang, load.destination);
    const size_t twin = gang->features->wave64;
    slot_set elsewhere = 0;
    while (slots) {
        size_t slot = take_lowest(&slots);
        const bool is_whole = find_address(&address, gang, &load, slot, bytes);
        const uint64_t within = address - load.region.base;
        if (UNLIKELY(!is_whole || within >= room)) {
            elsewhere |= 1u << slot;
            continue;
        }
        for (size_t i = 0; i < count; i++)
            rows[i * GANG_SLOTS + slot] = rows[i * GANG_SLOTS + slot + twin] =
                read_element(&load, load.region.data + within + i * element_bytes, element_bytes);
    }
    return elsewhere;
}

/* One region at a time, until a wave would fault. */
OUT_OF_LINE const struct uop *load_anyhow(struct gang *gang, const struct uop *uop)
{
    struct scalar_load *load = uop->data;
    slot_set slots = lower_slots(gang, gang->active);
    for (slot_set before = 0; slots && slots != before;) {
        before = slots;
        slots = load_each(gang, load, slots);
    }
    if (!gang_execute_by_reference(gang, slots, load->pc))
        return NULL;
    NEXT(gang, uop);
}

typedef const struct uop *scalar_gatherer(struct gang *gang, const struct uop *uop, uint64_t within);

ALWAYS_INLINE bool gather_scalars(struct gang *gang, const struct uop *uop, uint64_t within, unsigned element_bytes,
                                  unsigned count)
{
    const struct scalar_load *load = uop->data;
    int32_t distances[GANG_SLOTS];
    uint32_t below;
    if (element_bytes < sizeof(uint32_t) || !find_distances(distances, &below, gang, load->base, gang->active, within,
                                                            room_for(&load->region, (uint64_t)element_bytes * count)))
        return false;
    KEEP_IN_MEMORY(distances);
    gather_rows(gang, gang_row(gang, load->destination), gang->active, load->region.data + (within - below), distances,
                count);
    return true;
}

ALWAYS_INLINE void broadcast_scalars(struct gang *gang, const struct scalar_load *load, unsigned element_bytes,
                                     unsigned count)
{
    const slot_set slots = gang->active;
    const uint8_t *from = load->last.from;
    uint32_t *row = gang_row(gang, load->destination);
    UNROLLED
    for (unsigned i = 0; i < count; i++, row += GANG_SLOTS) {
        vec value = splat_i32(read_element(load, from + i * element_bytes, element_bytes));
        UNROLLED
        for (int slot = 0; slot < GANG_SLOTS; slot += VEC_LANES)
            write_slots(row, slot, slots, value);
    }
}

ALWAYS_INLINE const struct uop *load_scalars(struct gang *gang, const struct uop *uop, scalar_gatherer *gather,
                                             unsigned element_bytes, unsigned count)
{
    struct scalar_load *load = uop->data;
    const slot_set slots = gang->active;
    const uint64_t within = address_of(gang, load, (size_t)__builtin_ctz(slots), element_bytes) - load->region.base;
    if (UNLIKELY(within >= room_for(&load->region, (uint64_t)element_bytes * count) ||
                 load->region.revision != gang->space->revision ||
                 !rows_agree(gang, load->base + row_offset(1), 1, slots) ||
                 (load->offset_varies && !rows_agree(gang, load->offset, 1, slots))))
        return load_anyhow(gang, uop);
    if (!rows_agree(gang, load->base, 1, slots))
        return gather(gang, uop, within);
    const uint64_t base = row_pair(gang, load->base, (size_t)__builtin_ctz(slots));
    load->last =
        (struct last_load){{(uint32_t)base, (uint32_t)(base >> 32)}, load->region.revision, load->region.data + within};
    broadcast_scalars(gang, load, element_bytes, count);
    NEXT(gang, uop);
}

ALWAYS_INLINE bool is_as_last_time(struct gang *gang, const struct scalar_load *load)
{
    if (load->offset_varies || !load->last.from || load->last.revision != gang->space->revision)
        return false;
    const vec *base = (const vec *)gang_row(gang, load->base);
    slot_set differing = 0;
    UNROLLED
    for (int part = 0; part < ROW_PARTS; part++) {
        const vec difference = (base[part] ^ load->last.base[0]) | (base[ROW_PARTS + part] ^ load->last.base[1]);
        differing |= (slot_set)bits_of_mask32(overlap_i32(difference, difference)) << part * VEC_LANES;
    }
    return !(differing & gang->active);
}

#define SCALAR_LOAD_HANDLER(bits, element_bytes, count)                                                               \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE const struct uop *gather_scalar_##bits(struct gang *gang, const struct uop *uop, \
                                                                            uint64_t within)                          \
    {                                                                                                                 \
        if (!gather_scalars(gang, uop, within, element_bytes, count))                                                 \
            return load_anyhow(gang, uop);                                                                            \
        NEXT(gang, uop);                                                                                              \
    }                                                                                                                 \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE const struct uop *find_scalar_##bits(struct gang *gang, const struct uop *uop)   \
    {                                                                                                                 \
        return load_scalars(gang, uop, gather_scalar_##bits, element_bytes, count);                                   \
    }                                                                                                                 \
    TOUCHES_GUEST_MEMORY static const struct uop *load_scalar_##bits(struct gang *gang, const struct uop *uop)        \
    {                                                                                                                 \
        if (!is_as_last_time(gang, uop->data))                                                                        \
            return find_scalar_##bits(gang, uop);                                                                     \
        broadcast_scalars(gang, uop->data, element_bytes, count);                                                     \
        NEXT(gang, uop);                                                                                              \
    }

SCALAR_LOAD_HANDLER(8, 1, 1)
SCALAR_LOAD_HANDLER(16, 2, 1)
SCALAR_LOAD_HANDLER(32, 4, 1)
SCALAR_LOAD_HANDLER(64, 4, 2)
SCALAR_LOAD_HANDLER(96, 4, 3)
SCALAR_LOAD_HANDLER(128, 4, 4)
SCALAR_LOAD_HANDLER(256, 4, 8)
SCALAR_LOAD_HANDLER(512, 4, 16)

static uop_handler *handler_for(unsigned bits)
{
    switch (bits) {
    case 8: return load_scalar_8;
    case 16: return load_scalar_16;
    case 32: return load_scalar_32;
    case 64: return load_scalar_64;
    case 96: return load_scalar_96;
    case 128: return load_scalar_128;
    case 256: return load_scalar_256;
    default: return load_scalar_512;
    }
}

void HOST_NAME(select_scalar_load)(struct selector *selector, const struct ir_op *op)
{
    const struct memory_opcode *opcode = memory_of(operation_of(op)->opcode);
    struct scalar_load *load = code_cache_allocate(selector->cache, sizeof *load);
    *load = (struct scalar_load){
        .pc = op->pc,
        .addressing = scalar_addressing_of(operation_of(op), instruction_of(op)->features),
        .base = offset_of(op->in[IN_BASE]),
        .offset = offset_of(op->in[IN_SCALAR_OFFSET]),
        .destination = offset_of(op->out[0]),
        .offset_varies = op->in[IN_SCALAR_OFFSET].file == IR_SCALAR,
        .opcode = *opcode,
    };
    uop_handler *handler = opcode->action == ACTION_LOAD_SCALAR ? handler_for(opcode->bits) : load_anyhow;
    code_cache_emit(selector->cache, handler)->data = load;
}
