#include "emu/amdgpu/check/deferred_reads.h"

#include "emu/amdgpu/check/access.h"
#include "emu/amdgpu/check/happens_before.h"

/* It is worked out at most once for each phase that has had a write. */
static bool is_all_defined(struct workgroup_shadow *group, uint32_t lds_bytes)
{
    if (group->is_all_defined || group->tested_after == group->quiet_from)
        return group->is_all_defined;
    group->tested_after = group->quiet_from;
    uint64_t missing = 0;
    for (uint32_t at = 0; at < lds_bytes; at += LINE_BYTES)
        missing |= bytes_in_line(at, lds_bytes - at) & ~group->defined[at / LINE_BYTES];
    return group->is_all_defined = !missing;
}

static void drop_outdated(struct workgroup_shadow *group)
{
    if (group->deferred_phase < group->clocks.floor)
        group->deferred_count = 0;
}

static void defer_read(struct wave_shadow *wave, const struct checked_insn *insn)
{
    struct workgroup_shadow *group = wave->group;
    struct deferred_read *read = &group->deferred[group->deferred_count++];
    read->wave = wave;
    read->record = record_of(wave, RECORD_READ);
    read->lanes = wave_exec(wave->wave);
    memcpy(read->offsets, &wave->wave->vgprs[insn->decoded.operations[0].address.index], sizeof read->offsets);
    group->deferred_phase = read->record.phase > group->deferred_phase ? read->record.phase : group->deferred_phase;
}

slot_set defer_reads(struct gang_shadow *gang, slot_set lower_halves, struct checked_insn *insn)
{
    const bool m0_limits_lds = insn->decoded.features->m0_limits_lds;
    slot_set left = 0;
    while (lower_halves) {
        struct wave_shadow *wave = &gang->waves[take_lowest(&lower_halves)];
        struct workgroup_shadow *group = wave->group;
        drop_outdated(group);
        if (wave->order->waited < group->quiet_from || group->deferred_count + wave->halves > MAX_DEFERRED_READS ||
            !is_all_defined(group, wave->wave->workgroup->lds_bytes) || (m0_limits_lds && is_lds_limited(wave->wave))) {
            left |= wave->whole_slots;
            continue;
        }
        for (unsigned half = 0; half < wave->halves; half++)
            defer_read(wave + half, insn);
    }
    return left;
}

static void enter_read(const struct deferred_read *read)
{
    struct checked_insn *insn = read->wave->gang->check->insns[read->record.insn];
    lane_set lanes = read->lanes;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        lanes &= ~((lane_set)is_predicating_address(read->offsets[lane]) << lane);
    if (!lanes)
        return;
    uint32_t first = read->offsets[__builtin_ctz(lanes)] + (uint32_t)immediate_offset(insn->decoded.operations, 0);
    struct lane_addresses addresses = lane_addresses_of(insn, lanes, first, read->offsets);
    const struct footprint *footprint = footprint_for(insn, 0, read->wave, &addresses);
    if (lies_in_lds(read->wave->wave, footprint, first))
        record_pieces(&(struct recorder){read->wave, RECORD_READ, .earlier = &read->record}, NULL, first,
                      footprint->pieces, footprint->count);
}

void enter_deferred_reads(struct workgroup_shadow *group)
{
    drop_outdated(group);
    for (const struct deferred_read *read = group->deferred; read < group->deferred + group->deferred_count; read++)
        if (read->record.phase >= group->clocks.floor)
            enter_read(read);
    group->deferred_count = 0;
}
