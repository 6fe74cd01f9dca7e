#include "emu/amdgpu/interpreter/predecode.h"

#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/reference/memory/ordering.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/runtime/trace/block_counters.h"

#include <sys/param.h>

enum {
    MAX_BLOCK_INSTRUCTIONS = 2 * MAX_TRANSLATED + MAX_MULTIPLY_ADDS,
    ROOM_PER_INSTRUCTION = 8 << 10, /* generous, for its micro-ops and their data */
    ROOM_PER_MULTIPLY_ADD = 2 << 10,
    MAX_SAMPLED_VGPRS = 256,
    ROOM_PER_BLOCK = MAX_SAMPLED_VGPRS * VREG_BYTES + (MAX_TRANSLATED + 1) * ROOM_PER_INSTRUCTION +
                     MAX_MULTIPLY_ADDS * ROOM_PER_MULTIPLY_ADD,
};

const struct uop *end_block(struct gang *gang, const struct uop *uop)
{
    (void)gang;
    return uop;
}

/* Adds any probe. Returns whether the hooks ask for the reference. */
static bool run_hooks(struct code_cache *cache, struct translator *translator, const struct gang *gang, uint64_t pc,
                      const struct amdgpu_instruction *instruction)
{
    const struct interpreter_hooks *hooks = &cache->hooks;
    struct probe probe = {0};
    if (hooks->before_instruction)
        probe = hooks->before_instruction(gang, pc, translator->mode, instruction);
    if (probe.run)
        translate_observer(translator, IR_PROBE)->immediate =
            (uintptr_t)memcpy(code_cache_allocate(cache, sizeof probe), &probe, sizeof probe);
    return probe.needs_reference || (hooks->needs_reference && hooks->needs_reference(instruction->operations));
}

static bool changes_exec(const struct ir_block *ir, unsigned first)
{
    bool changes = false;
    for (unsigned i = first; i < ir->count; i++)
        changes |= ir_writes(&ir->ops[i], exec_mask());
    return changes;
}

static bool multiplies_and_adds(const struct ir_block *ir, unsigned first)
{
    for (unsigned i = first; i < ir->count; i++)
        if (is_chainable(&ir->ops[i]))
            return true;
    return false;
}

/* Waves that split can meet again where another block starts. A cut is no such place, and one that the way into a loop
 * left there would split it for good; but a block that follows a cut heeds the next, so that long code is not repeated.
 */
static bool meets_block(const struct code_cache *cache, const struct block *block, uint64_t pc, uint32_t mode)
{
    const struct block *other = code_cache_find(cache, pc, mode, block->key);
    return other && (!other->follows_cut || block->follows_cut);
}

/* Goes up to an instruction that passes control, or to another block. Returns the address that follows. */
static uint64_t translate_block(struct code_cache *cache, struct translator *translator, const struct gang *gang,
                                struct block *block)
{
    uint16_t opcodes[2 * MAX_BLOCK_INSTRUCTIONS];
    struct amdgpu_instruction *instruction = cache->instructions;
    const struct ir_block *ir = &translator->block;
    uint64_t pc = block->pc;
    unsigned multiply_adds = 0;
    for (bool ended = false; !ended && gang_fetch(gang, pc, translator->mode, instruction) == FETCH_OK;) {
        block->instruction_count++;
        block->poll_count += may_poll(instruction->operations);
        for (unsigned i = 0; i < instruction->count; i++)
            opcodes[block->opcode_count++] = instruction->operations[i].mnemonic;
        const unsigned ops_before = ir->count;
        translate_instruction(translator, pc, instruction, run_hooks(cache, translator, gang, pc, instruction));
        pc += instruction->size;
        instruction += ir->count != ops_before;
        multiply_adds += multiply_adds < MAX_MULTIPLY_ADDS && multiplies_and_adds(ir, ops_before);
        ended = has_exit(ir) || meets_block(cache, block, pc, translator->mode) ||
                (cache->hooks.counters && changes_exec(ir, ops_before)) ||
                block->instruction_count == MAX_BLOCK_INSTRUCTIONS ||
                instruction == cache->instructions + MAX_TRANSLATED + multiply_adds ||
                ir->count + MAX_OPS_PER_INSTRUCTION > ir->capacity;
    }
    translate_block_end(translator, pc);
    const size_t size = block->opcode_count * sizeof *opcodes;
    block->opcodes = memcpy(code_cache_allocate(cache, size), opcodes, size);
    return pc;
}

