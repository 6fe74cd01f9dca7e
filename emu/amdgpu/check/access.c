#include "emu/amdgpu/check/access.h"

#include "emu/amdgpu/check/happens_before.h"
#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/check/waits.h"
#include "emu/amdgpu/reference/memory/scalar_address.h"

#include <stdlib.h>

/* The quick way, for lanes that lie in one region and move only defined data */

const struct footprint *footprint_for(struct checked_insn *insn, unsigned side, const struct wave_shadow *wave,
                                      const struct lane_addresses *addresses)
{
    const unsigned way = (wave->wave->number * wave->halves + wave->half) % FOOTPRINT_WAYS;
    struct footprint **footprint = &insn->footprints[side][way];
    if (!*footprint)
        *footprint = calloc(1, sizeof **footprint);
    if (*footprint)
        footprint_update(*footprint, addresses);
    return *footprint;
}

static bool is_defined(const uint64_t *first, const struct footprint *footprint)
{
    uint64_t missing = 0;
    for (const struct piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count; piece++)
        missing |= piece->bytes & ~first[piece->line];
    return !missing;
}

static bool check_lds_footprint(struct access_check *access, const struct footprint *footprint, uint64_t first)
{
    struct wave_shadow *wave = access->recorder.wave;
    if (!lies_in_lds(wave->wave, footprint, first))
        return false;
    uint64_t *defined = &wave->group->defined[first / LINE_BYTES];
    if (access->recorder.kind == RECORD_WRITE || access->recorder.kind == RECORD_TRANSFER_IN)
        for (const struct piece *piece = footprint->pieces; piece < footprint->pieces + footprint->count; piece++)
            defined[piece->line] |= piece->bytes;
    else if (!is_defined(defined, footprint))
        return false;
    access->lds_lanes = access->lanes;
    if (access->is_recorded)
        record_pieces(&access->recorder, NULL, first, footprint->pieces, footprint->count);
    return true;
}

/* Whether the lanes' addresses differ just as their first address VGPR does. */
static bool is_linear(const struct access_check *access)
{
    const struct wave *wave = access->recorder.wave->wave;
    const struct amdgpu_operation *operation = access->operation;
    if (access->insn->memory->adds_lane || (operation->encoding == ENCODING_DS && is_lds_limited(wave)))
        return false;
    if (operation->encoding == ENCODING_BUFFER) {
        struct buffer_resource buffer = read_buffer_resource(wave, operation);
        return !operation->memory.idxen && !buffer.adds_lane && !buffer.swizzle_bytes;
    }
    if (operation->address.count < 2 || operation->address.kind != OPERAND_VGPR)
        return true;
    const uint32_t *high = wave->vgprs[operation->address.index + 1].u32;
    uint32_t first = high[__builtin_ctz(access->lanes)], differences = 0;
    if (access->lanes == ALL_LANES)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            differences |= high[lane] ^ first;
    else
        for (lane_set rest = access->lanes; rest;)
            differences |= high[take_lowest(&rest)] ^ first;
    return !differences;
}

/* The outermost lanes tell whether a buffer's descriptor clips any, and whether its 32-bit offsets wrap. */
static bool ends_are_as_expected(const struct access_check *access, const struct footprint *footprint, uint64_t first)
{
    const struct wave *wave = access->recorder.wave->wave;
    unsigned size = opcode_bytes(access->insn->memory);
    struct place lowest = locate(wave, access->operation, footprint_lane_at(footprint, footprint->low), 0, 0, size);
    struct place highest =
        locate(wave, access->operation, footprint_lane_at(footprint, footprint->high - size), 0, 0, size);
    return lowest.kind == PLACE_GLOBAL && lowest.address == first + (uint64_t)footprint->low &&
           highest.kind == PLACE_GLOBAL && highest.address + size == first + (uint64_t)footprint->high;
}

