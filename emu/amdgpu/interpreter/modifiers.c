/* The handlers that prepare sources and finish results. */
#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/select.h"

ALWAYS_INLINE vec apply_masks(const struct cursor *at, vec value)
{
    return (value & at->masks.kept) ^ at->masks.flipped;
}

ALWAYS_INLINE struct vec64 apply_masks64(const struct cursor *at, struct vec64 value)
{
    return (struct vec64){value.low, apply_masks(at, value.high)};
}

ALWAYS_INLINE vec flush_halves(const struct cursor *at, vec value)
{
    return select_bits(splat_i32(at->constant), vec_flush_f16(value), value);
}

ALWAYS_INLINE vec shift_subword(const struct cursor *at, vec value)
{
    return shr_each_i32(value << splat_i32(at->move.left), splat_i32(at->move.right));
}

#define FINISH(type, value) vec_finish_##type(value, at->fields.omod, at->fields.clamp, at->mode)

HOT_HANDLER(vgpr_signs, 0, put32(at, apply_masks(at, vgpr32(at, 0))))
HOT_HANDLER(vgpr_signs64, 0, put64(at, apply_masks64(at, vgpr64(at, 0))))
HOT_HANDLER(vgpr_halves, 0, put32(at, apply_masks(at, join_i16(vgpr16(at, 0), vgpr16(at, 1)))))
HOT_HANDLER(vgpr_subword, 0, put32(at, shift_subword(at, vgpr32(at, 0)) & at->move.mask))
VECTOR_HANDLER(merge_subword, put_bits(at, splat_i32(at->move.mask), shift_subword(at, vgpr32(at, 0))))
HOT_HANDLER(widen_vgpr, 0, put32(at, f32_from_f16(vgpr16(at, 0))))
HOT_HANDLER(flush_vgpr_f32, 0, put32(at, vec_flush_f32(vgpr32(at, 0))))
VECTOR_HANDLER(flush_vgpr_f16, put32(at, flush_halves(at, vgpr32(at, 0))))
VECTOR_HANDLER(flush_vgpr_f64, put64(at, vec_flush_f64(vgpr64(at, 0))))
VECTOR_HANDLER(finish_f16, put16(at, FINISH(f16, vgpr16(at, 0))))
VECTOR_HANDLER(finish_bf16, put16(at, FINISH(bf16, vgpr16(at, 0))))
VECTOR_HANDLER(finish_f32, put32(at, FINISH(f32, vgpr32(at, 0))))
VECTOR_HANDLER(finish_f64, put64(at, FINISH(f64, vgpr64(at, 0))))

SCALAR_HANDLER(row_signs, put_row32(at, apply_masks(at, row32(at, 0))))
SCALAR_HANDLER(row_signs64, put_row64(at, apply_masks64(at, row64(at, 0))))
SCALAR_HANDLER(row_halves, put_row32(at, apply_masks(at, join_i16(row16(at, 0), row16(at, 1)))))
SCALAR_HANDLER(row_subword, put_row32(at, shift_subword(at, row32(at, 0)) & at->move.mask))
SCALAR_HANDLER(widen_row, put_row32(at, f32_from_f16(row16(at, 0))))
SCALAR_HANDLER(flush_row_f32, put_row32(at, vec_flush_f32(row32(at, 0))))
SCALAR_HANDLER(flush_row_f16, put_row32(at, flush_halves(at, row32(at, 0))))
SCALAR_HANDLER(flush_row_f64, put_row64(at, vec_flush_f64(row64(at, 0))))

static uop_handler *handler_for(const struct ir_op *op)
{
    static uop_handler *const flushes[][2] = {[LANE_F16] = {flush_row_f16, flush_vgpr_f16},
                                              [LANE_F32] = {flush_row_f32, flush_vgpr_f32},
                                              [LANE_F64] = {flush_row_f64, flush_vgpr_f64}};
    static uop_handler *const finishes[] = {
        [LANE_F16] = finish_f16, [LANE_BF16] = finish_bf16, [LANE_F32] = finish_f32, [LANE_F64] = finish_f64};
    const struct ir_value out = op->out[0];
    const bool is_vector = out.file == IR_VECTOR;
    switch (op->opcode) {
    case IR_SIGNS:
        return out.count == 2 ? (is_vector ? vgpr_signs64 : row_signs64) : (is_vector ? vgpr_signs : row_signs);
    case IR_HALVES: return is_vector ? vgpr_halves : row_halves;
    case IR_SUBWORD: return !is_vector ? row_subword : op->effects & IR_MERGES ? merge_subword : vgpr_subword;
    case IR_WIDEN: return is_vector ? widen_vgpr : widen_row;
    case IR_FLUSH: return flushes[type_of(out)][is_vector];
    default: return finishes[type_of(out)];
    }
}

void HOST_NAME(select_modifier)(struct selector *selector, const struct ir_op *op)
{
    struct uop *uop = HOST_NAME(emit_with_operands)(selector, handler_for(op), op);
    if (op->opcode == IR_FINISH) {
        uop->mode = mode_of(op);
        uop->fields = immediate_of(op).fields;
    } else if (op->opcode == IR_FLUSH) {
        uop->constant = (uint32_t)op->immediate;
    } else if (op->opcode == IR_SUBWORD) {
        uop->move = immediate_of(op).move;
    } else {
        uop->masks = immediate_of(op).masks;
    }
}
