/* The fast interpreter's scheduler. The waves with the lowest pc run first, so that split waves meet again. */
#include "emu/amdgpu/interpreter/turn.h"

#include "emu/amdgpu/interpreter/predecode.h"
#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/state/host_thread.h"

/* A turn is measured in instructions, and one that may be polling counts as many, so that a spin soon yields. */
enum { TURN_LENGTH = 1 << 16, POLL_COST = 1 << 6 };

/* Runnable waves that stand at one pc. While they are in a group, their own pcs are out of date. */
struct group {
    uint64_t pc;
    slot_set slots;
};

struct turn {
    uint64_t instructions, polls;
    struct group groups[GANG_SLOTS]; /* all but the active waves, from the highest pc to the lowest */
    unsigned group_count;
    slot_set grouped;
    uint64_t next_waiting_pc; /* where the active waves would catch up with others */
};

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
        uint64_t pc = gang->waves[__builtin_ctz(rest)].pc;
        slot_set there = 0;
        while (rest && gang->waves[__builtin_ctz(rest)].pc == pc)
            there |= 1U << take_lowest(&rest);
        park(turn, there, pc);
    }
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
    gang->active = group->slots & slots_holding(gang, row_offset(ROW_MODE), mode);
    gang_note_exec(gang);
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

static struct block *block_at(struct gang *gang, uint64_t pc)
{
    uint32_t mode = gang->rows[ROW_MODE][__builtin_ctz(gang->active)];
    struct block *block = code_cache_find(gang->thread->code, pc, mode, dispatch_code_key(gang->dispatch));
    return block && block->uops ? block : predecode_block(gang, pc);
}

/* Each of these three gives the block that all the active waves go on to, or else NULL once it has placed them. */

static struct block *follow_branch(struct gang *gang, const struct block *block, struct turn *turn)
{
    slot_set zero = slots_holding(gang, block->exit.row, 0);
    slot_set taken = gang->active & (block->exit.on_nonzero ? ~zero : zero);
    if (taken == gang->active)
        return block->taken;
    if (!taken)
        return block->fallen;
    park(turn, taken, block->taken->pc);
    park(turn, gang->active & ~taken, block->fallen->pc);
    return NULL;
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

static bool run_uops(struct gang *gang, const struct uop *uop)
{
    do
        uop = uop->run(gang, uop);
    while (uop && uop->run != end_block);
    return uop;
}

/* Runs the active waves for as long as they stay together, and no others are due. */
static bool run_active(struct gang *gang, struct block *block, struct turn *turn)
{
    uint64_t waves = count_waves(gang, gang->active);
    while (block) {
        if (!run_uops(gang, block->uops))
            return false;
        block->runs += waves;
        turn->instructions += waves * block->instruction_count;
        turn->polls += waves * block->poll_count;
        switch (block->exit.kind) {
        case EXIT_FALL: block = block->fallen; break;
        case EXIT_BRANCH: block = follow_branch(gang, block, turn); break;
        case EXIT_JUMP: block = follow_jump(gang, block); break;
        case EXIT_BARRIER: block = pass_barrier(gang, block); break;
        case EXIT_END: gang_end_waves(gang, gang->active); return true;
        case EXIT_REFERENCE: return gang_execute_by_reference(gang, gang->active, block->exit.pc);
        }
        if (block && (block->pc >= turn->next_waiting_pc || is_over(turn))) {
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
    struct turn turn = {0};
    slot_set ran = 0;
    while (!is_over(&turn) && gang_runnable(gang)) {
        gather_waves(gang, &turn);
        uint64_t pc = choose_waves(gang, &turn);
        ran |= gang->active;
        if (!run_active(gang, block_at(gang, pc), &turn))
            return false;
    }
    for (unsigned i = 0; i < turn.group_count; i++)
        set_pcs(gang, turn.groups[i].slots, turn.groups[i].pc);
    if (is_over(&turn))
        gang->yielded |= ran;
    thread->instructions += turn.instructions;
    thread->polls += turn.polls;
    return true;
}
