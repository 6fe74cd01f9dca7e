/* A VGPR that is read after a join is live in the lanes that come back there, and those are the lanes of a saved mask.
 * Following that mask back to where it was EXEC shows that the lanes which were off even then are dead. */
#include "emu/amdgpu/compile/liveness.h"

#include "emu/amdgpu/compile/lane_bounds.h"

#include <stdlib.h>

enum { MAX_SCOPES = 8 };

/* VGPRs that are live in the lanes which a mask has and EXEC has not. */
struct scope {
    uint16_t sgpr;
    struct ir_registers vgprs;
};

struct liveness {
    struct ir_registers on, anywhere_off;
    unsigned scope_count;
    struct scope scopes[MAX_SCOPES];
};

/* Returns whether the set has grown. */
static bool add_all(struct ir_registers *set, const struct ir_registers *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < ARRAY_LEN(set->words); i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added;
}

static bool add_to_scope(struct liveness *live, unsigned sgpr, const struct ir_registers *vgprs)
{
    struct scope *scope = live->scopes;
    while (scope < live->scopes + live->scope_count && scope->sgpr != sgpr)
        scope++;
    if (scope == live->scopes + MAX_SCOPES)
        return add_all(&live->anywhere_off, vgprs);
    if (scope == live->scopes + live->scope_count)
        live->scopes[live->scope_count++] = (struct scope){(uint16_t)sgpr};
    return add_all(&scope->vgprs, vgprs);
}

static bool merge(struct liveness *live, const struct liveness *more)
{
    bool has_grown = add_all(&live->on, &more->on);
    has_grown |= add_all(&live->anywhere_off, &more->anywhere_off);
    for (unsigned i = 0; i < more->scope_count; i++)
        has_grown |= add_to_scope(live, more->scopes[i].sgpr, &more->scopes[i].vgprs);
    return has_grown;
}

static void make_all_live(struct liveness *live)
{
    memset(&live->on, UINT8_MAX, sizeof live->on);
    memset(&live->anywhere_off, UINT8_MAX, sizeof live->anywhere_off);
    live->scope_count = 0;
}

static struct ir_registers vgprs_among(struct ir_registers registers)
{
    memset(registers.words, 0, IR_SCALARS / 8);
    return registers;
}

static struct live_registers summary_of(const struct liveness *live)
{
    struct live_registers summary = {live->on, live->anywhere_off};
    for (unsigned i = 0; i < live->scope_count; i++)
        add_all(&summary.off, &live->scopes[i].vgprs);
    return summary;
}

static void add_off_lanes(struct liveness *live, struct lane_bound bound, const struct ir_registers *vgprs)
{
    if (!bound.is_known)
        add_all(&live->anywhere_off, vgprs);
    for (unsigned i = 0; i < bound.count && bound.is_known; i++)
        if (bound.sgprs[i] != SGPR_EXEC_LO)
            add_to_scope(live, bound.sgprs[i], vgprs);
}

/* Restates the lanes that are live after the step by the masks before it. */
static void undo_masks(struct liveness *live, const struct flow_step *step)
{
    const struct liveness after = *live;
    const struct ir_registers on = vgprs_among(after.on), off = vgprs_among(step->live_after.off);
    live->scope_count = 0;
    for (const struct scope *scope = after.scopes; scope < after.scopes + after.scope_count; scope++)
        add_off_lanes(live, lane_bound_after(step, scope->sgpr), &scope->vgprs);
    add_off_lanes(live, lane_bound_after(step, SGPR_EXEC_LO), &on);
    if (may_turn_lanes_off(step))
        add_all(&live->on, &off);
}

static void note_writes(struct liveness *live, const struct ir_op *op)
{
    for (unsigned i = 0; i < IR_OUTPUTS; i++)
        if (op->out[i].file == IR_SCALAR || ir_is_masked(op))
            ir_registers_remove(&live->on, op->out[i]);
}

static void note_read(struct liveness *live, const struct ir_op *op, struct ir_value value)
{
    ir_registers_add(&live->on, value);
    if (value.file == IR_VECTOR && (!ir_is_masked(op) || op->effects & EFFECT_CROSS_LANE))
        ir_registers_add(&live->anywhere_off, value);
}

static void note_reads(struct liveness *live, const struct ir_op *op)
{
    if (op->effects & IR_READS_ANY)
        make_all_live(live);
    for (unsigned i = 0; i < IR_INPUTS; i++)
        note_read(live, op, op->in[i]);
    for (unsigned i = 0; i < IR_OUTPUTS && op->effects & IR_MERGES; i++)
        note_read(live, op, op->out[i]);
}

static void step_back(struct liveness *live, struct flow_step *step)
{
    const struct ir_summary *summary = &step->summary;
    step->live_after = summary_of(live);
    undo_masks(live, step);
    for (unsigned i = 0; i < summary->count && step->is_understood; i++)
        note_writes(live, &summary->ops[i]);
    for (unsigned i = 0; i < summary->count; i++)
        note_reads(live, &summary->ops[i]);
    step->live_before = summary_of(live);
}

/* Goes once from the end to the start. Returns whether more is now live at some branch's target. */
static bool sweep(const struct flow *flow, struct liveness *at_targets)
{
    struct liveness live = {0};
    const struct flow_step *later = NULL;
    bool has_grown = false;
    for (size_t word = flow_words(flow); word--;) {
        struct flow_step *step = flow->steps[word];
        if (!step)
            continue;
        const struct ir_summary *summary = &step->summary;
        const struct flow_step *target = summary->jumps ? flow_at(flow, summary->target) : NULL;
        if (!summary->falls_through)
            live = (struct liveness){0};
        if (!step->is_understood || (summary->jumps && !target) ||
            (summary->falls_through && (!later || later != flow_at(flow, summary->next))))
            make_all_live(&live);
        if (target)
            merge(&live, &at_targets[target->target_number]);
        step_back(&live, step);
        if (step->is_target)
            has_grown |= merge(&at_targets[step->target_number], &live);
        later = step;
    }
    return has_grown;
}

bool find_liveness(struct flow *flow)
{
    unsigned count = 0;
    for (size_t word = 0; word < flow_words(flow); word++)
        if (flow->steps[word] && flow->steps[word]->is_target)
            flow->steps[word]->target_number = count++;
    struct liveness *at_targets = calloc(count + 1, sizeof *at_targets);
    if (!at_targets)
        return false;
    while (sweep(flow, at_targets)) {
    }
    free(at_targets);
    return true;
}