static uint32_t count_dirty_sgprs(const struct ir_block *ir)
{
    uint32_t count = 0;
    for (const struct ir_op *op = ir->ops; op < ir->ops + ir->count; op++) {
        if (op->opcode == IR_REFERENCE || op->effects & IR_WRITES_ANY)
            return SGPR_NULL;
        for (unsigned i = 0; i < IR_OUTPUTS; i++)
            count = MAX(count, sgprs_dirtied_by(op->out[i]));
    }
    return count;
}

/* Of the last wave that has all its lanes: the first of a grid may be unlike the others. */
static void take_sample(struct code_cache *cache, struct block *block, const struct gang *gang)
{
    const uint32_t count = MIN(gang_vgprs_in_use(gang), MAX_SAMPLED_VGPRS);
    if (!gang->full_slots)
        return;
    block->sample = code_cache_allocate(cache, sizeof *block->sample + count * sizeof(vreg));
    block->sample->count = count;
    memcpy(block->sample->vgprs, gang->vgprs[31 - __builtin_clz(gang->full_slots)], count * sizeof(vreg));
}

struct block *predecode_block(struct gang *gang, uint64_t pc)
{
    struct code_cache *cache = gang->thread->code;
    const uint32_t mode = gang->rows[ROW_MODE][__builtin_ctz(gang->active)];
    code_cache_make_room(cache, ROOM_PER_BLOCK);
    struct block *block = code_cache_add(cache, pc, mode, dispatch_code_key(gang->dispatch));
    if (block->withheld_uops) {
        take_sample(cache, block, gang);
        block->uops = block->withheld_uops;
        return block;
    }
    block->uops = (struct uop *)cache->bottom;

    struct translator translator = {{cache->ops, 0, MAX_BLOCK_OPS}, &cache->constants, HOST_ORDERING, mode, mode};
    translator.has_private_buffer = gang->features->sets_up_scratch && gang->dispatch->scratch_bytes;
    const uint64_t end = translate_block(cache, &translator, gang, block);
    block->dirty_sgprs = count_dirty_sgprs(&translator.block);
    const struct rewriter rewriter = {&translator.block, &cache->constants, cache->host, gang, translator.mode};
    if (cache->hooks.before_instruction) /* with probes between instructions, the other passes would find nothing */
        fold_modifiers(&rewriter);
    else
        rewrite_block(&rewriter);
    vgpr_filter_add_writes(&block->written, translator.block.ops, translator.block.count);
    if (cache->hooks.counters)
        code_cache_emit(cache, cache->host->count_run)->data = block_counters_add(cache->hooks.counters, pc, end);
    cache->host->select_handlers(cache, block, &translator.block, gang->dispatch->vgpr_count);
    if (block->instruction_count == 0) /* the reference says what is wrong */
        block->exit = (struct block_exit){.kind = EXIT_REFERENCE, .pc = pc};

    const bool is_new = !code_cache_find(cache, end, translator.mode, block->key);
    block->fallen = code_cache_add(cache, end, translator.mode, block->key);
    block->fallen->follows_cut |= is_new && block->exit.kind == EXIT_FALL;
    if (block->exit.kind == EXIT_BRANCH) {
        block->taken = code_cache_add(cache, block->exit.pc, translator.mode, block->key);
        block->taken->follows_cut = false;
    }
    if (cache->samples_all)
        take_sample(cache, block, gang);
    code_cache_share_constants(cache, gang);
    return block;
}
