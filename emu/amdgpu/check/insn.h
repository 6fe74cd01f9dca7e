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
    uint8_t idle_halves : 2; /* of a wave64: each register of a lane mask is one half's alone */
    uint8_t role;            /* enum use_role */
};

enum insn_kind {
    KIND_VECTOR, /* each lane's results come from its own sources */
    KIND_SCALAR,
    KIND_CROSS_LANE, /* they may come from any lane's */
    KIND_READ_LANE,
    KIND_WRITE_LANE,
    KIND_MATRIX,
    KIND_CONTROL,   /* it has results that are always defined, or none */
    KIND_SET_INDEX, /* of VGPR indexing mode: its source counts as an address, and leaves M0 defined */
    /* These need checking even when no register is undefined or pending. */
    KIND_RELATIVE,
    KIND_MEMORY,
    KIND_WAIT,
    KIND_BARRIER,
    KIND_END,
};

/* These counters are of loads into registers. They return in order, but for scalar ones. */
enum { LOAD_COUNTERS = COUNTER_KM + 1, MAX_OUTSTANDING = 63 };

enum { MAX_USES = 128, FOOTPRINT_WAYS = 4 };

struct checked_insn {
    uint8_t kind;                    /* enum insn_kind */
    uint8_t read_count, use_count;   /* those that it reads come first */
    uint8_t counters;                /* a bit for each counter that it raises */
    uint8_t wait_for[COUNTER_COUNT]; /* how many a wait lets stay in each counter, or NO_WAIT */
    uint8_t reported;                /* a bit for each finding_kind that needs no more looking for */
    bool taints_all;                 /* a source that is wholly undefined makes all its operation's results so */
    bool keeps_bits;                 /* its result leaves some bytes of the destination as they are */
    bool is_transfer;                /* between global memory and LDS, until its counter has been waited for */
    bool needs_reference;            /* its addresses are learnt from the reference, through check_place */
    bool is_lds_load;                /* a plain one, whose addresses are in a VGPR */
    bool synchronises;               /* a plain load or store that is, or may be, an atomic one */
    struct use uses[MAX_USES];

    uint32_t number; /* its index in the launch's list */
    uint32_t mode;
    uint64_t pc;
    struct checked_insn *next_in_bucket;
    const struct memory_opcode *memory;
    const struct region *region; /* the last that it reached, or NULL */
    struct footprint *footprints[2][FOOTPRINT_WAYS];
    struct amdgpu_instruction decoded;
};

/* Fills in the first group of members, from `instruction`. */
void describe_insn(struct checked_insn *insn);

static inline bool is_invalidation(uint32_t opcode)
{
    return memory_of(opcode)->action == ACTION_FENCE && opcode != OP_GLOBAL_WB && opcode != OP_BUFFER_WBL2 &&
           opcode != OP_S_DCACHE_WB && opcode != OP_S_DCACHE_WB_VOL;
}

static inline bool is_barrier(uint32_t opcode)
{
    return opcode == OP_S_BARRIER || opcode == OP_S_BARRIER_SIGNAL || opcode == OP_S_BARRIER_SIGNAL_ISFIRST ||
           opcode == OP_S_BARRIER_WAIT;
}
