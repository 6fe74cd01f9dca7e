#include "semantics/vector/amdgpu/tuple.h"

#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/reference/tuple.h"

struct tuple_plan {
    vreg scale_lanes, scale_shifts;
    struct tuple_operation tuple;
    struct alu_mode mode;
    int32_t sources[TUPLE_SOURCES];
    unsigned source_dwords[TUPLE_SOURCES], result_dwords;
};

/* The byte of each lane's scale, with anything above. */
ALWAYS_INLINE vec widening_scales(const struct tuple_plan *plan, const struct gang *gang, unsigned slot, int part)
{
    vec scales = look_up_i32(gang_vgpr(gang, slot, plan->sources[1]), load_part(&plan->scale_lanes, part));
    return scales >> load_part(&plan->scale_shifts, part);
}

ALWAYS_INLINE void put_result(vreg *destination, int part, lane_set exec, vec value)
{
    store_part(destination, part,
               select_i32(mask32_of_bits(exec >> part * VEC_LANES), value, load_part(destination, part)));
}

static void compute_part(const struct tuple_plan *plan, const struct gang *gang, unsigned slot, int part, vec *result)
{
    vec sources[TUPLE_SOURCES][MAX_TUPLE_DWORDS];
    for (unsigned i = 0; i < TUPLE_SOURCES; i++) {
        sources[i][0] = sources[i][1] = (vec){0};
        for (unsigned dword = 0; dword < plan->source_dwords[i]; dword++)
            sources[i][dword] = load_part(gang_vgpr(gang, slot, plan->sources[i]) + dword, part);
    }
    const struct tuple_operation tuple = plan->tuple;
    switch (tuple.kind) {
    case TUPLE_WIDEN: {
        vec scale = widening_scales(plan, gang, slot, part);
        for (unsigned i = 0; i < tuple.count; i++)
            vec_widen_element(tuple, sources[0], i, scale, plan->mode, result);
        break;
    }
    case TUPLE_NARROW:
    case TUPLE_NARROW_AT_RANDOM: {
        vec scale = sources[tuple_scale_source(&tuple)][0], random = sources[1][0];
        for (unsigned i = tuple.interleaves ? tuple.count : 0; i--;)
            sources[0][i] = sources[i % 2][i / 2];
        for (unsigned i = 0; i < tuple.count; i++, random = vec_next_random(random))
            vec_narrow_element(tuple, sources[0], i, random, scale, plan->mode, result);
        break;
    }
    case TUPLE_LOOK_UP: vec_look_up_tuple(tuple, sources[0], sources[1], sources[2], result); break;
    case TUPLE_SLIDING_SAD: vec_sliding_sad_tuple(tuple, sources[0], sources[1][0], sources[2], result); break;
    }
}

static const struct uop *run_tuple(struct gang *gang, const struct uop *uop)
{
    const struct tuple_plan *plan = uop->data;
    for (slot_set rest = gang->active; rest;) {
        unsigned slot = take_lowest(&rest);
        vec results[VREG_PARTS][MAX_TUPLE_DWORDS];
        for (int part = 0; part < VREG_PARTS; part++)
            compute_part(plan, gang, slot, part, results[part]);

        vreg *destination = gang_vgpr(gang, slot, uop->dst);
        lane_set exec = wave_exec(&gang->waves[slot]);
        for (int part = 0; part < VREG_PARTS; part++)
            for (unsigned dword = 0; dword < plan->result_dwords; dword++)
                put_result(&destination[dword], part, exec, results[part][dword]);
    }
    NEXT(gang, uop);
}

/* Compilers convert fp8 and fp4 eight at a time, so those conversions are compiled for their formats. */
enum { OCTET = 8 };

ALWAYS_INLINE void convert_octet(struct tuple_operation tuple, const struct tuple_plan *plan, const struct gang *gang,
                                 unsigned slot, int part, vec scale, vreg *destination)
{
    bool widens = tuple.kind == TUPLE_WIDEN;
    unsigned small_dwords = OCTET * tuple.small_bits / 32, wide_dwords = OCTET * tuple.wide_bits / 32;
    unsigned source_dwords = widens ? small_dwords : wide_dwords, result_dwords = widens ? wide_dwords : small_dwords;
    vec source[OCTET], result[OCTET];
    UNROLLED
    for (unsigned dword = 0; dword < source_dwords; dword++)
        source[dword] = load_part(gang_vgpr(gang, slot, plan->sources[0]) + dword, part);
    UNROLLED
    for (unsigned i = 0; i < OCTET; i++) {
        if (widens)
            vec_widen_element(tuple, source, i, scale, plan->mode, result);
        else
            vec_narrow_element(tuple, source, i, (vec){0}, scale, plan->mode, result);
    }
    lane_set exec = wave_exec(&gang->waves[slot]);
    UNROLLED
    for (unsigned dword = 0; dword < result_dwords; dword++)
        put_result(&destination[dword], part, exec, result[dword]);
}

