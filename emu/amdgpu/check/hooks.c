/* What is checked before each instruction, under the reference and the interpreter alike. */
#include "emu/amdgpu/check/access.h"
#include "emu/amdgpu/check/check.h"
#include "emu/amdgpu/check/deferred_reads.h"
#include "emu/amdgpu/check/happens_before.h"
#include "emu/amdgpu/check/idioms.h"
#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/surprises.h"
#include "emu/amdgpu/check/undefined.h"
#include "emu/amdgpu/check/waits.h"
#include "emu/support/array.h"
#include "isa/amdgpu/decode.h"

#include <stdlib.h>

static struct checked_insn *allocate_insn(struct kernel_check *check)
{
    if (!ARRAY_RESERVE(check->insns, check->insn_capacity, check->insn_count + 1))
        return NULL;
    struct checked_insn *insn = calloc(1, sizeof *insn);
    if (insn) {
        insn->number = check->insn_count;
        check->insns[check->insn_count++] = insn;
    }
    return insn;
}

/* NULL if there is no memory. A block runs to its end once it is begun, so an instruction that is met here will run. */
static struct checked_insn *find_insn(const struct gang *gang, uint64_t pc, uint32_t mode,
                                      const struct amdgpu_instruction *decoded)
{
    struct kernel_check *check = gang->shadow->check;
    struct checked_insn **bucket = &check->buckets[pc / sizeof(uint32_t) % INSN_BUCKETS], *insn = *bucket;
    while (insn && (insn->pc != pc || insn->mode != mode))
        insn = insn->next_in_bucket;
    if (insn)
        return insn;
    insn = allocate_insn(check);
    check->findings->is_out_of_memory |= !insn;
    if (!insn)
        return NULL;
    insn->pc = pc;
    insn->mode = mode;
    insn->decoded = *decoded;
    insn->next_in_bucket = *bucket;
    describe_insn(insn);
    insn->synchronises |= looks_atomic(insn, gang);
    check->has_transfers |= insn->is_transfer;
    const char *violation = amdgpu_pair_violation(decoded);
    if (violation)
        report_pair(check, insn, violation);
    report_surprises(gang, insn);
    return *bucket = insn;
}

static struct register_summary summary_of(const struct gang_shadow *gang, const struct use *use, const struct use *end)
{
    struct register_summary all = {0};
    for (; use < end; use++) {
        all.undefined |= gang->summaries[use->reg].undefined;
        all.pending |= gang->summaries[use->reg].pending;
    }
    return all;
}

static void for_each_slot(struct gang_shadow *gang, slot_set slots, const struct checked_insn *insn,
                          void (*check)(struct wave_shadow *wave, const struct checked_insn *insn))
{
    while (slots)
        check(&gang->waves[take_lowest(&slots)], insn);
}

/* Gives `check` the lower half of each wave. */
static void for_each_wave(const struct gang *gang, slot_set slots, const struct checked_insn *insn,
                          void (*check)(struct wave_shadow *wave, const struct checked_insn *insn))
{
    for_each_slot(gang->shadow, lower_slots(gang, slots), insn, check);
}

static slot_set with_twins(const struct gang *gang, slot_set slots)
{
    return slots | (slots << 1 & gang->upper_slots) | (slots & gang->upper_slots) >> 1;
}

/* Defines the results in those of the waves that write all of them, and gives the others. */
static slot_set define_whole_results(struct gang *gang, slot_set slots, const struct checked_insn *insn)
{
    const struct use *results = insn->uses + insn->read_count, *end = insn->uses + insn->use_count;
    if ((insn->kind != KIND_VECTOR && insn->kind != KIND_SCALAR) || insn->keeps_bits)
        return slots;
    for (const struct use *result = results; result < end; result++)
        if (result->halves != HALF_BOTH)
            return slots;
    slot_set partial = 0;
    for (slot_set rest = insn->kind == KIND_VECTOR ? slots : 0; rest;) {
        unsigned slot = take_lowest(&rest);
        partial |= (slot_set)(gang->rows[ROW_SLOT_EXEC][slot] != ALL_LANES) << slot;
    }
    partial = with_twins(gang, partial);
    for (const struct use *result = results; result < end; result++)
        gang->shadow->summaries[result->reg].undefined &= (uint16_t)~(slots & ~partial);
    return partial;
}

