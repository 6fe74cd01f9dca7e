/* The fast interpreter's scheduler. The waves with the lowest pc run first, so that split waves meet again. */
#include "emu/amdgpu/interpreter/turn.h"

#include "emu/amdgpu/interpreter/predecode.h"
#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/state/host_thread.h"

#include <sys/param.h>

/* A turn is measured in instructions, and one that may be polling counts as many, so that a spin soon yields. */
enum { TURN_LENGTH = 1 << 16, POLL_COST = 1 << 6 };
enum { LONGEST_PAUSE = 255, PATIENCE = 128 }; /* of a segment that keeps missing */

/* Runnable waves that stand at one pc. While they are in a group, their own pcs are out of date. */
struct group {
    uint64_t pc;
    slot_set slots;
};

struct turn {
    uint64_t instructions, polls;
    struct group groups[GANG_SLOTS]; /* all but the active waves, from the highest pc to the lowest */
    unsigned group_count;
    slot_set grouped, ran;
    uint64_t next_waiting_pc; /* where the active waves would catch up with others */
    bool has_settled;
    struct vgpr_filter settled; /* of the segments that have run in this stint */
};

static void start_stint(struct gang *gang, struct turn *turn)
{
    gang->thread->code->stint++;
    turn->has_settled = false;
    turn->settled = (struct vgpr_filter){0};
}

ALWAYS_INLINE void note_writes(struct gang *gang, struct turn *turn, const struct block *block)
{
    if (turn->has_settled && UNLIKELY(vgpr_filters_meet(&turn->settled, &block->written)))
        start_stint(gang, turn);
}

static bool is_over(const struct turn *turn) { return turn->instructions + turn->polls * POLL_COST >= TURN_LENGTH; }

static void park(struct turn *turn, slot_set slots, uint64_t pc)
{
    unsigned place = turn->group_count;
    while (place && turn->groups[place - 1].pc < pc)
        place--;
    turn->grouped |= slots;
    if (place && turn->groups[place - 1].pc == pc) {
        turn->groups[place - 1].slots |= slots;
        return;
    }
    struct group moving = {pc, slots};
    for (turn->group_count++; place < turn->group_count; place++) {
        struct group displaced = turn->groups[place];
        turn->groups[place] = moving;
        moving = displaced;
    }
}

static void set_pcs(struct gang *gang, slot_set slots, uint64_t pc)
{
    while (slots)
        gang->waves[take_lowest(&slots)].pc = pc;
}

/* Groups the waves that have started, left a barrier or been stepped by the reference. */
static void gather_waves(struct gang *gang, struct turn *turn)
{
    for (slot_set rest = gang_runnable(gang) & ~turn->grouped; rest;) {
        const uint64_t pc = gang->waves[__builtin_ctz(rest)].pc;
        const slot_set before = rest;
        while (rest && gang->waves[__builtin_ctz(rest)].pc == pc)
            rest &= rest - 1;
        park(turn, before & ~rest, pc);
    }
}

static void activate(struct gang *gang, struct turn *turn, slot_set slots)
{
    const slot_set later = slots & (slots - 1);
    const size_t first = lowest_slot(slots), last = 31 - (size_t)__builtin_clz(slots);
    const size_t step = later ? lowest_slot(later) - first : 1, wave_step = step * gang->wave_stride;
    turn->ran |= gang->active = slots;
    gang->is_even = later >> step == (slots ^ 1U << last);
    gang->spacing = (struct spacing){gang->vgprs[first], gang->vgprs[last] + wave_step,
                                     (uint8_t *)&gang->rows[0][first], wave_step, step * sizeof(uint32_t)};
    gang_note_exec(gang);
}

/* Makes active the lowest group that is due a turn, or as much of it as shares a MODE, and returns its pc. */
static uint64_t choose_waves(struct gang *gang, struct turn *turn)
{
    if (!(turn->grouped & ~gang->yielded))
        gang->yielded = 0;
    unsigned place = turn->group_count - 1;
    while (!(turn->groups[place].slots & ~gang->yielded))
        place--;
    struct group *group = &turn->groups[place];
    uint64_t pc = group->pc;
    uint32_t mode = gang->rows[ROW_MODE][__builtin_ctz(group->slots & ~gang->yielded)];
    activate(gang, turn, group->slots & slots_holding(gang, row_offset(ROW_MODE), mode));
    turn->next_waiting_pc = place ? group[-1].pc : UINT64_MAX;
    turn->grouped &= ~gang->active;
    group->slots &= ~gang->active;
    if (!group->slots) {
        for (; place + 1 < turn->group_count; place++)
            turn->groups[place] = turn->groups[place + 1];
        turn->group_count--;
    }
    return pc;
}

