#include "emu/hexagon/opcodes/scalar/special.h"

#include "emu/hexagon/state/memory.h"
#include "semantics/reference/hexagon/addressing.h"
#include "semantics/reference/hexagon/status.h"

struct uop *hexagon_open_frame(struct thread *t, struct uop *u)
{
    uint32_t stack = scalar_frame_bottom(*word_at(t, u->in[FRAME_STACK]), *word_at(t, u->in[FRAME_SIZE]));
    if (stack < *word_at(t, u->in[FRAME_LIMIT])) {
        t->fault = (struct fault){.kind = FAULT_FRAME_LIMIT, .address = stack};
        return uop_fault(u);
    }
    *word_at(t, u->out[0]) = scalar_scramble_link(*word_at(t, u->in[FRAME_LINK]), *word_at(t, u->in[FRAME_KEY]));
    return uop_next(t, u);
}

struct uop *hexagon_zero_line(struct thread *t, struct uop *u)
{
    enum { LINE_BYTES = 32 };
    return hexagon_fill(t, *word_at(t, u->in[0]) & -LINE_BYTES, 0, LINE_BYTES) ? uop_next(t, u) : uop_fault(u);
}

struct uop *hexagon_copy_memory(struct thread *t, struct uop *u)
{
    enum { TO, FROM, LAST_OFFSET };
    uint32_t last = *word_at(t, u->in[LAST_OFFSET]), size = last + (last < UINT32_MAX);
    return hexagon_move(t, *word_at(t, u->in[TO]), *word_at(t, u->in[FROM]), size) ? uop_next(t, u) : uop_fault(u);
}

struct uop *hexagon_fence(struct thread *t, struct uop *u)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return uop_next(t, u);
}

static bool swap_piece(void *host, uint64_t old, uint64_t wanted, unsigned size)
{
    switch (size) {
    case sizeof(uint8_t): return __sync_bool_compare_and_swap((uint8_t *)host, (uint8_t)old, (uint8_t)wanted);
    case sizeof(uint16_t): return __sync_bool_compare_and_swap((uint16_t *)host, (uint16_t)old, (uint16_t)wanted);
    case sizeof(uint32_t): return __sync_bool_compare_and_swap((uint32_t *)host, (uint32_t)old, (uint32_t)wanted);
    default: return __sync_bool_compare_and_swap((uint64_t *)host, old, wanted);
    }
}

/* By the widest pieces that the host has aligned. At the end of a buffer there may be several, of which a widened
 * atomic changes one. */
static bool compare_and_swap(uint8_t *host, uint64_t old, uint64_t wanted, unsigned size)
{
    if (memcmp(host, &old, size) != 0)
        return false;
    for (unsigned at = 0, piece; at < size; at += piece) {
        for (piece = sizeof old; piece > size - at || (uintptr_t)(host + at) % piece != 0;)
            piece /= 2;
        bool changes = (old ^ wanted) >> 8 * at & low_bits(8 * piece);
        if (changes && !swap_piece(host + at, old >> 8 * at, wanted >> 8 * at, piece))
            return false;
    }
    return true;
}

struct uop *hexagon_store_locked(struct thread *t, struct uop *u)
{
    bool is_pair = u->in[IN_DATA_HIGH] != NO_OFFSET, stored = false;
    uint32_t address = *word_at(t, u->in[IN_BASE]), size = is_pair ? sizeof(uint64_t) : sizeof(uint32_t);
    if (t->reservation == (address | 1)) {
        uint32_t owned = hexagon_owned_bytes(t, address, size);
        uint8_t *host = (owned < size ? hexagon_access : hexagon_access_aligned)(t, address, owned, ACCESS_WRITE);
        if (!host)
            return uop_fault(u);
        uint64_t high = is_pair ? *word_at(t, u->in[IN_DATA_HIGH]) : 0;
        stored = compare_and_swap(host, (uint64_t)t->reserved[1] << 32 | t->reserved[0],
                                  high << 32 | *word_at(t, u->in[IN_DATA]), owned);
    }
    t->reservation = 0;
    *word_at(t, u->out[0]) = stored ? PREDICATE_TRUE : 0;
    return uop_next(t, u);
}
