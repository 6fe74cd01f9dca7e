/* The handlers that reach other lanes, or registers chosen at run time. */
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/reference/lane_permutation.h"

struct permute {
    struct lane_permutation permutation;
    uint32_t offset, opcode; /* the instruction's */
};

/* Where a permutation gets its source lanes. */
enum choice {
    BY_PERMUTATION,
    BY_ADDRESS,  /* src[1] plus the offset, in bytes */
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

ALWAYS_INLINE vec source_lanes(const struct cursor *at, const struct permute *permute, enum choice choice)
{
    if (choice == BY_GROUP)
        return lanes_in_groups(at, permute->opcode);
    if (choice == BY_ADDRESS)
        return (vgpr32(at, 1) + permute->offset) / (uint32_t)sizeof(uint32_t);
    vec lanes = load_part(&permute->permutation.sources, at->part), place = lane_numbers(at->part) % ROW_LANES;
    if (choice == BY_REGISTER)
        lanes += vgpr32(at, 1) % ROW_LANES;
    if (choice == BY_NIBBLE)
        lanes += (select_i32(gt_u32(place, splat_i32(7)), splat_i32(*in_sgprs(at, at->src[2])),
                             splat_i32(*in_sgprs(at, at->src[1]))) >>
                  place % 8 * 4) %
                 ROW_LANES;
    return lanes;
}

ALWAYS_INLINE lane_set vec_readable_lanes(const struct lane_permutation *permutation, lane_set exec, const vec lanes[])
{
    vec fetchable = splat_i32(permutation->fetch_inactive ? ALL_LANES : exec);
    lane_set readable = 0;
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        readable |= (lane_set)bits_of_mask32(overlap_i32(fetchable >> lanes[part] % WAVE_LANES, splat_i32(1)))
                    << part * VEC_LANES;
    return readable & permutation->has_source;
}

/* With `is_full`, every wave has all lanes on and writes them all. */
ALWAYS_INLINE void permute_waves(struct cursor *at, slot_set slots, const struct permute *permute, enum choice choice,
                                 bool is_full)
{
    const struct lane_permutation *permutation = &permute->permutation;
    while (slots) {
        enter_wave(at, take_lowest(&slots), !is_full);
        vec lanes[VREG_PARTS], values[VREG_PARTS];
        FOR_EACH_PART(UNROLLED, lanes[part] = source_lanes(at, permute, choice))
        FOR_EACH_PART(UNROLLED, values[part] = look_up_i32((vreg *)(at->wave + at->src[0]), lanes[part]))
        lane_set readable = is_full ? permutation->has_source : vec_readable_lanes(permutation, at->lanes, lanes);
        if (!is_full)
            at->lanes = written_lanes(permutation, at->lanes, readable);
        FOR_EACH_PART(UNROLLED, put32(at, select_i32(part_of(at, readable), values[part], splat_i32(0))))
        *in_sgprs(at, at->mask_dst) = at->lanes;
    }
}

/* Sends src[0] to dst under the rules of the permutation in `data`, and puts the lanes that it wrote in mask_dst. */
ALWAYS_INLINE void permute_gang(struct gang *gang, const struct uop *uop, enum choice choice)
{
    const struct permute permute = *(const struct permute *)uop->data;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    if (gang->full_exec && written_lanes(&permute.permutation, ALL_LANES, permute.permutation.has_source) == ALL_LANES)
        permute_waves(at, gang->active, &permute, choice, true);
    else
        permute_waves(at, gang->active, &permute, choice, false);
}

#define PERMUTE_HANDLER(name, choice)                                       \
    static const struct uop *name(struct gang *gang, const struct uop *uop) \
    {                                                                       \
        permute_gang(gang, uop, choice);                                    \
        NEXT(gang, uop);                                                    \
    }

PERMUTE_HANDLER(permute_lanes, BY_PERMUTATION)
PERMUTE_HANDLER(permute_by_address, BY_ADDRESS)
PERMUTE_HANDLER(permute_by_register, BY_REGISTER)
PERMUTE_HANDLER(permute_by_nibble, BY_NIBBLE)
PERMUTE_HANDLER(permute_by_group, BY_GROUP)

ALWAYS_INLINE uint32_t *in_lane(const struct cursor *at, intptr_t vgpr, uint32_t lane)
{
    return &((vreg *)(at->wave + vgpr))->u32[lane % WAVE_LANES];
}

static const struct uop *scatter_lanes(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_lowest(&rest), true);
        vreg receivers, result = {0};
        FOR_EACH_PART(UNROLLED, store_part(&receivers, part, source_lanes(at, uop->data, BY_ADDRESS) % WAVE_LANES))
        for (lane_set senders = at->lanes; senders; senders &= senders - 1)
            result.u32[receivers.u32[__builtin_ctz(senders)]] =
                *in_lane(at, at->src[0], (uint32_t)__builtin_ctz(senders));
        FOR_EACH_PART(UNROLLED, put32(at, load_part(&result, part)))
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
        enter_wave(at, take_lowest(&rest), true);
        *in_sgprs(at, at->dst) = *in_lane(at, at->src[0], at->lanes ? (uint32_t)__builtin_ctz(at->lanes) : 0);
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

static const struct uop *move_relative(struct gang *gang, const struct uop *uop)
{
    const struct relative_fields fields = *(const struct relative_fields *)uop->data;
    uint32_t vgpr_count = gang->dispatch->vgpr_count;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_lowest(&rest), true);
        uint32_t m0 = *in_sgprs(at, row_offset(SGPR_M0));
        uint32_t source = (uint32_t)(uop->src[0] / VREG_BYTES) + (m0 & fields.source_mask);
        uint32_t dst = (uint32_t)(uop->dst / VREG_BYTES) + (m0 >> fields.dst_shift & fields.dst_mask);
        if (dst >= vgpr_count)
            continue;
        at->dst = vgpr_offset((int)dst);
        if (fields.source_mask)
            at->src[0] = source < vgpr_count ? vgpr_offset((int)source) : 0;
        for (at->part = 0; at->part < VREG_PARTS; at->part++)
            put32(at, vgpr32(at, 0));
    }
    NEXT(gang, uop);
}

