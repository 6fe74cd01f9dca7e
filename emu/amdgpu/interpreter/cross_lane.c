#include "emu/amdgpu/interpreter/cross_lane.h"

#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/lane_permutation.h"
#include "isa/amdgpu/opcodes.h"

/* Where a permutation gets its source lanes. */
enum choice {
    BY_ROUTE,
    BY_ADDRESS,  /* src[1] plus `immediate`, in bytes */
    BY_REGISTER, /* the route's lane plus the low four bits of src[1] */
    BY_NIBBLE,   /* the route's lane plus a nibble of the scalars src[1] and src[2] */
    BY_GROUP,    /* as the opcode in `immediate` says, by the scalar src[1], in groups of the scalar src[2] */
};

ALWAYS_INLINE vec lanes_in_groups(const struct cursor *at)
{
    vec lanes = lane_numbers(at->part), amount = splat_i32(*in_slot(at, at->src[1]));
    vec last = splat_i32(*in_slot(at, at->src[2]) - 1) % WAVE_LANES;
    switch (at->immediate) {
    case OP_V_PERMLANE_BCAST_B32: return select_bits(last, amount, lanes);
    case OP_V_PERMLANE_UP_B32: return select_i32(gt_u32(amount, lanes & last), lanes, lanes - amount);
    case OP_V_PERMLANE_DOWN_B32: return select_i32(gt_u32(amount, ~lanes & last), lanes, lanes + amount);
    default: return select_i32(gt_u32(lanes ^ amount, lanes | last), lanes, lanes ^ amount);
    }
}

ALWAYS_INLINE vec source_lanes(const struct cursor *at, const struct route *route, enum choice choice)
{
    if (choice == BY_GROUP)
        return lanes_in_groups(at);
    if (choice == BY_ADDRESS)
        return (vgpr32(at, 1) + at->immediate) / (uint32_t)sizeof(uint32_t);
    vec lanes = load_part(&route->sources, at->part), place = lane_numbers(at->part) % ROW_LANES;
    if (choice == BY_REGISTER)
        lanes += vgpr32(at, 1) % ROW_LANES;
    if (choice == BY_NIBBLE)
        lanes += (select_i32(gt_u32(place, splat_i32(7)), splat_i32(*in_slot(at, at->src[2])),
                             splat_i32(*in_slot(at, at->src[1]))) >>
                  place % 8 * 4) %
                 ROW_LANES;
    return lanes;
}

ALWAYS_INLINE lane_set readable_lanes(const struct route *route, lane_set exec, const vec lanes[])
{
    vec fetchable = splat_i32(route->fetch_inactive ? ALL_LANES : exec);
    lane_set readable = 0;
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        readable |= (lane_set)bits_of_mask32(overlap_i32(fetchable >> lanes[part] % WAVE_LANES, splat_i32(1)))
                    << part * VEC_LANES;
    return readable & route->routed;
}

/* With `is_full`, every wave has all lanes on and writes them all. */
ALWAYS_INLINE void permute_waves(struct cursor *at, slot_set slots, const struct route *route, enum choice choice,
                                 bool is_full)
{
    while (slots) {
        enter_wave(at, take_slot(&slots), !is_full);
        vec lanes[VREG_PARTS], values[VREG_PARTS];
        FOR_EACH_PART(UNROLLED, lanes[part] = source_lanes(at, route, choice))
        FOR_EACH_PART(UNROLLED, values[part] = look_up_i32((vreg *)(at->wave + at->src[0]), lanes[part]))
        lane_set readable = is_full ? route->routed : readable_lanes(route, at->lanes, lanes);
        if (!is_full)
            at->lanes = route_written(route, at->lanes, readable);
        FOR_EACH_PART(UNROLLED, put32(at, select_i32(part_of(at, readable), values[part], splat_i32(0))))
        *in_slot(at, at->mask_dst) = at->lanes;
    }
}

/* Sends src[0] to dst under the rules of the route in `data`, and puts the lanes that it wrote in mask_dst. */
ALWAYS_INLINE void permute_gang(struct gang *gang, const struct uop *uop, enum choice choice)
{
    const struct route route = *(const struct route *)uop->data;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    if (gang->full_exec && route_written(&route, ALL_LANES, route.routed) == ALL_LANES)
        permute_waves(at, gang->active, &route, choice, true);
    else
        permute_waves(at, gang->active, &route, choice, false);
}

