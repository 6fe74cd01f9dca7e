/* The micro-ops of superinstructions.txt, in a form from which handlers for one and for two of them are made.
 *
 * do_NAME does the micro-op and gives true if the next one is to follow. Otherwise leave_NAME takes over: it takes a
 * jump, or deals with an access outside its window. */
#pragma once

#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/opcodes/scalar/shapes.h"
#include "emu/hexagon/state/memory.h"

#define ALONE(name)                                                   \
    static struct uop *alone_##name(struct thread *t, struct uop *u)  \
    {                                                                 \
        return do_##name(t, u) ? uop_next(t, u) : leave_##name(t, u); \
    }

#define FUSED(first, second)                                                          \
    uop_handler hexagon_##first##_then_##second;                                      \
    struct uop *hexagon_##first##_then_##second(struct thread *t, struct uop *u)      \
    {                                                                                 \
        if (!do_##first(t, u))                                                        \
            return leave_##first(t, u);                                               \
        return do_##second(t, u + 1) ? uop_next(t, u + 1) : leave_##second(t, u + 1); \
    }

#define FREQUENT(name, action, leave)                                                \
    ALWAYS_INLINE bool do_##name(struct thread *t, struct uop *u) { return action; } \
    ALWAYS_INLINE struct uop *leave_##name(struct thread *t, struct uop *u) { return leave(t, u); }

/* Formulas */

#define COMPUTING(name, put, formula) FREQUENT(name, (put(t, u, formula), true), uop_next)
#include "emu/hexagon/interpreter/frequent_formulas.h"

/* Loads and stores */

enum addressing { BY_OFFSET, BY_SCALED_INDEX, BY_ADVANCING, BY_ANY };

/* Rotating the offset moves the bits that would make it misaligned to the top, so one comparison checks both. */
ALWAYS_INLINE bool enter_window(struct thread *t, struct uop *u, enum element element, enum addressing addressing,
                                uint8_t **host)
{
    uint32_t base = word_in(t, u, IN_BASE), offset = base - u->window.base;
    if (addressing == BY_SCALED_INDEX || (addressing == BY_ANY && !has_constant_offset(u)))
        offset += word_in(t, u, IN_INDEX) << u->shift;
    if (UNLIKELY(scalar_rol(offset, -scalar_element_log2(element) & 31) >= u->window.count))
        return false;
    *host = u->window.host + offset;
    return true;
}

ALWAYS_INLINE void advance_base(struct thread *t, const struct uop *u, enum addressing addressing)
{
    if (addressing == BY_ADVANCING || (addressing == BY_ANY && u->out[OUT_BASE] != NO_CELL))
        *word_at(t, u->out[OUT_BASE]) = word_in(t, u, IN_BASE) + word_in(t, u, IN_INCREMENT);
}

ALWAYS_INLINE bool load(struct thread *t, struct uop *u, enum element element, enum addressing addressing)
{
    uint8_t *from;
    if (!enter_window(t, u, element, addressing, &from))
        return false;
    advance_base(t, u, addressing);
    uint16_t half;
    uint32_t word;
    if (element <= ELEMENT_U8) {
        word = element == ELEMENT_I8 ? (uint32_t)(int8_t)*from : *from;
    } else if (element <= ELEMENT_U16) {
        memcpy(&half, from, sizeof half);
        word = element == ELEMENT_I16 ? (uint32_t)(int16_t)half : half;
    } else {
        memcpy(&word, from, sizeof word);
    }
    *word_at(t, u->out[OUT_DATA]) = word;
    if (element == ELEMENT_U64)
        memcpy(word_at(t, u->out[OUT_DATA_HIGH]), from + sizeof word, sizeof word);
    return true;
}

ALWAYS_INLINE bool store(struct thread *t, struct uop *u, enum element element, enum addressing addressing)
{
    uint8_t *to;
    if (!enter_window(t, u, element, addressing, &to))
        return false;
    unsigned size = 1 << scalar_element_log2(element);
    uint64_t value = element == ELEMENT_U64 ? pair_in(t, u, IN_DATA) : word_in(t, u, IN_DATA);
    advance_base(t, u, addressing);
    if (addressing == BY_ANY)
        undo_remember(&t->undo, to, size);
    memcpy(to, &value, size);
    return true;
}

#define ACCESSES(access, name, element)                                                                \
    FREQUENT(access##_##name, access(t, u, element, BY_OFFSET), hexagon_retry_##access)                \
    FREQUENT(access##_##name##_scaled, access(t, u, element, BY_SCALED_INDEX), hexagon_retry_##access) \
    FREQUENT(access##_##name##_advancing, access(t, u, element, BY_ADVANCING), hexagon_retry_##access)
#define STORES(name, element)      \
    ACCESSES(store, name, element) \
    FREQUENT(store_##name##_undoable, store(t, u, element, BY_ANY), hexagon_retry_store)

ACCESSES(load, i8, ELEMENT_I8)
ACCESSES(load, u8, ELEMENT_U8)
ACCESSES(load, i16, ELEMENT_I16)
ACCESSES(load, u16, ELEMENT_U16)
ACCESSES(load, u32, ELEMENT_U32)
ACCESSES(load, u64, ELEMENT_U64)
STORES(u8, ELEMENT_U8)
STORES(u16, ELEMENT_U16)
STORES(u32, ELEMENT_U32)
STORES(u64, ELEMENT_U64)

/* Control */

ALWAYS_INLINE bool condition_holds(struct thread *t, const struct uop *u)
{
    return (word_in(t, u, 0) & 1) != u->negated;
}

ALWAYS_INLINE struct uop *skip_ahead(struct thread *t, struct uop *u) { return uop_next(t, u + u->skipped); }

ALWAYS_INLINE struct uop *take_exit(struct thread *t, struct uop *u)
{
    struct uop *target = u->exit.target;
    t->budget -= u->exit.cost;
    if (UNLIKELY(t->budget <= 0 || !target))
        return hexagon_return_at_exit(t, u);
    return target->run(t, target);
}

ALWAYS_INLINE struct uop *take_indirect_exit(struct thread *t, struct uop *u)
{
    uint32_t address = word_in(t, u, 0);
    struct uop *target = cache_find(t->code, address);
    t->budget -= u->exit.cost;
    if (LIKELY(t->budget > 0 && target))
        return target->run(t, target);
    t->pc = address;
    return NULL;
}

/* Writes a comparison's predicate, and gives true unless the jump on it is taken. */
ALWAYS_INLINE bool falls_through(struct thread *t, const struct uop *u, bool holds)
{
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

FREQUENT(skip, condition_holds(t, u), skip_ahead)
FREQUENT(jump, ((void)t, (void)u, false), take_exit)
FREQUENT(jump_indirect, ((void)t, (void)u, false), take_indirect_exit)
FREQUENT(jump_if, !condition_holds(t, u), take_exit)
FREQUENT(jump_if_equal, falls_through(t, u, word_in(t, u, 0) == word_in(t, u, 1)), take_exit)
FREQUENT(jump_if_greater, falls_through(t, u, (int32_t)word_in(t, u, 0) > (int32_t)word_in(t, u, 1)), take_exit)
FREQUENT(jump_if_above, falls_through(t, u, word_in(t, u, 0) > word_in(t, u, 1)), take_exit)
FREQUENT(jump_if_bit_set, falls_through(t, u, word_in(t, u, 0) >> word_in(t, u, 1) & 1), take_exit)
FREQUENT(jump_if_bits_clear, falls_through(t, u, (word_in(t, u, 0) & word_in(t, u, 1)) == 0), take_exit)
FREQUENT(end_loop0, ((void)u, UNLIKELY(t->c[CONTROL_LC0] <= 1) && !is_filling_pipeline(t)), repeat_loop0)
FREQUENT(end_loop1, ((void)u, t->c[CONTROL_LC1] <= 1), hexagon_end_loop1_slowly)
