#include "emu/amdgpu/interpreter/stale_vgprs.h"

#include "emu/amdgpu/interpreter/select.h"

void HOST_NAME(zero_stale_vgprs)(struct gang *gang, unsigned word, struct first_uses uses, slot_set slots)
{
    uint32_t *const stale = gang->stale_vgprs[word];
    slot_set wanting = 0;
    uint32_t wanted[GANG_SLOTS];
    UNROLLED
    for (int part = 0; part < ROW_PARTS; part++) {
        const vec before = ((vec *)stale)[part], named = splat_i32(uses.named);
        const vec zeroed = before & select_i32(lanes_of_part(gang->full_slots, part), splat_i32(uses.needed),
                                               named & ~uses.overwritten);
        ((vec *)stale)[part] = as_vector(select_i32(lanes_of_part(slots, part), before & ~named, before));
        store_vec(wanted + part * VEC_LANES, zeroed);
        wanting |= (slot_set)bits_of_mask32(overlap_i32(zeroed, zeroed)) << part * VEC_LANES;
    }
    for (wanting &= slots; wanting;) {
        const unsigned slot = take_lowest(&wanting);
        vreg *first = gang_vgpr(gang, slot, vgpr_offset((int)word * VGPRS_PER_WORD));
        for (uint32_t rest = wanted[slot]; rest; rest &= rest - 1) {
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++)
                store_part(first + __builtin_ctz(rest), part, as_vector((vec){0}));
        }
    }
}

/* `dst` numbers the word of `stale_vgprs`. */
static __attribute__((noinline)) const struct uop *zero_stale(struct gang *gang, const struct uop *uop, slot_set slots)
{
    HOST_NAME(zero_stale_vgprs)(gang, (unsigned)uop->dst, uop->uses, slots);
    NEXT(gang, uop);
}

static const struct uop *find_stale(struct gang *gang, const struct uop *uop)
{
    const slot_set slots = slots_with_stale(gang, (unsigned)uop->dst, uop->uses.named);
    if (slots)
        return zero_stale(gang, uop, slots);
    NEXT(gang, uop);
}

static void note_use(struct first_uses uses[VGPR_WORDS], struct ir_value value, bool is_needed)
{
    if (value.file != IR_VECTOR || value.index >= FIRST_VECTOR_TEMPORARY)
        return;
    for (unsigned vgpr = value.index; vgpr < value.index + value.count; vgpr++) {
        struct first_uses *word = &uses[vgpr / VGPRS_PER_WORD];
        const uint32_t bit = UINT32_C(1) << vgpr % VGPRS_PER_WORD;
        word->needed |= is_needed ? bit & ~word->named : 0;
        word->named |= bit;
    }
}

static void note_uses(struct first_uses uses[VGPR_WORDS], const struct ir_op *op, uint32_t vgpr_count)
{
    for (unsigned word = 0; op->effects & (IR_READS_ANY | IR_WRITES_ANY) && word * VGPRS_PER_WORD < vgpr_count; word++)
        uses[word] = (struct first_uses){UINT32_MAX, uses[word].needed | ~uses[word].named};
    for (unsigned i = 0; i < IR_INPUTS; i++)
        note_use(uses, op->in[i], true);
    const bool keeps_lanes = ir_is_masked(op) && !ir_same(op->mask, exec_mask());
    for (unsigned i = 0; i < IR_OUTPUTS; i++)
        note_use(uses, op->out[i], keeps_lanes || op->effects & IR_MERGES);
}

void HOST_NAME(select_stale_zeroing)(struct selector *selector, const struct ir_op *op)
{
    struct first_uses uses[VGPR_WORDS] = {0};
    for (bool is_last = false; !is_last; op++) {
        note_uses(uses, op, selector->vgpr_count);
        is_last = op == selector->last || may_change_exec(op);
    }
    for (unsigned word = 0; word * VGPRS_PER_WORD < selector->vgpr_count; word++) {
        if (!(uses[word].named & ~selector->settled_vgprs[word]))
            continue;
        selector->settled_vgprs[word] |= uses[word].named;
        struct uop *uop = code_cache_emit(selector->cache, find_stale);
        uop->dst = (int32_t)word;
        uop->uses = uses[word];
    }
}
