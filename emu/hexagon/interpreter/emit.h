/* From a packet's ordered steps to the micro-ops of a trace. */
#pragma once

#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/translate/schedule.h"

enum { MAX_TRACE_UOPS = 1024, MAX_PACKET_UOPS = 5 * MAX_SCHEDULED_STEPS };

/* How far a micro-op may be moved within its stretch, as its cells allow. See stretch.h. */
enum freedom {
    FIXED,     /* it ends the stretch */
    ORDERED,   /* it keeps its place among its kind, with which it may share USR */
    MAY_FAULT, /* it keeps its place among its kind */
    MOVABLE,
};

struct traits {
    struct forwarding forwarding;
    uint8_t freedom;        /* enum freedom */
    uint8_t copied_vectors; /* how many, if it only copies them; a pair's high half is its first input */
};

struct emitter {
    struct thread *t;
    const struct vector_moves *moves;
    struct uop *uops;
    unsigned count;

    const struct hex_packet *packet; /* the one in hand */
    struct origin origin;
    unsigned executed; /* the trace's instructions, with that packet's */
    bool has_ended;    /* by a jump that is always taken */

    /* Vectors whose hidden bits are yet to be cleared, and those whose hidden bits are known to be clear. */
    uint64_t to_clear, cleared;

    bool has_forwarding;

    uint8_t kinds[MAX_TRACE_UOPS]; /* enum frequent */
    struct traits traits[MAX_TRACE_UOPS];
};

/* `run` is used where `kind` is FREQUENT_none. */
struct uop *emit(struct emitter *e, enum frequent kind, uop_handler *run);
/* An exit to `address`, which charges for `e->executed`. */
struct uop *emit_exit(struct emitter *e, enum frequent kind, uop_handler *run, uint32_t address);
void emit_packet(struct emitter *e, const struct hex_packet *packet, const struct schedule *schedule);
