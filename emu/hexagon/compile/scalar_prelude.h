/* What every unit's text may use. Only the compiled tier's compiler reads this. */
#pragma once

/* From gcc 12 these add to the command's flags. In vector code, -O2 moves each computation down to its user, and then
 * spills the inputs. In other code outside loops, it takes half as long again as -O1 for no gain. One part of a qfloat
 * chain is longer than a CPU looks ahead, so the parts must be interleaved. */
#if defined(__clang__) || __GNUC__ < 12
#define ACYCLIC
#define INTERLEAVED
#elif defined(VECTORS_ARE_IN_LOCALS)
#pragma GCC optimize("no-tree-ter", "no-tree-reassoc")
#define ACYCLIC
#define INTERLEAVED __attribute__((optimize("schedule-insns", "sched-pressure")))
#else
#define ACYCLIC __attribute__((optimize("O1", "optimize-sibling-calls", "reorder-blocks-algorithm=stc", "no-tree-pta")))
#endif

#include "emu/hexagon/compile/unit.h"
#include "emu/hexagon/opcodes/scalar/shapes.h"
#include "emu/hexagon/state/control_registers.h"

/* Regions end by tail calls, and merging them would only make the compiler slow. Unless it is told to, clang makes
 * none from a region that takes the address of a vector. */
#ifdef __clang__
#define SEPARATE static __attribute__((noinline, unused))
#define TAIL_CALL __attribute__((musttail))
#else
#define TAIL_CALL
#define SEPARATE static __attribute__((noipa, unused))
#endif

/* Without `flatten`, a large one calls even the smallest helpers, and so spills all its vectors. */
#define REGION(name)                                                                                               \
    SEPARATE __attribute__((flatten)) enum departure name(struct thread *restrict t, struct unit_data *restrict u, \
                                                          int64_t budget, uint32_t pc)

/* Units use these by the thousand, and a macro costs the compiler less than a function. */
#define SCALAR(index) ((uint32_t *)t)[index]
#define SELECT(condition, a, b) (__builtin_expect_with_probability(!!(condition), 1, 0.5) ? (a) : (b))

ALWAYS_INLINE enum departure depart(struct thread *t, int64_t budget, uint32_t pc, enum departure why)
{
    t->pc = pc;
    t->budget = budget;
    return why;
}

REGION(move_on) { return depart(t, budget, pc, MOVED_ON); }
REGION(decline) { return depart(t, budget, pc, DECLINED); }

/* Each indirect jump has a copy of this, so that the host predicts each by itself. */
ALWAYS_INLINE enum departure jump_indirectly(struct thread *t, struct unit_data *u, int64_t budget, uint32_t pc)
{
    const struct entry_slot *slot = &u->slots[first_entry_slot(pc)];
    if (LIKELY(slot->tag == entry_tag(pc)))
        TAIL_CALL return slot->code(t, slot->data, budget, pc);
    return move_on(t, u, budget, pc);
}

REGION(jump_out) { TAIL_CALL return jump_indirectly(t, u, budget, pc); }

/* Rotating the offset moves the bits that would make it misaligned to the top. */
#define WINDOW(cell) u->cells[cell].window
#define ROTATED(x, count) ((x) >> (count) | (x) << (-(count) & 31))
#define MISSES(window, address, alignment_log2) (ROTATED(address - (window).base, alignment_log2) >= (window).count)

/* A function that is given now one buffer and now another must not leave compiled code each time. Every access
 * would take the compiler 40% longer, so only those that roam have this. */
ALWAYS_INLINE bool moves_back(struct tlb_entry *window, const struct tlb_entry *place, uint32_t address,
                              int alignment_log2)
{
    if (window->count == 0 || MISSES(*place, address, alignment_log2))
        return false;
    *window = *place;
    return true;
}
#define MOVES_BACK(cell, window, address, alignment_log2)                                                          \
    moves_back(&WINDOW(cell), place_at(&u->histories[window], t->region_indexes[region_bucket(address)]), address, \
               alignment_log2)

typedef int8_t guest_i8;
typedef uint8_t guest_u8;
typedef int16_t guest_i16 __attribute__((aligned(1)));
typedef uint16_t guest_u16 __attribute__((aligned(1)));
typedef uint32_t guest_u32 __attribute__((aligned(1)));
typedef uint64_t guest_u64 __attribute__((aligned(1)));
