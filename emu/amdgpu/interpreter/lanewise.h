/* The loops of lanewise handlers, and how their bodies reach operands.
 *
 * A body is one expression on `at`, such as `put32(at, vec_add_f32(vgpr32(at, 0), scalar32(at, 1)))`. It runs once for
 * each host vector: of each active wave's lanes, or of the gang's slots in a scalar handler. */
#pragma once

#include "emu/amdgpu/interpreter/host_interpreter.h"
#include "semantics/host/host.h"
#include "semantics/vector/amdgpu/modifiers.h"

enum { ROW_BYTES = GANG_SLOTS * sizeof(uint32_t), ROW_PARTS = ROW_BYTES / VEC_BYTES };
enum { HAS_MASK_REGISTERS = THIS_HOST == HOST_avx512 };

/* A handler's own copy of what it needs, since any store might otherwise change it. It dissolves into registers. */
struct cursor {
    const struct gang *gang;
    uint8_t *vgprs, *rows;
    size_t wave_stride;
    slot_set upper_slots;
    intptr_t dst, mask_dst, exec, src[MAX_LANE_SOURCES];
    uint32_t high, in_rows;
    struct alu_mode mode;
    struct lane_fields fields;
    struct bit_masks masks;
    struct subword_move move;
    uint32_t constant;

    uint8_t *wave;                         /* the current wave's v0 */
    uint8_t *sgprs;                        /* and its s0 */
    struct vec64 splats[MAX_LANE_SOURCES]; /* its scalar sources */
    uint32_t lanes;                        /* those to write; in a scalar handler, the slots */
    bool masked;
    bool is_hot; /* the handler is worth tuning, and leaves `lanes` alone */
    int part, last_part;
    mask32 flag; /* for a kernel's second result */
    lane_set flags;
};

ALWAYS_INLINE void open_cursor(struct cursor *at, struct gang *gang, const struct uop *uop)
{
    at->gang = gang;
    at->vgprs = gang->vgprs[0];
    at->rows = (uint8_t *)gang->rows;
    at->wave_stride = gang->wave_stride;
    at->upper_slots = gang->upper_slots;
    at->dst = uop->dst;
    at->mask_dst = uop->mask_dst;
    at->exec = uop->exec;
    UNROLLED
    for (int i = 0; i < MAX_LANE_SOURCES; i++)
        at->src[i] = uop->src[i];
    at->high = uop->high;
    at->in_rows = uop->in_rows;
    at->mode = uop->mode;
    at->fields = uop->fields;
    at->masks = uop->masks;
    at->move = uop->move;
    at->constant = uop->constant;
    at->is_hot = false;
}

ALWAYS_INLINE void open_hot_cursor(struct cursor *at, struct gang *gang, const struct uop *uop)
{
    open_cursor(at, gang, uop);
    at->is_hot = true;
}

ALWAYS_INLINE uint32_t *in_sgprs(const struct cursor *at, intptr_t row) { return (uint32_t *)(at->sgprs + row); }

/* The compiler would keep the offset of each part of each operand in a register, unless half of the sum is hidden. */
ALWAYS_INLINE uint8_t *hidden(uint8_t *address)
{
    __asm__("" : "+r"(address));
    return address;
}
ALWAYS_INLINE vec *in_wave(const struct cursor *at, intptr_t vgpr)
{
    if (at->is_hot && VREG_PARTS > 2)
        return (vec *)hidden(at->wave + vgpr) + at->part;
    uint8_t *const part = at->wave + at->part * VEC_BYTES;
    return (vec *)((at->is_hot && at->part ? hidden(part) : part) + vgpr);
}
ALWAYS_INLINE vec *in_rows(const struct cursor *at, intptr_t row) { return (vec *)(at->rows + row) + at->part; }

ALWAYS_INLINE void enter_wave(struct cursor *at, size_t slot, bool masked)
{
    at->wave = at->gang->vgprs[slot];
    at->sgprs = at->rows + slot * sizeof(uint32_t);
    at->masked = masked;
    at->last_part = VREG_PARTS - 1;
    at->lanes = masked ? *in_sgprs(at, at->exec) : ALL_LANES;
    at->flags = 0;
}

