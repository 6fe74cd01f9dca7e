/* Fix-ups: finding an operation's rare results by their bits, and having the reference compute those lanes again. */
#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/reference/lanewise.h"

struct fixup {
    struct rare_bits halves[2];
    const struct binding *binding;
    struct amdgpu_operation fields; /* those that a semantic may take */
    struct alu_mode mode;
};

static unsigned shift_of(const struct uop *uop, unsigned operand) { return (uop->high >> operand & 1) * 16; }

static uint32_t source_of(struct gang *gang, const struct uop *uop, unsigned i, unsigned slot, unsigned lane)
{
    const struct fixup *fixup = uop->data;
    uint32_t bits =
        uop->in_rows >> i & 1 ? gang_row(gang, uop->src[i])[slot] : gang_vgpr(gang, slot, uop->src[i])->u32[lane];
    return fixup->binding->sources[i] == LANE_MASK ? bits >> lane & 1 : bits >> shift_of(uop, i);
}

static __attribute__((noinline)) void recompute(struct gang *gang, const struct uop *uop, unsigned slot, unsigned lane,
                                                uint32_t *result)
{
    const struct fixup *fixup = uop->data;
    const struct binding *binding = fixup->binding;
    bool is_narrow = is_16_bit(binding->result), is_packed = is_narrow && (binding->flags & BINDING_PACKED);
    struct lane_call call;
    start_lane_call(&call, &fixup->fields, fixup->mode, 1u << lane);
    for (unsigned element = 0; element <= is_packed; element++) {
        for (unsigned i = 0; i < binding->source_count; i++)
            call.src[i].of[lane] = source_of(gang, uop, i, slot, lane) >> 16 * element;
        binding->semantic(&call);
        unsigned shift = is_packed ? 16 * element : is_narrow ? shift_of(uop, DST_HALF) : 0;
        uint32_t written = is_narrow ? (uint32_t)UINT16_MAX << shift : UINT32_MAX;
        *result = (*result & ~written) | ((uint32_t)call.results.of[lane] << shift & written);
    }
}

/* A bit for each lane, or each slot, of this part whose result is written and rare. */
ALWAYS_INLINE uint32_t find_rare(const struct cursor *at, const struct fixup *fixup, vec result)
{
    mask32 rare = mask32_of_bits(0);
    UNROLLED
    for (const struct rare_bits *half = fixup->halves; half < fixup->halves + ARRAY_LEN(fixup->halves); half++)
        rare |= are_rare(result, *half);
    return (uint32_t)bits_of_mask32(rare) << at->part * VEC_LANES & at->lanes;
}

static const struct uop *fix_vgpr(struct gang *gang, const struct uop *uop)
{
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        const unsigned slot = take_lowest(&rest);
        lane_set lanes = 0;
        enter_wave(at, slot, true);
        FOR_EACH_PART(UNROLLED, lanes |= find_rare(at, uop->data, *in_wave(at, at->dst)))
        while (UNLIKELY(lanes)) {
            const unsigned lane = take_lowest(&lanes);
            recompute(gang, uop, slot, lane, &gang_vgpr(gang, slot, uop->dst)->u32[lane]);
        }
    }
    NEXT(gang, uop);
}

static void fix_slots(struct gang *gang, const struct uop *uop, slot_set slots)
{
    while (slots) {
        const unsigned slot = take_lowest(&slots);
        recompute(gang, uop, slot, 0, &gang_row(gang, uop->dst)[slot]);
    }
}

SCALAR_HANDLER(fix_row, fix_slots(gang, uop, find_rare(at, uop->data, *in_rows(at, at->dst))))

void HOST_NAME(select_fixup)(struct selector *selector, const struct ir_op *op)
{
    const struct binding *binding = lanewise_binding(op);
    const struct lane_fields fields = immediate_of(op).fields;
    struct uop *uop = HOST_NAME(emit_with_operands)(selector, op->out[0].file == IR_VECTOR ? fix_vgpr : fix_row, op);
    struct fixup *fixup = uop->data = code_cache_allocate(selector->cache, sizeof *fixup);
    fixup->binding = binding;
    fixup->fields.op_sel = fields.op_sel;
    fixup->fields.byte_select = fields.byte_select;
    fixup->mode = mode_of(op);
    for (unsigned half = 0; half < 2; half++)
        fixup->halves[half] = rare_bits_of(op, half);
}
