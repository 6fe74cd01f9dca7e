#include "emu/amdgpu/reference/memory/place.h"

#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/amdgpu/reference/memory/host_atomic.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/support/error.h"

#include <inttypes.h>

struct place lds_place(const struct wave *wave, uint32_t base, uint32_t offset, int lane)
{
    const bool is_past_limit =
        wave->gang->features->m0_limits_lds && base + offset >= lds_limit_in(wave_sgpr(wave, SGPR_M0));
    return (struct place){is_predicating_address(base) || is_past_limit ? PLACE_CLIPPED : PLACE_LDS, base + offset,
                          lane};
}

struct place locate_transfer(const struct wave *wave, const struct amdgpu_operation *operation, int lane)
{
    const uint32_t m0 = wave_sgpr(wave, SGPR_M0);
    const uint32_t address =
        lds_transfer_start(m0, operation->memory.offset, operation->encoding == ENCODING_BUFFER, wave->gang->features) +
        wave_lane_number(wave, (unsigned)lane) * lds_lane_stride(memory_of(operation->opcode));
    return (struct place){is_predicating_address(m0) ? PLACE_CLIPPED : PLACE_LDS, address, lane};
}

static struct place locate_lds(const struct wave *wave, const struct amdgpu_operation *operation, int lane,
                               uint32_t offset)
{
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    if (!opcode->adds_lane && opcode->action != ACTION_COUNT_LANES)
        return lds_place(wave, *lane_register(wave, &operation->address, 0, lane), offset, lane);
    uint32_t base = wave_sgpr(wave, SGPR_M0) & low_bits(wave->gang->features->m0_lds_address_bits);
    return (struct place){
        PLACE_LDS,
        (uint32_t)(base + offset + (opcode->adds_lane ? sizeof(uint32_t) * wave_lane_number(wave, (unsigned)lane) : 0)),
        lane};
}

/* The VGPR's part of an address that has a scalar base. */
static uint64_t lane_offset(const struct wave *wave, const struct amdgpu_operation *operation, int lane)
{
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    if (opcode->adds_lane)
        return sizeof(uint32_t) * wave_lane_number(wave, (unsigned)lane);
    if (operation->address.kind != OPERAND_VGPR)
        return 0;
    uint32_t offset = *lane_register(wave, &operation->address, 0, lane);
    uint64_t extended = wave->gang->features->signed_gvs_offset ? (uint64_t)sign_extend(offset, 32) : offset;
    return extended * (operation->memory.scale_offset ? opcode_bytes(opcode) : 1);
}

static uint64_t lane_address(const struct wave *wave, const struct amdgpu_operation *operation, int lane)
{
    if (operation->address.kind == OPERAND_VGPR && operation->address.count == 2)
        return *lane_register(wave, &operation->address, 0, lane) |
               (uint64_t)*lane_register(wave, &operation->address, 1, lane) << 32;
    uint64_t base = operation->base.kind == OPERAND_NONE ? 0 : wave_read_scalar(wave, &operation->base);
    return base + lane_offset(wave, operation, lane);
}

/* The aperture is chosen by `base` alone, before the instruction's offset is added. */
static struct place locate_flat(const struct wave *wave, uint64_t base, int64_t offset, int lane)
{
    uint64_t within = (uint32_t)base + (uint64_t)offset, owner = (uint64_t)lane, without_owner = base;
    if (base >> 32 == SHARED_APERTURE >> 32)
        return (struct place){is_predicating_address((uint32_t)base) ? PLACE_CLIPPED : PLACE_LDS, within, lane};
    if (wave->gang->features->globally_addressable_scratch) {
        owner = bit_field(base, FLAT_SCRATCH_LANE_SHIFT, FLAT_SCRATCH_LANE_BITS);
        without_owner -= owner << FLAT_SCRATCH_LANE_SHIFT;
    }
    if (without_owner >> 32 == PRIVATE_APERTURE >> 32)
        return (struct place){PLACE_SCRATCH, within, lane, (unsigned)owner};
    return (struct place){PLACE_GLOBAL, base + (uint64_t)offset, lane};
}

struct place locate(const struct wave *wave, const struct amdgpu_operation *operation, int lane, unsigned which,
                    uint32_t skip, uint32_t size)
{
    int64_t offset = (int64_t)immediate_offset(operation, which) + skip;
    if (operation->encoding == ENCODING_DS)
        return locate_lds(wave, operation, lane, (uint32_t)offset);
    if (operation->encoding == ENCODING_BUFFER)
        return locate_in_buffer(wave, operation, lane, skip, size);
    uint64_t base = lane_address(wave, operation, lane), address = base + (uint64_t)offset;
    if (operation->encoding == ENCODING_FLAT)
        return locate_flat(wave, base, offset, lane);
    if (operation->encoding == ENCODING_SCRATCH)
        return (struct place){PLACE_SCRATCH, (uint32_t)address, lane, (unsigned)lane};
    return (struct place){PLACE_GLOBAL, address, lane};
}