ALWAYS_INLINE unsigned half_at(const struct cursor *at)
{
    return at->upper_slots >> (size_t)(at->sgprs - at->rows) / sizeof(uint32_t) & 1;
}
ALWAYS_INLINE vec wave_lane_numbers(const struct cursor *at)
{
    return lane_numbers(at->part) + half_at(at) * WAVE_LANES;
}

/* Without mask registers, one broadcast serves all the parts. */
ALWAYS_INLINE mask32 lanes_of_part(lane_set lanes, int part)
{
    const vec bits = splat_i32(1) << lane_numbers(part);
    return HAS_MASK_REGISTERS ? mask32_of_bits(lanes >> part * VEC_LANES) : eq_i32(splat_i32(lanes) & bits, bits);
}
/* With them, each part loads its own bits. */
ALWAYS_INLINE mask32 lanes_at(const lane_set *lanes, int part)
{
    return HAS_MASK_REGISTERS ? mask32_of_bits(((const uint16_t *)lanes)[part]) : lanes_of_part(*lanes, part);
}
ALWAYS_INLINE mask32 part_of(const struct cursor *at, uint32_t bits) { return lanes_of_part(bits, at->part); }
ALWAYS_INLINE vec half_shift(const struct cursor *at, int operand) { return splat_i32((at->high >> operand & 1) * 16); }

/* The sources of a vector operation. */
ALWAYS_INLINE vec vgpr32(const struct cursor *at, int i) { return *in_wave(at, at->src[i]); }
ALWAYS_INLINE vec vgpr16(const struct cursor *at, int i) { return vgpr32(at, i) >> half_shift(at, i); }
ALWAYS_INLINE struct vec64 vgpr64(const struct cursor *at, int i)
{
    return (struct vec64){vgpr32(at, i), in_wave(at, at->src[i])[VREG_PARTS]};
}
ALWAYS_INLINE vec scalar32(const struct cursor *at, int i) { return at->splats[i].low; }
ALWAYS_INLINE vec scalar16(const struct cursor *at, int i) { return scalar32(at, i) >> half_shift(at, i); }
ALWAYS_INLINE struct vec64 scalar64(const struct cursor *at, int i) { return at->splats[i]; }

/* A VGPR or a constant, whose row serves as every part of every wave. */
ALWAYS_INLINE vec either_dword(const struct cursor *at, int i, int dword)
{
    bool is_constant = at->in_rows >> i & 1;
    const uint8_t *first = at->src[i] + (is_constant ? at->rows + dword * ROW_BYTES : at->vgprs + dword * VREG_BYTES);
    return *(const vec *)(first + ((at->wave - at->vgprs + at->part * VEC_BYTES) & ((intptr_t)is_constant - 1)));
}
ALWAYS_INLINE vec either32(const struct cursor *at, int i) { return either_dword(at, i, 0); }
ALWAYS_INLINE vec either16(const struct cursor *at, int i) { return either32(at, i) >> half_shift(at, i); }
ALWAYS_INLINE struct vec64 either64(const struct cursor *at, int i)
{
    return (struct vec64){either_dword(at, i, 0), either_dword(at, i, 1)};
}

ALWAYS_INLINE vec signed32(const struct cursor *at, int i, vec value)
{
    return (value & ~((uint32_t)at->fields.abs >> i << 31)) ^ (uint32_t)at->fields.neg >> i << 31;
}
ALWAYS_INLINE struct vec64 signed64(const struct cursor *at, int i, struct vec64 value)
{
    return (struct vec64){value.low, signed32(at, i, value.high)};
}

ALWAYS_INLINE mask32 lanes_in_row(const struct cursor *at, intptr_t row)
{
    return lanes_at(in_sgprs(at, row), at->part);
}
ALWAYS_INLINE mask32 lane_flags(const struct cursor *at, int i) { return lanes_in_row(at, at->src[i]); }
ALWAYS_INLINE mask32 lanes_to_write(const struct cursor *at)
{
    return HAS_MASK_REGISTERS && at->is_hot ? lanes_in_row(at, at->exec) : part_of(at, at->lanes);
}