struct lane_addresses lane_addresses_of(const struct checked_insn *insn, lane_set lanes, uint64_t first,
                                        const uint32_t *offsets)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    return (struct lane_addresses){
        .lanes = lanes,
        .first = first,
        .offsets = offsets,
        .scale = offset_scale(insn),
        .size = opcode_bytes(insn->memory),
        .count = opcode_addresses(insn->memory),
        .gap = insn->memory->pair_stride ? immediate_offset(operation, 1) - immediate_offset(operation, 0) : 0,
    };
}

static bool check_quickly(struct access_check *access)
{
    struct wave_shadow *wave = access->recorder.wave;
    struct place first =
        locate(wave->wave, access->operation, __builtin_ctz(access->lanes), 0, 0, opcode_bytes(access->insn->memory));
    const struct region *region = first.kind == PLACE_GLOBAL ? region_at(wave, first.address) : NULL;
    bool is_only_global = region && access->operation->encoding != ENCODING_FLAT;
    if (is_only_global && (!access->is_recorded || !(region->allowed & ACCESS_WRITE)) &&
        !may_overhang(access->insn, region->base + region->size))
        return access->reaches_global = true;
    if (first.kind == PLACE_SCRATCH)
        return check_defined_scratch(access, first.address);
    if ((!region && first.kind != PLACE_LDS) || !is_linear(access))
        return false;

    static const uint32_t alike[WAVE_LANES];
    const struct amdgpu_operand *address = &access->operation->address;
    struct lane_addresses addresses =
        lane_addresses_of(access->insn, access->lanes, first.address,
                          address->kind == OPERAND_VGPR ? wave->wave->vgprs[address->index].u32 : alike);
    const struct footprint *footprint = footprint_for(access->insn, 0, wave, &addresses);
    if (!region)
        return check_lds_footprint(access, footprint, first.address);
    if (!footprint ||
        !region_holds(region, first.address + (uint64_t)footprint->low, (uint64_t)(footprint->high - footprint->low)) ||
        (access->operation->encoding == ENCODING_BUFFER && !ends_are_as_expected(access, footprint, first.address)))
        return false;
    if (access->is_recorded)
        record_pieces(&access->recorder, region, first.address, footprint->pieces, footprint->count);
    return access->reaches_global = true;
}

/* Each kind of instruction */

/* The first of the instruction's data that is undefined in any of `lanes`, or NULL. */
static const struct use *undefined_data(struct wave_shadow *wave, const struct checked_insn *insn, lane_set lanes)
{
    for (const struct use *use = insn->uses; use < insn->uses + insn->read_count; use++)
        if (use->role == USE_VALUE && undefined_lanes(wave, *use, lanes))
            return use;
    return NULL;
}

static void check_vector_access(struct access_check *access)
{
    struct wave_shadow *wave = access->recorder.wave;
    enum memory_action action = access->insn->memory->action;
    bool is_block = action == ACTION_LOAD_BLOCK || action == ACTION_STORE_BLOCK;
    if (access->operation->address.kind != OPERAND_VGPR && check_spill(access))
        return;
    if (action == ACTION_LOAD_TRANSPOSED && wave->half &&
        access->operation->dst.count < opcode_dwords(access->insn->memory)) {
        define_results(wave, access->insn, access->lanes); /* gfx12's lower half reads for both */
        return;
    }
    if (is_block || (access->recorder.kind != RECORD_READ && undefined_data(wave, access->insn, access->lanes)) ||
        !check_quickly(access))
        check_each_lane(access);
    else
        define_results(wave, access->insn, access->lanes);
}

/* Each lane brings `size` bytes to the LDS address `start` plus its offset. */
static void check_transfer_in(struct access_check *access, uint32_t start, const uint32_t *offsets, unsigned size)
{
    struct wave_shadow *wave = access->recorder.wave;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        if (!is_in_lds(wave->wave, start + offsets[lane], size))
            access->lanes &= ~(1U << lane);
    if (!access->lanes)
        return;
    if (!check_quickly(access))
        check_each_lane(access);

    const struct lane_addresses addresses = {.lanes = access->lanes,
                                             .first = start + offsets[__builtin_ctz(access->lanes)],
                                             .offsets = offsets,
                                             .scale = 1,
                                             .size = size,
                                             .count = 1};
    access->recorder.kind = RECORD_TRANSFER_IN;
    access->is_recorded = true;
    check_lds_footprint(access, footprint_for(access->insn, 1, wave, &addresses), addresses.first);
}