const struct uop *HOST_NAME(permute_by_route)(struct gang *gang, const struct uop *uop)
{
    permute_gang(gang, uop, BY_ROUTE);
    NEXT(gang, uop);
}

static const struct uop *permute_by_address(struct gang *gang, const struct uop *uop)
{
    permute_gang(gang, uop, BY_ADDRESS);
    NEXT(gang, uop);
}

static const struct uop *permute_by_register(struct gang *gang, const struct uop *uop)
{
    permute_gang(gang, uop, BY_REGISTER);
    NEXT(gang, uop);
}

static const struct uop *permute_by_nibble(struct gang *gang, const struct uop *uop)
{
    permute_gang(gang, uop, BY_NIBBLE);
    NEXT(gang, uop);
}

static const struct uop *permute_by_group(struct gang *gang, const struct uop *uop)
{
    permute_gang(gang, uop, BY_GROUP);
    NEXT(gang, uop);
}

static struct uop *emit_permute(struct predecoder *predecoder, uop_handler *handler, int32_t dst, int32_t source,
                                const struct route *route)
{
    struct uop *uop = predecoder_emit_unary(predecoder, handler, dst, source);
    uop->mask_dst = row_offset(ROW_DISCARD);
    uop->data = memcpy(predecoder_allocate(predecoder, sizeof *route), route, sizeof *route);
    return uop;
}

size_t HOST_NAME(predecode_permute_rows)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    struct route route = route_of_rows(operation);
    bool by_lane = selects_by_lane(operation->opcode);
    int32_t first = by_lane ? predecoder_vector_source(predecoder, &operation->src[1], 0)
                            : predecoder_scalar_source(predecoder, &operation->src[1], 0);
    int32_t second = predecoder_scalar_source(predecoder, &operation->src[2], 0);
    struct uop *uop = emit_permute(predecoder, by_lane ? permute_by_register : permute_by_nibble,
                                   operand_offset(&operation->dst), operand_offset(&operation->src[0]), &route);
    uop->src[1] = first;
    uop->src[2] = second;
    return 1;
}

size_t HOST_NAME(predecode_permute_groups)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    int32_t amount = predecoder_scalar_source(predecoder, &operation->src[1], 0);
    int32_t width = predecoder_scalar_source(predecoder, &operation->src[2], 0);
    struct uop *uop =
        emit_permute(predecoder, permute_by_group, operand_offset(&operation->dst), operand_offset(&operation->src[0]),
                     &(struct route){.routed = ALL_LANES, .enabled = ALL_LANES, .fetch_inactive = true});
    uop->src[1] = amount;
    uop->src[2] = width;
    uop->immediate = operation->opcode;
    return 1;
}

size_t HOST_NAME(predecode_swap_rows)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    int32_t dst = operand_offset(&operation->dst), source = operand_offset(&operation->src[0]);
    int32_t moved = predecoder_temporary(predecoder, 1), written = predecoder_temporary_rows(predecoder, 1);
    struct route lower = route_across_rows(0), upper = route_across_rows(1);
    emit_permute(predecoder, HOST_NAME(permute_by_route), moved, source, &upper)->mask_dst = written;
    emit_permute(predecoder, HOST_NAME(permute_by_route), source, dst, &lower);
    predecoder_emit_unary(predecoder, predecoder_host(predecoder)->on_vgprs[HELPER_COPY], dst, moved)->exec = written;
    return 1;
}

size_t HOST_NAME(predecode_swizzle)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    struct route route = route_of_swizzle((uint16_t)operation->memory.offset);
    emit_permute(predecoder, HOST_NAME(permute_by_route), operand_offset(&operation->dst),
                 operand_offset(&operation->address), &route);
    return 1;
}

size_t HOST_NAME(predecode_gather_lanes)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    struct route route = route_of_gather(operation->opcode);
    struct uop *uop = emit_permute(predecoder, permute_by_address, operand_offset(&operation->dst),
                                   operand_offset(&operation->data), &route);
    uop->src[1] = operand_offset(&operation->address);
    uop->immediate = (uint32_t)operation->memory.offset;
    return 1;
}

ALWAYS_INLINE uint32_t *in_lane(const struct cursor *at, intptr_t vgpr, uint32_t lane)
{
    return &((vreg *)(at->wave + vgpr))->u32[lane % WAVE_LANES];
}

