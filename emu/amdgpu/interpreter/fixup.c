#include "emu/amdgpu/interpreter/fixup.h"

#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/reference/lanewise.h"
#include "semantics/float_format.h"

static bool doubts_infinities(const struct binding *binding, struct alu_mode mode)
{
    return mode.saturate_f16 && is_narrow_float(binding->result);
}

static bool doubts_least_normals(const struct binding *binding, struct alu_mode mode)
{
    return (binding->flags & BINDING_UNDERFLOWS) &&
           is_flushed(binding->result, ALU_KEEP_DENORMAL_OUTPUTS, binding, mode);
}

static bool doubts_nans(const struct binding *binding, struct alu_mode mode)
{
    return !mode.ieee &&
           (binding->result == LANE_F16 || binding->result == LANE_F16X2 || binding->result == LANE_F32) &&
           !binding->has_flag && binding->sources[0] != LANE_F64;
}

bool needs_mending(const struct binding *binding, struct alu_mode mode, bool flushes_exactly)
{
    return doubts_infinities(binding, mode) || doubts_nans(binding, mode) ||
           (!flushes_exactly && doubts_least_normals(binding, mode));
}

/* For a result that lies `shift` bits up. */
static struct doubt doubt_of(const struct binding *binding, struct alu_mode mode, unsigned shift)
{
    enum lane_type type = binding->result;
    struct float_format format = type == LANE_F32                         ? FORMAT_F32
                                 : type == LANE_F16 || type == LANE_F16X2 ? FORMAT_F16
                                                                          : FORMAT_BF16;
    uint32_t infinity = (uint32_t)format_infinity(format) << shift;
    return (struct doubt){
        .magnitude = (uint32_t)format_magnitude_mask(format) << shift,
        .exactly = doubts_least_normals(binding, mode) ? 1u << format.fraction_bits << shift : UINT32_MAX,
        .above = doubts_infinities(binding, mode) ? infinity - 1
                 : doubts_nans(binding, mode)     ? infinity
                                                  : INT32_MAX,
    };
}

static unsigned shift_of(const struct uop *uop, unsigned operand) { return (uop->immediate >> operand & 1) * 16; }

void emit_mending(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                  const struct binding *binding, const struct uop *kernel)
{
    bool is_pair = holds_two_halves(binding->result, binding);
    unsigned shift = is_16_bit(binding->result) ? shift_of(kernel, DST_HALF) : 0;
    struct mending *mending = predecoder_allocate(predecoder, sizeof *mending);
    *mending = (struct mending){
        .halves = {doubt_of(binding, kernel->mode, is_pair ? 0 : shift),
                   doubt_of(binding, kernel->mode, is_pair ? 16 : shift)},
        .binding = binding,
        .operation = *operation,
        .mode = kernel->mode,
    };
    const struct host_interpreter *host = predecoder_host(predecoder);
    uop_handler *handler = (binding->shape == SHAPE_SCALAR ? host->on_rows : host->on_vgprs)[HELPER_MEND];
    struct uop *uop = predecoder_emit(predecoder, handler);
    *uop = *kernel;
    uop->run = handler;
    uop->data = mending;
}

static uint32_t source_of(struct gang *gang, const struct uop *uop, unsigned i, unsigned slot, unsigned lane)
{
    const struct mending *mending = uop->data;
    bool in_rows = uop->immediate >> (FIELD_CONSTANTS + i) & 1;
    uint32_t bits = in_rows ? gang_row(gang, uop->src[i])[slot] : gang_vgpr(gang, slot, uop->src[i])->u32[lane];
    return mending->binding->sources[i] == LANE_MASK ? bits >> lane & 1 : bits >> shift_of(uop, i);
}

static void recompute(struct gang *gang, const struct uop *uop, unsigned slot, unsigned number, uint32_t *result)
{
    const struct mending *mending = uop->data;
    const struct binding *binding = mending->binding;
    bool is_narrow = is_16_bit(binding->result), is_packed = is_narrow && (binding->flags & BINDING_PACKED);
    struct lane_call call;
    start_lane_call(&call, &mending->operation, mending->mode, 1u << number);
    for (unsigned element = 0; element <= is_packed; element++) {
        for (unsigned i = 0; i < binding->source_count; i++)
            call.src[i].of[number] = source_of(gang, uop, i, slot, number) >> 16 * element;
        binding->semantic(&call);
        unsigned shift = is_packed ? 16 * element : is_narrow ? shift_of(uop, DST_HALF) : 0;
        uint32_t written = is_narrow ? (uint32_t)UINT16_MAX << shift : UINT32_MAX;
        *result = (*result & ~written) | ((uint32_t)call.results.of[number] << shift & written);
    }
}

void mend_lanes(struct gang *gang, const struct uop *uop, unsigned slot, lane_set lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctz(lanes);
        recompute(gang, uop, slot, lane, &gang_vgpr(gang, slot, uop->dst)->u32[lane]);
    }
}

void mend_slots(struct gang *gang, const struct uop *uop, slot_set slots)
{
    while (slots) {
        unsigned slot = take_slot(&slots);
        recompute(gang, uop, slot, 0, &gang_row(gang, uop->dst)[slot]);
    }
}
