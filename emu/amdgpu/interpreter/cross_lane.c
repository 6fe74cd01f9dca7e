/* The handlers that reach other lanes, or registers chosen at run time. */
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/select.h"
#include "semantics/vector/amdgpu/lanes.h"

struct permute {
    struct lane_permutation permutation;
    uint32_t offset, opcode; /* the instruction's */
};

/* Where a permutation gets its source lanes. */
enum choice {
    BY_PERMUTATION,
    BY_ADDRESS,  /* src[1] plus the offset, which count bytes; every lane has a source */
    BY_REGISTER, /* the permutation's lane plus the low four bits of src[1] */
    BY_NIBBLE,   /* the permutation's lane plus a nibble of the scalars src[1] and src[2] */
    BY_GROUP,    /* as the opcode says, by the scalar src[1], in groups of the scalar src[2] */
};

ALWAYS_INLINE vec lanes_in_groups(const struct cursor *at, uint32_t opcode)
{
    vec lanes = lane_numbers(at->part), amount = splat_i32(*in_sgprs(at, at->src[1]));
    vec last = splat_i32(*in_sgprs(at, at->src[2]) - 1) % WAVE_LANES;
    switch (opcode) {
    case OP_V_PERMLANE_BCAST_B32: return select_bits(last, amount, lanes);
    case OP_V_PERMLANE_UP_B32: return select_i32(gt_u32(amount, lanes & last), lanes, lanes - amount);
    case OP_V_PERMLANE_DOWN_B32: return select_i32(gt_u32(amount, ~lanes & last), lanes, lanes + amount);
    default: return select_i32(gt_u32(lanes ^ amount, lanes | last), lanes, lanes ^ amount);
    }
}

ALWAYS_INLINE vec source_lanes(const struct cursor *at, const struct permute *permute, enum choice choice, bool is_wide)
{
    if (choice == BY_ADDRESS)
        return (vgpr32(at, 1) + permute->offset) / (uint32_t)sizeof(uint32_t) & ((WAVE_LANES << is_wide) - 1);
    if (choice == BY_GROUP)
        return lanes_in_groups(at, permute->opcode);
    vec lanes = load_vec(&permute->permutation.sources[half_at(at) * WAVE_LANES + at->part * VEC_LANES]);
    if (choice == BY_REGISTER)
        lanes += vgpr32(at, 1) % ROW_LANES;
    if (choice == BY_NIBBLE)
        lanes += nibble_of_lane(splat_i32(*in_sgprs(at, at->src[1])), splat_i32(*in_sgprs(at, at->src[2])),
                                lane_numbers(at->part));
    return lanes;
}

/* With `is_wide`, these two reach both halves of a wave64. Without it, they stay in the cursor's own slot. */
ALWAYS_INLINE mask32 are_upper(vec lanes) { return overlap_i32(lanes, splat_i32(WAVE_LANES)); }

ALWAYS_INLINE vec fetch_lanes(const struct cursor *at, vec lanes, bool is_wide)
{
    if (!is_wide)
        return look_up_i32((const vreg *)(at->wave + at->src[0]), lanes);
    const uint8_t *lower = at->wave - half_at(at) * at->wave_stride + at->src[0];
    return select_i32(are_upper(lanes), look_up_i32((const vreg *)(lower + at->wave_stride), lanes),
                      look_up_i32((const vreg *)lower, lanes));
}

ALWAYS_INLINE lane_set active_among(const struct cursor *at, vec lanes, bool is_wide)
{
    const vec exec = is_wide ? select_i32(are_upper(lanes), splat_i32(*in_sgprs(at, row_offset(SGPR_EXEC_HI))),
                                          splat_i32(*in_sgprs(at, row_offset(SGPR_EXEC_LO))))
                             : splat_i32(at->lanes);
    return (lane_set)bits_of_mask32(overlap_i32(exec >> lanes % WAVE_LANES, splat_i32(1))) << at->part * VEC_LANES;
}

