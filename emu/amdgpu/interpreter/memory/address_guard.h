/* An address guard checks an address register for a whole gang, and serves every access of its block that uses the
 * register before it changes. It sorts the waves three ways:
 *
 * - patterned: all lanes are on, and lie relative to lane 0 as they did before. One comparison shows that, one range
 *   check covers the wave, and the pattern says how to move the data without gathering.
 *   Where only plain loads follow, lanes may be off, if the pattern's whole span lies in the region even so.
 * - scattered: the active lanes lie anywhere in one region.
 * - the rest, faults among them, are left to the reference.
 *
 * Both halves of a wave64 go the same way, so that the lower one writes first, unless one has no lanes on. */
#pragma once

#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/reference/memory/place.h"

/* Keeps a less common path's registers and stack out of its handler, which can then jump straight to the next. */
#define OUT_OF_LINE static __attribute__((noinline))

enum { NO_STRIDE = INT32_MIN, WINDOW_DWORDS = 2 * VEC_LANES, MAX_WINDOWS = 2, CACHE_LINE_BYTES = 64 };

/* Where the lanes of each four lie close together, at any alignment, as in blocks of quantised weights, a shuffle picks
 * their bytes from one or two loads of 16. Those stay between the wave's lowest byte and its highest. */
struct quad_windows {
    vreg picks;                        /* each byte's place in its window, with IN_SECOND_WINDOW */
    int32_t starts[2][WAVE_LANES / 4]; /* from lane 0 */
    uint32_t count;                    /* for each quad; 0 if two are too few */
};

enum { IN_SECOND_WINDOW = 0x80 };

/* A host that permutes halfwords across 64 bytes does better where a part's lanes lie at even distances, within three
 * such windows. These stay between the same bytes. */
enum { HALFWORD_WINDOWS = 3, HAS_HALFWORD_WINDOWS = VEC_BYTES == 64 };

struct halfword_windows {
    vreg picks; /* each halfword's place among those of its part's windows */
    int32_t starts[VREG_PARTS][HALFWORD_WINDOWS];
};

/* A part is the lanes of one host register. */
struct pattern {
    vreg offsets;                    /* of each lane from lane 0, in bytes */
    vreg window_index;               /* in dwords from its part's start, for load_window_i32 */
    int32_t part_starts[VREG_PARTS]; /* the lowest offset in each */
    uint32_t part_span;              /* the most that any lane lies above that */
    uint32_t window_used[VREG_PARTS][MAX_WINDOWS];
    uint32_t window_count;   /* how many windows hold each part's dwords; 0 if that is too many */
    int32_t lowest, highest; /* of the offsets, before they are scaled */
    int32_t part_stride;     /* in bytes, if it is the same between all neighbours within each part */
    int32_t quad_stride;     /* likewise within each four lanes */
    bool has_halfword_windows;
    struct halfword_windows halfword_windows;
    struct quad_windows quad_windows;
};

/* A region, remembered until the address space changes. A size of zero matches nothing. */
struct known_region {
    uint64_t base, size;
    uint8_t *data;
    uint64_t revision;
};

/* An inline TLB entry: the values of the address register that keep every access inside one region, for waves with one
 * base. */
struct tlb_entry {
    uint64_t base, stamp; /* it holds while the address space's revision, or the size of LDS, equals the stamp */
    uintptr_t origin;     /* the host address for the lowest value; in LDS, less the workgroup's own */
    uint32_t lowest, range;
    bool is_found, is_lds;
};

struct address_guard {
    struct pattern pattern;

    /* The findings. A lane's host address is its wave's origin, plus its offset, plus the instruction's. */
    uint8_t *origins[GANG_SLOTS];
    uint32_t origin_values[GANG_SLOTS]; /* scattered: what the address register holds in a lane at the origin */
    lane_set lanes[GANG_SLOTS];         /* scattered: the active lanes that are not clipped */
    slot_set patterned, scattered;
    bool has_partial;       /* some patterned waves have lanes off */
    bool has_plain_offsets; /* every scattered wave has all its lanes, and its address register holds their offsets */

    int32_t address;                /* vgpr_offset */
    int32_t base, scalar_offset;    /* row_offsets */
    uint32_t sign_bit;              /* set if the register is a signed offset */
    unsigned shift;                 /* scales it */
    int32_t reach_start, reach_end; /* the bytes around a lane's address that the accesses touch between them */
    unsigned rights;                /* a set of enum access */
    uint32_t alignment_mask;        /* of the widest atomic among them; lanes must agree in these bits */
    uint8_t picked_bytes;           /* of each lane from windows: those of the widest load, up to a dword */
    bool is_flat;
    bool needs_all_lanes; /* in a patterned wave: some access is no plain load */