static void check_wait(const struct gang *gang, slot_set slots, const struct checked_insn *insn)
{
    const uint8_t *limits = insn->wait_for;
    for (unsigned counter = 0; counter < LOAD_COUNTERS; counter++)
        if (limits[counter] != NO_WAIT)
            waits_retire(gang->shadow, counter, slots, limits[counter]);
    if (limits[COUNTER_STORE] != NO_WAIT || gang->shadow->check->has_transfers)
        for_each_wave(gang, slots, insn, order_at_wait);
}

static void check_memory(struct gang *gang, slot_set slots, struct checked_insn *insn, struct register_summary results)
{
    slot_set left = slots;
    if (insn->is_lds_load && !insn->synchronises && !(slots & results.undefined) &&
        !may_overhang(insn, gang->dispatch->lds_bytes))
        left = defer_reads(gang->shadow, lower_slots(gang, slots), insn);
    if (left != slots)
        waits_issue(gang->shadow, COUNTER_DS, slots & ~left, insn, gang->rows[ROW_SLOT_EXEC]);
    if (left)
        check_access(gang->shadow, left, insn);
}

static void check_slowly(struct gang *gang, slot_set slots, struct checked_insn *insn, struct register_summary sources,
                         struct register_summary results)
{
    struct gang_shadow *shadow = gang->shadow;
    shadow->insn = insn;
    if (!is_reported(insn, FINDING_EARLY_USE))
        for_each_slot(shadow, slots & (sources.pending | results.pending), insn, waits_check_uses);
    slot_set tainted = insn->kind == KIND_RELATIVE ? slots : with_twins(gang, slots & sources.undefined);
    if (insn->kind >= KIND_CONTROL)
        for_each_slot(shadow, tainted, insn, check_undefined_sinks);
    if (insn->kind == KIND_MEMORY) {
        check_memory(gang, slots, insn, results);
        return;
    }
    slot_set overwritten = with_twins(gang, slots & results.undefined) & ~tainted;
    for_each_wave(gang, tainted | (overwritten ? define_whole_results(gang, overwritten, insn) : 0), insn,
                  propagate_undefined);

    if (insn->counters)
        waits_issue(shadow, (enum counter)__builtin_ctz(insn->counters), slots, insn, gang->rows[ROW_SLOT_EXEC]);
    if (insn->kind == KIND_WAIT)
        check_wait(gang, slots, insn);
    else if (insn->kind == KIND_BARRIER)
        for_each_wave(gang, slots, insn, order_at_barrier);
    else if (insn->kind == KIND_END)
        for_each_wave(gang, slots, insn, order_at_end);
}

/* Most instructions use only registers that are defined and loaded in every wave, and then cost no more than this. */
ALWAYS_INLINE void check_insn(struct gang *gang, slot_set slots, struct checked_insn *insn)
{
    struct register_summary sources = summary_of(gang->shadow, insn->uses, insn->uses + insn->read_count);
    struct register_summary results =
        summary_of(gang->shadow, insn->uses + insn->read_count, insn->uses + insn->use_count);
    if (slots & (sources.undefined | sources.pending | results.undefined | results.pending) ||
        insn->kind >= KIND_RELATIVE || insn->counters)
        check_slowly(gang, slots, insn, sources, results);
}

static const struct uop *run_check(struct gang *gang, const struct uop *uop)
{
    check_insn(gang, gang->active, uop->data);
    NEXT(gang, uop);
}

static struct probe probe_of(const struct gang *gang, uint64_t pc, uint32_t mode,
                             const struct amdgpu_instruction *decoded)
{
    struct checked_insn *insn = find_insn(gang, pc, mode, decoded);
    const bool is_checked = insn && (insn->use_count || insn->kind != KIND_CONTROL || insn->counters);
    return (struct probe){is_checked ? run_check : NULL, insn, insn && insn->needs_reference};
}

static void check_step(struct wave *wave, const struct amdgpu_instruction *decoded)
{
    struct checked_insn *insn = find_insn(wave->gang, wave->pc, wave_sgpr(wave, ROW_MODE), decoded);
    for (unsigned half = 0; half < halves_of(decoded->features); half++) /* only the interpreter keeps this row */
        wave->gang->rows[ROW_SLOT_EXEC][wave->slot + half] = wave_exec(wave + half);
    if (insn)
        check_insn(wave->gang, wave_slots(wave), insn);
}

void check_attach(struct reference_hooks *reference, struct interpreter_hooks *interpreter)
{
    reference->before_step = check_step;
    reference->before_access = check_place;
    interpreter->before_instruction = probe_of;
}