/* What one slot has read. */
struct fetched {
    vec values[VREG_PARTS];
    lane_set readable;
};

/* Whether each part reads from one part alone, as in a butterfly. A narrow host then needs one shuffle for it. */
ALWAYS_INLINE bool keeps_parts_whole(const vec lanes[VREG_PARTS])
{
    vec differing = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        differing |= lanes[part] ^ lanes[part][0];
    return !any_mask32(overlap_i32(differing, splat_i32(WAVE_LANES - VEC_LANES)));
}

ALWAYS_INLINE vec fetch_from_one_part(const struct cursor *at, vec lanes)
{
    const vreg *source = (const vreg *)(at->wave + at->src[0]);
    return permute_i32(load_part(source, (int)(lanes[0] % WAVE_LANES / VEC_LANES)), lanes % VEC_LANES);
}

ALWAYS_INLINE void fetch_slot(struct cursor *at, struct fetched *fetched, const struct permute *permute,
                              enum choice choice, bool is_wide)
{
    const bool reads_all = !at->masked || permute->permutation.fetch_inactive;
    lane_set active = reads_all ? ALL_LANES : 0;
    vec lanes[VREG_PARTS];
    FOR_EACH_PART(UNROLLED, lanes[part] = source_lanes(at, permute, choice, is_wide))
    FOR_EACH_PART(UNROLLED, active |= at->masked ? active_among(at, lanes[part], is_wide) : 0)
    if (VREG_PARTS > 2 && choice == BY_ADDRESS && !is_wide && keeps_parts_whole(lanes)) {
        FOR_EACH_PART(UNROLLED, fetched->values[part] = fetch_from_one_part(at, lanes[part]))
    } else {
        FOR_EACH_PART(UNROLLED, fetched->values[part] = fetch_lanes(at, lanes[part], is_wide))
    }
    fetched->readable =
        choice == BY_ADDRESS ? active : active & half_of_mask(permute->permutation.has_source, half_at(at));
}

ALWAYS_INLINE void write_slot(struct cursor *at, const struct fetched *fetched,
                              const struct lane_permutation *permutation)
{
    if (at->masked)
        at->lanes &=
            half_of_mask(permutation->enabled, half_at(at)) & (permutation->zero_fill ? ALL_LANES : fetched->readable);
    if (!at->masked && fetched->readable == ALL_LANES) {
        FOR_EACH_PART(UNROLLED, put32(at, fetched->values[part]))
    } else {
        FOR_EACH_PART(UNROLLED,
                      put32(at, select_i32(part_of(at, fetched->readable), fetched->values[part], splat_i32(0))))
    }
    *in_sgprs(at, at->mask_dst) = at->lanes;
}

/* With `is_full`, every wave has all lanes on and writes them all. Both halves read before either writes. */
ALWAYS_INLINE void permute_waves(struct cursor *at, slot_set slots, const struct permute *permute, enum choice choice,
                                 bool is_full, bool is_wide)
{
    for (slots &= is_wide ? ~at->upper_slots : slots; slots; slots &= slots - 1) {
        const size_t slot = lowest_slot(slots);
        struct fetched halves[MAX_HALVES];
        UNROLLED
        for (size_t half = 0; half <= is_wide; half++) {
            enter_wave(at, slot + half, !is_full);
            fetch_slot(at, &halves[half], permute, choice, is_wide);
        }
        UNROLLED
        for (size_t half = 0; half <= is_wide; half++) {
            enter_wave(at, slot + half, !is_full);
            write_slot(at, &halves[half], &permute->permutation);
        }
    }
}

