/* Checking a memory instruction before it runs. */
#pragma once

#include "emu/amdgpu/check/races.h"
#include "emu/amdgpu/reference/memory/place.h"

/* One instruction, in the hands of one wave after another. */
struct access_check {
    struct recorder recorder;
    struct checked_insn *insn;
    const struct amdgpu_operation *operation;
    lane_set lanes;
    lane_set lds_lanes; /* those found to reach LDS */
    bool is_recorded;   /* it can race */
    bool reaches_global;

    slot_set unstored; /* the waves before this one whose stores are not in memory yet */
    bool knows_changes;
    uint32_t change_count;
    struct change {
        uint64_t address;
        uint32_t bytes; /* a bit for each of four */
    } changes[WAVE_LANES * MAX_LANE_BYTES / sizeof(uint32_t)];
};

void check_access(struct gang_shadow *gang, slot_set slots, struct checked_insn *insn);

/* In reference_access.c: the hook for each access that the reference makes. It clips LDS that is out of range, as the
 * hardware does. */
struct place check_place(struct wave *wave, struct place place, uint64_t size, unsigned access, const void *from);

/* In access_lanes.c: the general way, which follows undefined bits to and from memory. */
void check_each_lane(struct access_check *access);
/* Does the same for a spill or a reload, which has no address in a VGPR, and gives false for anything else. */
bool check_spill(struct access_check *access);
/* Gives false, unless the lanes move whole defined dwords of their own scratch. `first` is the lowest lane's address.
 */
bool check_defined_scratch(struct access_check *access, uint64_t first);
/* The bits that a widened access of `size` bytes brings from past the end, and that count as undefined. */
uint32_t bits_past_end(const struct access_check *access, unsigned size);
/* For struct recorder, with an access_check as its context. */
uint64_t bytes_changed_by_store(void *context, uint64_t address);

/* `first` is the lowest lane's address. */
struct lane_addresses lane_addresses_of(const struct checked_insn *insn, lane_set lanes, uint64_t first,
                                        const uint32_t *offsets);
/* A copy has a second side, in LDS. NULL if there is no memory. */
const struct footprint *footprint_for(struct checked_insn *insn, unsigned side, const struct wave_shadow *wave,
                                      const struct lane_addresses *addresses);

static inline uint32_t offset_scale(const struct checked_insn *insn)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    bool scales =
        operation->memory.scale_offset && operation->address.count == 1 && operation->encoding != ENCODING_BUFFER;
    return scales ? opcode_bytes(insn->memory) : 1;
}

static inline bool may_overhang(const struct checked_insn *insn, uint64_t end)
{
    return end % sizeof(uint32_t) && opcode_may_be_widened(insn->memory);
}

static inline bool is_in_lds(const struct wave *wave, uint64_t address, uint64_t size)
{
    return address <= wave->workgroup->lds_bytes && size <= wave->workgroup->lds_bytes - address;
}

/* Whether gfx8's M0 cuts DS instructions off from some of the workgroup's LDS. */
static inline bool is_lds_limited(const struct wave *wave)
{
    return wave->gang->features->m0_limits_lds && lds_limit_in(wave_sgpr(wave, SGPR_M0)) < wave->workgroup->lds_bytes;
}

static inline bool lies_in_lds(const struct wave *wave, const struct footprint *footprint, uint64_t first)
{
    return footprint && is_in_lds(wave, first + (uint64_t)footprint->low, (uint64_t)(footprint->high - footprint->low));
}