static void check_copy_to_lds(struct access_check *access)
{
    const struct amdgpu_operation *operation = access->operation;
    check_transfer_in(access, (uint32_t)operation->memory.offset,
                      access->recorder.wave->wave->vgprs[operation->data.index].u32,
                      opcode_bytes(access->insn->memory));
}

static void check_load_to_lds(struct access_check *access)
{
    const struct memory_opcode *opcode = access->insn->memory;
    const struct place first = locate_transfer(access->recorder.wave->wave, access->operation, 0);
    uint32_t offsets[WAVE_LANES];
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        offsets[lane] = lane * lds_lane_stride(opcode);
    if (first.kind == PLACE_LDS)
        check_transfer_in(access, (uint32_t)first.address, offsets, opcode_dwords(opcode) * sizeof(uint32_t));
}

static void check_scalar_load(struct access_check *access)
{
    struct wave_shadow *wave = access->recorder.wave;
    const struct checked_insn *insn = access->insn;
    uint64_t address = scalar_load_address(wave->wave, access->operation);
    unsigned size = bytes_to_move(wave->wave, (struct place){PLACE_GLOBAL, address}, opcode_bytes(insn->memory),
                                  opcode_may_be_widened(insn->memory));
    const unsigned shortfall = scalar_load_shortfall(wave->wave, access->operation);
    if (shortfall)
        report_dropped_bits(wave, shortfall);
    const struct region *region = region_at(wave, address);
    if (access->is_recorded && region && region->allowed & ACCESS_WRITE && region_holds(region, address, size))
        record_range(&access->recorder, region, address, size);
    define_results(wave, insn, ALL_LANES);
    if (size < opcode_bytes(insn->memory) && insn->use_count > insn->read_count) {
        unsigned reg = insn->uses[insn->read_count].reg;
        struct shadow *shadow = shadow_of(wave, reg);
        shadow->lanes[0] = bits_past_end(access, size);
        shadow->origin = (struct origin){insn, FROM_PAST_END};
        shadow_commit(wave, reg);
    }
}

/* check_place does the rest. */
static void prepare_for_reference(struct access_check *access)
{
    struct wave_shadow *wave = access->recorder.wave;
    const struct use *data = undefined_data(wave, access->insn, access->lanes);
    if (data && access->operation->encoding == ENCODING_SMEM && !access->insn->memory->is_private)
        report_undefined(wave, NO_LANE, origin_of(shadow_of(wave, data->reg), access->insn, data->reg),
                         "is stored to global memory");
    else if (data && access->insn->memory->half == WHOLE_REGISTER && !access->operation->memory.d16 &&
             data->reg ==
                 FIRST_VGPR + access->operation->data.index) /* the format may leave the later channels unused */
        report_undefined(wave, __builtin_ctz(undefined_lanes(wave, *data, access->lanes)),
                         origin_of(shadow_of(wave, data->reg), access->insn, data->reg), "is stored to global memory");
    define_results(wave, access->insn, access->lanes);
}

static enum record_kind record_kind_of(const struct memory_opcode *opcode)
{
    switch (opcode->action) {
    case ACTION_ATOMIC:
    case ACTION_SCALAR_ATOMIC: return RECORD_ATOMIC;
    case ACTION_STORE:
    case ACTION_STORE_BLOCK:
    case ACTION_STORE_SCALAR: return RECORD_WRITE;
    default: return RECORD_READ;
    }
}

/* Locks are taken with these, and let go with what may look like a plain store. Compare-and-swap loops start with a
 * plain load, too. */
static bool is_locking(const struct memory_opcode *opcode)
{
    return opcode->action == ACTION_ATOMIC && (opcode->atomic == ATOMIC_SWAP || opcode->atomic == ATOMIC_COMPARE_SWAP ||
                                               opcode->atomic == ATOMIC_COMPARE_SWAP_FLOAT ||
                                               opcode->atomic == ATOMIC_ARRIVE || opcode->atomic == ATOMIC_ARRIVE_ONCE);
}

