#include "emu/amdgpu/compile/tier.h"

#include "emu/amdgpu/compile/draft.h"
#include "emu/amdgpu/compile/install.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/support/array.h"
#include "isa/amdgpu/decode.h"
#include "semantics/host/built.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Each unit of a function adds what has turned hot since, and replaces segments that miss. */
    MAX_UNITS = 12,
    MAX_FUNCTIONS = 1 << 12,
    MAX_FUNCTION_BYTES = 4 << 20,
    /* In instructions. A run that ends before the first review pays nothing. */
    FIRST_INTERVAL = 1 << 14,
    LONGEST_INTERVAL = 1 << 18,
    INTERVAL_PER_BLOCK = 1 << 8,
    LEAST_HEAT = 1 << 14,
};

/* Of the interpreter, on the quick side. */
#define SECONDS_PER_INSTRUCTION 1.5e-9

/* A unit's key is this, and then the function's bytes. */
struct key_head {
    struct amdgpu_features features;
    uint32_t code_key, size;
    uint16_t keeps_registers, unit_number;
};

struct function {
    size_t number;
    uint64_t start; /* 0 once its code may have changed */
    struct key_head *key;
    size_t key_size;

    struct unit *units[MAX_UNITS]; /* only the last may be pending, or have failed */
    unsigned unit_count;
    uint64_t heat, least_heat; /* instructions interpreted since its last unit; and what makes it worth a look */

    const struct host_thread *sampler; /* that will make the next draft */

    /* Of the review in hand. */
    uint64_t new_heat, hot_instructions;
    struct function *next_reviewed;
    bool is_reviewed;
};

struct amdgpu_tier {
    struct compiler *compiler;
    const struct host_back_end *host;
    pthread_mutex_t lock;
    struct function **functions;
    size_t count, capacity;
    struct function unknown; /* stands for code that is not compiled */
};

#define DECLARE_BACK_END(host) extern const struct host_back_end amdgpu_back_end_##host;
BUILT_HOSTS(DECLARE_BACK_END)

#define LIST_BACK_END(host) [HOST_##host] = &amdgpu_back_end_##host,
static const struct host_back_end *const back_ends[HOST_COUNT] = {[HOST_scalar] = NULL, BUILT_HOSTS(LIST_BACK_END)};

struct amdgpu_tier *amdgpu_tier_create(struct compiler *compiler, enum host host)
{
    struct amdgpu_tier *tier = malloc(sizeof *tier);
    if (tier)
        *tier = (struct amdgpu_tier){compiler, back_ends[host], PTHREAD_MUTEX_INITIALIZER};
    return tier;
}

void amdgpu_tier_destroy(struct amdgpu_tier *tier)
{
    if (!tier)
        return;
    for (size_t i = 0; i < tier->count; i++) {
        for (unsigned number = 0; number < tier->functions[i]->unit_count; number++)
            unit_release(tier->functions[i]->units[number]);
        free(tier->functions[i]->key);
        free(tier->functions[i]);
    }
    free((void *)tier->functions);
    free(tier);
}

void amdgpu_tier_forget_code(struct amdgpu_tier *tier)
{
    for (size_t i = 0; tier && i < tier->count; i++)
        tier->functions[i]->start = 0;
}

void amdgpu_tier_view_free(struct tier_view *view) { free(view->installed); }

static bool is_forced(const struct amdgpu_tier *tier) { return compiler_mode(tier->compiler) == COMPILE_FORCED; }

/* Functions */

static struct unit_key next_key(struct function *function)
{
    function->key->unit_number = (uint16_t)function->unit_count;
    return (struct unit_key){function->key, function->key_size};
}

static bool has_state(const struct function *function, enum unit_state state)
{
    return function->unit_count && unit_state(function->units[function->unit_count - 1]) == state;
}

static void find_units(const struct amdgpu_tier *tier, struct function *function)
{
    while (function->unit_count < MAX_UNITS && (!function->unit_count || has_state(function, UNIT_READY))) {
        struct unit *unit = compiler_find(tier->compiler, &tier->host->prelude, next_key(function));
        if (!unit)
            return;
        function->units[function->unit_count++] = unit;
    }
}

