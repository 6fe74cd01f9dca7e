#include "emu/hexagon/reference/memory.h"

#include "emu/hexagon/state/hooks.h"
#include "emu/hexagon/state/memory.h"

static void advance_base(struct thread *t, const struct uop *u)
{
    if (u->out[OUT_BASE] != NO_OFFSET)
        *word_at(t, u->out[OUT_BASE]) = *word_at(t, u->in[IN_BASE]) + *word_at(t, u->in[IN_INCREMENT]);
}

static bool load_vector(struct thread *t, const struct uop *u, uint32_t address, uint32_t owned)
{
    vreg *result = vector_at(t, u->out[OUT_DATA]);
    if (!hexagon_read(t, address, result, owned))
        return false;
    memset(result->u8 + owned, 0, t->machine.vector_bytes - owned);
    advance_base(t, u);
    return true;
}

static bool load_scalar(struct thread *t, const struct uop *u, uint32_t address, uint32_t owned)
{
    uint32_t size = access_size(t, u->type);
    const void *from = (owned < size ? hexagon_access : hexagon_access_aligned)(t, address, owned, ACCESS_READ);
    if (!from)
        return false;
    uint64_t value = 0;
    memcpy(&value, from, owned);
    if (u->type == MEMORY_I8 || u->type == MEMORY_I16)
        value = (uint64_t)sign_extend(value, 8 * size);
    advance_base(t, u);
    *word_at(t, u->out[OUT_DATA]) = (uint32_t)value;
    if (u->type == MEMORY_U64)
        *word_at(t, u->out[OUT_DATA_HIGH]) = (uint32_t)(value >> 32);
    return true;
}

bool hexagon_load(struct thread *t, const struct uop *u)
{
    uint32_t address = access_address(t, u), size = access_size(t, u->type);
    uint32_t owned = hexagon_owned_bytes(t, address, size);
    if (!(is_vector_type(u->type) ? load_vector : load_scalar)(t, u, address, owned))
        return false;
    if (owned < size)
        CALL_HOOKS(t, after_partial_load, u, owned);
    return true;
}

static bool store_vector(struct thread *t, const struct uop *u, uint32_t address)
{
    const vreg *data = vector_at(t, u->in[IN_DATA]);
    if (u->type == MEMORY_VECTOR || u->type == MEMORY_UNALIGNED)
        return hexagon_write(t, address, data, t->machine.vector_bytes);
    uint8_t skipped = u->type == MEMORY_WHERE_SET ? 0 : UINT8_MAX;
    return hexagon_write_masked(t, address, data, vector_at(t, u->in[IN_SELECTION]), skipped);
}

static bool store_scalar(struct thread *t, const struct uop *u, uint32_t address, struct undo *undo)
{
    unsigned size = access_size(t, u->type);
    void *to = hexagon_access_aligned(t, address, size, ACCESS_WRITE);
    if (!to)
        return false;
    if (undo)
        undo_remember(undo, to, size);
    uint32_t words[] = {*word_at(t, u->in[IN_DATA]), u->type == MEMORY_U64 ? *word_at(t, u->in[IN_DATA_HIGH]) : 0};
    memcpy(to, words, size);
    return true;
}

bool hexagon_store(struct thread *t, const struct uop *u, struct undo *undo)
{
    uint32_t address = access_address(t, u);
    if (!(is_vector_type(u->type) ? store_vector(t, u, address) : store_scalar(t, u, address, undo)))
        return false;
    advance_base(t, u);
    return true;
}
