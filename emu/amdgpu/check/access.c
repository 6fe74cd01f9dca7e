#include "emu/amdgpu/check/access.h"

#include "emu/amdgpu/check/order.h"
#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/check/waits.h"
#include "emu/amdgpu/reference/memory/scalar_address.h"

#include <stdlib.h>

/* The quick way, for lanes that lie in one region and move only defined data */

const struct pattern *pattern_for(struct checked_site *site, unsigned side, const struct wave_shadow *wave,
                                  const struct spread *spread)
{
    struct pattern **pattern = &site->patterns[side][wave->wave->number % PATTERN_WAYS];
    if (!*pattern)
        *pattern = calloc(1, sizeof **pattern);
    if (*pattern)
        pattern_update(*pattern, spread);
    return *pattern;
}

static bool is_defined(const uint64_t *first, const struct pattern *pattern)
{
    uint64_t missing = 0;
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count; piece++)
        missing |= piece->bytes & ~first[piece->line];
    return !missing;
}

static bool check_lds_pattern(struct access_check *access, const struct pattern *pattern, uint64_t first)
{
    struct wave_shadow *wave = access->touching.wave;
    if (!lies_in_lds(wave->wave, pattern, first))
        return false;
    uint64_t *defined = &wave->group->defined[first / LINE_BYTES];
    if (access->touching.touch == TOUCH_WRITE || access->touching.touch == TOUCH_ARRIVING)
        for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count; piece++)
            defined[piece->line] |= piece->bytes;
    else if (!is_defined(defined, pattern))
        return false;
    access->lds_lanes = access->lanes;
    if (access->is_recorded)
        touch_pieces(&access->touching, NULL, first, pattern->pieces, pattern->count);
    return true;
}

/* Whether the lanes' addresses differ just as their first address VGPR does. */
static bool is_linear(const struct access_check *access)
{
    const struct wave *wave = access->touching.wave->wave;
    const struct amdgpu_operation *operation = access->operation;
    if (access->site->memory->adds_lane)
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
            differences |= high[take_lane(&rest)] ^ first;
    return !differences;
}

/* The outermost lanes tell whether a buffer's descriptor clips any, and whether its 32-bit offsets wrap. */
static bool ends_are_as_expected(const struct access_check *access, const struct pattern *pattern, uint64_t first)
{
    const struct wave *wave = access->touching.wave->wave;
    unsigned size = opcode_bytes(access->site->memory);
    struct place lowest = locate(wave, access->operation, pattern_lane_at(pattern, pattern->low), 0, 0, size);
    struct place highest = locate(wave, access->operation, pattern_lane_at(pattern, pattern->high - size), 0, 0, size);
    return lowest.kind == PLACE_GLOBAL && lowest.address == first + (uint64_t)pattern->low &&
           highest.kind == PLACE_GLOBAL && highest.address + size == first + (uint64_t)pattern->high;
}

struct spread spread_of(const struct checked_site *site, lane_set lanes, uint64_t first, const uint32_t *offsets)
{
    const struct amdgpu_operation *operation = site->instruction.operations;
    return (struct spread){
        .lanes = lanes,
        .first = first,
        .offsets = offsets,
        .scale = offset_scale(site),
        .size = opcode_bytes(site->memory),
        .count = opcode_addresses(site->memory),
        .gap = site->memory->pair_stride ? immediate_offset(operation, 1) - immediate_offset(operation, 0) : 0,
    };
}

