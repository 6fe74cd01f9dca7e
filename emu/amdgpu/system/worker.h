/* One thread's share of a launch. */
#pragma once

#include "emu/amdgpu/system/residency.h"
#include "emu/amdgpu/system/spin.h"
#include "emu/amdgpu/trace/inspector.h"

/* What the workers of a launch share. */
struct job {
    const struct dispatch *dispatch;
    struct plan plan;
    struct limits *limits;
    struct inspection *inspection; /* may be NULL */
    bool shares_memory;            /* between its own threads, or with anything else */
    uint64_t unit_count, units_per_claim;
    _Atomic uint64_t next_unit;
    _Atomic(struct worker *) first_to_fail;
    struct residency residency;
};

enum { MAX_WAVES_PER_CLAIM = MAX_CLUSTER_WORKGROUPS * MAX_WORKGROUP_ITEMS / WAVE_LANES, DECODED_INSTRUCTIONS = 32 };

/* What follows an instruction can decide whether it is a prefix, so that is kept too. */
struct decoded_bytes {
    uint8_t bytes[AMDGPU_MAX_INSTRUCTION_SIZE];
    bool is_valid;
    uint32_t mode, vgpr_end;
    struct amdgpu_instruction instruction;
};

struct worker {
    /* Gives the gang's runnable waves a turn. False if one fails. */
    bool (*take_turn)(struct gang *gang);
    struct code_cache *code; /* NULL on the scalar host */
    struct job *job;
    struct inspector inspector;

    uint32_t vgprs_touched;       /* no code fetched so far names a higher VGPR, so the rest are still zero */
    uint64_t uncharged;           /* instructions run since the limits last heard */
    uint64_t polls;               /* those that look like part of a spin-wait, in this round */
    uint64_t *opcode_counts;      /* NULL unless they are wanted */
    uint64_t next_unit, end_unit; /* claimed, and not yet started */

    struct progress progress;
    struct spin_probe probe;
    hexwave_error error;

    /* There is one batch, unless waves seem to be waiting for workgroups that have not started. */
    uint32_t batch_count;
    struct batch batches[MAX_BATCHES];

    /* What the reference decoded lately, by address. Unused on a vector host, which predecodes. */
    struct decoded_bytes decoded[DECODED_INSTRUCTIONS];
    vreg traced_vgprs[MAX_VGPRS]; /* as they were before the instruction that is being traced */
};

/* NULL if there is no memory. */
struct worker *worker_create(enum host host);
void worker_destroy(struct worker *worker);

/* Joins a launch. False if there is no memory. */
bool worker_begin(struct worker *worker, struct job *job, bool count_opcodes);
/* Runs until no work is left, something fails, or about `allowance` instructions have run. Returns whether there is
 * more for this worker to do. */
bool worker_run(struct worker *worker, uint64_t allowance);
/* Leaves the launch, adding its counts to `opcode_counts` unless that is NULL. */
void worker_end(struct worker *worker, uint64_t *opcode_counts);

/* Starts the next units in a batch that is not live. False if every unit has been started. */
bool worker_start_next(struct worker *worker, struct batch *batch);
/* Tells the limits what has run. False if they stop the launch; the place is then in `gang`, unless that is NULL. */
bool worker_charge(struct worker *worker, const struct gang *gang);

/* Adds the place of one of a live gang's waves to its worker's error. */
void gang_add_place(const struct gang *gang);
/* Adds a pc and the wave's place to its worker's error. */
void wave_add_place(const struct wave *wave, uint64_t pc, int lane);
