/* A function's instructions, and how control passes between them. */
#pragma once

#include "emu/amdgpu/interpreter/vgpr_filter.h"
#include "emu/amdgpu/translate/translate.h"

/* EXEC divides a VGPR's lanes in two, and a write reaches only those that are on. Scalars count among those. */
struct live_registers {
    struct ir_registers on, off;
};

struct flow_step {
    struct ir_place place;
    struct amdgpu_instruction instruction;
    struct ir_summary summary;
    bool is_understood; /* else anything may follow it */
    bool is_leader;     /* control may come to it from elsewhere than the step before */
    bool is_target, is_loop_head;
    unsigned target_number;
    struct live_registers live_before, live_after;

    /* What the interpreter has seen. */
    uint64_t runs;
    uint64_t entries, partial_entries; /* of a block that starts there: all, and those with lanes off */
    const struct address_guard *guard;
    const struct register_sample *sample;
    bool is_covered; /* by a segment */
};

/* Set the first group, and leave the rest zero. What lies outside the function may read anything. */
struct flow {
    const struct gang *gang;
    uint64_t start, size;

    struct flow_step **steps; /* for each dword; NULL unless one starts there */
    size_t step_count;
};

/* Adds all that can be reached from the place, up to a limit. False if there is no memory. */
bool flow_explore(struct flow *flow, struct ir_place place);
void flow_find_leaders(const struct flow *flow);
void flow_free(struct flow *flow);

/* NULL if there is none, as where the code was first reached in another mode. */
struct flow_step *flow_at(const struct flow *flow, struct ir_place place);
/* The VGPRs that the innermost loop around the step has been seen to write. With no such loop, all. */
struct vgpr_filter flow_written_around(const struct flow *flow, const struct flow_step *step);
/* Whether nearly all waves have been seen to come there with every lane on. */
bool flow_has_all_lanes(const struct flow_step *step);
static inline size_t flow_words(const struct flow *flow) { return flow->size / sizeof(uint32_t); }
/* The step that nearly all waves go on to, and that few reach in any other way; or NULL. It lies further on. Without
 * `crosses_blocks`, it is in the same basic block. */
struct flow_step *flow_next(const struct flow *flow, const struct flow_step *step, bool crosses_blocks);
