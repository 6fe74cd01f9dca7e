/* A memory instruction, taken one dword of one lane at a time. */
#include "emu/amdgpu/check/access.h"
#include "emu/amdgpu/check/idioms.h"
#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/reference/memory/actions.h"

enum { DWORD = sizeof(uint32_t) };

/* Up to a dword that one lane moves. */
struct element {
    struct place place;
    unsigned size;
    bool overhangs;        /* it is a dword, of which only `size` bytes lie before the end */
    unsigned data, result; /* registers, or 0 for none */
};

/* `visit` gets each of the instruction's elements, whether or not it lies anywhere. */
static void visit_elements(struct access_check *access, void (*visit)(struct access_check *, const struct element *))
{
    const struct wave *wave = access->recorder.wave->wave;
    const struct amdgpu_operation *operation = access->operation;
    const struct memory_opcode *opcode = access->insn->memory;
    bool is_block = opcode->action == ACTION_LOAD_BLOCK || opcode->action == ACTION_STORE_BLOCK;
    bool has_data = operation->data.kind == OPERAND_VGPR && opcode->action != ACTION_COPY_TO_LDS;
    /* A transposing load deals its elements out to other lanes, and is taken to bring only defined ones. */
    bool has_result = operation->dst.kind == OPERAND_VGPR && opcode->action != ACTION_LOAD_TRANSPOSED;
    unsigned dwords = opcode_dwords(opcode), size = opcode->bits < 32 ? opcode_bytes(opcode) : DWORD;
    uint32_t chosen = is_block ? wave_sgpr(wave, SGPR_M0) : (uint32_t)low_bits(dwords);
    for (unsigned which = 0; which < opcode_addresses(opcode); which++)
        for (lane_set lanes = access->lanes; lanes;) {
            int lane = take_lowest(&lanes);
            for (uint32_t rest = chosen; rest;) {
                unsigned dword = take_lowest(&rest);
                const struct amdgpu_operand *data = which ? &operation->data1 : &operation->data,
                                            *dst = &operation->dst;
                struct place place = locate(wave, operation, lane, which, dword * DWORD, size);
                unsigned moved = bytes_to_move(wave, place, size, opcode_may_be_widened(opcode));
                visit(access, &(struct element){
                                  .place = place,
                                  .size = moved,
                                  .overhangs = moved < size,
                                  .data = has_data ? FIRST_VGPR + data->index + dword : 0,
                                  .result = has_result ? FIRST_VGPR + dst->index + which * dwords + dword : 0,
                              });
            }
        }
}

static unsigned half_shift(const struct access_check *access)
{
    return access->insn->memory->half == HIGH_HALF ? 16 : 0;
}

/* What a store changes */

static void note_change(struct access_check *access, const struct element *element)
{
    struct wave *wave = access->recorder.wave->wave;
    struct place place = element->place;
    const uint8_t *old = NULL;
    if (place.kind == PLACE_GLOBAL)
        old = space_access(wave->gang->space, place.address, element->size, ACCESS_READ);
    else if (place.kind == PLACE_LDS && is_in_lds(wave, place.address, element->size))
        old = wave->workgroup->lds + place.address;
    uint32_t value = wave->vgprs[element->data - FIRST_VGPR].u32[place.lane] >> half_shift(access), changed = 0;
    for (unsigned byte = 0; old && byte < element->size; byte++)
        changed |= (uint32_t)(old[byte] != (uint8_t)(value >> 8 * byte)) << byte;
    if (changed && access->change_count < ARRAY_LEN(access->changes))
        access->changes[access->change_count++] = (struct change){place.address, changed};
}

/* The waves before this one have been checked, and have not stored yet. They do so now, and again later to no effect.
 */
static void find_changes(struct access_check *access)
{
    while (access->unstored) {
        struct wave *earlier = &access->recorder.wave->wave->gang->waves[take_lowest(&access->unstored)];
        earlier->pc = access->insn->pc;
        execute_memory(earlier, &access->insn->decoded);
    }
    access->change_count = 0;
    access->knows_changes = true;
    visit_elements(access, note_change);
}

uint64_t bytes_changed_by_store(void *context, uint64_t address)
{
    struct access_check *access = context;
    if (!access->knows_changes)
        find_changes(access);
    uint64_t changed = 0;
    for (const struct change *change = access->changes; change < access->changes + access->change_count; change++)
        if (change->address - address < LINE_BYTES)
            changed |= (uint64_t)change->bytes << (change->address - address);
        else if (address - change->address < DWORD)
            changed |= change->bytes >> (address - change->address);
    return changed;
}

/* Undefined bits in memory */

struct undefined_bits {
    uint32_t bits;
    struct origin origin;
};

/* Keeps the bits that `kept` has, and replaces the others. */
static void merge_bits(struct shadow *shadow, unsigned lane, uint32_t kept, struct undefined_bits undefined)
{
    shadow_set_bits(shadow, lane, (shadow_bits(shadow, lane) & kept) | (undefined.bits & ~kept));
    shadow->origin = undefined.bits ? undefined.origin : shadow->origin;
}

