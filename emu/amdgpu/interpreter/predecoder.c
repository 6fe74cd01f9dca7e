#include "emu/amdgpu/interpreter/predecoder.h"

#include "emu/amdgpu/interpreter/fences.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/amdgpu/translate/optimise.h"
#include "emu/runtime/trace/block_counters.h"
#include "isa/amdgpu/opcodes.h"

enum {
    MAX_BLOCK_INSTRUCTIONS = 2 * MAX_SITES,
    /* Generous, for the micro-ops and data of one site. */
    ROOM_PER_SITE = 8 << 10,
};

_Static_assert(2 * MAX_SITES <= UINT8_MAX + 1, "a loan counts sites in a byte");

struct predecoder {
    struct code_cache *cache;
    const struct amdgpu_features *features;
    uint32_t mode;
    unsigned temporaries_used, rows_used;
    bool gave_up;
    struct block_exit exit;
    void *memory_notes;
};

const struct host_interpreter *predecoder_host(const struct predecoder *predecoder) { return predecoder->cache->host; }
void predecoder_give_up(struct predecoder *predecoder) { predecoder->gave_up = true; }
bool predecoder_has_given_up(const struct predecoder *predecoder) { return predecoder->gave_up; }
void predecoder_exit(struct predecoder *predecoder, struct block_exit exit) { predecoder->exit = exit; }
void **predecoder_memory_notes(struct predecoder *predecoder) { return &predecoder->memory_notes; }

struct alu_mode predecoder_mode(const struct predecoder *predecoder)
{
    return alu_mode_of(predecoder->mode, predecoder->features);
}

struct uop *predecoder_emit(struct predecoder *predecoder, uop_handler *handler)
{
    struct uop *uop = (struct uop *)predecoder->cache->bottom;
    predecoder->cache->bottom += sizeof *uop;
    *uop = (struct uop){.run = handler, .exec = row_offset(SGPR_EXEC_LO)};
    return uop;
}

struct uop *predecoder_emit_unary(struct predecoder *predecoder, uop_handler *handler, int32_t dst, int32_t source)
{
    struct uop *uop = predecoder_emit(predecoder, handler);
    uop->dst = dst;
    uop->src[0] = source;
    return uop;
}

void predecoder_copy_rows(struct predecoder *predecoder, int32_t to, int32_t from, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        predecoder_emit_unary(predecoder, predecoder->cache->host->on_rows[HELPER_COPY], to + row_offset(i),
                              from + row_offset(i));
}

void *predecoder_allocate(struct predecoder *predecoder, size_t size)
{
    return code_cache_allocate(predecoder->cache, size);
}

int32_t predecoder_temporary(struct predecoder *predecoder, unsigned count)
{
    predecoder->temporaries_used += count;
    predecoder->gave_up |= predecoder->temporaries_used > VECTOR_TEMPORARIES;
    return vgpr_offset(-(int)predecoder->temporaries_used);
}

int32_t predecoder_temporary_rows(struct predecoder *predecoder, unsigned count)
{
    unsigned first = ROW_FIRST_TEMPORARY + predecoder->rows_used;
    predecoder->rows_used += count;
    predecoder->gave_up |= first + count > ROW_FIRST_CONSTANT;
    return row_offset(first);
}

void predecoder_set_row(struct predecoder *predecoder, int32_t row, uint32_t value)
{
    predecoder_emit_unary(predecoder, predecoder->cache->host->set_row, row, 0)->immediate = value;
}

/* Once the constant rows are all taken, a constant costs a micro-op. */
static int32_t constant_rows(struct predecoder *predecoder, const uint32_t *values, unsigned count)
{
    struct code_cache *cache = predecoder->cache;
    for (unsigned i = 0; i + count <= cache->constant_count; i++)
        if (cache->constants[i] == values[0] && cache->constants[i + count - 1] == values[count - 1])
            return row_offset(ROW_FIRST_CONSTANT + i);
    if (cache->constant_count + count <= MAX_CONSTANTS) {
        memcpy(&cache->constants[cache->constant_count], values, count * sizeof *values);
        cache->constant_count += count;
        return row_offset(ROW_FIRST_CONSTANT + cache->constant_count - count);
    }
    int32_t rows = predecoder_temporary_rows(predecoder, count);
    for (unsigned i = 0; i < count; i++)
        predecoder_set_row(predecoder, rows + row_offset(i), values[i]);
    return rows;
}