/* Whether the lowest pc alone says which waves are next. A split or a meeting then needs no choose_waves. */
static bool is_in_pc_order(const struct gang *gang, const struct turn *turn)
{
    return !gang->yielded && gang_runnable(gang) == (gang->active | turn->grouped);
}

static uint64_t lowest_waiting_pc(const struct turn *turn)
{
    return turn->group_count ? turn->groups[turn->group_count - 1].pc : UINT64_MAX;
}

/* False, with nothing done, unless the lowest group waits at this block, in its MODE. */
static bool join_waiting(struct gang *gang, struct turn *turn, const struct block *block)
{
    if (lowest_waiting_pc(turn) != block->pc || !is_in_pc_order(gang, turn))
        return false;
    const slot_set waiting = turn->groups[turn->group_count - 1].slots;
    if (waiting & ~slots_holding(gang, row_offset(ROW_MODE), block->mode))
        return false;
    turn->group_count--;
    turn->grouped &= ~waiting;
    turn->next_waiting_pc = lowest_waiting_pc(turn);
    activate(gang, turn, gang->active | waiting);
    return true;
}

static struct block *block_at(struct gang *gang, uint64_t pc)
{
    uint32_t mode = gang->rows[ROW_MODE][__builtin_ctz(gang->active)];
    struct block *block = code_cache_find(gang->thread->code, pc, mode, dispatch_code_key(gang->dispatch));
    return block && block->uops ? block : predecode_block(gang, pc);
}

ALWAYS_INLINE slot_set slots_taking(struct gang *gang, const struct block *block)
{
    const slot_set zero = slots_holding(gang, block->exit.row, 0);
    return block->exit.on_nonzero ? ~zero : zero;
}

/* Each of these three gives the block that the active waves go on to, or else NULL once it has placed them. */

static struct block *follow_branch(struct gang *gang, const struct block *block, struct turn *turn)
{
    const slot_set taken = gang->active & slots_taking(gang, block);
    if (taken == gang->active)
        return block->taken;
    if (!taken)
        return block->fallen;
    const bool is_backward = block->taken->pc < block->fallen->pc, may_go_on = is_in_pc_order(gang, turn);
    struct block *lower = is_backward ? block->taken : block->fallen;
    const slot_set behind = is_backward ? taken : gang->active & ~taken;
    park(turn, gang->active & ~behind, (is_backward ? block->fallen : block->taken)->pc);
    if (!may_go_on) {
        park(turn, behind, lower->pc);
        return NULL;
    }
    turn->next_waiting_pc = lowest_waiting_pc(turn);
    activate(gang, turn, behind);
    return lower;
}

static struct block *follow_jump(struct gang *gang, const struct block *block)
{
    int32_t low = block->exit.row, high = low + row_offset(1);
    unsigned first = (unsigned)__builtin_ctz(gang->active);
    uint32_t low_word = gang_row(gang, low)[first], high_word = gang_row(gang, high)[first];
    if (!(gang->active & ~(slots_holding(gang, low, low_word) & slots_holding(gang, high, high_word))))
        return block_at(gang, low_word | (uint64_t)high_word << 32);
    for (slot_set rest = gang->active; rest;) {
        unsigned slot = take_lowest(&rest);
        gang->waves[slot].pc = gang_row(gang, low)[slot] | (uint64_t)gang_row(gang, high)[slot] << 32;
    }
    return NULL;
}

static struct block *pass_barrier(struct gang *gang, const struct block *block)
{
    gang_wait(gang, gang->active, BARRIER_WORKGROUP);
    if (gang_runnable(gang) == gang->active)
        return block->fallen;
    set_pcs(gang, gang->active, block->fallen->pc);
    return NULL;
}

static void count_runs(struct block *block, struct turn *turn, uint32_t waves)
{
    block->runs += waves;
    turn->instructions += waves * block->instruction_count;
    if (block->poll_count)
        turn->polls += waves * block->poll_count;
}

static bool run_interpreted(struct gang *gang, struct block *block, struct turn *turn)
{
    const struct uop *uop = block->uops;
    note_writes(gang, turn, block);
    block->partial_runs += count_waves(gang, gang->active & ~whole_waves(gang, gang->full_slots));
    do
        uop = uop->run(gang, uop);
    while (uop && uop->run != end_block);
    if (uop)
        count_runs(block, turn, count_waves(gang, gang->active));
    return uop;
}

/* Returns the waves that have missed. */
static slot_set run_segment(struct gang *gang, struct segment_state *state, struct turn *turn)
{
    if (state->stint != gang->thread->code->stint) {
        state->stint = gang->thread->code->stint;
        state->tested = state->zeroed = 0;
        if (state->has_settled)
            vgpr_filter_add_all(&turn->settled, &state->segment->settled);
        turn->has_settled |= state->has_settled;
    }
    if (UNLIKELY(state->revision != gang->space->revision || state->lds_bytes != gang->dispatch->lds_bytes)) {
        state->revision = gang->space->revision;
        state->lds_bytes = gang->dispatch->lds_bytes;
        for (unsigned i = 0; i < state->segment->guard_count; i++)
            state->windows[i].room = 0;
    }
    state->further_trips = 0;
    return state->run(gang, state);
}

