/* The accesses whose addresses are learnt as the reference makes them: those of texels, tensors and the like. */
#include "emu/amdgpu/check/access.h"
#include "emu/amdgpu/check/happens_before.h"
#include "emu/amdgpu/check/report.h"

struct global_access {
    uint64_t address, size;
    const uint8_t *from, *to;
};

static uint64_t bytes_changed_by_write(void *context, uint64_t address)
{
    const struct global_access *store = context;
    uint64_t changed = 0;
    for (unsigned byte = 0; byte < LINE_BYTES; byte++) {
        uint64_t at = address + byte - store->address;
        changed |= (uint64_t)(at < store->size && store->from[at] != store->to[at]) << byte;
    }
    return changed;
}

static void check_global_place(struct wave_shadow *wave, enum record_kind kind, struct global_access store)
{
    const struct region *region = region_at(wave, store.address);
    if (!region || !region_holds(region, store.address, store.size) || wave->gang->insn->synchronises)
        return;
    store.to = region->data + (store.address - region->base);
    wave->order->has_stored |= kind == RECORD_WRITE;
    record_range(&(struct recorder){wave, kind, store.from ? bytes_changed_by_write : NULL, &store}, region,
                 store.address, store.size);
}

static void check_transfer_place(struct wave_shadow *wave, enum record_kind kind, struct place place, uint64_t size)
{
    const struct checked_insn *insn = wave->gang->insn;
    if (kind == RECORD_ATOMIC) {
        order_retire_transfers(wave, COUNTER_TENSOR, 0);
        wave->gang->insn = NULL; /* that was its last act: to arrive at a barrier in LDS */
        return;
    }
    record_range(&(struct recorder){wave, kind == RECORD_WRITE ? RECORD_TRANSFER_IN : RECORD_TRANSFER_OUT}, NULL,
                 place.address, size);
    for (uint64_t at = place.address, end = at + size; at < end; at = align_up(at + 1, LINE_BYTES)) {
        uint64_t bytes = bytes_in_line(at, end - at), *defined = &wave->group->defined[at / LINE_BYTES];
        if (kind == RECORD_WRITE)
            *defined |= bytes;
        else if (bytes & ~*defined)
            report_undefined(wave, place.lane, (struct origin){insn, FROM_LDS}, "is stored to global memory");
    }
}

struct place check_place(struct wave *wave, struct place place, uint64_t size, unsigned access, const void *from)
{
    struct wave_shadow *shadow = shadow_of_wave(wave);
    const struct checked_insn *insn = shadow->gang->insn;
    if (!insn)
        return place;
    enum record_kind kind = access == ACCESS_READ ? RECORD_READ : access == ACCESS_WRITE ? RECORD_WRITE : RECORD_ATOMIC;
    if (place.kind == PLACE_LDS && !is_in_lds(wave, place.address, size)) {
        report_lds_range(shadow, place.lane, place.address, size, kind != RECORD_READ);
        place.kind = PLACE_CLIPPED;
    } else if (insn->needs_reference && place.kind == PLACE_GLOBAL) {
        check_global_place(shadow, kind, (struct global_access){place.address, size, from});
    } else if (insn->needs_reference && place.kind == PLACE_LDS && insn->is_transfer) {
        check_transfer_place(shadow, kind, place, size);
    }
    return place;
}
