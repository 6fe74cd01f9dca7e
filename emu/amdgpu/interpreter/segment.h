/* Compiled code, as the interpreter runs it. A segment is instructions that follow one another, past branches where
 * those nearly always go alike. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/interpreter/vgpr_filter.h"

enum { MOST_GROUP_PARTS = 16 };

/* The addresses for which all of a guard's accesses stay in one region: `room` of them, from `lowest` on. */
struct window {
    uint64_t lowest, room;
    uintptr_t to_host; /* what makes one a host address; in LDS, the workgroup's own is used */
    uint64_t misses;
    uintptr_t origins[MOST_GROUP_PARTS]; /* of the latest wave, where lines are fetched ahead */
};

/* What is fixed about a guard. */
struct guard_site {
    uint32_t offset;                /* of its first access, from the function's start */
    int32_t reach_start, reach_end; /* the bytes around the address that it checks */
    uint8_t rights;                 /* a set of enum access */
    bool is_lds, has_pattern;
    bool is_narrow;  /* its windows have at most 2^31 addresses, with one upper half */
    bool is_general; /* patterns have been tried there, and have not held */
};

/* What a segment takes a chance on, unless an earlier one has missed too often by it. */
enum caution { CAUTION_NANS, CAUTION_STRIDES, CAUTION_BRANCHES, CAUTION_LANES, CAUTION_ALIASES, CAUTION_COUNT };

/* Places count from the start of the function. */
struct segment_exit {
    enum exit_kind kind; /* EXIT_FALL, EXIT_END, EXIT_BARRIER, or EXIT_BRANCH by ROW_FIRST_TEMPORARY */
    bool on_nonzero;
    uint32_t mode;
    int64_t fallen, taken;
};

struct segment_state;

/* Runs the active waves, and returns those that have missed: they are as good as untouched. */
typedef slot_set segment_code(struct gang *gang, struct segment_state *state);

/* What changes as one thread runs a segment. All that each run needs comes first, in one cache line. */
struct segment_state {
    segment_code *run;
    void *workspace; /* SEGMENT_WORKSPACE_BYTES, which the thread's segments share */
    uint32_t (*first_lanes)[GANG_SLOTS];
    uint64_t revision; /* for which the windows hold */
    uint64_t stint;
    /* The slots whose settled VGPRs it has tested and has the first lanes of, and those where none of its VGPRs is
     * stale. Both hold for one stint. */
    slot_set tested, zeroed;
    uint32_t lds_bytes;         /* like `revision` */
    uint32_t further_trips;     /* that waves have made in the latest run, if its instructions are those of one trip */
    uint16_t pause, next_pause; /* while most waves miss, it sits out ever more runs */
    bool has_settled, signals;

    const struct segment *segment;
    uint64_t misses[CAUTION_COUNT];
    struct window windows[]; /* one for each guard */
};

enum { SEGMENT_WORKSPACE_BYTES = 512 << 10 };

struct segment {
    segment_code *run;
    uint32_t offset, mode; /* where it starts, from its function's start */
    uint32_t instruction_count, dirty_sgprs;
    bool signals;      /* its workgroup's barrier, which is left to the interpreter, once it has run */
    bool is_unrolled;  /* several trips of the segment before it, which takes the waves that miss */
    uint32_t cautions; /* a bit for each that it heeds */
    struct segment_exit exit;
    uint32_t opcode_count, vgpr_count, guard_count, first_lane_rows;
    struct vgpr_filter written;
    struct vgpr_filter settled; /* give it addresses, and stay as they are in the loop around it */
    const uint16_t *opcodes;
    const struct guard_site *guards;
};