static bool check_quickly(struct access_check *access)
{
    struct wave_shadow *wave = access->touching.wave;
    struct place first =
        locate(wave->wave, access->operation, __builtin_ctz(access->lanes), 0, 0, opcode_bytes(access->site->memory));
    const struct region *region = first.kind == PLACE_GLOBAL ? region_at(wave, first.address) : NULL;
    bool is_only_global = region && access->operation->encoding != ENCODING_FLAT;
    if (is_only_global && (!access->is_recorded || !(region->allowed & ACCESS_WRITE)) &&
        !may_overhang(access->site, region->base + region->size))
        return access->reaches_global = true;
    if (first.kind == PLACE_SCRATCH)
        return check_defined_scratch(access, first.address);
    if ((!region && first.kind != PLACE_LDS) || !is_linear(access))
        return false;

    static const uint32_t alike[WAVE_LANES];
    const struct amdgpu_operand *address = &access->operation->address;
    struct spread spread = spread_of(access->site, access->lanes, first.address,
                                     address->kind == OPERAND_VGPR ? wave->wave->vgprs[address->index].u32 : alike);
    const struct pattern *pattern = pattern_for(access->site, 0, wave, &spread);
    if (!region)
        return check_lds_pattern(access, pattern, first.address);
    if (!pattern ||
        !region_holds(region, first.address + (uint64_t)pattern->low, (uint64_t)(pattern->high - pattern->low)) ||
        (access->operation->encoding == ENCODING_BUFFER && !ends_are_as_expected(access, pattern, first.address)))
        return false;
    if (access->is_recorded)
        touch_pieces(&access->touching, region, first.address, pattern->pieces, pattern->count);
    return access->reaches_global = true;
}

/* Each kind of instruction */

/* The first of the site's data that is undefined in any of `lanes`, or NULL. */
static const struct use *undefined_data(struct wave_shadow *wave, const struct checked_site *site, lane_set lanes)
{
    for (const struct use *use = site->uses; use < site->uses + site->read_count; use++)
        if (use->role == USE_VALUE && use->reg >= FIRST_VGPR && undefined_lanes(wave, *use, lanes))
            return use;
    return NULL;
}

static void check_vector_access(struct access_check *access)
{
    struct wave_shadow *wave = access->touching.wave;
    enum memory_action action = access->site->memory->action;
    bool is_block = action == ACTION_LOAD_BLOCK || action == ACTION_STORE_BLOCK;
    if (access->operation->encoding == ENCODING_SCRATCH && check_spill(access))
        return;
    if (is_block || (access->touching.touch != TOUCH_READ && undefined_data(wave, access->site, access->lanes)) ||
        !check_quickly(access))
        check_each_lane(access);
    else
        define_results(wave, access->site, access->lanes);
}

static void check_copy_to_lds(struct access_check *access)
{
    struct wave_shadow *wave = access->touching.wave;
    const uint32_t *addresses = wave->wave->vgprs[access->operation->data.index].u32;
    uint32_t offset = (uint32_t)access->operation->memory.offset;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        if (!is_in_lds(wave->wave, addresses[lane] + offset, opcode_bytes(access->site->memory)))
            access->lanes &= ~(1U << lane);
    if (!access->lanes)
        return;
    if (!check_quickly(access))
        check_each_lane(access);

    struct spread spread =
        spread_of(access->site, access->lanes, addresses[__builtin_ctz(access->lanes)] + offset, addresses);
    spread.scale = 1;
    access->touching.touch = TOUCH_ARRIVING;
    access->is_recorded = true;
    check_lds_pattern(access, pattern_for(access->site, 1, wave, &spread), spread.first);
}

static void check_scalar_load(struct access_check *access)
{
    struct wave_shadow *wave = access->touching.wave;
    const struct checked_site *site = access->site;
    uint64_t address = scalar_load_address(wave->wave, access->operation);
    unsigned size = bytes_to_move(wave->wave, (struct place){PLACE_GLOBAL, address}, opcode_bytes(site->memory),
                                  opcode_may_be_widened(site->memory));
    const unsigned shortfall = scalar_load_shortfall(wave->wave, access->operation);
    if (shortfall)
        report_dropped_bits(wave, shortfall);
    const struct region *region = region_at(wave, address);
    if (access->is_recorded && region && region->allowed & ACCESS_WRITE && region_holds(region, address, size))
        touch_range(&access->touching, region, address, size);
    access->reaches_global = true;
    define_results(wave, site, ALL_LANES);
    if (size < opcode_bytes(site->memory) && site->use_count > site->read_count) {
        unsigned reg = site->uses[site->read_count].reg;
        struct shadow *shadow = shadow_of(wave, reg);
        shadow->lanes[0] = bits_past_end(access, size);
        shadow->origin = (struct origin){site, FROM_PAST_END};
        shadow_commit(wave, reg);
    }
}