ALWAYS_INLINE void convert_octets(struct tuple_operation tuple, struct gang *gang, const struct uop *uop)
{
    const struct tuple_plan *plan = uop->data;
    for (slot_set rest = gang->active; rest;) {
        unsigned slot = take_lowest(&rest);
        vec scales[VREG_PARTS];
        for (int part = 0; part < VREG_PARTS; part++)
            scales[part] = tuple.kind == TUPLE_WIDEN ? widening_scales(plan, gang, slot, part)
                                                     : load_part(gang_vgpr(gang, slot, plan->sources[1]), part);
        for (int part = 0; part < VREG_PARTS; part++)
            convert_octet(tuple, plan, gang, slot, part, scales[part], gang_vgpr(gang, slot, uop->dst));
    }
}

#define OCTETS_OF(X, kind, small, bits) \
    X(kind, small, bits, F32, 32) X(kind, small, bits, F16, 16) X(kind, small, bits, BF16, 16)
#define OCTETS_BY(X, kind) OCTETS_OF(X, kind, E4M3, 8) OCTETS_OF(X, kind, E5M2, 8) OCTETS_OF(X, kind, E2M1, 4)
#define EACH_OCTET(X) OCTETS_BY(X, WIDEN) OCTETS_BY(X, NARROW)
#define OCTET_TUPLE(kind, small, small_bits, wide, wide_bits) \
    (struct tuple_operation) { TUPLE_##kind, OCTET, small_bits, wide_bits, FORMAT_##small, FORMAT_##wide }

#define OCTET_HANDLER(kind, small, small_bits, wide, wide_bits)                                      \
    static const struct uop *run_##kind##_##small##_##wide(struct gang *gang, const struct uop *uop) \
    {                                                                                                \
        convert_octets(OCTET_TUPLE(kind, small, small_bits, wide, wide_bits), gang, uop);            \
        NEXT(gang, uop);                                                                             \
    }
#define OCTET_ROW(kind, small, small_bits, wide, wide_bits) \
    {TUPLE_##kind, FORMAT_##small, FORMAT_##wide, run_##kind##_##small##_##wide},

EACH_OCTET(OCTET_HANDLER)

static bool same_fields(struct float_format a, struct float_format b)
{
    return a.exponent_bits == b.exponent_bits && a.fraction_bits == b.fraction_bits;
}

static uop_handler *handler_for(const struct tuple_operation *tuple)
{
    const struct {
        enum tuple_kind kind;
        struct float_format small, wide;
        uop_handler *handler;
    } rows[] = {EACH_OCTET(OCTET_ROW)};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        if (rows[i].kind == tuple->kind && same_fields(rows[i].small, tuple->small) &&
            same_fields(rows[i].wide, tuple->wide))
            return rows[i].handler;
    return run_tuple;
}

void HOST_NAME(select_tuple)(struct selector *selector, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    struct tuple_plan *plan = code_cache_allocate(selector->cache, sizeof *plan);
    plan->tuple = tuple_operation_of(operation);
    plan->mode = mode_of(op);
    plan->result_dwords = op->out[0].count;
    for (unsigned i = 0; i < TUPLE_SOURCES; i++) {
        plan->sources[i] = offset_of(op->in[i]);
        plan->source_dwords[i] = op->in[i].count;
    }
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        struct scale_place place = tuple_scale_place(&plan->tuple, operation->byte_select, lane);
        /* A scalar is spread only over the lanes that are on. */
        const bool is_own = plan->tuple.has_f32_scale || operation->src[1].kind != OPERAND_VGPR;
        plan->scale_lanes.u32[lane] = is_own ? lane : place.lane;
        plan->scale_shifts.u32[lane] = plan->tuple.has_f32_scale ? F32_FRACTION_BITS : 8 * place.byte;
    }
    HOST_NAME(emit_with_operands)(selector, handler_for(&plan->tuple), op)->data = plan;
}
