/* What the checks need to know of an instruction, worked out once. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/opcodes/waits.h"
#include "emu/amdgpu/state/wave.h"

/* Registers have one numbering: the SGPRs, SCC, then the VGPRs. */
enum { FIRST_VGPR = ROW_SCC + 1, REGISTER_COUNT = FIRST_VGPR + MAX_VGPRS };

/* One register that an instruction reads or writes. */
struct use {
    uint16_t reg;
    uint8_t halves : 2;    /* enum half_set */
    uint8_t operation : 1; /* which of a pair's */
    /* Of a selection's sources: it is read only in the lanes where the mask is clear, or set. */
    bool if_clear : 1, if_set : 1;
    bool is_upper : 1; /* of a wide sum: as a source it cannot reach the lower result, and as a result it is not that */
    uint8_t role;      /* enum use_role */
};

enum site_kind {
    SITE_VECTOR, /* each lane's results come from its own sources */
    SITE_SCALAR,
    SITE_ACROSS, /* they may come from any lane's */
    SITE_READ_LANE,
    SITE_WRITE_LANE,
    SITE_MATRIX,
    SITE_CONTROL, /* it has results that are always defined, or none */
    /* These need a look even when no register is in doubt. */
    SITE_RELATIVE,
    SITE_MEMORY,
    SITE_WAIT,
    SITE_BARRIER,
    SITE_END,
};

/* These counters are of loads into registers. They return in order, but for scalar ones. */
enum { LOAD_COUNTERS = COUNTER_KM + 1, MAX_OUTSTANDING = 63 };

enum { MAX_USES = 128, PATTERN_WAYS = 4 };

struct checked_site {
    uint8_t kind;                    /* enum site_kind */
    uint8_t read_count, use_count;   /* those that it reads come first */
    uint8_t counters;                /* a bit for each counter that it raises */
    uint8_t wait_for[COUNTER_COUNT]; /* how many a wait lets stay in each, or NO_WAIT */
    uint8_t reported;                /* a bit for each finding_kind that needs no more looking for */
    bool spreads;                    /* a source that is wholly undefined makes all its operation's results so */
    bool is_overheard;               /* its addresses are learnt from the reference, through check_place */
    bool is_lds_load;                /* a plain one, whose addresses are in a VGPR */
    bool synchronises;               /* a plain load or store that is, or may be, an atomic one */
    struct use uses[MAX_USES];

    uint32_t number; /* its index in the launch's list */
    uint32_t mode;
    uint64_t pc;
    struct checked_site *next_in_bucket;
    const struct memory_opcode *memory;
    const struct region *region; /* the last that it reached, or NULL */
    struct pattern *patterns[2][PATTERN_WAYS];
    struct amdgpu_instruction instruction;
};

/* Fills in the first group of members, from `instruction`. */
void site_describe(struct checked_site *site);
/* Whether a load is followed by an acquire fence, or is all that a loop does. */
bool site_looks_atomic(const struct checked_site *site, const struct gang *gang);
/* Whether it is a compare-and-swap of a dword, or one comes soon after it. */
bool site_leads_to_swap(const struct checked_site *site, const struct gang *gang);

static inline bool is_invalidation(uint32_t opcode)
{
    return memory_of(opcode)->action == ACTION_FENCE && opcode != OP_GLOBAL_WB;
}
