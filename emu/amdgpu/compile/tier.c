#include "emu/amdgpu/compile/tier.h"

#include "emu/amdgpu/compile/draft.h"
#include "emu/amdgpu/compile/functions.h"
#include "emu/amdgpu/compile/install.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/support/array.h"
#include "semantics/host/built.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* In instructions. A run that ends before the first review pays nothing. */
    FIRST_INTERVAL = 1 << 14,
    LONGEST_INTERVAL = 1 << 18,
    INTERVAL_PER_BLOCK = 1 << 8,
    LEAST_HEAT = 1 << 14,
    LEAST_REMAINING_HEAT = 1 << 19, /* interpreting that takes as long as a draft, which may well find nothing */
    MOST_SAMPLES = 512,
};

/* Of the interpreter, on the quick side. */
#define SECONDS_PER_INSTRUCTION 1.5e-9

struct amdgpu_tier {
    struct compiler *compiler;
    const struct host_back_end *host;
    pthread_mutex_t lock;
    struct functions functions;
};

#define DECLARE_BACK_END(host) extern const struct host_back_end amdgpu_back_end_##host;
BUILT_HOSTS(DECLARE_BACK_END)

#define LIST_BACK_END(host) [HOST_##host] = &amdgpu_back_end_##host,
static const struct host_back_end *const back_ends[HOST_COUNT] = {[HOST_scalar] = NULL, BUILT_HOSTS(LIST_BACK_END)};

struct amdgpu_tier *amdgpu_tier_create(struct compiler *compiler, enum host host)
{
    struct amdgpu_tier *tier = malloc(sizeof *tier);
    if (tier)
        *tier = (struct amdgpu_tier){
            compiler, back_ends[host], PTHREAD_MUTEX_INITIALIZER, {compiler, &back_ends[host]->prelude}};
    return tier;
}

void amdgpu_tier_destroy(struct amdgpu_tier *tier)
{
    if (tier)
        functions_free(&tier->functions);
    free(tier);
}

void amdgpu_tier_forget_code(struct amdgpu_tier *tier)
{
    if (tier)
        functions_forget_code(&tier->functions);
}

void amdgpu_tier_view_free(struct tier_view *view) { free(view->installed); }

static bool is_forced(const struct amdgpu_tier *tier) { return compiler_mode(tier->compiler) == COMPILE_FORCED; }

bool amdgpu_tier_is_due(const struct amdgpu_tier *tier, struct tier_view *view, const struct gang *gang)
{
    if (view->epoch != gang->thread->code->epoch) {
        view->epoch = gang->thread->code->epoch;
        gang->thread->code->samples_all = is_forced(tier);
        view->unreviewed = 0;
        view->interval = is_forced(tier) ? 0 : FIRST_INTERVAL;
        if (view->installed)
            memset(view->installed, 0, view->capacity);
    }
    return view->unreviewed >= view->interval;
}

/* Returns the functions that have run since the last review. */
static struct function *gather_heat(struct amdgpu_tier *tier, struct tier_view *view, const struct gang *gang)
{
    const uint32_t key = dispatch_code_key(gang->dispatch);
    struct function *reviewed = NULL;
    uint64_t block_count = 0;
    for (struct block *block = gang->thread->code->newest; block; block = block->older, block_count++) {
        const uint64_t runs = block->runs - block->reviewed_runs;
        if (block->key != key || block->segment || (!runs && !is_forced(tier)))
            continue;
        block->reviewed_runs = block->runs;
        if (!block->function)
            block->function = function_at(&tier->functions, gang, block->pc);
        struct function *function = block->function;
        if (!function->is_reviewed && function->key) {
            function->new_heat = function->hot_instructions = 0;
            function->is_reviewed = true;
            function->next_reviewed = reviewed;
            reviewed = function;
        }
        function->new_heat += runs * block->instruction_count;
        function->hot_instructions += block->instruction_count;
    }
    view->interval =
        MAX(MIN(2 * view->interval, LONGEST_INTERVAL), is_forced(tier) ? 0 : block_count * INTERVAL_PER_BLOCK);
    return reviewed;
}

/* Each block gives one when it next runs, so the draft waits for this thread's next review. */
static void ask_for_samples(struct function *function, const struct gang *gang)
{
    function->sampler = gang->thread;
    function->least_heat = function->heat;
    unsigned left = MOST_SAMPLES;
    for (struct block *block = gang->thread->code->newest; block && left; block = block->older)
        if (block->function == function && block->uops && block->runs > GANG_SLOTS) {
            left--;
            block->withheld_uops = block->uops;
            block->uops = NULL;
        }
}

