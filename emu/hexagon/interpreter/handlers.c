#include "emu/hexagon/interpreter/handlers.h"

#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/reference/step.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/memory.h"
#include "semantics/host/built.h"

struct uop *hexagon_return_at_exit(struct thread *t, struct uop *u)
{
    t->pc = u->exit.address;
    if (!u->exit.target)
        t->code->unlinked_exit = u;
    return NULL;
}

static struct uop *end_loop(struct thread *t, struct uop *u, unsigned start, unsigned count)
{
    if (t->c[count] <= 1)
        return uop_next(t, u);
    t->c[count]--;
    t->budget -= u->exit.cost;
    if (u->exit.address != t->c[start]) {
        u->exit.address = t->c[start];
        u->exit.target = NULL;
    }
    if (t->budget <= 0 || !u->exit.target)
        return hexagon_return_at_exit(t, u);
    return u->exit.target->run(t, u->exit.target);
}

struct uop *hexagon_end_loop0_slowly(struct thread *t, struct uop *u)
{
    control_fill_pipeline(t);
    return end_loop(t, u, CONTROL_SA0, CONTROL_LC0);
}

struct uop *hexagon_end_loop1_slowly(struct thread *t, struct uop *u)
{
    return end_loop(t, u, CONTROL_SA1, CONTROL_LC1);
}

ALWAYS_INLINE bool allows(const struct region *region, uint32_t address, uint32_t size, enum access access)
{
    return region && region->allowed & access && region_holds(region, address, size);
}

static uint32_t advanced_base(struct thread *t, const struct uop *u)
{
    return u->out[OUT_BASE] == NO_CELL ? 0 : *word_at(t, u->in[IN_BASE]) + *word_at(t, u->in[IN_INCREMENT]);
}

/* A load that runs past the end of a buffer has no window. */
__attribute__((cold, noinline)) static struct uop *access_without_window(struct thread *t, struct uop *u,
                                                                         enum access access)
{
    if (access == ACCESS_WRITE) {
        hexagon_access_aligned(t, access_address(t, u), 1 << scalar_element_log2(u->element), access); /* the fault */
        return NULL;
    }
    uint32_t base = advanced_base(t, u);
    if (!hexagon_load_scalar(t, u))
        return NULL;
    if (u->out[OUT_BASE] != NO_CELL)
        *word_at(t, u->out[OUT_BASE]) = base;
    return u + 1;
}

ALWAYS_INLINE struct uop *move_window(struct thread *t, struct uop *u, enum access access)
{
    uint32_t offset = *word_at(t, u->in[IN_INDEX]) << u->shift, address = *word_at(t, u->in[IN_BASE]) + offset;
    uint32_t size_log2 = scalar_element_log2(u->element), size = 1 << size_log2;
    const struct region *region = cache_find_region(t, address);
    if (UNLIKELY(!is_aligned_enough(t, address, size) || !allows(region, address, size, access)))
        return access_without_window(t, u, access);
    cache_open_window(t, &u->window, region, address, size, size_log2, access);
    u->window.base -= has_constant_offset(u) ? offset : 0;
    return u;
}

struct uop *hexagon_move_window(struct thread *t, struct uop *u) { return move_window(t, u, ACCESS_READ); }

ALWAYS_INLINE struct uop *retry(struct thread *t, struct uop *u, enum access access)
{
    struct uop *next = move_window(t, u, access);
    return next ? next->run(t, next) : uop_fault(t, u);
}

struct uop *hexagon_retry_load(struct thread *t, struct uop *u) { return retry(t, u, ACCESS_READ); }
struct uop *hexagon_retry_store(struct thread *t, struct uop *u) { return retry(t, u, ACCESS_WRITE); }

bool hexagon_access_vector_slowly(struct thread *t, struct uop *u, enum access access)
{
    uint32_t address = access_address(t, u), size = t->machine.vector_bytes;
    if (!(access == ACCESS_READ ? hexagon_load_vector(t, u) : hexagon_store_vector(t, u)))
        return false;
    const struct region *region = cache_find_region(t, address);
    if (allows(region, address, size, access)) {
        unsigned alignment_log2 = u->element == ELEMENT_UNALIGNED ? 0 : __builtin_ctz(size);
        cache_open_window(t, &u->window, region, address, size, alignment_log2, access);
        u->window.count <<= alignment_log2;
        u->window.base -= *word_at(t, u->in[IN_INDEX]);
    }
    if (u->out[OUT_BASE] != NO_CELL)
        *word_at(t, u->out[OUT_BASE]) = advanced_base(t, u);
    return true;
}

struct uop *hexagon_step_by_reference(struct thread *t, struct uop *u)
{
    t->pc = u->exit.address;
    t->budget -= u->exit.cost;
    if (t->budget > 0)
        hexagon_step(t);
    return NULL;
}

struct uop *hexagon_count_run(struct thread *t, struct uop *u)
{
    uint64_t *runs = u->data;
    ++*runs;
    return uop_next(t, u);
}

struct uop *hexagon_observe_packet(struct thread *t, struct uop *u)
{
    t->machine.observe(t->machine.observer_context, t, u->data);
    return uop_next(t, u);
}

struct uop *hexagon_clear_hidden_bits(struct thread *t, struct uop *u)
{
    for (uint64_t vectors = u->vectors; vectors; vectors &= vectors - 1)
        t->hidden[__builtin_ctzll(vectors)] = (struct hidden_bits){0};
    return uop_next(t, u);
}

#define DECLARE_MOVES(host) extern const struct vector_moves hexagon_vector_moves_##host[];
BUILT_HOSTS(DECLARE_MOVES)

const struct vector_moves *hexagon_vector_moves(const struct machine *machine)
{
#define LIST_MOVES(host) [HOST_##host] = hexagon_vector_moves_##host,
    static const struct vector_moves *const by_host[HOST_COUNT] = {[HOST_scalar] = NULL, BUILT_HOSTS(LIST_MOVES)};
    return &by_host[machine->host][machine->vector_bytes == VREG_BYTES];
}
