/* Where one lane's access lands, and the checked reads and writes that the reference makes there. */
#pragma once

#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/state/wave.h"

enum place_kind {
    PLACE_CLIPPED, /* by a descriptor or a predicating address: it reads as zero, and writes are dropped */
    PLACE_GLOBAL,
    PLACE_LDS,
    PLACE_SCRATCH,
};

struct place {
    enum place_kind kind;
    uint64_t address;
    int lane;       /* the one that makes the access, or NO_LANE */
    unsigned owner; /* whose scratch it is */
};

/* gfx1250's flat addresses of scratch name their lane. */
enum { FLAT_SCRATCH_LANE_SHIFT = 52, FLAT_SCRATCH_LANE_BITS = 5 };

/* Compilers switch a lane off by giving it an LDS address that is out of range. An asynchronous load takes any that is
 * this far out so. */
enum { MASKING_LDS_ADDRESS = 1 << 30 };
/* Other accesses take only Triton's 0x7fffffff, give or take an offset into LDS, so that a wild index still faults. */
enum { FIRST_PREDICATING_ADDRESS = 0x7ff00000, PREDICATING_ADDRESSES = 2 << 20 };

static inline bool is_predicating_address(uint32_t address)
{
    return address - FIRST_PREDICATING_ADDRESS < PREDICATING_ADDRESSES;
}

/* Scratch is a row of 32 dwords for each dword of private memory, so that lanes at one offset touch one row. */
static inline size_t scratch_index(uint32_t offset, unsigned lane)
{
    return (size_t)(offset / 4) * sizeof(vreg) + lane * sizeof(uint32_t) + offset % 4;
}

/* `end` is the private offset after the last byte written. */
static inline void mark_scratch_dirty(struct wave *wave, uint32_t end)
{
    uint64_t dirty = align_up(end, sizeof(uint32_t)) * WAVE_LANES;
    wave->scratch_dirty = dirty > wave->scratch_dirty ? dirty : wave->scratch_dirty;
}

static inline uint32_t *lane_register(const struct wave *wave, const struct amdgpu_operand *operand, unsigned dword,
                                      int lane)
{
    return &wave->vgprs[operand->index + dword].u32[lane];
}

/* The place of `size` bytes that lie `skip` bytes after a lane's address, for any vector instruction but an image's.
 * `which` chooses between two addresses. */
struct place locate(const struct wave *wave, const struct amdgpu_operation *operation, int lane, unsigned which,
                    uint32_t skip, uint32_t size);

/* Where a transfer between memory and LDS has a wave's first lane, given M0. */
static inline uint32_t lds_transfer_start(uint32_t m0, int32_t offset, bool is_buffer,
                                          const struct amdgpu_features *features)
{
    enum { SMALL_LDS_BITS = 16, LARGE_LDS_BITS = 18 };
    const unsigned bits = features->lds_bytes > 1 << SMALL_LDS_BITS ? LARGE_LDS_BITS : SMALL_LDS_BITS;
    return (m0 & (uint32_t)low_bits(bits) & (is_buffer ? UINT32_MAX : ~3u)) + (uint32_t)offset;
}

/* And where it has one lane. */
struct place locate_transfer(const struct wave *wave, const struct amdgpu_operation *operation, int lane);

/* gfx8 clips DS instructions at this address. */
static inline uint32_t lds_limit_in(uint32_t m0) { return m0 & 0x1ffff; }

/* Of any DS instruction's bytes, once its address is known. */
struct place lds_place(const struct wave *wave, uint32_t base, uint32_t offset, int lane);

/* How many of `size` bytes to move: all, unless the access may be a widened one and is an aligned dword that starts
 * inside a buffer or LDS and ends outside. The other bytes then read as zero, and are not written. */
unsigned bytes_to_move(const struct wave *wave, struct place place, unsigned size, bool may_be_widened);

/* These fail as a reference handler does. */
bool place_read(struct wave *wave, struct place place, void *to, uint64_t size);
bool place_write(struct wave *wave, struct place place, const void *from, uint64_t size);
/* Between global memory and LDS. */
bool place_copy(struct wave *wave, struct place to, struct place from, uint64_t size);
/* An atomic. `value` brings the operand and takes back what memory held. */
bool place_update(struct wave *wave, struct place place, struct atomic_rule rule, uint64_t *value, uint64_t second);