/* Scratch may be large and mostly unused, so its shadow is initialised only as far as it is reached. */
static struct shadow *scratch_shadow(struct wave_shadow *wave, uint64_t address)
{
    while (wave->scratch_ready <= address / DWORD)
        shadow_fill(&wave->scratch[wave->scratch_ready++], ALL_LANES);
    return &wave->scratch[address / DWORD];
}

static bool is_in_scratch(const struct wave *wave, uint64_t address, uint64_t size)
{
    return address <= UINT32_MAX && address + size <= wave->gang->dispatch->scratch_bytes;
}

static struct undefined_bits read_undefined(const struct access_check *access, const struct element *element)
{
    struct wave_shadow *wave = access->recorder.wave;
    struct undefined_bits undefined = {0, {access->insn, FROM_LDS}};
    for (unsigned byte = 0; byte < element->size;) {
        uint64_t at = element->place.address + byte;
        if (element->place.kind == PLACE_LDS) {
            bool is_defined = wave->group->defined[at / LINE_BYTES] >> at % LINE_BYTES & 1;
            undefined.bits |= is_defined ? 0 : UINT32_C(0xff) << 8 * byte;
            byte++;
        } else {
            const struct shadow *shadow = scratch_shadow(wave, at);
            undefined.bits |= shadow_bits(shadow, element->place.owner) >> at % DWORD * 8 << 8 * byte;
            undefined.origin = origin_of(shadow, access->insn, FROM_SCRATCH);
            byte += DWORD - at % DWORD;
        }
    }
    undefined.bits &= (uint32_t)low_bits(8 * element->size);
    return undefined;
}

static void write_undefined(struct wave_shadow *wave, const struct element *element, struct undefined_bits undefined)
{
    for (unsigned byte = 0; byte < element->size;) {
        uint64_t at = element->place.address + byte, own = UINT64_C(1) << at % LINE_BYTES;
        uint32_t bits = undefined.bits >> 8 * byte, shift = at % DWORD * 8;
        if (element->place.kind == PLACE_LDS) {
            uint64_t *defined = &wave->group->defined[at / LINE_BYTES];
            wave->group->is_all_defined &= !(uint8_t)bits;
            *defined = (uint8_t)bits ? *defined & ~own : *defined | own;
            byte++;
        } else {
            uint32_t written = (uint32_t)low_bits(8 * (element->size - byte)) << shift;
            merge_bits(scratch_shadow(wave, at), element->place.owner, ~written,
                       (struct undefined_bits){bits << shift, undefined.origin});
            byte += DWORD - at % DWORD;
        }
    }
}

static struct undefined_bits undefined_in_data(const struct access_check *access, const struct element *element)
{
    if (!element->data)
        return (struct undefined_bits){0};
    const struct shadow *shadow = shadow_of(access->recorder.wave, element->data);
    uint32_t bits = shadow_bits(shadow, (unsigned)element->place.lane) >> half_shift(access);
    return (struct undefined_bits){bits & (uint32_t)low_bits(8 * element->size),
                                   origin_of(shadow, access->insn, element->data)};
}

static void load_undefined(const struct access_check *access, const struct element *element,
                           struct undefined_bits undefined)
{
    const struct memory_opcode *opcode = access->insn->memory;
    if (opcode->is_signed)
        undefined.bits = (uint32_t)sign_extend(undefined.bits, opcode->bits);
    undefined.bits &= opcode->half == WHOLE_REGISTER ? UINT32_MAX : UINT16_MAX;
    undefined.bits <<= half_shift(access);
    uint32_t kept = bits_of_halves(opcode->half == LOW_HALF ? HALF_HIGH : opcode->half == HIGH_HALF ? HALF_LOW : 0);
    kept = !access->insn->decoded.features->sram_ecc ? kept : 0;
    merge_bits(shadow_of(access->recorder.wave, element->result), (unsigned)element->place.lane, kept, undefined);
    shadow_commit(access->recorder.wave, element->result);
}

static void check_global_element(struct access_check *access, const struct element *element, struct undefined_bits data)
{
    struct wave_shadow *wave = access->recorder.wave;
    const struct region *region = region_at(wave, element->place.address);
    access->reaches_global = true;
    if (!region || !region_holds(region, element->place.address, element->size))
        return;
    if (access->is_recorded)
        record_range(&access->recorder, region, element->place.address, element->size);
    if (data.bits)
        report_undefined(wave, element->place.lane, data.origin, "is stored to global memory");
}

/* The loop of a widened atomic compares those bits only with themselves. */
uint32_t bits_past_end(const struct access_check *access, unsigned size)
{
    return leads_to_swap(access->insn, access->recorder.wave->wave->gang) ? 0 : UINT32_MAX << 8 * size;
}