/* The symbol that holds `pc`, or without one all the code there. It has no key if that cannot be compiled. */
static struct function describe_function(const struct gang *gang, uint64_t pc)
{
    const struct region *region = space_find(gang->space, pc);
    const struct symbol *symbol = symbols_at(&gang->dispatch->module->symbols, pc);
    if (!region || !(region->allowed & ACCESS_EXECUTE))
        return (struct function){0};
    const bool has_extent = symbol && symbol->size && region_holds(region, symbol->address, symbol->size);
    const uint64_t start = has_extent ? symbol->address : region->base, size = has_extent ? symbol->size : region->size;
    /* What follows an instruction can decide what it is. */
    const uint64_t read = MIN(size + AMDGPU_MAX_INSTRUCTION_SIZE, region->base + region->size - start);
    struct key_head *key =
        size <= MAX_FUNCTION_BYTES && start % sizeof(uint32_t) == 0 ? calloc(1, sizeof *key + read) : NULL;
    if (!key)
        return (struct function){0};
    memcpy(&key->features, gang->features, sizeof key->features);
    key->code_key = dispatch_code_key(gang->dispatch);
    key->size = (uint32_t)size;
    key->keeps_registers = gang->dispatch->keeps_registers;
    memcpy(key + 1, region->data + (start - region->base), read);
    return (struct function){.start = start, .key = key, .key_size = sizeof *key + read, .least_heat = LEAST_HEAT};
}

/* One whose code was forgotten, and is here again. */
static struct function *find_forgotten(const struct amdgpu_tier *tier, struct function *wanted)
{
    for (size_t i = 0; i < tier->count; i++) {
        struct function *function = tier->functions[i];
        wanted->key->unit_number = function->key->unit_number;
        if (!function->start && function->key_size == wanted->key_size &&
            memcmp(function->key, wanted->key, wanted->key_size) == 0)
            return function;
    }
    return NULL;
}

static struct function *function_at(struct amdgpu_tier *tier, const struct gang *gang, uint64_t pc)
{
    for (size_t i = tier->count; i--;) {
        struct function *function = tier->functions[i];
        if (function->start && pc - function->start < function->key->size &&
            function->key->code_key == dispatch_code_key(gang->dispatch))
            return function;
    }
    struct function wanted = describe_function(gang, pc);
    if (!wanted.key)
        return &tier->unknown;
    struct function *function = find_forgotten(tier, &wanted);
    if (function) {
        function->start = wanted.start;
        free(wanted.key);
        return function;
    }
    function = tier->count < MAX_FUNCTIONS ? malloc(sizeof *function) : NULL;
    if (!function || !ARRAY_APPEND(tier->functions, tier->count, tier->capacity, function)) {
        free(function);
        free(wanted.key);
        return &tier->unknown;
    }
    *function = wanted;
    function->number = tier->count - 1;
    find_units(tier, function);
    return function;
}

/* Reviews */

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
            block->function = function_at(tier, gang, block->pc);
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
    for (struct block *block = gang->thread->code->newest; block; block = block->older)
        if (block->function == function && block->uops) {
            block->withheld_uops = block->uops;
            block->uops = NULL;
        }
}

static void consider(const struct amdgpu_tier *tier, struct function *function, const struct gang *gang,
                     const struct outlook *outlook, double share)
{
    const bool takes_all = is_forced(tier) && !function->unit_count;
    if (function->unit_count == MAX_UNITS || has_state(function, UNIT_PENDING) || has_state(function, UNIT_FAILED) ||
        (function->heat < function->least_heat && !(takes_all && function->least_heat == LEAST_HEAT)))
        return;
    /* A long function is mostly run once, so only a draft tells how much of it is hot. */
    enum { USUAL_HOT_INSTRUCTIONS = 256 };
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
        unit = compiler_submit(tier->compiler, &tier->host->prelude, next_key(function), draft.text);
    else
        free(draft.text);
    if (unit)
        function->units[function->unit_count++] = unit;
    function->least_heat =
        unit ? (uint64_t)LEAST_HEAT << function->unit_count : MAX(function->heat, LEAST_HEAT) * (draft.text ? 2 : 8);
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
        if (has_state(function, UNIT_PENDING)) {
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