int32_t predecoder_constant(struct predecoder *predecoder, uint32_t value)
{
    return value ? constant_rows(predecoder, &value, 1) : row_offset(SGPR_NULL);
}

int32_t predecoder_constant_pair(struct predecoder *predecoder, uint64_t value)
{
    return constant_rows(predecoder, (uint32_t[]){(uint32_t)value, (uint32_t)(value >> 32)}, 2);
}

int32_t predecoder_scalar_source(struct predecoder *predecoder, const struct amdgpu_operand *operand, unsigned dword)
{
    if (operand->kind == OPERAND_SGPR)
        return row_offset(dword < operand->count ? operand->index + dword : SGPR_NULL);
    if (operand_is_constant(operand))
        return predecoder_constant(predecoder, dword < 2 ? (uint32_t)(operand_constant(operand) >> 32 * dword) : 0);
    predecoder->gave_up |= operand->kind != OPERAND_SPECIAL || operand->index != SOURCE_SCC;
    return row_offset(dword ? SGPR_NULL : ROW_SCC);
}

int32_t predecoder_scalar_pair(struct predecoder *predecoder, const struct amdgpu_operand *operand)
{
    if (operand_is_constant(operand))
        return predecoder_constant_pair(predecoder, operand_constant(operand));
    predecoder->gave_up |= operand->kind != OPERAND_SGPR || operand->count < 2;
    return row_offset(operand->index);
}

int32_t predecoder_vector_source(struct predecoder *predecoder, const struct amdgpu_operand *operand, unsigned dword)
{
    if (operand->kind == OPERAND_VGPR)
        return operand_offset(operand) + vgpr_offset((int)dword);
    int32_t row = predecoder_scalar_source(predecoder, operand, dword), copy = predecoder_temporary(predecoder, 1);
    predecoder_emit_unary(predecoder, predecoder->cache->host->splat, copy, row);
    return copy;
}

int32_t scalar_destination(const struct amdgpu_operand *operand)
{
    return row_offset(operand->kind == OPERAND_SGPR ? operand->index : ROW_DISCARD);
}

const struct uop *end_block(struct gang *gang, const struct uop *uop)
{
    (void)gang;
    return uop;
}

static const struct uop *run_by_reference(struct gang *gang, const struct uop *uop)
{
    const struct site *site = uop->data;
    for (slot_set rest = gang->active; rest;) {
        struct wave *wave = &gang->waves[take_slot(&rest)];
        wave->pc = site->pc;
        if (!wave_execute(wave, &site->instruction))
            return NULL;
    }
    NEXT(gang, uop);
}

static const struct binding *binding_of_site(const struct site *site)
{
    return binding_of_operation(site->instruction.operations);
}

static bool is_control(const struct binding *binding) { return binding->flags & BINDING_CONTROL; }

/* A whole instruction that is no memory access, or half of a pair. */
static void predecode_operation(struct predecoder *predecoder, const struct site *site)
{
    const struct amdgpu_operation *operation = site->instruction.operations;
    const struct binding *binding = binding_of_site(site);
    if (binding->shape == SHAPE_UNSUPPORTED || (binding->flags & BINDING_SERIAL))
        predecoder->gave_up = true;
    else if (binding->shape == SHAPE_VECTOR)
        lower_vector(predecoder, operation, binding);
    else if (binding->shape == SHAPE_SCALAR)
        lower_scalar(predecoder, operation, binding);
    else if (binding->shape == SHAPE_CALL)
        predecoder->gave_up |=
            !predecoder->cache->host->kernels[binding->table][binding->index].predecode(predecoder, site, 1);
}

static void predecode_pair(struct predecoder *predecoder, const struct site *site)
{
    struct site half = *site;
    half.instruction.count = 1;
    order_pair(predecoder, half.instruction.operations);
    predecode_operation(predecoder, &half);
    half.instruction.operations[0] = half.instruction.operations[1];
    predecode_operation(predecoder, &half);
}

