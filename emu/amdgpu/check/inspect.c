/* The look that is taken before each instruction. */
#include "emu/amdgpu/check/access.h"
#include "emu/amdgpu/check/check.h"
#include "emu/amdgpu/check/deferred.h"
#include "emu/amdgpu/check/flow.h"
#include "emu/amdgpu/check/order.h"
#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/surprises.h"
#include "emu/amdgpu/check/waits.h"
#include "emu/support/array.h"
#include "isa/amdgpu/decode.h"

#include <stdlib.h>

/* Sites */

static struct checked_site *allocate_site(struct kernel_check *check)
{
    if (!ARRAY_RESERVE(check->sites, check->site_capacity, check->site_count + 1))
        return NULL;
    struct checked_site *site = calloc(1, sizeof *site);
    if (site) {
        site->number = check->site_count;
        check->sites[check->site_count++] = site;
    }
    return site;
}

/* NULL if there is no memory. A block runs to its end once it is begun, so an instruction that is met here will run. */
static struct checked_site *find_site(const struct gang *gang, uint64_t pc, uint32_t mode,
                                      const struct amdgpu_instruction *instruction)
{
    struct kernel_check *check = gang->shadow->check;
    struct checked_site **bucket = &check->buckets[pc / sizeof(uint32_t) % SITE_BUCKETS], *site = *bucket;
    while (site && (site->pc != pc || site->mode != mode))
        site = site->next_in_bucket;
    if (site)
        return site;
    site = allocate_site(check);
    check->findings->is_out_of_memory |= !site;
    if (!site)
        return NULL;
    site->pc = pc;
    site->mode = mode;
    site->instruction = *instruction;
    site->next_in_bucket = *bucket;
    site_describe(site);
    site->synchronises |= site_looks_atomic(site, gang);
    const char *violation = amdgpu_pair_violation(instruction);
    if (violation)
        report_pair(check, site, violation);
    report_surprises(gang, site);
    return *bucket = site;
}

/* Looking */

static struct doubts doubts_among(const struct gang_shadow *gang, const struct use *use, const struct use *end)
{
    struct doubts all = {0};
    for (; use < end; use++) {
        all.undefined |= gang->doubts[use->reg].undefined;
        all.pending |= gang->doubts[use->reg].pending;
    }
    return all;
}

static void for_each_wave(struct gang_shadow *gang, slot_set slots, const struct checked_site *site,
                          void (*look)(struct wave_shadow *wave, const struct checked_site *site))
{
    while (slots)
        look(&gang->waves[take_slot(&slots)], site);
}

/* Defines the results in those of the waves that write all of them, and gives the others. */
static slot_set define_whole_results(struct gang *gang, slot_set slots, const struct checked_site *site)
{
    const struct use *results = site->uses + site->read_count, *end = site->uses + site->use_count;
    if (site->kind != SITE_VECTOR && site->kind != SITE_SCALAR)
        return slots;
    for (const struct use *result = results; result < end; result++)
        if (result->halves != HALF_BOTH)
            return slots;
    slot_set partial = 0;
    for (slot_set rest = site->kind == SITE_VECTOR ? slots : 0; rest;) {
        unsigned slot = take_slot(&rest);
        partial |= (slot_set)(gang->rows[SGPR_EXEC_LO][slot] != ALL_LANES) << slot;
    }
    for (const struct use *result = results; result < end; result++)
        gang->shadow->doubts[result->reg].undefined &= (uint16_t)~(slots & ~partial);
    return partial;
}

static void look_at_wait(struct gang_shadow *gang, slot_set slots, const struct checked_site *site)
{
    const uint8_t *limits = site->wait_for;
    for (unsigned queue = 0; queue < LOAD_COUNTERS; queue++)
        if (limits[queue] != NO_WAIT)
            waits_retire(gang, queue, slots, limits[queue]);
    if ((limits[COUNTER_STORE] & limits[COUNTER_ASYNC] & limits[COUNTER_TENSOR]) != NO_WAIT)
        for_each_wave(gang, slots, site, order_at_wait);
}

static void look_at_access(struct gang *gang, slot_set slots, struct checked_site *site, struct doubts results)
{
    slot_set left = slots;
    if (site->is_lds_load && !site->synchronises && !(slots & results.undefined) &&
        !may_overhang(site, gang->dispatch->lds_bytes))
        left = defer_reads(gang->shadow, slots, site);
    if (left != slots)
        waits_issue(gang->shadow, COUNTER_DS, slots & ~left, site, gang->rows[SGPR_EXEC_LO]);
    if (left)
        check_access(gang->shadow, left, site);
}

static void look_closely(struct gang *gang, slot_set slots, struct checked_site *site, struct doubts sources,
                         struct doubts results)
{
    struct gang_shadow *shadow = gang->shadow;
    shadow->site = site;
    if (!is_reported(site, FINDING_EARLY_USE))
        for_each_wave(shadow, slots & (sources.pending | results.pending), site, waits_check_uses);
    slot_set doubted = site->kind == SITE_RELATIVE ? slots : slots & sources.undefined;
    if (site->kind >= SITE_CONTROL)
        for_each_wave(shadow, doubted, site, flow_check_sinks);
    if (site->kind == SITE_MEMORY) {
        look_at_access(gang, slots, site, results);
        return;
    }
    slot_set overwritten = slots & results.undefined & ~doubted;
    for_each_wave(shadow, doubted | (overwritten ? define_whole_results(gang, overwritten, site) : 0), site,
                  flow_follow);

    if (site->counters)
        waits_issue(shadow, (enum counter)__builtin_ctz(site->counters), slots, site, gang->rows[SGPR_EXEC_LO]);
    if (site->kind == SITE_WAIT)
        look_at_wait(shadow, slots, site);
    else if (site->kind == SITE_BARRIER)
        for_each_wave(shadow, slots, site, order_at_barrier);
    else if (site->kind == SITE_END)
        for_each_wave(shadow, slots, site, order_at_end);
}

/* Most instructions touch only registers that are beyond doubt in every wave, and then this is all that they cost. */
ALWAYS_INLINE void look(struct gang *gang, slot_set slots, struct checked_site *site)
{
    struct doubts sources = doubts_among(gang->shadow, site->uses, site->uses + site->read_count);
    struct doubts results = doubts_among(gang->shadow, site->uses + site->read_count, site->uses + site->use_count);
    if (slots & (sources.undefined | sources.pending | results.undefined | results.pending) ||
        site->kind >= SITE_RELATIVE || site->counters)
        look_closely(gang, slots, site, sources, results);
}

static const struct uop *look_before(struct gang *gang, const struct uop *uop)
{
    look(gang, gang->active, uop->data);
    NEXT(gang, uop);
}

static bool emit_check(struct predecoder *predecoder, const struct gang *gang, uint64_t pc, uint32_t mode,
                       const struct amdgpu_instruction *instruction)
{
    struct checked_site *checked = find_site(gang, pc, mode, instruction);
    if (checked && (checked->use_count || checked->kind != SITE_CONTROL || checked->counters))
        predecoder_emit(predecoder, look_before)->data = checked;
    return checked && checked->is_overheard;
}

static void check_step(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct checked_site *site = find_site(wave->gang, wave->pc, wave_sgpr(wave, ROW_MODE), instruction);
    if (site)
        look(wave->gang, 1U << wave->slot, site);
}

void check_attach(struct reference_hooks *reference, struct interpreter_hooks *interpreter)
{
    reference->before_step = check_step;
    reference->before_access = check_place;
    interpreter->before_instruction = emit_check;
}