/* Its results. */
ALWAYS_INLINE void put_blended(const struct cursor *at, vec *to, vec value)
{
    *to = as_vector(select_i32(part_of(at, at->lanes), value, *to)); /* a masked store would hold up the next load */
}
ALWAYS_INLINE void put_dword(const struct cursor *at, vec *to, vec value)
{
    if (!at->masked)
        *to = value;
    else if (HAS_MASK_REGISTERS) /* elsewhere a masked store is the slower */
        store_masked_i32(to, lanes_to_write(at), value);
    else
        put_blended(at, to, value);
}
ALWAYS_INLINE void put32(const struct cursor *at, vec value) { put_dword(at, in_wave(at, at->dst), value); }
/* Writes the bits of `mask`, and keeps or zeroes the others. */
ALWAYS_INLINE void put_bits(const struct cursor *at, vec mask, vec value)
{
    const vec kept = ~mask & splat_i32(-(at->high >> DST_MERGES & 1));
    put32(at, (value & mask) | (*in_wave(at, at->dst) & kept));
}
ALWAYS_INLINE void put16(const struct cursor *at, vec value)
{
    vec shift = half_shift(at, DST_HALF);
    put_bits(at, splat_i32(UINT16_MAX) << shift, value << shift);
}
ALWAYS_INLINE void put64(const struct cursor *at, struct vec64 value)
{
    put32(at, value.low);
    put_dword(at, in_wave(at, at->dst) + VREG_PARTS, value.high);
}
ALWAYS_INLINE void put_flag(struct cursor *at, mask32 flag)
{
    if (HAS_MASK_REGISTERS) {
        ((uint16_t *)in_sgprs(at, at->mask_dst))[at->part] =
            (uint16_t)bits_of_mask32(at->masked ? flag & lanes_to_write(at) : flag);
        return;
    }
    at->flags |= (lane_set)bits_of_mask32(flag) << at->part * VEC_LANES;
    if (at->part == at->last_part)
        *in_sgprs(at, at->mask_dst) = at->flags & at->lanes;
}

/* The sources and results of a scalar operation. */
ALWAYS_INLINE vec row32(const struct cursor *at, int i) { return *in_rows(at, at->src[i]); }
ALWAYS_INLINE vec row16(const struct cursor *at, int i) { return row32(at, i) >> half_shift(at, i); }
ALWAYS_INLINE struct vec64 row64(const struct cursor *at, int i)
{
    return (struct vec64){row32(at, i), *in_rows(at, at->src[i] + ROW_BYTES)};
}
ALWAYS_INLINE mask32 row_flags(const struct cursor *at, int i) { return overlap_i32(row32(at, i), row32(at, i)); }

ALWAYS_INLINE void put_row32(const struct cursor *at, vec value) { put_blended(at, in_rows(at, at->dst), value); }
ALWAYS_INLINE void put_row16(const struct cursor *at, vec value) { put_row32(at, even_u16(value)); }
ALWAYS_INLINE void put_row64(const struct cursor *at, struct vec64 value)
{
    put_row32(at, value.low);
    put_blended(at, in_rows(at, at->dst + ROW_BYTES), value.high);
}
ALWAYS_INLINE void put_row_flag(const struct cursor *at, mask32 flag)
{
    put_blended(at, in_rows(at, at->mask_dst), select_i32(flag, splat_i32(1), splat_i32(0)));
}

/* These pass a result on, and set SCC if it is not zero. */
ALWAYS_INLINE vec tested32(const struct cursor *at, vec value)
{
    put_row_flag(at, overlap_i32(value, value));
    return value;
}
ALWAYS_INLINE struct vec64 tested64(const struct cursor *at, struct vec64 value)
{
    tested32(at, value.low | value.high);
    return value;
}

/* wave64: a row's pairs of slots, where both have the value of the lower one, or of the upper. */
ALWAYS_INLINE vec from_lower_slots(vec row) { return (vec)((vec_u64)row << 32 | ((vec_u64)row & UINT32_MAX)); }
ALWAYS_INLINE vec from_upper_slots(vec row)
{
    return (vec)((vec_u64)row >> 32 | ((vec_u64)row & ~(uint64_t)UINT32_MAX));
}
/* Each slot's own half of a lane mask. */
ALWAYS_INLINE vec own_halves(const struct gang *gang, int part, vec low, vec high)
{
    return select_i32(mask32_of_bits(gang->upper_slots >> part * VEC_LANES), high, low);
}