static uint64_t heat_for_a_unit(const struct function *function, double share)
{
    const uint64_t heat = MAX(function->least_heat, (uint64_t)LEAST_HEAT << function->unit_count);
    const bool is_mostly_compiled = function->unit_count && share < 0.125;
    return is_mostly_compiled ? MAX(heat, LEAST_REMAINING_HEAT) : heat;
}

static void consider(const struct amdgpu_tier *tier, struct function *function, const struct gang *gang,
                     const struct outlook *outlook, double share)
{
    const bool takes_all = is_forced(tier) && !function->unit_count && !function->least_heat;
    if (function->unit_count == MAX_UNITS || last_unit_is(function, UNIT_PENDING) ||
        last_unit_is(function, UNIT_FAILED) || (!takes_all && function->heat < heat_for_a_unit(function, share)))
        return;
    enum { USUAL_HOT_INSTRUCTIONS = 256 }; /* only a draft tells how much of a long function is hot */
    struct prospect prospect = {seconds_to_compile(MIN(function->hot_instructions, USUAL_HOT_INSTRUCTIONS)),
                                (double)function->heat * SECONDS_PER_INSTRUCTION,
                                outlook->coming_instructions * share * SECONDS_PER_INSTRUCTION, outlook->threads};
    if (!compiler_is_worthwhile(tier->compiler, &prospect))
        return;
    if (!takes_all && function->sampler != gang->thread) {
        if (!function->sampler || function->heat > 4 * function->least_heat)
            ask_for_samples(function, gang);
        return;
    }
    function->sampler = NULL;
    const struct draft draft =
        draft_unit(&(struct draft_request){gang, tier->host, function->start, function->key->size, takes_all});
    prospect.compile_seconds = draft.compile_seconds;
    prospect.spent_seconds *= draft.share;
    prospect.coming_seconds *= draft.share;
    const bool is_enough = takes_all || draft.share * (double)function->heat >= LEAST_HEAT / 2.0;
    struct unit *unit = NULL;
    if (draft.text && is_enough && compiler_is_worthwhile(tier->compiler, &prospect))
        unit = compiler_submit(tier->compiler, &tier->host->prelude, next_unit_key(function), draft.text);
    else
        free(draft.text);
    if (unit)
        function->units[function->unit_count++] = unit;
    function->least_heat = unit ? 0 : MAX(function->heat, LEAST_HEAT) * (draft.text ? 2 : 8);
}

static void install_ready(struct tier_view *view, struct function *function, const struct gang *gang)
{
    const size_t known = view->capacity;
    if (!ARRAY_RESERVE(view->installed, view->capacity, function->number + 1))
        return;
    memset(view->installed + known, 0, view->capacity - known);
    for (uint8_t *next = &view->installed[function->number];
         *next < function->unit_count && unit_state(function->units[*next]) == UNIT_READY; ++*next) {
        if (view->epoch != gang->thread->code->epoch ||
            !install_segments(gang, unit_exports(function->units[*next]), function->start, function->key->size))
            return;
        function->heat = function->new_heat = 0;
    }
}

bool amdgpu_tier_review(struct amdgpu_tier *tier, struct tier_view *view, const struct gang *gang,
                        const struct outlook *outlook)
{
    struct host_thread *thread = gang->thread;
    struct function *awaited = NULL;
    struct unit *pending = NULL;
    pthread_mutex_lock(&tier->lock);
    if (is_forced(tier) && gang->live) {
        const struct wave *wave = &gang->waves[__builtin_ctz(gang->live)];
        code_cache_make_room(thread->code, sizeof(struct block) * 2);
        code_cache_add(thread->code, wave->pc, wave_sgpr(wave, ROW_MODE), dispatch_code_key(gang->dispatch));
    }
    for (struct function *function = gather_heat(tier, view, gang); function; function = function->next_reviewed) {
        function->is_reviewed = false;
        install_ready(view, function, gang);
        function->heat += function->new_heat;
        if (!outlook->only_finds && (function->new_heat || !function->unit_count))
            consider(tier, function, gang, outlook,
                     MIN((double)function->new_heat / (double)(view->unreviewed + 1), 1));
        install_ready(view, function, gang);
        if (last_unit_is(function, UNIT_PENDING)) {
            awaited = function;
            pending = function->units[function->unit_count - 1];
        }
    }
    pthread_mutex_unlock(&tier->lock);
    view->unreviewed = 0;
    if (!pending)
        return true;
    if (!unit_await(pending, outlook->limits, &thread->error))
        return false;
    pthread_mutex_lock(&tier->lock);
    install_ready(view, awaited, gang);
    pthread_mutex_unlock(&tier->lock);
    return true;
}