    /* A buffer access with an index: `address` is then a temporary, which the guard fills. */
    bool is_indexed, has_offsets;
    int32_t indices; /* vgpr_offset; any offsets follow them */

    ptrdiff_t lookahead; /* how far the addresses will have moved two runs from now; 0 if that is not worth knowing */
    int32_t prefetched_offset;   /* of the latest access that prefetches */
    uint32_t earlier_origins[3]; /* the low bits of the first wave's, latest first */

    bool is_folding; /* in this run, its folded loads leave their values in memory */

    struct known_region region;
    struct tlb_entry tlb;
    bool is_routine;       /* last time, one TLB entry and the pattern fitted every wave that had all its lanes */
    uint8_t partial_pause; /* runs until partial waves are next tried on the pattern */
    uint32_t misses;       /* runs since a wave last matched the pattern */
};

uop_handler HOST_NAME(guard_lds), HOST_NAME(guard_limited_lds), HOST_NAME(guard_pointers), HOST_NAME(guard_offsets),
    HOST_NAME(guard_buffer), HOST_NAME(guard_indexed_buffer);

/* Makes `known` the region that allows this access, or else empty. */
void HOST_NAME(find_region)(struct known_region *known, const struct space *space, uint64_t address, unsigned rights);

ALWAYS_INLINE void update_region(struct known_region *known, const struct space *space, uint64_t address,
                                 unsigned rights)
{
    if (UNLIKELY(address - known->base >= known->size || known->revision != space->revision))
        HOST_NAME(find_region)(known, space, address, rights);
}

ALWAYS_INLINE uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

ALWAYS_INLINE lane_set slot_exec(const struct gang *gang, unsigned slot) { return gang->rows[ROW_SLOT_EXEC][slot]; }

ALWAYS_INLINE mask32 exec_of_part(const struct gang *gang, size_t slot, int part)
{
    return lanes_at(&gang->rows[ROW_SLOT_EXEC][slot], part);
}

/* The lanes where value - lowest, wrapping, is above `range`. */
ALWAYS_INLINE lane_set lanes_outside(const vreg *values, uint32_t lowest, uint32_t range)
{
    lane_set outside = 0;
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        outside |= (lane_set)bits_of_mask32(gt_u32(load_part(values, part) - lowest, splat_i32(range)))
                   << part * VEC_LANES;
    return outside;
}

ALWAYS_INLINE bool is_zero(vec value) { return !any_mask32(overlap_i32(value, value)); }

/* Whether `count` rows hold the same in all of `slots` as in the first. */
ALWAYS_INLINE bool rows_agree(struct gang *gang, int32_t first_row, unsigned count, slot_set slots)
{
    slot_set differing = 0;
    UNROLLED
    for (int slot = 0; slot < GANG_SLOTS; slot += VEC_LANES) {
        vec difference = {0};
        UNROLLED
        for (unsigned i = 0; i < count; i++) {
            const uint32_t *row = gang_row(gang, first_row + row_offset(i));
            difference |= load_vec(row + slot) ^ row[__builtin_ctz(slots)];
        }
        differing |= (slot_set)bits_of_mask32(overlap_i32(difference, difference)) << slot;
    }
    return (differing & slots) == 0;
}

ALWAYS_INLINE uint64_t row_pair(struct gang *gang, int32_t row, size_t slot)
{
    return gang_row(gang, row)[slot] | (uint64_t)gang_row(gang, row + row_offset(1))[slot] << 32;
}

/* Keeps the old pattern if the lanes lie too far apart, or would misalign an atomic. */
void HOST_NAME(learn_pattern)(struct address_guard *guard, const vreg *address);

/* The lanes whose address is not a whole number of atomics away from that of `value`. */
ALWAYS_INLINE lane_set lanes_misaligned(const struct address_guard *guard, const vreg *address, uint32_t value)
{
    lane_set misaligned = 0;
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        mask32 differs =
            overlap_i32(load_part(address, part) ^ value, splat_i32(guard->alignment_mask >> guard->shift));
        misaligned |= (lane_set)bits_of_mask32(differs) << part * VEC_LANES;
    }
    return misaligned;
}
