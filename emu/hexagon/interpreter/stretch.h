/* Improving a trace that works on vectors, a stretch at a time.
 *
 * A stretch is a run of micro-ops with no exit and no condition. Registers need to be exact only at its end, since a
 * fault leaves them unspecified; but accesses keep their order, so the same one faults after the same stores. */
#pragma once

#include "emu/hexagon/interpreter/emit.h"

enum { MAX_STRETCH = 256 };

/* A slot numbers a cell that can be written, whether scalar or vector. */
enum {
    SCALAR_SLOTS = CELL_OF(v) / sizeof(uint32_t),
    SLOT_COUNT = SCALAR_SLOTS + (CELL_OF(hidden) - CELL_OF(v)) / sizeof(vreg),
};

static inline bool has_slot(cell place) { return place < CELL_OF(hidden); }
static inline unsigned slot_of(cell place)
{
    return is_vector_cell(place) ? SCALAR_SLOTS + (place - CELL_OF(v)) / sizeof(vreg) : place / sizeof(uint32_t);
}

struct slots {
    uint64_t bits[(SLOT_COUNT + 63) / 64];
};

static inline struct slots slots_among(const cell *cells, int count)
{
    struct slots slots = {0};
    for (int i = 0; i < count; i++)
        if (has_slot(cells[i]))
            slots.bits[slot_of(cells[i]) / 64] |= (uint64_t)1 << slot_of(cells[i]) % 64;
    return slots;
}

static inline bool slots_hold(const struct slots *slots, cell place)
{
    return has_slot(place) && slots->bits[slot_of(place) / 64] >> slot_of(place) % 64 & 1;
}

static inline void slots_add(struct slots *to, struct slots more)
{
    for (size_t i = 0; i < ARRAY_LEN(more.bits); i++)
        to->bits[i] |= more.bits[i];
}

static inline void slots_remove(struct slots *from, struct slots some)
{
    for (size_t i = 0; i < ARRAY_LEN(some.bits); i++)
        from->bits[i] &= ~some.bits[i];
}

static inline bool slots_meet(struct slots a, struct slots b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < ARRAY_LEN(a.bits); i++)
        common |= a.bits[i] & b.bits[i];
    return common != 0;
}

/* A micro-op, with all that must move along with it. */
struct entry {
    struct uop uop;
    struct origin origin;
    struct traits traits;
    uop_handler *relay; /* or NULL: see struct vector_moves */
    uint8_t kind;       /* enum frequent */
    bool is_dead;
    unsigned sources; /* of the form that it has been given */
};

struct stretch {
    struct entry entries[MAX_STRETCH];
    unsigned count;
};

/* What predecoding works in. It is too large for the stack. */
struct trace_builder {
    struct emitter emitter;
    struct stretch stretch;
};

/* Makes vector micro-ops read through copies and address arithmetic, and marks what is then dead. */
void stretch_simplify(struct thread *t, struct stretch *stretch);
/* Lists the live entries so that results are used while they are held, and picks their forms. Gives their number. */
unsigned stretch_forward(struct stretch *stretch, struct entry **order);

void hexagon_improve_stretches(struct emitter *e);
