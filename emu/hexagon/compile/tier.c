#include "emu/hexagon/compile/tier.h"

#include "emu/hexagon/compile/emit.h"
#include "emu/hexagon/compile/linker.h"
#include "emu/hexagon/compile/preludes.h"
#include "emu/hexagon/compile/selection.h"
#include "emu/hexagon/interpreter/interpreter.h"
#include "emu/hexagon/state/control_registers.h"

#include <stdlib.h>
#include <sys/param.h>

_Static_assert(MAX_OVERRUN > MAX_REGION_WEIGHT + HEX_MAX_INSTRUCTIONS, "a region must fit in the overrun");

enum {
    /* A burst samples this many superblocks in a row, and then so many instructions are left alone. */
    BURST = 8,
    USUAL_PAUSE = 1 << 14,
    SHORT_PAUSE = 1 << 9, /* where the run will wait for the compiler anyway */
    /* In interpreted instructions. A shorter run could gain nothing, so it does not even look in the cache. */
    FIRST_LOOK = 1 << 16,
    LEAST_REPEATED = 1 << 17, /* for the first unit that a run waits for */
    CREDIT = 8,               /* times its own cost that hot code may claim of the whole run's */
};

/* A longer time is spent waiting, as for input. */
#define MOST_SECONDS_EACH 50e-9
/* A few times what it takes to predecode one. */
#define SECONDS_TO_EARN_FOR_UOP 600e-9

/* A module's units form a series. Which code each has depends on the run that made it, so the key only finds it: the
 * unit itself says what it was made from. */
struct series_key {
    struct unit_settings settings;
    uint32_t sequence, start; /* the latter where all is compiled */
    uint64_t code_hash;
};

struct tier {
    struct linker linker;
    struct thread *t;
    struct compiler *compiler;
    enum compile_mode mode;
    uint64_t *opcode_counts;

    struct series_key key; /* of the next unit */
    bool has_looked, was_cached, has_given_up;
    struct unit *pending;

    struct profile profile;
    int64_t until_burst;
    unsigned burst_left;
    bool is_jumped_to; /* the thread has come to its `pc` indirectly */
    uint32_t jitter;

    uint64_t interpreted, compiled_when_taken;
    double interpreted_seconds;
    double next_attempt; /* as `spent` measures it */
    struct {
        double time;
        uint64_t interpreted, compiled;
    } last_review;
};

/* The series */

static uint64_t mix(uint64_t hash, uint64_t word) { return (hash ^ word ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15); }

/* Writable code lies among data, which would give each run a series of its own. */
static uint64_t hash_code(const struct space *space)
{
    uint64_t hash = 0;
    for (const struct region *region = space_first(space); region; region = space_first_after(space, region->base)) {
        if (!(region->allowed & ACCESS_EXECUTE))
            continue;
        hash = mix(mix(hash, region->base), region->size);
        for (uint64_t at = 0; !(region->allowed & ACCESS_WRITE) && at < region->size; at += sizeof(uint64_t)) {
            uint64_t word = 0;
            memcpy(&word, region->data + at,
                   LIKELY(at + sizeof word <= region->size) ? sizeof word : region->size - at);
            hash = mix(hash, word);
        }
    }
    return hash;
}

static struct unit_key key_of(const struct tier *tier) { return (struct unit_key){&tier->key, sizeof tier->key}; }

static void end_series(struct tier *tier)
{
    cache_flush(tier->t);
    linker_clear(&tier->linker);
    profile_free(&tier->profile);
    unit_release(tier->pending);
    tier->pending = NULL;
    tier->has_looked = tier->has_given_up = false;
    tier->key.sequence = 0;
    tier->interpreted = tier->compiled_when_taken = tier->linker.compiled_instructions = 0;
    tier->interpreted_seconds = tier->next_attempt = 0;
}

static struct unit *find_next(struct tier *tier)
{
    return compiler_find(tier->compiler, &hexagon_scalar_prelude, key_of(tier))
               ?: compiler_find(tier->compiler, &hexagon_vector_prelude, key_of(tier));
}

