#include "emu/amdgpu/check/waits.h"

#include "emu/amdgpu/check/report.h"

static void mark_pending(struct gang_shadow *gang, const struct checked_insn *insn, slot_set slots)
{
    for (unsigned i = insn->read_count; i < insn->use_count; i++) {
        uint16_t *pending = &gang->summaries[insn->uses[i].reg].pending;
        gang->loads_overlap |= (*pending & slots) != 0;
        *pending |= (uint16_t)slots;
    }
}

static void clear_pending(struct gang_shadow *gang, const struct checked_insn *insn, slot_set slots)
{
    for (unsigned i = insn->read_count; i < insn->use_count; i++)
        gang->summaries[insn->uses[i].reg].pending &= (uint16_t)~slots;
}

/* After the end of a load that shared a register with another. */
static void mark_afresh(struct gang_shadow *gang)
{
    const struct load_queue *end = gang->queues + LOAD_COUNTERS;
    for (const struct load_queue *queue = gang->queues; queue < end; queue++)
        for (unsigned i = 0; i < queue->count; i++)
            clear_pending(gang, queue->entries[i].insn, queue->entries[i].slots);
    gang->loads_overlap = false;
    for (const struct load_queue *queue = gang->queues; queue < end; queue++)
        for (unsigned i = 0; i < queue->count; i++)
            mark_pending(gang, queue->entries[i].insn, queue->entries[i].slots);
}

/* Goes through the entries below `end`, from the newest. Where the waves have issued different ones, they part ways. */
static void retire_older(struct gang_shadow *gang, struct load_queue *queue, unsigned end, slot_set slots,
                         unsigned limit)
{
    while (end-- > 0) {
        struct outstanding *entry = &queue->entries[end];
        slot_set among = entry->slots & slots;
        if (!among)
            continue;
        if (limit == 0) {
            entry->slots &= ~among;
            clear_pending(gang, entry->insn, among);
            continue;
        }
        if (among != slots)
            retire_older(gang, queue, end, slots & ~among, limit);
        slots = among;
        limit--;
    }
}

static void retire(struct gang_shadow *gang, struct load_queue *queue, slot_set slots, unsigned limit)
{
    retire_older(gang, queue, queue->count, slots, limit);
    unsigned kept = 0;
    for (unsigned i = 0; i < queue->count; i++)
        if (queue->entries[i].slots)
            queue->entries[kept++] = queue->entries[i];
    queue->count = kept;
    if (gang->loads_overlap)
        mark_afresh(gang);
}

void waits_retire(struct gang_shadow *gang, enum counter counter, slot_set slots, unsigned limit)
{
    if (limit < gang->queues[counter].count && (counter != COUNTER_KM || limit == 0))
        retire(gang, &gang->queues[counter], slots, limit);
}

/* A wave whose counter is full stalls until its oldest operation returns. */
void waits_issue(struct gang_shadow *gang, enum counter counter, slot_set slots, const struct checked_insn *insn,
                 const lane_set lanes[GANG_SLOTS])
{
    struct load_queue *loads = &gang->queues[counter];
    if (loads->count == ARRAY_LEN(loads->entries))
        retire(gang, loads, (slot_set)low_bits(GANG_SLOTS), MAX_OUTSTANDING);
    struct outstanding *entry = &loads->entries[loads->count++];
    entry->insn = insn;
    entry->slots = slots;
    memcpy(entry->lanes, lanes, sizeof entry->lanes);
    mark_pending(gang, insn, slots);
}

static bool loads_into(const struct checked_insn *load, struct use use)
{
    for (unsigned i = load->read_count; i < load->use_count; i++)
        if (load->uses[i].reg == use.reg && load->uses[i].halves & use.halves)
            return true;
    return false;
}

/* NULL if no load in the queue is still to write what the use touches in `lanes`. */
static const struct checked_insn *find_load(const struct load_queue *queue, unsigned slot, struct use use,
                                            lane_set lanes)
{
    for (unsigned i = queue->count, newer = 0; i-- > 0 && newer < MAX_OUTSTANDING;) {
        const struct outstanding *entry = &queue->entries[i];
        if (!(entry->slots >> slot & 1))
            continue;
        newer++;
        if ((use.reg < FIRST_VGPR || entry->lanes[slot] & lanes) && loads_into(entry->insn, use))
            return entry->insn;
    }
    return NULL;
}

void waits_check_uses(struct wave_shadow *wave, const struct checked_insn *insn)
{
    unsigned slot = wave->wave->slot;
    bool keeps_to_exec = insn->kind == KIND_VECTOR || insn->kind == KIND_MEMORY;
    for (unsigned i = 0; i < insn->use_count; i++) {
        struct use use = insn->uses[i];
        bool is_write = i >= insn->read_count;
        lane_set lanes = keeps_to_exec ? wave_exec(wave->wave) : ALL_LANES;
        for (unsigned counter = 0; counter < LOAD_COUNTERS && wave->gang->summaries[use.reg].pending >> slot & 1;
             counter++) {
            bool lands_later = is_write && counter != COUNTER_KM && insn->counters >> counter & 1;
            const struct checked_insn *load =
                lands_later ? NULL : find_load(&wave->gang->queues[counter], slot, use, lanes);
            if (load) {
                report_early_use(wave, use.reg, is_write, load);
                return;
            }
        }
    }
}
