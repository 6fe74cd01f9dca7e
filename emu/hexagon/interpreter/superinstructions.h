/* The components of superinstructions.txt, as functions from which handlers for one and for two of them are made.
 *
 * do_NAME does the micro-op and gives true if the next one is to follow. Otherwise leave_NAME takes over: it takes a
 * jump, or deals with a miss in the TLB. */
#pragma once

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/control.h"
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/interpreter/tlb.h"
#include "emu/hexagon/opcodes/scalar/shapes.h"
#include "emu/hexagon/state/memory.h"

#define ALONE(name)                                                   \
    static struct uop *alone_##name(struct thread *t, struct uop *u)  \
    {                                                                 \
        return do_##name(t, u) ? uop_next(t, u) : leave_##name(t, u); \
    }

#define SUPERINSTRUCTION(first, second)                                               \
    uop_handler hexagon_##first##_then_##second;                                      \
    struct uop *hexagon_##first##_then_##second(struct thread *t, struct uop *u)      \
    {                                                                                 \
        if (!do_##first(t, u))                                                        \
            return leave_##first(t, u);                                               \
        return do_##second(t, u + 1) ? uop_next(t, u + 1) : leave_##second(t, u + 1); \
    }

/* From two functions of the thread and the micro-op, of which the first also takes any further arguments. */
#define COMPONENT(name, attempt, leave, ...)                                                               \
    ALWAYS_INLINE bool do_##name(struct thread *t, struct uop *u) { return attempt(t, u, ##__VA_ARGS__); } \
    ALWAYS_INLINE struct uop *leave_##name(struct thread *t, struct uop *u) { return leave(t, u); }

#include "emu/hexagon/interpreter/component_formulas.h" /* generated */

/* Loads and stores */

enum addressing { BY_OFFSET, BY_SCALED_INDEX, BY_ADVANCING, BY_ANY };

/* Rotating the offset moves the bits that would make it misaligned to the top, so one comparison checks both. */
ALWAYS_INLINE bool hits_tlb(struct thread *t, struct uop *u, enum memory_type type, enum addressing addressing,
                            uint8_t **host)
{
    uint32_t base = word_in(t, u, IN_BASE), offset = base - u->tlb.base;
    if (addressing == BY_SCALED_INDEX || (addressing == BY_ANY && !has_constant_offset(u)))
        offset += word_in(t, u, IN_INDEX) << u->shift;
    if (UNLIKELY(scalar_rol(offset, -scalar_size_log2(type) & 31) >= u->tlb.count))
        return false;
    *host = u->tlb.host + offset;
    return true;
}

ALWAYS_INLINE void advance_base(struct thread *t, const struct uop *u, enum addressing addressing)
{
    if (addressing == BY_ADVANCING || (addressing == BY_ANY && u->out[OUT_BASE] != NO_OFFSET))
        *word_at(t, u->out[OUT_BASE]) = word_in(t, u, IN_BASE) + word_in(t, u, IN_INCREMENT);
}

ALWAYS_INLINE bool load(struct thread *t, struct uop *u, enum memory_type type, enum addressing addressing)
{
    uint8_t *from;
    if (!hits_tlb(t, u, type, addressing, &from))
        return false;
    advance_base(t, u, addressing);
    uint16_t half;
    uint32_t word;
    if (type <= MEMORY_U8) {
        word = type == MEMORY_I8 ? (uint32_t)(int8_t)*from : *from;
    } else if (type <= MEMORY_U16) {
        memcpy(&half, from, sizeof half);
        word = type == MEMORY_I16 ? (uint32_t)(int16_t)half : half;
    } else {
        memcpy(&word, from, sizeof word);
    }
    *word_at(t, u->out[OUT_DATA]) = word;
    if (type == MEMORY_U64)
        memcpy(word_at(t, u->out[OUT_DATA_HIGH]), from + sizeof word, sizeof word);
    return true;
}

ALWAYS_INLINE bool store(struct thread *t, struct uop *u, enum memory_type type, enum addressing addressing)
{
    uint8_t *to;
    if (!hits_tlb(t, u, type, addressing, &to))
        return false;
    unsigned size = 1 << scalar_size_log2(type);
    uint64_t value = type == MEMORY_U64 ? pair_in(t, u, IN_DATA) : word_in(t, u, IN_DATA);
    advance_base(t, u, addressing);
    if (addressing == BY_ANY)
        undo_remember(&t->undo, to, size);
    memcpy(to, &value, size);
    return true;
}

#define ACCESSES(access, name, type)                                                           \
    COMPONENT(access##_##name, access, hexagon_retry_##access, type, BY_OFFSET)                \
    COMPONENT(access##_##name##_scaled, access, hexagon_retry_##access, type, BY_SCALED_INDEX) \
    COMPONENT(access##_##name##_advancing, access, hexagon_retry_##access, type, BY_ADVANCING)
#define STORES(name, type)      \
    ACCESSES(store, name, type) \
    COMPONENT(store_##name##_undoable, store, hexagon_retry_store, type, BY_ANY)

ACCESSES(load, i8, MEMORY_I8)
ACCESSES(load, u8, MEMORY_U8)
ACCESSES(load, i16, MEMORY_I16)
ACCESSES(load, u16, MEMORY_U16)
ACCESSES(load, u32, MEMORY_U32)
ACCESSES(load, u64, MEMORY_U64)
STORES(u8, MEMORY_U8)
STORES(u16, MEMORY_U16)
STORES(u32, MEMORY_U32)
STORES(u64, MEMORY_U64)

/* Control */

ALWAYS_INLINE bool never(struct thread *t, const struct uop *u)
{
    (void)t, (void)u;
    return false;
}

ALWAYS_INLINE bool condition_is(struct thread *t, const struct uop *u, bool wanted)
{
    return ((word_in(t, u, 0) & 1) != u->negated) == wanted;
}

ALWAYS_INLINE struct uop *skip_ahead(struct thread *t, struct uop *u) { return uop_next(t, u + u->skipped); }

ALWAYS_INLINE struct uop *take_exit(struct thread *t, struct uop *u)
{
    struct uop *target = u->exit.target;
    t->budget -= u->exit.cost;
    if (UNLIKELY(t->budget <= 0 || !target))
        return hexagon_return_at_exit(t, u);
    return target->run.plain(t, target);
}

ALWAYS_INLINE struct uop *take_indirect_exit(struct thread *t, struct uop *u)
{
    uint32_t address = word_in(t, u, 0);
    struct cached_block *target = cache_find(t->code, address);
    t->budget -= u->exit.cost;
    if (LIKELY(t->budget > 0 && target))
        return block_entry(target)->run.plain(t, block_entry(target));
    t->pc = address;
    t->code->has_jumped_indirectly = true;
    return NULL;
}

enum relation { IS_EQUAL, IS_GREATER, IS_ABOVE, HAS_BIT_SET, HAS_BITS_CLEAR };

/* Writes a comparison's predicate, and gives true unless the jump on it is taken. */
ALWAYS_INLINE bool compare(struct thread *t, const struct uop *u, enum relation relation)
{
    uint32_t a = word_in(t, u, 0), b = word_in(t, u, 1);
    bool holds = relation == IS_EQUAL      ? a == b
                 : relation == IS_GREATER  ? (int32_t)a > (int32_t)b
                 : relation == IS_ABOVE    ? a > b
                 : relation == HAS_BIT_SET ? a >> b & 1
                                           : (a & b) == 0;
    put_word(t, u, scalar_predicate(holds));
    return holds == u->negated;
}

ALWAYS_INLINE bool is_filling_pipeline(const struct thread *t) { return t->c[CONTROL_USR] & USR_PIPELINE; }

ALWAYS_INLINE struct uop *repeat_loop0(struct thread *t, struct uop *u)
{
    if (UNLIKELY(is_filling_pipeline(t) || t->c[CONTROL_SA0] != u->exit.address))
        return hexagon_end_loop0_slowly(t, u);
    t->c[CONTROL_LC0]--;
    return take_exit(t, u);
}

ALWAYS_INLINE bool is_loop_done(const struct thread *t, const struct uop *u, enum control_register count)
{
    (void)u;
    return UNLIKELY(t->c[count] <= 1) && (count == CONTROL_LC1 || !is_filling_pipeline(t));
}

COMPONENT(skip, condition_is, skip_ahead, true)
COMPONENT(jump, never, take_exit)
COMPONENT(jump_indirect, never, take_indirect_exit)
COMPONENT(jump_if, condition_is, take_exit, false)
COMPONENT(jump_if_equal, compare, take_exit, IS_EQUAL)
COMPONENT(jump_if_greater, compare, take_exit, IS_GREATER)
COMPONENT(jump_if_above, compare, take_exit, IS_ABOVE)
COMPONENT(jump_if_bit_set, compare, take_exit, HAS_BIT_SET)
COMPONENT(jump_if_bits_clear, compare, take_exit, HAS_BITS_CLEAR)
COMPONENT(end_loop0, is_loop_done, repeat_loop0, CONTROL_LC0)
COMPONENT(end_loop1, is_loop_done, hexagon_end_loop1_slowly, CONTROL_LC1)