static const struct uop *scatter_lanes(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_slot(&rest), true);
        vreg receivers, result = {0};
        FOR_EACH_PART(UNROLLED, store_part(&receivers, part, source_lanes(at, NULL, BY_ADDRESS) % WAVE_LANES))
        for (lane_set senders = at->lanes; senders; senders &= senders - 1)
            result.u32[receivers.u32[__builtin_ctz(senders)]] =
                *in_lane(at, at->src[0], (uint32_t)__builtin_ctz(senders));
        FOR_EACH_PART(UNROLLED, put32(at, load_part(&result, part)))
    }
    NEXT(gang, uop);
}

size_t HOST_NAME(predecode_scatter_lanes)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    struct uop *uop = predecoder_emit_unary(predecoder, scatter_lanes, operand_offset(&operation->dst),
                                            operand_offset(&operation->data));
    uop->src[1] = operand_offset(&operation->address);
    uop->immediate = (uint32_t)operation->memory.offset;
    return 1;
}

static const struct uop *read_lane(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_slot(&rest), false);
        *in_slot(at, at->dst) = *in_lane(at, at->src[0], *in_slot(at, at->src[1]));
    }
    NEXT(gang, uop);
}

static const struct uop *read_first_lane(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_slot(&rest), true);
        *in_slot(at, at->dst) = *in_lane(at, at->src[0], at->lanes ? (uint32_t)__builtin_ctz(at->lanes) : 0);
    }
    NEXT(gang, uop);
}

static const struct uop *write_lane(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_slot(&rest), false);
        *in_lane(at, at->dst, *in_slot(at, at->src[1])) = *in_slot(at, at->src[0]);
    }
    NEXT(gang, uop);
}

static size_t emit_lane_read(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                             uop_handler *handler)
{
    int32_t lane = predecoder_scalar_source(predecoder, &operation->src[1], 0);
    predecoder_emit_unary(predecoder, handler, scalar_destination(&operation->dst), operand_offset(&operation->src[0]))
        ->src[1] = lane;
    return 1;
}

size_t HOST_NAME(predecode_read_lane)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    return emit_lane_read(predecoder, sites->instruction.operations, read_lane);
}

size_t HOST_NAME(predecode_read_first_lane)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    return emit_lane_read(predecoder, sites->instruction.operations, read_first_lane);
}

size_t HOST_NAME(predecode_write_lane)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    int32_t value = predecoder_scalar_source(predecoder, &operation->src[0], 0);
    int32_t lane = predecoder_scalar_source(predecoder, &operation->src[1], 0);
    predecoder_emit_unary(predecoder, write_lane, operand_offset(&operation->dst), value)->src[1] = lane;
    return 1;
}

VECTOR_HANDLER(copy_half, put16(at, vgpr16(at, 0)))

size_t HOST_NAME(predecode_swap)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    const struct amdgpu_operand *a = &operation->dst, *b = &operation->src[0];
    uop_handler *copy = predecoder_host(predecoder)->on_vgprs[HELPER_COPY];
    uop_handler *move = operation->opcode == OP_V_SWAP_B16 ? copy_half : copy;
    int32_t kept = predecoder_temporary(predecoder, 1);
    predecoder_emit_unary(predecoder, copy, kept, operand_offset(a));
    predecoder_emit_unary(predecoder, move, operand_offset(a), operand_offset(b))->immediate =
        half_bit(0, b->high) | half_bit(DST_HALF, a->high);
    predecoder_emit_unary(predecoder, move, operand_offset(b), kept)->immediate =
        half_bit(0, a->high) | half_bit(DST_HALF, b->high);
    return 1;
}

static const struct uop *move_relative(struct gang *gang, const struct uop *uop)
{
    struct relative_fields fields = relative_fields_of(uop->immediate);
    uint32_t vgpr_count = gang->dispatch->vgpr_count;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        enter_wave(at, take_slot(&rest), true);
        uint32_t m0 = *in_slot(at, row_offset(SGPR_M0));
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

size_t HOST_NAME(predecode_move_relative)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    bool odd_source = operation->src[0].kind != OPERAND_VGPR && relative_fields_of(operation->opcode).source_mask;
    if (operation->dpp.kind != DPP_NONE || odd_source)
        return 0;
    int32_t source = predecoder_vector_source(predecoder, &operation->src[0], 0);
    predecoder_emit_unary(predecoder, move_relative, operand_offset(&operation->dst), source)->immediate =
        operation->opcode;
    return 1;
}