/* check_place does the rest. */
static void prepare_to_overhear(struct access_check *access)
{
    struct wave_shadow *wave = access->touching.wave;
    const struct use *data = undefined_data(wave, access->site, access->lanes);
    if (data && access->site->memory->half == WHOLE_REGISTER && !access->operation->memory.d16 &&
        data->reg == FIRST_VGPR + access->operation->data.index) /* the format may leave the later channels unused */
        report_undefined(wave, __builtin_ctz(undefined_lanes(wave, *data, access->lanes)),
                         origin_of(shadow_of(wave, data->reg), access->site, data->reg), "is stored to global memory");
    define_results(wave, access->site, access->lanes);
}

static enum touch touch_of(const struct memory_opcode *opcode)
{
    return opcode->action == ACTION_ATOMIC                                          ? TOUCH_ATOMIC
           : opcode->action == ACTION_STORE || opcode->action == ACTION_STORE_BLOCK ? TOUCH_WRITE
                                                                                    : TOUCH_READ;
}

/* Locks are taken with these, and let go with what may look like a plain store. Compare-and-swap loops start with a
 * plain load, too. */
static bool is_locking(const struct memory_opcode *opcode)
{
    return opcode->action == ACTION_ATOMIC && (opcode->atomic == ATOMIC_SWAP || opcode->atomic == ATOMIC_COMPARE_SWAP ||
                                               opcode->atomic == ATOMIC_COMPARE_SWAP_FLOAT ||
                                               opcode->atomic == ATOMIC_ARRIVE || opcode->atomic == ATOMIC_ARRIVE_ONCE);
}

static void note_order(struct access_check *access, enum touch touch)
{
    struct wave_shadow *wave = access->touching.wave;
    const struct checked_site *site = access->site;
    bool returns = site->use_count > site->read_count;
    if (returns && (touch == TOUCH_ATOMIC || site->synchronises))
        order_hear(wave, access->reaches_global);
    if (touch == TOUCH_WRITE && access->reaches_global) {
        wave->has_stored = true;
        wave->has_stores_outstanding |= !site->synchronises;
    }
    if (touch == TOUCH_ATOMIC && site->memory->atomic == ATOMIC_ARRIVE_ONCE)
        order_retire_transfers(wave, COUNTER_ASYNC, 0); /* whoever sees it arrive may use what they brought */
}

static void check_wave(struct access_check *access, struct wave_shadow *wave)
{
    struct checked_site *site = access->site;
    enum touch touch = touch_of(site->memory);
    enum memory_action action = site->memory->action;
    access->touching = (struct touching){wave, touch, touch == TOUCH_WRITE ? bytes_changed_by_store : NULL, access};
    access->lanes = wave_exec(wave->wave);
    access->lanes = action == ACTION_LOAD_TRANSPOSED && access->lanes ? ALL_LANES : access->lanes;
    access->lds_lanes = 0;
    access->is_recorded = !site->synchronises && !is_locking(site->memory);
    access->reaches_global = access->knows_changes = false;
    if (wave->awaits_signal)
        order_wake(wave);
    if (site->counters >= 1 << COUNTER_ASYNC)
        wave->transfers[__builtin_ctz(site->counters) - COUNTER_ASYNC].issued++;
    if (touch != TOUCH_READ && access->operation->encoding != ENCODING_DS)
        order_signal(wave);

    if (action == ACTION_FENCE && is_invalidation(access->operation->opcode))
        order_at_invalidation(wave);
    else if (action == ACTION_LOAD_SCALAR)
        check_scalar_load(access);
    else if (site->is_overheard)
        prepare_to_overhear(access);
    else if (action == ACTION_COPY_TO_LDS)
        check_copy_to_lds(access);
    else if (action != ACTION_FENCE && access->lanes)
        check_vector_access(access);
    note_order(access, touch);
}

