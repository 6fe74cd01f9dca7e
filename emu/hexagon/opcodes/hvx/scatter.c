#include "emu/hexagon/opcodes/hvx/scatter.h"

#include "emu/hexagon/state/hooks.h"
#include "emu/hexagon/state/memory.h"

enum transfer { GATHER, SCATTER, SCATTER_ADD };

struct elements {
    uint32_t offsets[VREG_BYTES / 2];
    uint32_t base;
    uint64_t region_bytes;
    const vreg *predicate;
};

ALWAYS_INLINE uint32_t read_bytes(const uint8_t *from, unsigned size)
{
    uint32_t value = 0;
    memcpy(&value, from, size);
    return value;
}

/* `value` and `memory` are the same element, or the same byte of one. Only the bits of `kept` move. */
ALWAYS_INLINE void move_bytes(enum transfer transfer, uint8_t *value, uint8_t *memory, unsigned size, uint32_t kept)
{
    uint8_t *to = transfer == GATHER ? value : memory;
    uint32_t moved = read_bytes(transfer == GATHER ? memory : value, size), old = read_bytes(to, size);
    uint32_t result = transfer == SCATTER_ADD ? old + moved : (moved & kept) | (old & ~kept);
    memcpy(to, &result, size);
}

static enum access access_of(enum transfer transfer) { return transfer == GATHER ? ACCESS_READ : ACCESS_WRITE; }

/* The reference, byte by byte. Sums are aligned and have no predicate, so they are kept or dropped whole. */
static bool move_piecewise(struct thread *t, enum transfer transfer, const struct elements *elements, unsigned size,
                           vreg *values)
{
    unsigned length = t->machine.vector_bytes, unit = transfer == SCATTER_ADD ? size : 1;
    uint8_t *places[VREG_BYTES] = {0};
    for (unsigned byte = 0; byte < length; byte += unit) {
        uint64_t offset = (uint64_t)elements->offsets[byte / size] + byte % size;
        if (offset >= elements->region_bytes || (elements->predicate && !elements->predicate->u8[byte]))
            continue;
        places[byte] = hexagon_access(t, elements->base + (uint32_t)offset, unit, access_of(transfer));
        if (!places[byte])
            return false;
    }
    for (unsigned byte = 0; byte < length; byte += unit)
        if (places[byte])
            move_bytes(transfer, &values->u8[byte], places[byte], unit, UINT32_MAX);
    return true;
}

/* The memory at `base`, unless something must hear of each store to it. */
static const struct region *plain_memory(const struct thread *t, enum transfer transfer, uint32_t base)
{
    const struct region *region = space_find(t->machine.space, base);
    if (!region || !(region->allowed & access_of(transfer)))
        return NULL;
    return transfer != GATHER && (hooks_see_accesses(t) || region->allowed & ACCESS_EXECUTE) ? NULL : region;
}

/* The usual case needs no further checks: each element is either past the region, or wholly inside both it and one
 * piece of memory. False, with nothing done, if that is not so. */
ALWAYS_INLINE bool move_whole_elements(struct thread *t, enum transfer transfer, const struct elements *elements,
                                       unsigned size, vreg *values)
{
    const struct region *region = plain_memory(t, transfer, elements->base);
    if (!region || !region_holds(region, elements->base, size))
        return false;
    uint64_t mapped = region->base + region->size - elements->base;
    uint32_t last_start = (uint32_t)((mapped < elements->region_bytes ? mapped : elements->region_bytes) - size);
    uint32_t straddling_offsets = (uint32_t)(elements->region_bytes - 1) - last_start, straddles = 0;
    for (unsigned i = 0; i < VREG_BYTES / size; i++)
        straddles |= elements->offsets[i] - last_start - 1 < straddling_offsets;
    if (straddles)
        return false;

    uint8_t *memory = region->data + (elements->base - region->base);
    const vreg *predicate = elements->predicate;
    for (unsigned i = 0, count = t->machine.vector_bytes / size; i < count; i++) {
        if (UNLIKELY(elements->offsets[i] > last_start))
            continue;
        uint8_t *value = &values->u8[i * size], *place = memory + elements->offsets[i];
        if (predicate)
            move_bytes(transfer, value, place, size, read_bytes(&predicate->u8[i * size], size));
        else
            move_bytes(transfer, value, place, size, UINT32_MAX);
    }
    return true;
}

ALWAYS_INLINE bool move_sized(struct thread *t, enum transfer transfer, const struct elements *elements, unsigned size,
                              vreg *values)
{
    return (t->machine.host != HOST_scalar && move_whole_elements(t, transfer, elements, size, values)) ||
           move_piecewise(t, transfer, elements, size, values);
}

ALWAYS_INLINE bool move_elements(struct thread *t, enum transfer transfer, enum element type, uint32_t base,
                                 uint32_t last, const vreg *offsets, const vreg *odd_offsets, const vreg *predicate,
                                 vreg *values)
{
    uint32_t size = element_bits(type) / 8, offset_bits = transfer == SCATTER_ADD ? -size : UINT32_MAX;
    struct elements elements;
    elements.base = base & -size;
    elements.region_bytes = (uint64_t)(last | (size - 1)) + 1;
    elements.predicate = predicate;
    if (type == U32) {
        for (unsigned i = 0; i < ARRAY_LEN(offsets->u32); i++)
            elements.offsets[i] = offsets->u32[i] & offset_bits;
        return move_sized(t, transfer, &elements, sizeof(uint32_t), values);
    }
    if (odd_offsets) {
        for (unsigned i = 0; i < ARRAY_LEN(offsets->u32); i++) {
            elements.offsets[2 * i] = offsets->u32[i] & offset_bits;
            elements.offsets[2 * i + 1] = odd_offsets->u32[i] & offset_bits;
        }
    } else {
        for (unsigned i = 0; i < ARRAY_LEN(offsets->u16); i++)
            elements.offsets[i] = offsets->u16[i] & offset_bits;
    }
    return move_sized(t, transfer, &elements, sizeof(uint16_t), values);
}

bool hvx_gather(struct thread *t, enum element type, uint32_t base, uint32_t last, const vreg *offsets,
                const vreg *odd_offsets, const vreg *predicate, vreg *result)
{
    return move_elements(t, GATHER, type, base, last, offsets, odd_offsets, predicate, result);
}

bool hvx_scatter(struct thread *t, enum element type, uint32_t base, uint32_t last, const vreg *offsets,
                 const vreg *odd_offsets, const vreg *predicate, const vreg *values)
{
    vreg copy = *values;
    return move_elements(t, SCATTER, type, base, last, offsets, odd_offsets, predicate, &copy);
}

bool hvx_scatter_add(struct thread *t, enum element type, uint32_t base, uint32_t last, const vreg *offsets,
                     const vreg *odd_offsets, const vreg *values)
{
    vreg copy = *values;
    return move_elements(t, SCATTER_ADD, type, base, last, offsets, odd_offsets, NULL, &copy);
}