ALWAYS_INLINE mask32 are_rare(vec results, struct rare_bits rare)
{
    const vec magnitude = results & rare.magnitude;
    return eq_i32(magnitude, splat_i32(rare.exactly)) | gt_i32(magnitude, splat_i32(rare.above));
}

/* The slots in which a row holds `value`. */
ALWAYS_INLINE slot_set slots_holding(struct gang *gang, intptr_t row, uint32_t value)
{
    slot_set slots = 0;
    UNROLLED
    for (int part = 0; part < ROW_PARTS; part++)
        slots |= (slot_set)bits_of_mask32(eq_i32(((vec *)gang_row(gang, (int32_t)row))[part], splat_i32(value)))
                 << part * VEC_LANES;
    return slots;
}

/* A handler says which dwords of its sources are scalar: two bits for each source. */
ALWAYS_INLINE void load_splats(struct cursor *at, unsigned scalar_dwords)
{
    UNROLLED
    for (int i = 0; i < MAX_LANE_SOURCES; i++) {
        if (scalar_dwords >> 2 * i & 1)
            at->splats[i].low = as_vector(splat_i32(*in_sgprs(at, at->src[i])));
        if (scalar_dwords >> 2 * i & 2)
            at->splats[i].high = as_vector(splat_i32(*in_sgprs(at, at->src[i] + ROW_BYTES)));
    }
}

/* A loop that ends with an UNROLLED one takes its slots by this, and steps by an increment of its own. Without that,
 * GCC gives the pragma to the outer loop. */
ALWAYS_INLINE size_t lowest_slot(slot_set slots) { return (size_t)__builtin_ctzll(slots); }

ALWAYS_INLINE slot_set not_empty(slot_set slots)
{
    if (!slots)
        __builtin_unreachable();
    return slots;
}

ALWAYS_INLINE bool obeys_exec(const struct uop *uop) { return LIKELY(uop->exec == row_offset(ROW_SLOT_EXEC)); }

/* The waves that gain by doing without masks, in a gang that is not plain. */
ALWAYS_INLINE slot_set unmasked_slots(const struct gang *gang, const struct uop *uop)
{
    return !HAS_MASK_REGISTERS && obeys_exec(uop) ? gang->full_slots : 0;
}

/* Enters the first wave of a plain gang, and tells whether the rest have the same scalar sources. */
ALWAYS_INLINE bool enter_plain_gang(struct cursor *at, struct gang *gang, unsigned scalar_dwords)
{
    enter_wave(at, 0, false);
    at->wave = gang->spacing.first_wave;
    at->sgprs = gang->spacing.first_sgprs;
    load_splats(at, scalar_dwords);
    slot_set differing = 0;
    UNROLLED
    for (int part = 0; part < ROW_PARTS && scalar_dwords; part++) {
        vec difference = {0};
        UNROLLED
        for (int dword = 0; dword < 2 * MAX_LANE_SOURCES; dword++) {
            const vec *row = (const vec *)(at->rows + at->src[dword / 2] + dword % 2 * ROW_BYTES);
            if (scalar_dwords >> dword & 1)
                difference |= row[part] ^ (dword % 2 ? at->splats[dword / 2].high : at->splats[dword / 2].low);
        }
        differing |= (slot_set)bits_of_mask32(overlap_i32(difference, difference)) << part * VEC_LANES;
    }
    return !(differing & gang->active);
}

/* False after the last. */
ALWAYS_INLINE bool next_wave(struct cursor *at, const struct spacing *spacing)
{
    at->wave = hidden(at->wave + spacing->wave_step);
    at->sgprs += spacing->sgpr_step;
    at->flags = 0;
    return at->wave != spacing->end;
}

/* Without mask registers, a wave goes unmasked if it can, and else stops after the last part with a lane on. */
ALWAYS_INLINE void enter_any_wave(struct cursor *at, size_t slot, slot_set unmasked)
{
    enter_wave(at, slot, HAS_MASK_REGISTERS || !(unmasked >> slot & 1));
    if (!HAS_MASK_REGISTERS && at->masked)
        at->last_part = (WAVE_LANES - 1 - __builtin_clz(at->lanes | 1)) / VEC_LANES;
}