/* Takes the pending unit if it is done, and any that follow it in the cache. What has failed once would fail again. */
static void take_units(struct tier *tier)
{
    while (tier->pending && unit_state(tier->pending) != UNIT_PENDING) {
        if (unit_state(tier->pending) == UNIT_READY) {
            const struct unit_exports *exports = unit_exports(tier->pending);
            for (uint32_t i = 0; i < exports->span_count; i++)
                profile_forget(&tier->profile, exports->spans[i]);
            linker_add(&tier->linker, tier->pending);
            hexagon_forget_code(tier->t);
        } else {
            unit_release(tier->pending);
            tier->has_given_up = true;
        }
        tier->has_given_up |= ++tier->key.sequence == MAX_UNITS || tier->mode == COMPILE_FORCED;
        tier->pending = tier->has_given_up ? NULL : find_next(tier);
    }
}

static void look_in_cache(struct tier *tier)
{
    tier->has_looked = true;
    tier->key.code_hash = hash_code(tier->t->machine.space);
    tier->pending = find_next(tier);
    tier->was_cached = tier->pending;
}

/* The code cache may have been flushed, and the guest's code changed, since the last chain. */
static void refresh(struct tier *tier)
{
    cache_refresh(tier->t);
    if (tier->linker.unit_count > 0 && !tier->t->code->gates)
        linker_attach(&tier->linker, tier->t);
}

static void submit(struct tier *tier, struct graph *graph)
{
    graph_link(graph);
    graph_find_regions(graph);
    graph_place_registers(graph);
    char *text = hexagon_emit_unit(graph, tier->key.settings);
    const struct prelude *prelude = graph->uses_vectors ? &hexagon_vector_prelude : &hexagon_scalar_prelude;
    tier->pending = text ? compiler_submit(tier->compiler, prelude, key_of(tier), text) : NULL;
    tier->has_given_up = !tier->pending;
}

/* When to compile */

/* In seconds, unless the run is to wait for the compiler: that goes by instructions, so that it repeats. */
static double spent(const struct tier *tier)
{
    return tier->mode == COMPILE_AUTO ? tier->interpreted_seconds : (double)tier->interpreted;
}

/* Each later unit must be worth more, so that there are few, unless it is much of the run. What an earlier run left
 * out mostly stays out. */
static double least_repeated(const struct tier *tier)
{
    return LEAST_REPEATED << (MIN(tier->key.sequence / 3, 5) + 2 * tier->was_cached);
}

/* In a large program no small part earns its own compilation soon, but once the whole has, each hot part will. */
static bool is_worthwhile(const struct tier *tier, double cost, double compile_seconds)
{
    const double credit = MIN(CREDIT * cost, spent(tier));
    if (tier->mode != COMPILE_AUTO)
        return cost >= least_repeated(tier) ||
               cost >= MAX(LEAST_REPEATED, (spent(tier) + (double)tier->linker.compiled_instructions) / 4);
    /* A new unit flushes the code cache, which in a very large program costs more than a lukewarm one could save. */
    if (cost < SECONDS_TO_EARN_FOR_UOP * (double)tier->t->code->uop_count)
        return false;
    return compiler_is_worthwhile(tier->compiler, &(struct prospect){compile_seconds, credit, .busy_threads = 1});
}

/* Gives the work that was turned down, or 0 if there is no more to try. */
static unsigned try_unit(struct tier *tier, unsigned limit)
{
    /* Code that has cost a small part of what it takes to compile rides along, since it is likely to go on. */
    const double least_seconds = SECONDS_FOR_WORK / (4 * CREDIT), least_repeats = 64;
    const double cost_of_heat = spent(tier) / (double)tier->profile.all_heat;
    const double least_heat = (tier->mode == COMPILE_AUTO ? least_seconds : least_repeats) / cost_of_heat;
    struct graph *graph = graph_create(tier->t);
    if (!graph)
        return 0;
    const double cost = cost_of_heat * (double)select_hot_code(graph, &tier->profile, limit, least_heat);
    unsigned work = graph->work;
    if (work > 0 && is_worthwhile(tier, cost, estimate_compile_seconds(work, graph->uses_vectors))) {
        submit(tier, graph);
        work = 0;
    }
    free(graph);
    return work;
}

