/* What a checked launch keeps beside its waves, workgroups and memory. */
#pragma once

#include "emu/amdgpu/check/history.h"
#include "emu/amdgpu/check/insn.h"
#include "emu/runtime/check/findings.h"

/* Where an undefined value was first read. */
struct origin {
    const struct checked_insn *insn; /* NULL if it has not been yet */
    unsigned source;                 /* a register, or one of those below */
};

enum { FROM_LDS = REGISTER_COUNT, FROM_SCRATCH, FROM_PAST_END };

/* The undefined bits of a VGPR or a dword of scratch. An SGPR keeps its own in `lanes[0]`. */
struct shadow {
    lane_set lanes[2]; /* those in which the low and the high half have any */
    lane_set detailed; /* those that `bits` speaks for; in the others such a half is wholly undefined */
    struct origin origin;
    uint32_t bits[WAVE_LANES];
};

/* A counter's operations since the wave's start, and the lines of LDS that outstanding transfers may have reached. */
struct transfers {
    uint32_t issued, retired;
    uint32_t first_line, end_line;
};

struct deferred_read {
    struct wave_shadow *wave;
    struct record record;
    lane_set lanes;
    uint32_t offsets[WAVE_LANES];
};

enum { MAX_DEFERRED_READS = 1024 };

struct workgroup_shadow {
    uint32_t number; /* in the grid, x fastest */
    uint32_t wave_count;
    const struct wave_order *waves[MAX_WORKGROUP_ITEMS / WAVE_LANES];
    struct history *history; /* of its batch's LDS */
    struct line *lines;
    uint64_t *defined; /* a bit for each byte of LDS */
    struct workgroup_clocks clocks;

    struct deferred_read *deferred;
    uint32_t deferred_count, deferred_phase; /* the latest among them */
    uint32_t quiet_from;                     /* the first phase that no write to LDS has reached */
    uint32_t tested_after;                   /* what that was when `is_all_defined` was last worked out */
    bool is_all_defined;

    uint32_t phases; /* the rounds of its barrier that have been begun */
    struct arrival {
        const struct checked_insn *insn;
        uint32_t wave;
    } first_arrival, early_end; /* at the last of them; a wave that ended with work done since its last barrier */
};

/* Where a whole wave stands among the others. */
struct wave_order {
    uint32_t phase, waited; /* its signals of the workgroup's barrier, and its waits for that */
    bool has_stored;        /* to global memory, in this phase */
    bool has_stores_outstanding;
    bool has_observed;  /* a signal from another wave through global memory, since its last barrier or acquire */
    bool awaits_signal; /* it has waited for a named or a cluster barrier, and made no access since */
    struct transfers transfers[COUNTER_COUNT];
};

/* One slot's. The halves of a wave64 share the lower one's `scalars` and `order`. */
struct wave_shadow {
    struct wave *wave;
    struct gang_shadow *gang;
    struct workgroup_shadow *group;
    struct shadow *scalars, *vectors; /* by register: reach them through shadow_of */
    struct shadow *scratch;
    struct wave_order *order;
    uint32_t scratch_ready;         /* the dwords of `scratch` that have been initialised */
    uint16_t own_slot, whole_slots; /* as sets */
    uint8_t half, halves;
    struct wave_order lower_order;
};

/* An operation that some waves have issued together, and not yet waited for. */
struct outstanding {
    const struct checked_insn *insn;
    slot_set slots;
    lane_set lanes[GANG_SLOTS];
};

struct load_queue {
    uint32_t count;
    struct outstanding entries[2 * GANG_SLOTS * (MAX_OUTSTANDING + 1)]; /* the oldest first */
};

/* The waves in which a register has undefined bits, and those in which it awaits a load. */
struct register_summary {
    uint16_t undefined; /* in any bit of any lane */
    uint16_t pending;
};

struct gang_shadow {
    struct kernel_check *check;
    struct batch_shadow *batch;
    struct checked_insn *insn; /* the one in hand */
    struct register_summary summaries[REGISTER_COUNT];
    uint16_t unwritten[REGISTER_COUNT]; /* since their wave started */
    bool loads_overlap;                 /* some register may await more than one load */
    struct wave_shadow waves[GANG_SLOTS];
    struct load_queue queues[LOAD_COUNTERS];
};

/* What is known of one of an instruction's registers, in one slot, while it is tried. */
struct trial {
    struct wave_shadow *holder;
    unsigned reg;
    vreg saved, undefined, first_result, differences;
};

enum { INSN_BUCKETS = 1 << 12 };

struct kernel_check {
    const struct dispatch *dispatch;
    struct findings *findings;
    struct batch_shadow *batches;

    struct checked_insn **insns;
    size_t insn_count, insn_capacity;
    struct checked_insn *buckets[INSN_BUCKETS];

    struct launch_clocks clocks;
    uint32_t last_signal;   /* the tick of a named or a cluster barrier's */
    struct history history; /* of global memory */
    struct line **lines;    /* for each slot of the address space, made on first need */
    struct reached_region {
        size_t slot;
        uint64_t base, size;
    } *reached; /* those that have lines */
    size_t reached_count, reached_capacity;

    bool has_transfers; /* among the instructions met so far */
    struct trial trials[MAX_HALVES * MAX_USES];
};

static inline struct wave_shadow *shadow_of_wave(const struct wave *wave)
{
    return &wave->gang->shadow->waves[wave->slot];
}