static void check_element(struct access_check *access, const struct element *element)
{
    struct wave_shadow *wave = access->recorder.wave;
    struct place place = element->place;
    struct undefined_bits data = undefined_in_data(access, element), old = {0};
    bool is_lds = place.kind == PLACE_LDS && is_in_lds(wave->wave, place.address, element->size);
    access->lds_lanes |= (lane_set)(place.kind == PLACE_LDS) << place.lane;
    if (is_lds && access->is_recorded)
        record_range(&access->recorder, NULL, place.address, element->size);

    if (place.kind == PLACE_GLOBAL) {
        check_global_element(access, element, data);
    } else if (is_lds || (place.kind == PLACE_SCRATCH && is_in_scratch(wave->wave, place.address, element->size))) {
        old = read_undefined(access, element);
        bool combines = access->recorder.kind == RECORD_ATOMIC && access->insn->memory->atomic != ATOMIC_SWAP;
        if (element->data)
            write_undefined(wave, element, combines && old.bits ? old : data);
    }
    if (element->overhangs) {
        old.origin = old.bits ? old.origin : (struct origin){access->insn, FROM_PAST_END};
        old.bits |= bits_past_end(access, element->size);
    }
    if (element->result)
        load_undefined(access, element, old);
}

void check_each_lane(struct access_check *access)
{
    if (access->insn->memory->action == ACTION_LOAD || access->insn->memory->action == ACTION_LOAD_TRANSPOSED)
        define_results(access->recorder.wave, access->insn, access->lanes); /* with any status register */
    visit_elements(access, check_element);
}

static void copy_lanes(struct shadow *to, const struct shadow *from, lane_set lanes, struct origin origin)
{
    for (unsigned half = 0; half < 2; half++)
        to->lanes[half] = (to->lanes[half] & ~lanes) | (from->lanes[half] & lanes);
    to->detailed &= ~lanes;
    for (lane_set rest = from->detailed & lanes; rest;) {
        unsigned lane = take_lowest(&rest);
        shadow_set_bits(to, lane, shadow_bits(from, lane));
    }
    to->origin = shadow_lanes(from, HALF_BOTH) & lanes ? origin : to->origin;
}

bool check_spill(struct access_check *access)
{
    struct wave_shadow *wave = access->recorder.wave;
    const struct amdgpu_operation *operation = access->operation;
    const struct memory_opcode *opcode = access->insn->memory;
    const struct place place = locate(wave->wave, operation, 0, 0, 0, DWORD);
    const uint64_t address = place.address;
    bool is_store = opcode->action == ACTION_STORE;
    if ((!is_store && opcode->action != ACTION_LOAD) || place.kind != PLACE_SCRATCH || opcode->bits < 32 ||
        address % DWORD || !is_in_scratch(wave->wave, address, opcode_bytes(opcode)))
        return false;
    for (unsigned dword = 0; dword < opcode_dwords(opcode); dword++) {
        unsigned reg = FIRST_VGPR + (is_store ? operation->data.index : operation->dst.index) + dword;
        struct shadow *in_register = shadow_of(wave, reg), *in_memory = scratch_shadow(wave, address + dword * DWORD);
        if (is_store)
            copy_lanes(in_memory, in_register, access->lanes, origin_of(in_register, access->insn, reg));
        else
            copy_lanes(in_register, in_memory, access->lanes, origin_of(in_memory, access->insn, FROM_SCRATCH));
        shadow_commit(wave, reg);
    }
    return true;
}

bool check_defined_scratch(struct access_check *access, uint64_t first)
{
    struct wave_shadow *wave = access->recorder.wave;
    const struct amdgpu_operation *operation = access->operation;
    unsigned size = opcode_bytes(access->insn->memory);
    if (size < DWORD || access->recorder.kind == RECORD_ATOMIC || operation->address.kind != OPERAND_VGPR)
        return false;
    const uint32_t *offsets = wave->wave->vgprs[operation->address.index].u32;
    uint32_t scale = offset_scale(access->insn), base = (uint32_t)first - offsets[__builtin_ctz(access->lanes)] * scale;
    lane_set kept = access->recorder.kind == RECORD_WRITE ? 0 : ALL_LANES, undefined = 0;
    for (lane_set rest = access->lanes; rest;) {
        int lane = take_lowest(&rest);
        struct place place = {PLACE_SCRATCH, base + offsets[lane] * scale, lane, (unsigned)lane};
        if (operation->encoding == ENCODING_FLAT)
            place = locate(wave->wave, operation, lane, 0, 0, size);
        if (place.kind != PLACE_SCRATCH || place.address % DWORD || !is_in_scratch(wave->wave, place.address, size))
            return false;
        for (unsigned skip = 0; skip < size; skip += DWORD) {
            struct shadow *shadow = scratch_shadow(wave, place.address + skip);
            shadow_set_lanes(shadow, HALF_BOTH, ~kept & 1U << place.owner, 0);
            undefined |= shadow_lanes(shadow, HALF_BOTH) & 1U << place.owner;
        }
    }
    return !undefined;
}