/* Rare operations are worth two copies of their kernel, but not one for each part of a register on a narrow host. */
#if VEC_BYTES == 64
#define UNROLLED_IF_WIDE UNROLLED
#else
#define UNROLLED_IF_WIDE
#endif
#define UNROLLED_BY_FOUR _Pragma("GCC unroll 4")

#define FOR_EACH_PART(unrolling, body)                      \
    unrolling for (int part = 0; part < VREG_PARTS; part++) \
    {                                                       \
        at->part = part;                                    \
        body;                                               \
    }

#define VARIANT_HANDLER(name, scalar_dwords, body)                          \
    static const struct uop *name(struct gang *gang, const struct uop *uop) \
    {                                                                       \
        struct cursor cursor, *at = &cursor;                                \
        open_cursor(at, gang, uop);                                         \
        const slot_set unmasked = unmasked_slots(gang, uop);                \
        for (slot_set rest = gang->active; rest; rest &= rest - 1) {        \
            enter_any_wave(at, lowest_slot(rest), unmasked);                \
            load_splats(at, scalar_dwords);                                 \
            UNROLLED_IF_WIDE                                                \
            for (at->part = 0; at->part <= at->last_part; at->part++)       \
                body;                                                       \
        }                                                                   \
        NEXT(gang, uop);                                                    \
    }

#define VECTOR_HANDLER(name, body) VARIANT_HANDLER(name, 0, body)

#define FOR_EACH_WAVE(slots, is_masked, scalar_dwords, body)         \
    for (slot_set rest = not_empty(slots); rest; rest &= rest - 1) { \
        enter_wave(at, lowest_slot(rest), is_masked);                \
        load_splats(at, scalar_dwords);                              \
        FOR_EACH_PART(UNROLLED_BY_FOUR, body)                        \
    }

/* Each loop is a function of its own, so that the cheaper ones save fewer registers on the stack. */
#define HOT_HANDLER(name, scalar_dwords, body)                                                                      \
    __attribute__((noinline)) static const struct uop *name##_masked(struct gang *gang, const struct uop *uop,      \
                                                                     slot_set slots)                                \
    {                                                                                                               \
        struct cursor cursor, *at = &cursor;                                                                        \
        open_hot_cursor(at, gang, uop);                                                                             \
        FOR_EACH_WAVE(slots, true, scalar_dwords, body)                                                             \
        NEXT(gang, uop);                                                                                            \
    }                                                                                                               \
    __attribute__((noinline)) static const struct uop *name##_unmasked(struct gang *gang, const struct uop *uop)    \
    {                                                                                                               \
        struct cursor cursor, *at = &cursor;                                                                        \
        open_hot_cursor(at, gang, uop);                                                                             \
        FOR_EACH_WAVE(gang->full_slots, false, scalar_dwords, body)                                                 \
        if (!gang->full_exec)                                                                                       \
            return name##_masked(gang, uop, gang->active & ~gang->full_slots);                                      \
        NEXT(gang, uop);                                                                                            \
    }                                                                                                               \
    static const struct uop *name(struct gang *gang, const struct uop *uop)                                         \
    {                                                                                                               \
        struct cursor cursor, *at = &cursor;                                                                        \
        open_hot_cursor(at, gang, uop);                                                                             \
        if (!gang->is_plain || !obeys_exec(uop) || !enter_plain_gang(at, gang, scalar_dwords))                      \
            return unmasked_slots(gang, uop) ? name##_unmasked(gang, uop) : name##_masked(gang, uop, gang->active); \
        const struct spacing spacing = gang->spacing;                                                               \
        do {                                                                                                        \
            FOR_EACH_PART(UNROLLED, body)                                                                           \
        } while (next_wave(at, &spacing));                                                                          \
        NEXT(gang, uop);                                                                                            \
    }

#define SCALAR_HANDLER(name, body)                                                                               \
    static const struct uop *name(struct gang *gang, const struct uop *uop)                                      \
    {                                                                                                            \
        struct cursor cursor, *at = &cursor;                                                                     \
        open_cursor(at, gang, uop);                                                                              \
        at->lanes = gang->active;                                                                                \
        for (at->part = 0; at->part < ROW_PARTS && (!at->part || at->lanes >> at->part * VEC_LANES); at->part++) \
            body;                                                                                                \
        NEXT(gang, uop);                                                                                         \
    }