static bool covers_exec(const struct amdgpu_operand *operand)
{
    return operand->kind == OPERAND_SGPR && operand->index <= SGPR_EXEC_LO &&
           operand->index + operand->count > SGPR_EXEC_LO;
}

bool writes_exec(const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct binding *binding = binding_of_operation(operation);
    return covers_exec(&operation->dst) || covers_exec(&operation->sdst) ||
           (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC));
}

/* How many sites a family may look at: up to the first that changes EXEC, MODE or the pc. */
static size_t steady_sites(const struct site *sites, size_t count)
{
    size_t steady = 1;
    for (uint32_t mode = 0; steady < count; steady++, sites++)
        if (writes_exec(&sites->instruction) || change_mode(&mode, &sites->instruction))
            break;
    return steady;
}

/* Returns how many sites it covered, or 0. */
static size_t try_predecode(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    const struct host_interpreter *host = predecoder->cache->host;
    const struct binding *binding = binding_of_site(sites);
    if (change_mode(&predecoder->mode, &sites->instruction)) {
        predecoder_set_row(predecoder, row_offset(ROW_MODE), predecoder->mode);
        return 1;
    }
    const struct interpreter_hooks *hooks = &predecoder->cache->hooks;
    for (size_t i = 0; hooks->needs_reference && i < count; i++)
        count = hooks->needs_reference(sites[i].instruction.operations) ? i : count;
    if (count == 0)
        return 0;
    if (binding->shape == SHAPE_MEMORY)
        return host->predecode_memory(predecoder, sites, count);
    if (binding->shape == SHAPE_CALL && !(binding->flags & BINDING_SERIAL) && sites->instruction.count == 1)
        return host->kernels[binding->table][binding->index].predecode(predecoder, sites, count);
    size_t covered = host->predecode_products(predecoder, sites, count);
    if (covered)
        return covered;
    if (sites->instruction.count == 2)
        predecode_pair(predecoder, sites);
    else
        predecode_operation(predecoder, sites);
    return 1;
}

static size_t predecode_sites(struct predecoder *predecoder, const struct site *sites, size_t count, bool by_reference)
{
    uint8_t *first_uop = predecoder->cache->bottom;
    predecoder->temporaries_used = predecoder->rows_used = 0;
    predecoder->gave_up = false;
    size_t covered = by_reference ? 0 : try_predecode(predecoder, sites, count);
    if (!covered || predecoder->gave_up) {
        if (predecoder->gave_up && binding_of_site(sites)->shape == SHAPE_MEMORY)
            predecoder->memory_notes = NULL; /* they may speak of the micro-ops that are dropped */
        predecoder->cache->bottom = first_uop;
        covered = 1;
        if (is_control(binding_of_site(sites))) {
            predecoder->exit = (struct block_exit){.kind = EXIT_REFERENCE, .pc = sites->pc};
        } else {
            struct site *copy = predecoder_allocate(predecoder, sizeof *copy);
            *copy = *sites;
            predecoder_emit(predecoder, run_by_reference)->data = copy;
        }
    }
    if (writes_exec(&sites[covered - 1].instruction))
        predecoder_emit(predecoder, predecoder->cache->host->note_exec);
    return covered;
}

/* Keeps the site that was decoded after the `count` kept so far, unless it does nothing. Returns the new count.
 * An s_set_vgpr_msb sinks below lanewise sites, whose operands have its bits already, and gives way to the next one. */
static size_t keep_site(struct site *sites, size_t count)
{
    struct site *site = &sites[count];
    const struct binding *binding = binding_of_site(site);
    if (binding->shape == SHAPE_NOTHING)
        return count;
    if (count == 0 || site[-1].instruction.operations[0].opcode != OP_S_SET_VGPR_MSB)
        return count + 1;
    if (site->instruction.operations[0].opcode == OP_S_SET_VGPR_MSB) {
        site[-1] = *site;
        return count;
    }
    if (is_lanewise(binding)) {
        struct site sinking = site[-1];
        site[-1] = *site;
        *site = sinking;
    }
    return count + 1;
}