static void note_order(struct access_check *access, enum record_kind kind)
{
    struct wave_shadow *wave = access->recorder.wave;
    const struct checked_insn *insn = access->insn;
    bool returns = insn->use_count > insn->read_count;
    if (returns && (kind == RECORD_ATOMIC || insn->synchronises))
        order_observe(wave, access->reaches_global);
    if (kind == RECORD_WRITE && access->reaches_global) {
        wave->order->has_stored = true;
        wave->order->has_stores_outstanding |= !insn->synchronises;
    }
    if (kind == RECORD_ATOMIC && insn->memory->atomic == ATOMIC_ARRIVE_ONCE)
        order_retire_transfers(wave, COUNTER_ASYNC, 0); /* whoever sees it arrive may use what they brought */
}

static void check_half(struct access_check *access, struct wave_shadow *wave, enum record_kind kind)
{
    const struct checked_insn *insn = access->insn;
    enum memory_action action = insn->memory->action;
    access->recorder = (struct recorder){wave, kind, kind == RECORD_WRITE ? bytes_changed_by_store : NULL, access};
    access->lanes = access->operation->encoding == ENCODING_SMEM ? ALL_LANES : wave_exec(wave->wave);
    if (action == ACTION_LOAD_TRANSPOSED && wave_whole_exec(wave->wave))
        access->lanes = ALL_LANES;
    access->lds_lanes = 0;
    access->is_recorded = !insn->synchronises && !is_locking(insn->memory);
    access->knows_changes = false;
    if (wave->half && (action == ACTION_FENCE || access->operation->encoding == ENCODING_SMEM))
        return;
    if (action == ACTION_FENCE && is_invalidation(access->operation->opcode))
        order_at_invalidation(wave);
    else if (action == ACTION_LOAD_SCALAR)
        check_scalar_load(access);
    else if (insn->needs_reference)
        prepare_for_reference(access);
    else if (action == ACTION_COPY_TO_LDS)
        check_copy_to_lds(access);
    else if (action == ACTION_LOAD_TO_LDS)
        check_load_to_lds(access);
    else if (action != ACTION_FENCE && access->lanes)
        check_vector_access(access);
}

/* `lanes` gets those that each counter of loads stands for. */
static void check_wave(struct access_check *access, struct wave_shadow *wave, lane_set lanes[LOAD_COUNTERS][GANG_SLOTS])
{
    const struct checked_insn *insn = access->insn;
    const enum record_kind kind = record_kind_of(insn->memory);
    access->reaches_global = access->operation->encoding == ENCODING_SMEM;
    if (wave->order->awaits_signal)
        order_wake(wave);
    if (insn->counters)
        wave->order->transfers[__builtin_ctz(insn->counters)].issued++;
    if (kind != RECORD_READ && access->operation->encoding != ENCODING_DS)
        order_signal(wave);
    for (struct wave_shadow *half = wave; half < wave + wave->halves; half++) {
        check_half(access, half, kind);
        lanes[COUNTER_LOAD][half->wave->slot] = access->lanes & ~access->lds_lanes;
        lanes[COUNTER_DS][half->wave->slot] =
            access->operation->encoding == ENCODING_FLAT ? access->lds_lanes : access->lanes;
    }
    note_order(access, kind);
}

void check_access(struct gang_shadow *gang, slot_set slots, struct checked_insn *insn)
{
    struct access_check access;
    access.insn = insn;
    access.operation = insn->decoded.operations;
    access.unstored = 0;
    lane_set lanes[LOAD_COUNTERS][GANG_SLOTS] = {0};
    for (slot_set rest = slots; rest;) {
        struct wave_shadow *wave = &gang->waves[__builtin_ctz(rest)];
        check_wave(&access, wave, lanes);
        access.unstored |= wave->whole_slots;
        rest &= ~(slot_set)wave->whole_slots;
    }
    for (unsigned counter = 0; counter < LOAD_COUNTERS; counter++)
        if (insn->counters >> counter & 1)
            waits_issue(gang, counter, slots, insn, lanes[counter]);
}
