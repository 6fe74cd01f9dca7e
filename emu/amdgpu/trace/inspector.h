/* What the AMDGPU interpreters do for a trace, a profile and watches.
 *
 * Only a gang that holds a traced wave leaves the fast interpreter. A profile adds a micro-op to each block, and
 * watches send the stores to global memory to the reference. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"

struct place;

/* A worker's. All zero in a plain launch, for which nothing here is called. */
struct inspector {
    struct inspection *inspection;
    struct block_counters *counters; /* NULL without a profile */
    bool (*take_untraced_turn)(struct gang *gang);
};

/* Refuses a trace of a workgroup or wave that the launch does not have. */
bool inspector_check_launch(const struct dispatch *dispatch, const hexwave_launch *launch, hexwave_error *error);
/* For a worker that has just joined the launch as thread number `thread`, and for one that leaves it. */
void inspector_attach(struct worker *worker, struct inspection *inspection, unsigned thread);
void inspector_detach(struct worker *worker);

/* In place of wave_execute. */
bool inspector_execute(struct wave *wave, const struct amdgpu_instruction *instruction);
/* The reference leaves `bytes` at a place that it has checked. */
void inspector_note_store(const struct wave *wave, struct place place, const void *bytes, uint64_t size);

/* For a profile: emits the micro-op that counts the runs of a block, in which only the last site may change EXEC. */
void inspector_count_block(const struct inspector *inspector, struct predecoder *predecoder, uint64_t start,
                           uint64_t end);
/* How many of the sites come before the first that a watch has to see. */
size_t inspector_unwatched_sites(const struct inspector *inspector, const struct site *sites, size_t count);