void check_access(struct gang_shadow *gang, slot_set slots, struct checked_site *site)
{
    struct access_check access;
    access.site = site;
    access.operation = site->instruction.operations;
    access.unstored = 0;
    bool is_flat = access.operation->encoding == ENCODING_FLAT;
    lane_set lanes[LOAD_COUNTERS][GANG_SLOTS] = {0};
    for (slot_set rest = slots; rest;) {
        unsigned slot = take_slot(&rest);
        check_wave(&access, &gang->waves[slot]);
        access.unstored |= 1U << slot;
        lanes[COUNTER_LOAD][slot] = access.lanes & ~access.lds_lanes;
        lanes[COUNTER_DS][slot] = is_flat ? access.lds_lanes : access.lanes;
    }
    for (unsigned queue = 0; queue < LOAD_COUNTERS; queue++)
        if (site->counters >> queue & 1)
            waits_issue(gang, queue, slots, site, lanes[queue]);
}

/* Accesses that the reference tells of */

struct overheard_store {
    uint64_t address, size;
    const uint8_t *from, *to;
};

static uint64_t bytes_changed_by_overheard(void *context, uint64_t address)
{
    const struct overheard_store *store = context;
    uint64_t changed = 0;
    for (unsigned byte = 0; byte < LINE_BYTES; byte++) {
        uint64_t at = address + byte - store->address;
        changed |= (uint64_t)(at < store->size && store->from[at] != store->to[at]) << byte;
    }
    return changed;
}

static void overhear_global(struct wave_shadow *wave, enum touch touch, struct overheard_store store)
{
    const struct region *region = region_at(wave, store.address);
    if (!region || !region_holds(region, store.address, store.size) || wave->gang->site->synchronises)
        return;
    store.to = region->data + (store.address - region->base);
    wave->has_stored |= touch == TOUCH_WRITE;
    touch_range(&(struct touching){wave, touch, store.from ? bytes_changed_by_overheard : NULL, &store}, region,
                store.address, store.size);
}

static void overhear_lds(struct wave_shadow *wave, enum touch touch, struct place place, uint64_t size)
{
    const struct checked_site *site = wave->gang->site;
    if (touch == TOUCH_ATOMIC) {
        order_retire_transfers(wave, COUNTER_TENSOR, 0);
        wave->gang->site = NULL; /* that was its last act: to arrive at a barrier in LDS */
        return;
    }
    touch_range(&(struct touching){wave, touch == TOUCH_WRITE ? TOUCH_ARRIVING : TOUCH_LEAVING}, NULL, place.address,
                size);
    for (uint64_t at = place.address, end = at + size; at < end; at = align_up(at + 1, LINE_BYTES)) {
        uint64_t bytes = bytes_in_line(at, end - at), *defined = &wave->group->defined[at / LINE_BYTES];
        if (touch == TOUCH_WRITE)
            *defined |= bytes;
        else if (bytes & ~*defined)
            report_undefined(wave, place.lane, (struct origin){site, FROM_LDS}, "is stored to global memory");
    }
}

struct place check_place(struct wave *wave, struct place place, uint64_t size, unsigned access, const void *from)
{
    struct wave_shadow *shadow = shadow_of_wave(wave);
    const struct checked_site *site = shadow->gang->site;
    if (!site)
        return place;
    enum touch touch = access == ACCESS_READ ? TOUCH_READ : access == ACCESS_WRITE ? TOUCH_WRITE : TOUCH_ATOMIC;
    if (place.kind == PLACE_LDS && !is_in_lds(wave, place.address, size)) {
        report_lds_range(shadow, place.lane, place.address, size, touch != TOUCH_READ);
        place.kind = PLACE_CLIPPED;
    } else if (site->is_overheard && place.kind == PLACE_GLOBAL) {
        overhear_global(shadow, touch, (struct overheard_store){place.address, size, from});
    } else if (site->is_overheard && place.kind == PLACE_LDS && site->counters >= 1 << COUNTER_ASYNC) {
        overhear_lds(shadow, touch, place, size);
    }
    return place;
}