/* Sends src[0] to dst under the rules of the permutation in `data`, and puts the lanes that it wrote in mask_dst. */
ALWAYS_INLINE void permute_gang(struct gang *gang, const struct uop *uop, enum choice choice, bool is_wide)
{
    const struct permute *restrict permute = uop->data;
    const wave_mask all = gang->upper_slots ? WHOLE_MASK : ALL_LANES;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    if (!gang->full_exec ||
        (choice != BY_ADDRESS && written_lanes(&permute->permutation, all, permute->permutation.has_source) != all)) {
        permute_waves(at, gang->active, permute, choice, false, is_wide);
    } else if (is_wide || choice == BY_ADDRESS || at->upper_slots) {
        permute_waves(at, gang->active, permute, choice, true, is_wide);
    } else { /* the same, in a copy that knows that there are no halves */
        at->upper_slots = 0;
        permute_waves(at, gang->active, permute, choice, true, false);
    }
}

#define PERMUTE_HANDLER(name, choice, is_wide)                              \
    static const struct uop *name(struct gang *gang, const struct uop *uop) \
    {                                                                       \
        permute_gang(gang, uop, choice, is_wide);                           \
        NEXT(gang, uop);                                                    \
    }

PERMUTE_HANDLER(permute_lanes, BY_PERMUTATION, false)
PERMUTE_HANDLER(permute_by_address, BY_ADDRESS, false)
PERMUTE_HANDLER(permute_by_register, BY_REGISTER, false)
PERMUTE_HANDLER(permute_by_nibble, BY_NIBBLE, false)
PERMUTE_HANDLER(permute_by_group, BY_GROUP, false)
PERMUTE_HANDLER(permute_across_halves, BY_PERMUTATION, true)
PERMUTE_HANDLER(permute_by_wide_address, BY_ADDRESS, true)

/* Any lane of the whole wave, from either half. */
ALWAYS_INLINE uint32_t *in_lane(const struct cursor *at, intptr_t vgpr, uint32_t lane)
{
    uint8_t *half = at->wave;
    if (at->upper_slots)
        half += ((ptrdiff_t)(lane / WAVE_LANES % MAX_HALVES) - half_at(at)) * (ptrdiff_t)at->wave_stride;
    return &((vreg *)(half + vgpr))->u32[lane % WAVE_LANES];
}

static const struct uop *scatter_lanes(struct gang *gang, const struct uop *uop)
{
    const struct permute *permute = uop->data;
    const bool is_wide = permute->permutation.crosses_halves;
    const size_t halves = halves_of(gang->features);
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = lower_slots(gang, gang->active); rest;) {
        const size_t slot = take_lowest(&rest);
        vreg receivers, results[MAX_HALVES] = {0};
        for (size_t half = 0; half < halves; half++) {
            const uint32_t first_receiver = is_wide ? 0 : (uint32_t)half * WAVE_LANES;
            enter_wave(at, slot + half, true);
            FOR_EACH_PART(UNROLLED,
                          store_part(&receivers, part, source_lanes(at, permute, BY_ADDRESS, is_wide) + first_receiver))
            for (lane_set senders = at->lanes; senders;) {
                const unsigned lane = take_lowest(&senders);
                ((uint32_t *)results)[receivers.u32[lane]] = ((const vreg *)(at->wave + at->src[0]))->u32[lane];
            }
        }
        for (size_t half = 0; half < halves; half++) {
            enter_wave(at, slot + half, true);
            FOR_EACH_PART(UNROLLED, put32(at, load_part(&results[half], part)))
        }
    }
    NEXT(gang, uop);
}

static const struct uop *read_lane(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_lowest(&rest), false);
        *in_sgprs(at, at->dst) = *in_lane(at, at->src[0], *in_sgprs(at, at->src[1]));
    }
    NEXT(gang, uop);
}

static const struct uop *read_first_lane(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_lowest(&rest), false);
        const wave_mask upper = at->upper_slots ? *in_sgprs(at, row_offset(SGPR_EXEC_HI)) : 0,
                        exec = upper << WAVE_LANES | *in_sgprs(at, row_offset(SGPR_EXEC_LO));
        *in_sgprs(at, at->dst) = *in_lane(at, at->src[0], exec ? (uint32_t)__builtin_ctzll(exec) : 0);
    }
    NEXT(gang, uop);
}