unsigned bytes_to_move(const struct wave *wave, struct place place, unsigned size, bool may_be_widened)
{
    if (!may_be_widened || place.address % size)
        return size;
    const struct region *region = place.kind == PLACE_GLOBAL ? space_find(wave->gang->space, place.address) : NULL;
    uint64_t end = region ? region->base + region->size : place.kind == PLACE_LDS ? wave->workgroup->lds_bytes : 0;
    return place.address < end && end - place.address < size ? (unsigned)(end - place.address) : size;
}

static bool fail_global(struct wave *wave, struct place place, uint64_t size, enum access access)
{
    wave_fail_access(wave, place.lane, place.address, size, access);
    enum place_kind meant = locate_flat(wave, place.address, 0, place.lane).kind;
    if (meant != PLACE_GLOBAL)
        error_add(&wave->gang->thread->error,
                  "\n  that address is in the %s aperture, which only a flat instruction reaches, and only if its "
                  "address lies there before its offset is added",
                  meant == PLACE_SCRATCH ? "scratch" : "LDS");
    else if (place.address - SCRATCH_BACKING <= UINT32_MAX)
        error_add(&wave->gang->thread->error,
                  "\n  that address stands for the wave's scratch, which a buffer instruction reaches only as the "
                  "private segment's descriptor lays it out, with a scalar offset of whole dwords for each lane");
    return false;
}

static bool fail_outside(struct wave *wave, struct place place, uint64_t size, enum access access, uint32_t limit)
{
    const char *verb = access & ACCESS_WRITE ? "write" : "read";
    if (place.kind == PLACE_LDS)
        return wave_fail(wave, HEXWAVE_BAD_ACCESS, place.lane,
                         "out-of-bounds %s of %" PRIu64 " byte%s at LDS address 0x%" PRIx64
                         ": the workgroup has %u bytes, static and dynamic",
                         verb, size, plural(size), place.address, limit);
    return wave_fail(wave, HEXWAVE_BAD_ACCESS, place.lane,
                     "out-of-bounds %s of %" PRIu64 " byte%s at scratch address 0x%" PRIx64
                     ": a lane's stack has %u bytes",
                     verb, size, plural(size), place.address, limit);
}

/* Finds the first byte in host memory. The bytes of scratch are contiguous only within a dword. */
static bool reach(struct wave *wave, struct place place, uint64_t size, enum access access, uint8_t **bytes)
{
    if (place.kind == PLACE_GLOBAL) {
        *bytes = space_access(wave->gang->space, place.address, size, access);
        return *bytes || fail_global(wave, place, size, access);
    }
    uint32_t limit = place.kind == PLACE_LDS ? wave->workgroup->lds_bytes : wave->gang->dispatch->scratch_bytes;
    if (place.address > limit || size > limit - place.address)
        return fail_outside(wave, place, size, access, limit);
    *bytes = place.kind == PLACE_LDS ? wave->workgroup->lds + place.address
                                     : wave->scratch + scratch_index((uint32_t)place.address, place.owner);
    return true;
}

/* Guests poll flags with plain loads, so an aligned word must move in one piece. Their races are their own. */
__attribute__((no_sanitize("thread"))) static void copy_guest_bytes(uint8_t *to, const uint8_t *from, uint64_t size)
{
    enum { WIDEST = 16 };
    uint64_t done = 0;
    for (; size - done >= WIDEST; done += WIDEST)
        __builtin_memcpy(to + done, from + done, WIDEST);
    for (; size - done >= sizeof(uint64_t); done += sizeof(uint64_t))
        __builtin_memcpy(to + done, from + done, sizeof(uint64_t));
    for (; size - done >= sizeof(uint32_t); done += sizeof(uint32_t))
        __builtin_memcpy(to + done, from + done, sizeof(uint32_t));
    for (; done < size; done++)
        to[done] = from[done];
}

/* For a write of one lane. */
static void note_change(struct host_thread *thread, const uint8_t *bytes, const void *from, uint64_t size)
{
    uint8_t old[MAX_LANE_BYTES];
    copy_guest_bytes(old, bytes, size);
    thread->has_changed_memory |= memcmp(old, from, size) != 0;
}