/* If the hot code as a whole has not yet earned its compilation, its hottest part may have. Code with no hottest part
 * is left alone: compiled, it overflows the host's instruction cache and branch predictor, which the handlers fit. */
static void consider_hot_code(struct tier *tier)
{
    const double patience = 1.2;
    if (spent(tier) < tier->next_attempt || tier->profile.all_heat == 0 || profile_is_flat(&tier->profile))
        return;
    if (is_worthwhile(tier, spent(tier), estimate_compile_seconds(MIN_UNIT_WORK, false))) {
        refresh(tier);
        unsigned limit = (unsigned)MIN(spent(tier) / SECONDS_FOR_WORK,
                                       tier->mode == COMPILE_AUTO ? MAX_UNIT_WORK / 2 : MAX_UNIT_WORK);
        do {
            const unsigned refused = try_unit(tier, MAX(limit, MIN_UNIT_WORK));
            limit = MIN(refused, limit) / 2;
        } while (tier->mode == COMPILE_AUTO && limit >= MIN_UNIT_WORK);
        if (!tier->pending)
            tier->next_attempt = spent(tier) * patience;
    }
}

static void compile_all_code(struct tier *tier)
{
    refresh(tier);
    struct graph *graph = graph_create(tier->t);
    if (graph)
        select_all_code(graph, tier->t->pc);
    if (graph && graph->node_count > 0)
        submit(tier, graph);
    else
        tier->has_given_up = true;
    free(graph);
}

/* Code that runs only once has no second chance to find its windows filled. */
static void aim_at_data(struct tier *tier)
{
    const struct space *space = tier->t->machine.space;
    refresh(tier);
    for (const struct region *region = space_first(space); region; region = space_first_after(space, region->base))
        if (region->allowed == (ACCESS_READ | ACCESS_WRITE))
            linker_aim_inner_windows(&tier->linker, tier->t, region);
}

/* Compiled code takes about a quarter of the time. */
static void note_time(struct tier *tier)
{
    const double now = seconds_now(), interpreted = (double)(tier->interpreted - tier->last_review.interpreted);
    const double compiled = (double)(tier->linker.compiled_instructions - tier->last_review.compiled);
    if (interpreted > 0)
        tier->interpreted_seconds +=
            interpreted * MIN((now - tier->last_review.time) / (interpreted + compiled / 4), MOST_SECONDS_EACH);
    tier->last_review.time = now;
    tier->last_review.interpreted = tier->interpreted;
    tier->last_review.compiled = tier->linker.compiled_instructions;
}

bool tier_review(struct tier *tier, struct limits *limits, hexwave_error *error)
{
    note_time(tier);
    if (!tier->has_looked && (tier->mode != COMPILE_AUTO || tier->interpreted >= FIRST_LOOK))
        look_in_cache(tier);
    take_units(tier);
    if (tier->has_looked && !tier->pending && !tier->has_given_up)
        (tier->mode == COMPILE_FORCED ? compile_all_code : consider_hot_code)(tier);
    if (tier->pending && tier->mode != COMPILE_AUTO) {
        if (!unit_await(tier->pending, limits, error))
            return false;
        take_units(tier);
    }
    if (tier->mode == COMPILE_FORCED)
        aim_at_data(tier);
    return true;
}

/* Running */

static void take_sample(struct tier *tier)
{
    struct thread *t = tier->t;
    struct sample sample = {t->pc, .is_jumped_to = tier->is_jumped_to, .runs = 1};
    sample.loops_started = (t->c[CONTROL_SA0] == t->pc) | (t->c[CONTROL_SA1] == t->pc) << 1;
    const uint64_t start = instructions_executed(t);
    grant_instructions(t, 1);
    hexagon_run_chain(t);
    sample.heat = sample.extent = (uint16_t)(instructions_executed(t) - start);
    profile_add(&tier->profile, sample);
    if (--tier->burst_left > 0)
        return;
    profile_end_burst(&tier->profile);
    tier->until_burst = tier->mode == COMPILE_AUTO ? USUAL_PAUSE : SHORT_PAUSE << MIN(tier->key.sequence, 2);
}