/* For waves that have run a block, while others stay active. */
static void leave_behind(struct gang *gang, const struct block *block, struct turn *turn, slot_set slots)
{
    if (block->exit.kind == EXIT_END) {
        gang_end_waves(gang, slots);
        return;
    }
    if (block->exit.kind == EXIT_BARRIER) {
        gang_wait(gang, slots, BARRIER_WORKGROUP);
        set_pcs(gang, slots, block->fallen->pc);
        return;
    }
    const slot_set taken = block->exit.kind == EXIT_BRANCH ? slots & slots_taking(gang, block) : 0;
    if (taken)
        park(turn, taken, block->taken->pc);
    if (slots & ~taken)
        park(turn, slots & ~taken, block->fallen->pc);
    turn->next_waiting_pc = lowest_waiting_pc(turn);
}

/* True if all the active waves have run the compiled block. Otherwise those that have wait after it, and the rest stay
 * active, to be interpreted. */
static bool run_compiled(struct gang *gang, struct block *compiled, struct turn *turn)
{
    struct segment_state *state = compiled->segment;
    if (UNLIKELY(state->pause)) {
        state->pause--;
        return false;
    }
    note_writes(gang, turn, compiled);
    const slot_set missed = run_segment(gang, state, turn), done = gang->active & ~missed;
    const uint32_t runs = count_waves(gang, done) + state->further_trips;
    count_runs(compiled, turn, runs);
    gang->thread->compiled += runs * compiled->instruction_count;
    if (state->signals && done)
        gang_signal_workgroups(gang, done);
    if (LIKELY(!missed)) {
        state->next_pause = 0;
        return true;
    }
    const bool is_futile = count_waves(gang, missed) >= count_waves(gang, done);
    state->pause = is_futile ? state->next_pause / PATIENCE : 0;
    state->next_pause = is_futile ? MIN(2 * state->next_pause + 1, PATIENCE * LONGEST_PAUSE) : 0;
    if (done) {
        gang->dirty_sgprs = MAX(gang->dirty_sgprs, compiled->dirty_sgprs);
        leave_behind(gang, compiled, turn, done);
        activate(gang, turn, missed);
    }
    return false;
}

/* Runs the active waves, and those that they meet, for as long as no others are due. */
static bool run_active(struct gang *gang, struct block *block, struct turn *turn)
{
    while (block) {
        struct block *compiled = block->compiled;
        while (compiled && !run_compiled(gang, compiled, turn))
            compiled = compiled->compiled;
        block = compiled ? compiled : block;
        gang->dirty_sgprs = MAX(gang->dirty_sgprs, block->dirty_sgprs);
        if (!block->segment && !run_interpreted(gang, block, turn))
            return false;
        switch (block->exit.kind) {
        case EXIT_FALL: block = block->fallen; break;
        case EXIT_BRANCH: block = follow_branch(gang, block, turn); break;
        case EXIT_JUMP: block = follow_jump(gang, block); break;
        case EXIT_BARRIER: block = pass_barrier(gang, block); break;
        case EXIT_END: gang_end_waves(gang, gang->active); return true;
        case EXIT_REFERENCE:
            start_stint(gang, turn);
            return gang_execute_by_reference(gang, gang->active, block->exit.pc);
        }
        if (block && (is_over(turn) || (block->pc >= turn->next_waiting_pc && !join_waiting(gang, turn, block)))) {
            park(turn, gang->active, block->pc);
            return true;
        }
        if (block && !block->uops)
            block = predecode_block(gang, block->pc);
    }
    return true;
}

bool HOST_NAME(gang_take_turn)(struct gang *gang)
{
    struct host_thread *thread = gang->thread;
    code_cache_share_constants(thread->code, gang);
    struct turn turn; /* its groups are too many to clear */
    turn.instructions = turn.polls = turn.group_count = turn.grouped = turn.ran = 0;
    start_stint(gang, &turn);
    while (!is_over(&turn) && gang_runnable(gang)) {
        gather_waves(gang, &turn);
        uint64_t pc = choose_waves(gang, &turn);
        if (!run_active(gang, block_at(gang, pc), &turn))
            return false;
    }
    for (unsigned i = 0; i < turn.group_count; i++)
        set_pcs(gang, turn.groups[i].slots, turn.groups[i].pc);
    if (is_over(&turn))
        gang->yielded |= turn.ran;
    thread->instructions += turn.instructions;
    thread->polls += turn.polls;
    return true;
}
