#include "emu/amdgpu/check/report.h"

#include "emu/support/error.h"
#include "emu/support/text.h"

#include <inttypes.h>

struct name {
    char text[32];
};

static struct name name_of(const struct wave_shadow *wave, unsigned reg)
{
    static const char *const memories[] = {"LDS", "scratch", "past the end of a buffer"};
    struct name name;
    struct text text = text_in(name.text, sizeof name.text);
    if (reg >= FROM_LDS)
        text_add(&text, "%s", memories[reg - FROM_LDS]);
    else if (reg >= FIRST_VGPR)
        print_vgpr_name(&text, wave->wave->gang->dispatch, reg - FIRST_VGPR);
    else
        print_family_row_name(&text, wave->wave->gang->features, reg);
    return name;
}

static void add_own_wave(hexwave_error *finding, const struct wave_shadow *wave, int lane)
{
    error_add_wave(finding, wave->wave->workgroup->id, wave->wave->number,
                   lane == NO_LANE ? lane : (int)wave_lane_number(wave->wave, (unsigned)lane));
}

/* Gives the pc of the instruction in hand, or 0 if that has had a finding of this kind. */
static uint64_t claim_finding(const struct wave_shadow *wave, enum finding_kind kind)
{
    struct checked_insn *insn = wave->gang->insn;
    bool is_new = !is_reported(insn, kind);
    insn->reported |= 1U << kind;
    return is_new ? insn->pc : 0;
}

void report_undefined(const struct wave_shadow *wave, int lane, struct origin origin, const char *sink)
{
    struct findings *findings = wave->gang->check->findings;
    uint64_t pc = claim_finding(wave, FINDING_UNDEFINED);
    hexwave_error *finding =
        pc ? finding_begin(findings, FINDING_UNDEFINED, pc, pc, "an undefined value %s", sink) : NULL;
    if (!finding)
        return;
    add_own_wave(finding, wave, lane);
    finding_add_origin(findings, pc, origin.insn->pc, name_of(wave, origin.source).text);
    finding_end(findings);
}

static const char *counter_of(const struct checked_insn *load)
{
    static const char *const names[][2] = {
        [COUNTER_LOAD] = {"vmcnt", "loadcnt"},
        [COUNTER_DS] = {"lgkmcnt", "dscnt"},
        [COUNTER_KM] = {"lgkmcnt, at 0", "kmcnt, at 0"},
        [COUNTER_ASYNC] = {"", "asynccnt"},
        [COUNTER_TENSOR] = {"", "tensorcnt"},
    };
    bool is_split = load->decoded.features->extended_wait_counts;
    if (load->decoded.operations[0].encoding == ENCODING_FLAT)
        return is_split ? "loadcnt and dscnt" : "vmcnt and lgkmcnt";
    return names[__builtin_ctz(load->counters)][is_split];
}

void report_early_use(const struct wave_shadow *wave, unsigned reg, bool is_write, const struct checked_insn *load)
{
    struct findings *findings = wave->gang->check->findings;
    uint64_t pc = claim_finding(wave, FINDING_EARLY_USE);
    hexwave_error *finding = pc ? finding_begin(findings, FINDING_EARLY_USE, pc, load->pc,
                                                "missing wait: %s is %s before its load has been waited for",
                                                name_of(wave, reg).text, is_write ? "overwritten" : "read")
                                : NULL;
    if (!finding)
        return;
    add_own_wave(finding, wave, NO_LANE);
    finding_add_other(findings, load->pc, "the load, which needs a wait on %s", counter_of(load));
    finding_end(findings);
}

static const char *noun_for(enum record_kind kind)
{
    return kind == RECORD_ATOMIC ? "atomic" : kind == RECORD_READ || kind == RECORD_TRANSFER_OUT ? "read" : "write";
}

static void report_early_lds(const struct wave_shadow *wave, const struct visit *visit, uint64_t address)
{
    struct findings *findings = wave->gang->check->findings;
    const struct checked_insn *transfer = wave->gang->check->insns[visit->conflict.insn];
    uint64_t pc = claim_finding(wave, FINDING_EARLY_USE);
    hexwave_error *finding =
        pc ? finding_begin(findings, FINDING_EARLY_USE, pc, transfer->pc,
                           "missing wait: %s of LDS address 0x%" PRIx64 " before a transfer %s it has been waited for",
                           noun_for(visit->record.kind), address,
                           visit->conflict.kind == RECORD_TRANSFER_IN ? "to" : "from")
           : NULL;
    if (!finding)
        return;
    add_own_wave(finding, wave, NO_LANE);
    finding_add_other(findings, transfer->pc, "the transfer, which needs wave %u to wait on %s", visit->conflict.wave,
                      counter_of(transfer));
    finding_end(findings);
}