/* Decodes up to an instruction that passes control, or to where another block starts: waves that split can then meet
 * again there. Returns the number of sites, and leaves the address that follows in `*pc`. */
static size_t decode_block(struct gang *gang, struct block *block, struct site sites[MAX_SITES], uint64_t *pc,
                           bool *owes_fence)
{
    struct code_cache *cache = gang->thread->code;
    uint16_t opcodes[2 * MAX_BLOCK_INSTRUCTIONS];
    uint32_t mode = block->mode;
    size_t count = 0;
    for (bool ended = false; !ended && count < MAX_SITES && block->instruction_count < MAX_BLOCK_INSTRUCTIONS;) {
        struct site *site = &sites[count];
        site->pc = *pc;
        site->loan = (struct loan){0};
        if (gang_fetch(gang, *pc, mode, &site->instruction) != FETCH_OK)
            break;
        const struct amdgpu_operation *operations = site->instruction.operations;
        site->follows_fence = is_fence_due(owes_fence, &site->instruction, HOST_ORDERING);
        *pc += site->instruction.size;
        block->instruction_count++;
        block->poll_count += may_poll(operations);
        for (unsigned i = 0; i < site->instruction.count; i++)
            opcodes[block->opcode_count++] = operations[i].opcode;
        ended = (!change_mode(&mode, &site->instruction) && is_control(binding_of_site(site))) ||
                code_cache_find(cache, *pc, mode, block->vgpr_count) ||
                (cache->hooks.counters && writes_exec(&site->instruction));
        count = cache->hooks.before_instruction ? count + 1 : keep_site(sites, count);
    }
    size_t size = block->opcode_count * sizeof *opcodes;
    block->opcodes = memcpy(code_cache_allocate(cache, size), opcodes, size);
    return count;
}

struct block *predecode_block(struct gang *gang, uint64_t pc)
{
    struct code_cache *cache = gang->thread->code;
    struct predecoder predecoder = {.cache = cache,
                                    .features = gang->features,
                                    .mode = gang->rows[ROW_MODE][__builtin_ctz(gang->active)],
                                    .exit = {.kind = EXIT_FALL}};
    code_cache_make_room(cache, (size_t)(MAX_SITES + 1) * ROOM_PER_SITE);
    struct block *block = code_cache_add(cache, pc, predecoder.mode, gang->dispatch->vgpr_count);
    block->uops = (struct uop *)cache->bottom;

    struct site *sites = cache->sites;
    bool owes_fence = false;
    size_t count = decode_block(gang, block, sites, &pc, &owes_fence);
    const struct interpreter_hooks *hooks = &cache->hooks;
    if (hooks->counters)
        predecoder_emit(&predecoder, cache->host->count_run)->data = block_counters_add(hooks->counters, block->pc, pc);
    if (!hooks->before_instruction) {
        count = forward_moves(gang, sites, split_sites(sites, count), pc, block->mode);
        find_loans(gang, sites, count, pc, block->mode);
    }
    if (block->instruction_count == 0) /* the reference says what is wrong */
        predecoder.exit = (struct block_exit){.kind = EXIT_REFERENCE, .pc = pc};
    for (size_t done = 0, steady_end = 0; done < count;) {
        if (sites[done].follows_fence)
            predecoder_emit(&predecoder, run_fence);
        if (done == steady_end)
            steady_end += hooks->before_instruction ? 1 : steady_sites(&sites[done], count - done);
        bool by_reference =
            hooks->before_instruction &&
            hooks->before_instruction(&predecoder, gang, sites[done].pc, predecoder.mode, &sites[done].instruction);
        done += predecode_sites(&predecoder, &sites[done], steady_end - done, by_reference);
    }
    if (owes_fence)
        predecoder_emit(&predecoder, run_fence);
    predecoder_emit(&predecoder, end_block);

    block->exit = predecoder.exit;
    block->fallen = code_cache_add(cache, pc, predecoder.mode, block->vgpr_count);
    if (block->exit.kind == EXIT_BRANCH)
        block->taken = code_cache_add(cache, block->exit.pc, predecoder.mode, block->vgpr_count);
    code_cache_share_constants(cache, gang);
    return block;
}
