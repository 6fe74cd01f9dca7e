/* Reading and writing which bits are undefined. */
#pragma once

#include "emu/amdgpu/check/state.h"

static inline bool has_undefined_bits(const struct wave_shadow *wave, unsigned reg)
{
    return wave->gang->summaries[reg].undefined & wave->own_slot;
}

/* The slots that see this slot's copy of a register. */
static inline uint16_t slots_sharing(const struct wave_shadow *wave, unsigned reg)
{
    return reg >= FIRST_VGPR ? wave->own_slot : wave->whole_slots;
}

static inline struct shadow *stored_shadow(const struct wave_shadow *wave, unsigned reg)
{
    return &(reg >= FIRST_VGPR ? wave->vectors : wave->scalars)[reg];
}

/* Whether the slot's lanes have anything to do with a use. */
static inline bool takes_part(const struct wave_shadow *wave, struct use use)
{
    return !(use.idle_halves >> wave->half & 1);
}

static inline void shadow_fill(struct shadow *shadow, lane_set undefined)
{
    shadow->lanes[0] = shadow->lanes[1] = undefined;
    shadow->detailed = 0;
    shadow->origin.insn = NULL;
}

/* The gang's summary has the last word, so that most instructions need touch nothing else. After changing the result,
 * call shadow_commit. */
static inline struct shadow *shadow_of(struct wave_shadow *wave, unsigned reg)
{
    struct shadow *shadow = stored_shadow(wave, reg);
    uint16_t slot = slots_sharing(wave, reg), *unwritten = &wave->gang->unwritten[reg];
    if (!has_undefined_bits(wave, reg))
        shadow_fill(shadow, 0);
    else if (*unwritten & slot)
        shadow_fill(shadow, ALL_LANES);
    *unwritten &= (uint16_t)~slot;
    return shadow;
}

static inline void shadow_commit(struct wave_shadow *wave, unsigned reg)
{
    const struct shadow *shadow = stored_shadow(wave, reg);
    uint16_t slot = slots_sharing(wave, reg), *undefined = &wave->gang->summaries[reg].undefined;
    bool has_any = shadow->lanes[0] || (reg >= FIRST_VGPR && shadow->lanes[1]);
    *undefined = has_any ? *undefined | slot : *undefined & (uint16_t)~slot;
}

static inline lane_set shadow_lanes(const struct shadow *shadow, unsigned halves)
{
    return (halves & HALF_LOW ? shadow->lanes[0] : 0) | (halves & HALF_HIGH ? shadow->lanes[1] : 0);
}

static inline uint32_t shadow_bits(const struct shadow *shadow, unsigned lane)
{
    uint32_t bits = bits_of_halves((shadow->lanes[0] >> lane & 1) | (shadow->lanes[1] >> lane & 1) << 1);
    return shadow->detailed >> lane & 1 ? bits & shadow->bits[lane] : bits;
}

static inline void shadow_set_bits(struct shadow *shadow, unsigned lane, uint32_t bits)
{
    lane_set own = 1U << lane;
    unsigned halves = ((uint16_t)bits ? HALF_LOW : 0) | (bits >> 16 ? HALF_HIGH : 0);
    shadow->lanes[0] = halves & HALF_LOW ? shadow->lanes[0] | own : shadow->lanes[0] & ~own;
    shadow->lanes[1] = halves & HALF_HIGH ? shadow->lanes[1] | own : shadow->lanes[1] & ~own;
    shadow->detailed = bits != bits_of_halves(halves) ? shadow->detailed | own : shadow->detailed & ~own;
    shadow->bits[lane] = bits;
}

/* Writes the halves in the `written` lanes: wholly undefined in `undefined`, and defined in the rest. */
static inline void shadow_set_lanes(struct shadow *shadow, unsigned halves, lane_set written, lane_set undefined)
{
    for (unsigned half = 0; half < 2; half++)
        if (halves >> half & 1)
            shadow->lanes[half] = (shadow->lanes[half] & ~written) | (undefined & written);
    for (lane_set rest = shadow->detailed & written & undefined; rest;)
        shadow->bits[take_lowest(&rest)] |= bits_of_halves(halves);
}

/* The origin of what `instruction` reads from `source`, whose shadow this is. */
static inline struct origin origin_of(const struct shadow *shadow, const struct checked_insn *insn, unsigned source)
{
    return shadow->origin.insn ? shadow->origin : (struct origin){insn, source};
}

/* The lanes among `lanes` for which a use has undefined bits. */
static inline lane_set undefined_lanes(struct wave_shadow *wave, struct use use, lane_set lanes)
{
    if (!has_undefined_bits(wave, use.reg) || !takes_part(wave, use))
        return 0;
    const struct shadow *shadow = shadow_of(wave, use.reg);
    if (use.reg >= FIRST_VGPR)
        return lanes & shadow_lanes(shadow, use.halves);
    if (use.role == USE_MASK && use.reg != ROW_SCC)
        return lanes & shadow->lanes[0];
    return shadow->lanes[0] & bits_of_halves(use.halves) ? lanes : 0;
}

/* Writes a result that is wholly undefined in some of the `written` lanes, and defined in the others. */
static inline void write_result(struct wave_shadow *wave, struct use use, lane_set written, lane_set undefined,
                                struct origin origin)
{
    if ((!undefined && !has_undefined_bits(wave, use.reg)) || !takes_part(wave, use))
        return;
    struct shadow *shadow = shadow_of(wave, use.reg);
    if (use.reg >= FIRST_VGPR)
        shadow_set_lanes(shadow, use.halves, written, undefined);
    else
        shadow->lanes[0] = use.role == USE_MASK || !undefined ? undefined : UINT32_MAX;
    if (undefined)
        shadow->origin = origin;
    shadow_commit(wave, use.reg);
}

static inline void write_results(struct wave_shadow *wave, const struct checked_insn *insn, lane_set written,
                                 lane_set undefined, struct origin origin)
{
    for (unsigned i = insn->read_count; i < insn->use_count; i++)
        write_result(wave, insn->uses[i], written, undefined, origin);
}

static inline void define_results(struct wave_shadow *wave, const struct checked_insn *insn, lane_set written)
{
    write_results(wave, insn, written, 0, (struct origin){0});
}

/* In every lane of a wave, from its lower half. */
static inline void define_all_results(struct wave_shadow *wave, const struct checked_insn *insn)
{
    for (unsigned half = 0; half < wave->halves; half++)
        define_results(wave + half, insn, ALL_LANES);
}
