#include "emu/amdgpu/compile/flow.h"

#include "emu/amdgpu/reference/fetch.h"
#include "emu/support/array.h"

#include <stdlib.h>

enum { MAX_STEPS = 1 << 15, RUNS_PER_EXCEPTION = 32 };

static struct flow_step **entry_at(const struct flow *flow, uint64_t pc)
{
    const uint64_t word = (pc - flow->start) / sizeof(uint32_t);
    return pc % sizeof(uint32_t) == 0 && word < flow_words(flow) ? &flow->steps[word] : NULL;
}

struct flow_step *flow_at(const struct flow *flow, struct ir_place place)
{
    struct flow_step **entry = entry_at(flow, place.pc);
    return entry && *entry && (*entry)->place.mode == place.mode ? *entry : NULL;
}

/* The interpreter counts blocks and not branches, so this goes by how often each end has run. */
static struct flow_step *usual_successor(const struct flow *flow, const struct flow_step *step)
{
    struct flow_step *fallen = flow_at(flow, step->summary.next), *taken = flow_at(flow, step->summary.target);
    const uint64_t rare = step->runs / RUNS_PER_EXCEPTION;
    if (!step->summary.jumps || !step->summary.falls_through)
        return step->summary.jumps ? taken : step->summary.falls_through ? fallen : NULL;
    if (!fallen || !taken)
        return NULL;
    if (taken->runs <= rare || (!fallen->is_target && fallen->runs + rare >= step->runs))
        return fallen;
    return fallen->runs <= rare ? taken : NULL;
}

struct flow_step *flow_next(const struct flow *flow, const struct flow_step *step, bool crosses_blocks)
{
    struct flow_step *next = step->is_understood ? usual_successor(flow, step) : NULL;
    if (!next || !next->is_leader)
        return next;
    const bool is_its_own = !next->is_loop_head && next->runs <= step->runs + step->runs / 8;
    return crosses_blocks && is_its_own && next->place.pc > step->place.pc ? next : NULL;
}

/* The first branch from there on that has gone back as far. */
static const struct flow_step *loop_end_around(const struct flow *flow, const struct flow_step *step)
{
    for (struct flow_step **entry = entry_at(flow, step->place.pc); entry < flow->steps + flow_words(flow); entry++)
        if (*entry && (*entry)->runs && (*entry)->summary.jumps && (*entry)->summary.target.pc <= step->place.pc)
            return *entry;
    return NULL;
}

struct vgpr_filter flow_written_around(const struct flow *flow, const struct flow_step *step)
{
    const struct flow_step *end = loop_end_around(flow, step);
    struct flow_step **entry = end ? entry_at(flow, end->summary.target.pc) : NULL;
    struct vgpr_filter written;
    memset(&written, entry ? 0 : UINT8_MAX, sizeof written);
    for (; entry && *entry != end; entry++)
        if (*entry && (*entry)->runs > step->runs / RUNS_PER_EXCEPTION)
            vgpr_filter_add_writes(&written, (*entry)->summary.ops, (*entry)->summary.count);
    return written;
}

bool flow_has_all_lanes(const struct flow_step *step)
{
    return step->entries && step->partial_entries <= step->entries / RUNS_PER_EXCEPTION;
}

/* Leaves `*entry` NULL if no instruction lies there, wholly within the function. False if there is no memory. */
static bool add_step(struct flow *flow, struct flow_step **entry, struct ir_place place)
{
    struct amdgpu_instruction instruction;
    if (flow->step_count == MAX_STEPS || gang_fetch(flow->gang, place.pc, place.mode, &instruction) != FETCH_OK ||
        place.pc + instruction.size > flow->start + flow->size)
        return true;
    struct flow_step *step = *entry = calloc(1, sizeof *step);
    if (!step)
        return false;
    flow->step_count++;
    step->place = place;
    step->instruction = instruction;
    step->is_understood = summarise_instruction(flow->gang, place, &instruction, &step->summary);
    return true;
}

bool flow_explore(struct flow *flow, struct ir_place place)
{
    if (!flow->steps)
        flow->steps = calloc(flow_words(flow) + 1, sizeof(struct flow_step *));
    struct ir_place *waiting = NULL;
    size_t count = 0, capacity = 0;
    bool has_memory = flow->steps && ARRAY_APPEND(waiting, count, capacity, place);
    while (has_memory && count) {
        place = waiting[--count];
        struct flow_step **entry = entry_at(flow, place.pc);
        if (!entry || *entry)
            continue;
        has_memory = add_step(flow, entry, place);
        const struct flow_step *step = *entry;
        if (step && step->is_understood && step->summary.jumps)
            has_memory &= ARRAY_APPEND(waiting, count, capacity, step->summary.target);
        if (step && step->is_understood && step->summary.falls_through)
            has_memory &= ARRAY_APPEND(waiting, count, capacity, step->summary.next);
    }
    free(waiting);
    return has_memory;
}

static void mark_leaders(const struct flow *flow, const struct flow_step *branch)
{
    struct flow_step *fallen = flow_at(flow, branch->summary.next), *taken = flow_at(flow, branch->summary.target);
    if (fallen)
        fallen->is_leader = true;
    if (taken) {
        taken->is_leader = taken->is_target = true;
        taken->is_loop_head |= taken->place.pc <= branch->place.pc && branch->runs > 0;
    }
}

void flow_find_leaders(const struct flow *flow)
{
    for (size_t word = 0; word < flow_words(flow); word++)
        if (flow->steps[word] && flow->steps[word]->summary.jumps)
            mark_leaders(flow, flow->steps[word]);
}

void flow_free(struct flow *flow)
{
    for (size_t word = 0; flow->steps && word < flow_words(flow); word++)
        free(flow->steps[word]);
    free((void *)flow->steps);
}