static const struct uop *write_lane(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_lowest(&rest), false);
        *in_lane(at, at->dst, *in_sgprs(at, at->src[1])) = *in_sgprs(at, at->src[0]);
    }
    NEXT(gang, uop);
}

/* A field counts only if M0 has its enabling bits. */
struct relative_move {
    struct relative_fields fields;
    uint32_t source_enable, dst_enable;
};

static const struct uop *move_relative(struct gang *gang, const struct uop *uop)
{
    const struct relative_move move = *(const struct relative_move *)uop->data;
    uint32_t vgpr_count = gang->dispatch->vgpr_count;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_lowest(&rest), true);
        uint32_t m0 = *in_sgprs(at, row_offset(SGPR_M0));
        uint32_t source = (uint32_t)(uop->src[0] / VREG_BYTES), dst = (uint32_t)(uop->dst / VREG_BYTES);
        source += ~m0 & move.source_enable ? 0 : m0 & move.fields.source_mask;
        dst += ~m0 & move.dst_enable ? 0 : m0 >> move.fields.dst_shift & move.fields.dst_mask;
        if (dst >= vgpr_count)
            continue;
        at->dst = vgpr_offset((int)dst);
        if (move.fields.source_mask)
            at->src[0] = source < vgpr_count ? vgpr_offset((int)source) : 0;
        for (at->part = 0; at->part < VREG_PARTS; at->part++)
            put32(at, vgpr32(at, 0));
    }
    NEXT(gang, uop);
}

static uop_handler *handler_for(const struct ir_op *op, bool is_wide)
{
    switch (op->opcode) {
    case IR_PERMUTE_ROWS: return selects_by_lane(operation_of(op)->opcode) ? permute_by_register : permute_by_nibble;
    case IR_PERMUTE_GROUPS: return permute_by_group;
    case IR_GATHER_LANES: return is_wide ? permute_by_wide_address : permute_by_address;
    case IR_SCATTER_LANES: return scatter_lanes;
    case IR_READ_LANE: return read_lane;
    case IR_READ_FIRST_LANE: return read_first_lane;
    case IR_WRITE_LANE: return write_lane;
    case IR_MOVE_RELATIVE: return move_relative;
    default: return is_wide ? permute_across_halves : permute_lanes;
    }
}

void HOST_NAME(select_cross_lane)(struct selector *selector, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    struct permute *permute = op->opcode < IR_READ_LANE ? code_cache_allocate(selector->cache, sizeof *permute) : NULL;
    if (permute)
        *permute = (struct permute){permutation_of(op), (uint32_t)operation->memory.offset, operation->opcode};
    struct uop *uop =
        HOST_NAME(emit_with_operands)(selector, handler_for(op, permute && permute->permutation.crosses_halves), op);
    uop->data = permute;
    if (op->opcode == IR_GATHER_LANES || op->opcode == IR_SCATTER_LANES) {
        uop->src[0] = offset_of(op->in[IN_DATA]);
        uop->src[1] = offset_of(op->in[IN_ADDRESS]);
    }
    if (op->opcode == IR_MOVE_RELATIVE) {
        struct relative_move *move = uop->data = code_cache_allocate(selector->cache, sizeof *move);
        const struct relative_fields by_index = {.source_mask = operation->src[0].kind == OPERAND_VGPR ? M0_INDEX : 0,
                                                 .dst_mask = M0_INDEX};
        *move = operation->is_indexed ? (struct relative_move){by_index, M0_INDEXES_SRC0, M0_INDEXES_DST}
                                      : (struct relative_move){relative_fields_of(operation->opcode)};
        uop->dst = vgpr_offset(operation->dst.index); /* which is no output, if M0 moves it */
    }
}