static struct lane_permutation permutation_of(const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    switch (op->opcode) {
    case IR_DPP: return dpp_permutation(&operation->dpp);
    case IR_OTHER_ROW: return other_row_permutation((unsigned)op->immediate);
    case IR_SWIZZLE: return swizzle_permutation((uint16_t)operation->memory.offset);
    case IR_PERMUTE_ROWS: return row_permutation(operation);
    case IR_GATHER_LANES: return gather_permutation(operation->opcode);
    default: return (struct lane_permutation){.has_source = ALL_LANES, .enabled = ALL_LANES, .fetch_inactive = true};
    }
}

static uop_handler *handler_for(const struct ir_op *op)
{
    switch (op->opcode) {
    case IR_PERMUTE_ROWS: return selects_by_lane(operation_of(op)->opcode) ? permute_by_register : permute_by_nibble;
    case IR_PERMUTE_GROUPS: return permute_by_group;
    case IR_GATHER_LANES: return permute_by_address;
    case IR_SCATTER_LANES: return scatter_lanes;
    case IR_READ_LANE: return read_lane;
    case IR_READ_FIRST_LANE: return read_first_lane;
    case IR_WRITE_LANE: return write_lane;
    case IR_MOVE_RELATIVE: return move_relative;
    default: return permute_lanes;
    }
}

void HOST_NAME(select_cross_lane)(struct selector *selector, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    struct uop *uop = HOST_NAME(emit_with_operands)(selector, handler_for(op), op);
    if (op->opcode == IR_GATHER_LANES || op->opcode == IR_SCATTER_LANES) {
        uop->src[0] = offset_of(op->in[IN_DATA]);
        uop->src[1] = offset_of(op->in[IN_ADDRESS]);
    }
    if (op->opcode == IR_MOVE_RELATIVE) {
        struct relative_fields *fields = uop->data = code_cache_allocate(selector->cache, sizeof *fields);
        *fields = relative_fields_of(operation->opcode);
        uop->dst = vgpr_offset(operation->dst.index); /* which is no output, if M0 moves it */
    } else if (op->opcode < IR_READ_LANE) {
        struct permute *permute = uop->data = code_cache_allocate(selector->cache, sizeof *permute);
        *permute = (struct permute){permutation_of(op), (uint32_t)operation->memory.offset, operation->opcode};
    }
}
