/* The micro-ops that stand around kernels, and the table that ties a host together. */
#include "emu/amdgpu/interpreter/cross_lane.h"
#include "emu/amdgpu/interpreter/fixup.h"
#include "emu/amdgpu/interpreter/fma_chains.h"
#include "emu/amdgpu/interpreter/memory/access.h"
#include "emu/amdgpu/interpreter/turn.h"
#include "emu/runtime/trace/block_counters.h"

ALWAYS_INLINE vec apply_signs(const struct cursor *at, vec value)
{
    return (value & (uint32_t)at->value) ^ (uint32_t)(at->value >> 32);
}

ALWAYS_INLINE vec arrange_halves(const struct cursor *at, vec value)
{
    return apply_signs(at, join_i16(value >> half_shift(at, 0), value >> half_shift(at, 1)));
}

ALWAYS_INLINE vec flush_halves(const struct cursor *at, vec value)
{
    return select_bits(splat_i32((uint32_t)at->value), vec_flush_f16(value), value);
}

/* A bit for each lane, or each slot, of this part whose result is written and in doubt. */
ALWAYS_INLINE uint32_t in_doubt(const struct cursor *at, const struct mending *mending, vec result)
{
    mask32 doubtful = mask32_of_bits(0);
    UNROLLED
    for (const struct doubt *half = mending->halves; half < mending->halves + ARRAY_LEN(mending->halves); half++) {
        vec magnitude = result & half->magnitude;
        doubtful |= eq_i32(magnitude, splat_i32(half->exactly)) | gt_i32(magnitude, splat_i32(half->above));
    }
    return (uint32_t)bits_of_mask32(doubtful) << at->part * VEC_LANES & at->lanes;
}

static const struct uop *mend_vgpr(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        unsigned slot = take_slot(&rest);
        lane_set lanes = 0;
        enter_wave(at, slot, true);
        FOR_EACH_PART(UNROLLED, lanes |= in_doubt(at, uop->data, *in_wave(at, at->dst)))
        if (UNLIKELY(lanes))
            mend_lanes(gang, uop, slot, lanes);
    }
    NEXT(gang, uop);
}

#define FINISH(type, value) vec_finish_##type(value, uop_field(at, FIELD_OMOD), uop_field(at, FIELD_CLAMP), at->mode)

HOT_HANDLER(splat_row, 1, put32(at, scalar32(at, 0)))
HOT_HANDLER(copy_vgpr, 0, put32(at, vgpr32(at, 0)))
HOT_HANDLER(vgpr_signs, 0, put32(at, apply_signs(at, vgpr32(at, 0))))
HOT_HANDLER(vgpr_halves, 0, put32(at, arrange_halves(at, vgpr32(at, 0))))
HOT_HANDLER(flush_vgpr, 0, put32(at, vec_flush_f32(vgpr32(at, 0))))
HOT_HANDLER(widen_vgpr, 0, put32(at, f32_from_f16(vgpr16(at, 0))))
VECTOR_HANDLER(flush_vgpr_f16, put32(at, flush_halves(at, vgpr32(at, 0))))
VECTOR_HANDLER(flush_vgpr_f64, put64(at, vec_flush_f64(vgpr64(at, 0))))
VECTOR_HANDLER(finish_f16, put16(at, FINISH(f16, vgpr16(at, 0))))
VECTOR_HANDLER(finish_bf16, put16(at, FINISH(bf16, vgpr16(at, 0))))
VECTOR_HANDLER(finish_f32, put32(at, FINISH(f32, vgpr32(at, 0))))
VECTOR_HANDLER(finish_f64, put64(at, FINISH(f64, vgpr64(at, 0))))

SCALAR_HANDLER(set_row, put_row32(at, splat_i32(at->immediate)))
SCALAR_HANDLER(copy_row, put_row32(at, row32(at, 0)))
SCALAR_HANDLER(row_signs, put_row32(at, apply_signs(at, row32(at, 0))))
SCALAR_HANDLER(row_halves, put_row32(at, arrange_halves(at, row32(at, 0))))
SCALAR_HANDLER(flush_row, put_row32(at, vec_flush_f32(row32(at, 0))))
SCALAR_HANDLER(flush_row_f16, put_row32(at, flush_halves(at, row32(at, 0))))
SCALAR_HANDLER(flush_row_f64, put_row64(at, vec_flush_f64(row64(at, 0))))
SCALAR_HANDLER(mend_row, mend_slots(gang, uop, in_doubt(at, uop->data, *in_rows(at, at->dst))))
SCALAR_HANDLER(widen_row, put_row32(at, f32_from_f16(row16(at, 0))))

static const struct uop *note_exec(struct gang *gang, const struct uop *uop)
{
    gang_note_exec(gang);
    NEXT(gang, uop);
}

extern const struct kernels *const HOST_NAME(amdgpu_kernel_tables)[];

static const struct uop *count_run(struct gang *gang, const struct uop *uop)
{
    struct block_counter *counter = uop->data;
    unsigned waves = (unsigned)__builtin_popcount(gang->active), lanes = 0;
    if (gang->full_exec)
        lanes = waves * WAVE_LANES;
    else
        for (slot_set rest = gang->active; rest;)
            lanes += (unsigned)__builtin_popcount(gang->rows[SGPR_EXEC_LO][take_slot(&rest)]);
    counter->runs += waves;
    counter->lanes += lanes;
    NEXT(gang, uop);
}

const struct host_interpreter HOST_NAME(amdgpu_interpreter) = {
    .take_turn = HOST_NAME(gang_take_turn),
    .kernels = HOST_NAME(amdgpu_kernel_tables),
    .predecode_memory = HOST_NAME(memory_predecode),
    .predecode_products = HOST_NAME(predecode_products),
    .on_vgprs = {[HELPER_COPY] = copy_vgpr,
                 [HELPER_SIGNS] = vgpr_signs,
                 [HELPER_HALVES] = vgpr_halves,
                 [HELPER_FLUSH_F16] = flush_vgpr_f16,
                 [HELPER_FLUSH_F32] = flush_vgpr,
                 [HELPER_FLUSH_F64] = flush_vgpr_f64,
                 [HELPER_MEND] = mend_vgpr,
                 [HELPER_WIDEN_F16] = widen_vgpr,
                 [HELPER_FINISH_F16] = finish_f16,
                 [HELPER_FINISH_BF16] = finish_bf16,
                 [HELPER_FINISH_F32] = finish_f32,
                 [HELPER_FINISH_F64] = finish_f64},
    .on_rows = {[HELPER_COPY] = copy_row,
                [HELPER_SIGNS] = row_signs,
                [HELPER_HALVES] = row_halves,
                [HELPER_FLUSH_F16] = flush_row_f16,
                [HELPER_FLUSH_F32] = flush_row,
                [HELPER_FLUSH_F64] = flush_row_f64,
                [HELPER_MEND] = mend_row,
                [HELPER_WIDEN_F16] = widen_row},
    .splat = splat_row,
    .set_row = set_row,
    .note_exec = note_exec,
    .count_run = count_run,
    .permute = HOST_NAME(permute_by_route),
};
