#include "emu/amdgpu/compile/install.h"

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/state/host_thread.h"

#include <sys/param.h>

enum { ROOM_PER_SEGMENT = 16 << 10 };

static struct block *add_leader(struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key)
{
    struct block *block = code_cache_add(cache, pc, mode, key);
    block->follows_cut = false;
    return block;
}

static void install_segment(const struct gang *gang, const struct segment *segment, uint64_t start)
{
    struct host_thread *thread = gang->thread;
    struct code_cache *cache = thread->code;
    const struct segment_exit *exit = &segment->exit;
    const uint32_t key = dispatch_code_key(gang->dispatch);
    struct block *block = code_cache_add_hidden(cache, start + segment->offset, segment->mode, key);
    block->instruction_count = segment->instruction_count;
    block->opcodes = segment->opcodes;
    block->opcode_count = segment->opcode_count;
    block->dirty_sgprs = segment->dirty_sgprs;
    block->segment = code_cache_allocate(cache, sizeof *block->segment + segment->guard_count * sizeof(struct window));
    block->written = segment->written;
    block->segment->first_lanes =
        code_cache_allocate(cache, segment->first_lane_rows * sizeof *block->segment->first_lanes);
    block->segment->has_settled = vgpr_filters_meet(&segment->settled, &segment->settled);
    block->segment->signals = segment->signals;
    block->segment->run = segment->run;
    block->segment->segment = segment;
    block->segment->workspace = cache->workspace;
    block->exit = (struct block_exit){exit->kind, row_offset(ROW_FIRST_TEMPORARY), exit->on_nonzero};
    block->fallen = add_leader(cache, start + (uint64_t)exit->fallen, exit->mode, key);
    if (exit->kind == EXIT_BRANCH)
        block->taken = add_leader(cache, start + (uint64_t)exit->taken, exit->mode, key);
    struct block *interpreted = add_leader(cache, block->pc, block->mode, key);
    block->compiled = segment->is_unrolled ? interpreted->compiled : NULL;
    interpreted->compiled = block;
    thread->vgprs_touched = MAX(thread->vgprs_touched, segment->vgpr_count);
}

bool install_segments(const struct gang *gang, const struct exports *exports, uint64_t start, uint64_t size)
{
    struct code_cache *cache = gang->thread->code;
    const uint64_t epoch = cache->epoch;
    for (struct block *block = cache->newest; block; block = block->older)
        if (block->pc - start < size && !block->segment)
            code_cache_retire(cache, block);
    for (uint32_t i = 0; i < exports->count && cache->epoch == epoch; i++) {
        code_cache_make_room(cache, ROOM_PER_SEGMENT + exports->segments[i]->first_lane_rows * sizeof gang->rows[0]);
        install_segment(gang, exports->segments[i], start);
    }
    return cache->epoch == epoch;
}