/* A chain's length varies, so that the bursts do not keep in step with a loop. */
static void run_until_burst(struct tier *tier)
{
    struct thread *t = tier->t;
    tier->jitter = tier->jitter * 1664525 + 1013904223;
    if (t->budget > SHORT_PAUSE)
        grant_instructions(t, (uint32_t)t->budget - (tier->jitter >> 24));
    hexagon_run_chain(t);
}

/* A run that ends well before anything could be worth compiling is spared them. */
static bool wants_samples(const struct tier *tier)
{
    const bool is_long = tier->mode != COMPILE_AUTO || tier->interpreted_seconds > estimate_compile_seconds(0, false);
    return tier->has_looked && !tier->has_given_up && is_long;
}

void tier_run_chain(struct tier *tier, uint32_t left)
{
    struct thread *t = tier->t;
    refresh(tier);
    tier->linker.slice_end = instructions_executed(t) + left;
    const uint64_t start = instructions_executed(t) - tier->linker.compiled_instructions;
    const bool is_due = tier->until_burst <= 0 && wants_samples(tier);
    if (is_due && tier->burst_left == 0)
        tier->burst_left = BURST;
    tier->linker.stops_at_interpreter = is_due;
    t->code->has_jumped_indirectly = false;
    const bool samples = is_due && !linker_has_entry(&tier->linker, t->pc);
    (samples ? take_sample : run_until_burst)(tier);
    tier->is_jumped_to = t->code->has_jumped_indirectly;

    const uint64_t interpreted = instructions_executed(t) - tier->linker.compiled_instructions - start;
    tier->interpreted += interpreted;
    tier->until_burst -= (int64_t)interpreted;
}

uint64_t tier_take_compiled_instructions(struct tier *tier)
{
    const uint64_t count = tier->linker.compiled_instructions - tier->compiled_when_taken;
    tier->compiled_when_taken += count;
    return count;
}

static bool continues_series(const struct tier *tier, const struct unit_settings *settings)
{
    if (memcmp(settings, &tier->key.settings, sizeof *settings) != 0)
        return false;
    return tier->mode != COMPILE_FORCED ||
           (tier->key.start == tier->t->pc && tier->key.code_hash == hash_code(tier->t->machine.space));
}

struct tier *tier_begin_run(struct thread *t, struct compiler *compiler, uint64_t *opcode_counts)
{
    struct code_cache *cache = t->code;
    if (!compiler) {
        cache->is_stale |= cache->gates != NULL;
        return NULL;
    }
    struct tier *tier = cache->tier = cache->tier ?: calloc(1, sizeof *tier);
    if (!tier)
        return NULL;
    const struct unit_settings settings = {t->machine.target->version, t->machine.host, t->machine.vector_bytes,
                                           t->machine.allow_misaligned, opcode_counts != NULL};
    if (tier->t && !continues_series(tier, &settings))
        end_series(tier);
    tier->t = t;
    tier->compiler = compiler;
    tier->mode = compiler_mode(compiler);
    tier->opcode_counts = opcode_counts;
    tier->key.settings = settings;
    tier->key.start = tier->mode == COMPILE_FORCED ? t->pc : 0;
    tier->last_review = (__typeof__(tier->last_review)){0, tier->interpreted, tier->linker.compiled_instructions};
    return tier;
}

void tier_end_run(struct tier *tier)
{
    note_time(tier);
    if (tier->opcode_counts)
        linker_collect_counts(&tier->linker, tier->opcode_counts);
}

void tier_destroy(struct tier *tier)
{
    if (!tier)
        return;
    linker_clear(&tier->linker);
    profile_free(&tier->profile);
    unit_release(tier->pending);
    free(tier);
}
