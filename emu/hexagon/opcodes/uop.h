/* Micro-ops: what both interpreters run once an instruction's operands have been resolved. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "semantics/bits.h"

/* The byte offset in `struct thread` of a 32-bit register, predicate or constant, or of a vector. */
typedef uint16_t cell;

_Static_assert(sizeof(struct thread) <= UINT16_MAX, "every cell must have an offset");

#define CELL_OF(member) ((cell)offsetof(struct thread, member))

struct uop;

/* A handler ends with `return uop_next(t, u)`, or with `return uop_fault(t, u)` once `t->fault` is filled in. The
 * result is the micro-op to go on with, or NULL to go on from `t->pc`. */
typedef struct uop *uop_handler(struct thread *t, struct uop *u);

/* The addresses that a memory micro-op may reach without a look-up: `count` elements from `base`. */
struct window {
    uint32_t base, count;
    uint8_t *host;
};

enum { UOP_OUTPUTS = 3, UOP_INPUTS = 7 };

/* For an instruction that is bound to a handler, `out` holds the operands that it writes, and `in` those that it reads
 * and its immediates, each in the decoder's order. So an accumulator is both out[0] and in[0], and these need not be
 * the same cell. A pair takes two cells, its low half first. The predicate of `if (Pu)` is not among them. */
struct uop {
    uop_handler *run;
    cell out[UOP_OUTPUTS], in[UOP_INPUTS];
    uint8_t element; /* of a load or store: enum element */
    uint8_t shift;   /* of its index */
    bool negated;    /* a jump's or skip's condition */
    uint8_t skipped; /* the micro-ops that a skip passes over */
    union {
        struct window window;
        struct {
            struct uop *target; /* NULL until the exit is first taken */
            uint32_t address;
            int32_t cost; /* instructions to charge */
        } exit;
        void *data;
        uint64_t vectors; /* a bit for each element of `hidden` */
    };
};

ALWAYS_INLINE uint32_t *word_at(struct thread *t, cell place) { return (uint32_t *)((char *)t + place); }
ALWAYS_INLINE vreg *vector_at(struct thread *t, cell place) { return (vreg *)((char *)t + place); }
ALWAYS_INLINE struct hidden_bits *hidden_at(struct thread *t, cell vector)
{
    return &t->hidden[(vector - CELL_OF(v)) / sizeof(vreg)];
}

ALWAYS_INLINE struct uop *uop_next(struct thread *t, struct uop *u) { return u[1].run(t, u + 1); }
__attribute__((cold)) struct uop *uop_fault(struct thread *t, struct uop *u);