/* The heap of AMD's device library orders its own records by relaxed atomics and dependent loads. */
static bool is_in_allocator(const struct kernel_check *check, uint64_t pc)
{
    const struct symbol *function = symbols_at(&check->dispatch->module->symbols, pc);
    return function && has_prefix(function->name, "__ockl_dm_");
}

void report_conflict(const struct wave_shadow *wave, const struct visit *visit, bool is_lds)
{
    const struct kernel_check *check = wave->gang->check;
    const struct record *other = &visit->conflict;
    uint64_t address = visit->conflict_address + (uint64_t)__builtin_ctzll(other->bytes);
    if (is_transfer(other->kind)) {
        report_early_lds(wave, visit, address);
        return;
    }
    uint64_t pc = claim_finding(wave, FINDING_RACE), other_pc = check->insns[other->insn]->pc;
    if (!pc || (is_in_allocator(check, pc) && is_in_allocator(check, other_pc)))
        return;
    const struct region *region = is_lds ? NULL : space_find(wave->wave->gang->space, address);
    hexwave_error *finding = finding_begin(check->findings, FINDING_RACE, pc, other_pc,
                                           "data race: %s of byte %" PRIu64 " of %.300s", noun_for(visit->record.kind),
                                           address - (region ? region->base : 0), region ? region->name : "LDS");
    if (!finding)
        return;
    const uint32_t *grid = check->dispatch->grid;
    add_own_wave(finding, wave, NO_LANE);
    finding_add_other(check->findings, other_pc, "nothing orders it with this %s by workgroup (%u,%u,%u), wave %u",
                      noun_for(other->kind), other->workgroup % grid[0], other->workgroup / grid[0] % grid[1],
                      other->workgroup / grid[0] / grid[1], other->wave);
    finding_end(check->findings);
}

void report_lds_range(const struct wave_shadow *wave, int lane, uint64_t address, uint64_t size, bool is_write)
{
    struct findings *findings = wave->gang->check->findings;
    uint64_t pc = claim_finding(wave, FINDING_LDS_RANGE);
    hexwave_error *finding =
        pc ? finding_begin(findings, FINDING_LDS_RANGE, pc, pc,
                           "LDS access out of range: %s of %" PRIu64 " byte%s at address 0x%" PRIx64
                           "; the workgroup has %u bytes, static and dynamic",
                           is_write ? "write" : "read", size, plural(size), address, wave->wave->workgroup->lds_bytes)
           : NULL;
    if (!finding)
        return;
    add_own_wave(finding, wave, lane);
    finding_end(findings);
}

void report_dropped_bits(const struct wave_shadow *wave, unsigned shortfall)
{
    struct findings *findings = wave->gang->check->findings;
    uint64_t pc = claim_finding(wave, FINDING_DROPPED_BITS);
    hexwave_error *finding =
        pc ? finding_begin(findings, FINDING_DROPPED_BITS, pc, pc,
                           "unaligned scalar load: it reads %u byte%s before the sum of its base and offsets",
                           shortfall, plural(shortfall))
           : NULL;
    if (!finding)
        return;
    add_own_wave(finding, wave, NO_LANE);
    error_add(finding,
              "\n  the hardware aligns each of those by itself; if the source's pointer is aligned, the compiler "
              "has split it wrongly, as clang 22 can, and a volatile load avoids that");
    finding_end(findings);
}

void report_barrier(const struct wave_shadow *wave, struct arrival came, struct arrival other)
{
    struct findings *findings = wave->gang->check->findings;
    hexwave_error *finding = finding_begin(findings, FINDING_BARRIER, came.insn->pc, other.insn->pc,
                                           "divergent barrier: not every running wave reaches it");
    if (!finding)
        return;
    error_add_wave(finding, wave->wave->workgroup->id, came.wave, NO_LANE);
    finding_add_other(findings, other.insn->pc, "wave %u %s", other.wave,
                      other.insn->kind == KIND_END ? "stores its results and ends without it"
                                                   : "is at another barrier instead");
    finding_end(findings);
}

void report_pair(const struct kernel_check *check, const struct checked_insn *insn, const char *violation)
{
    if (finding_begin(check->findings, FINDING_PAIR, insn->pc, insn->pc, "invalid VOPD pair: %s", violation))
        finding_end(check->findings);
}