static struct place announce(struct wave *wave, struct place place, uint64_t size, unsigned access, const void *from)
{
    const struct reference_hooks *hooks = &wave->gang->thread->hooks;
    return UNLIKELY(hooks->before_access) ? hooks->before_access(wave, place, size, access, from) : place;
}

bool place_read(struct wave *wave, struct place place, void *to, uint64_t size)
{
    place = announce(wave, place, size, ACCESS_READ, NULL);
    uint8_t *bytes = NULL;
    if (place.kind == PLACE_CLIPPED)
        memset(to, 0, size);
    else if (!reach(wave, place, size, ACCESS_READ, &bytes))
        return false;
    else if (place.kind != PLACE_SCRATCH)
        copy_guest_bytes(to, bytes, size);
    else
        for (uint32_t i = 0; i < size; i++)
            ((uint8_t *)to)[i] = wave->scratch[scratch_index((uint32_t)place.address + i, place.owner)];
    return true;
}

bool place_write(struct wave *wave, struct place place, const void *from, uint64_t size)
{
    place = announce(wave, place, size, ACCESS_WRITE, from);
    uint8_t *bytes = NULL;
    if (place.kind == PLACE_CLIPPED)
        return true;
    if (!reach(wave, place, size, ACCESS_WRITE, &bytes))
        return false;
    struct host_thread *thread = wave->gang->thread;
    if (thread->hooks.on_write)
        thread->hooks.on_write(wave, place, from, size);
    if (place.kind != PLACE_SCRATCH) {
        if (thread->notes_changes)
            note_change(thread, bytes, from, size);
        copy_guest_bytes(bytes, from, size);
        return true;
    }
    for (uint32_t i = 0; i < size; i++)
        wave->scratch[scratch_index((uint32_t)place.address + i, place.owner)] = ((const uint8_t *)from)[i];
    mark_scratch_dirty(wave, (uint32_t)(place.address + size));
    return true;
}

bool place_copy(struct wave *wave, struct place to, struct place from, uint64_t size)
{
    uint8_t *source = NULL, *destination = NULL;
    if (size == 0 || to.kind == PLACE_CLIPPED)
        return true;
    from = announce(wave, from, size, ACCESS_READ, NULL);
    to = announce(wave, to, size, ACCESS_WRITE, from.kind == PLACE_LDS ? wave->workgroup->lds + from.address : NULL);
    if (to.kind == PLACE_CLIPPED)
        return true;
    if ((from.kind != PLACE_CLIPPED && !reach(wave, from, size, ACCESS_READ, &source)) ||
        !reach(wave, to, size, ACCESS_WRITE, &destination))
        return false;
    wave->gang->thread->has_changed_memory = true;
    if (source)
        memcpy(destination, source, size);
    else
        memset(destination, 0, size);
    return true;
}

bool place_update(struct wave *wave, struct place place, struct atomic_rule rule, uint64_t *value, uint64_t second)
{
    const unsigned width = rule.bits / 8u;
    const unsigned size = bytes_to_move(wave, place, width, rule.bits == 32 && rule.operation == ATOMIC_COMPARE_SWAP);
    place = announce(wave, place, size, ACCESS_READ | ACCESS_WRITE, NULL);
    uint8_t *bytes = NULL;
    if (place.kind != PLACE_CLIPPED && !reach(wave, place, size, ACCESS_WRITE, &bytes))
        return false;
    if (place.kind != PLACE_CLIPPED &&
        (place.address % width || (place.kind == PLACE_GLOBAL && (uintptr_t)bytes % host_atomic_alignment(size))))
        return wave_fail(wave, HEXWAVE_MISALIGNED, place.lane,
                         "misaligned atomic of %u bytes at address 0x%" PRIx64 "%s", width, place.address,
                         place.address % width ? "" : ": the buffer's host memory is not aligned");
    if (place.kind == PLACE_GLOBAL) {
        struct host_thread *thread = wave->gang->thread;
        const uint64_t operand = *value;
        *value = host_atomic_update(bytes, size, rule, operand, second);
        if (thread->notes_changes)
            thread->has_changed_memory |= ref_atomic(rule, *value, operand, second) != *value;
        if (thread->hooks.on_write)
            thread->hooks.on_write(wave, place, bytes, size);
        return true;
    }
    uint64_t old = 0;
    if (!place_read(wave, place, &old, size))
        return false;
    uint64_t updated = ref_atomic(rule, old, *value, second);
    *value = old;
    return place_write(wave, place, &updated, size);
}
