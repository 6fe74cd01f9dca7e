/* Sums of products, the inner loop of most dense kernels. Handlers are bound by their loads and stores, so the terms of
 * each accumulator are gathered into one micro-op, which keeps it in host registers. The terms stay in order. */
#include "emu/amdgpu/interpreter/fma_chains.h"

#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/memory/folded_loads.h"
#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/translate/optimise.h"
#include "isa/amdgpu/opcodes.h"
#include "semantics/vector/amdgpu/arithmetic.h"

/* Enough independent sums to cover the latency of a fused multiply-add. */
enum { SUMS_AT_ONCE = 8, WAVES_AT_ONCE = SUMS_AT_ONCE / VREG_PARTS };

/* Beside each term of a sum that has factors from loans. */
struct borrowing {
    struct borrowed factors[2];
    uint32_t alike; /* how many terms, from this one on, have their factors from the same places */
};

/* The waves whose sums are in host registers. */
struct sums {
    uint8_t *waves[WAVES_AT_ONCE], *slots[WAVES_AT_ONCE];
    vec values[WAVES_AT_ONCE][VREG_PARTS];
    unsigned numbers[WAVES_AT_ONCE];
};

ALWAYS_INLINE vec read_factor(const struct sums *sums, int wave, int part, intptr_t offset, bool is_scalar)
{
    return is_scalar ? splat_i32(*(const uint32_t *)(sums->slots[wave] + offset))
                     : ((const vec *)(sums->waves[wave] + offset))[part];
}

ALWAYS_INLINE void add_product(struct sums *sums, const struct factors *term, enum scalar_factor scalar)
{
    UNROLLED
    for (int i = 0; i < SUMS_AT_ONCE; i++) {
        int wave = i / VREG_PARTS, part = i % VREG_PARTS;
        sums->values[wave][part] =
            strict_fma_f32(read_factor(sums, wave, part, term->first, scalar == FIRST),
                           read_factor(sums, wave, part, term->second, scalar == SECOND), sums->values[wave][part]);
    }
}

static const struct borrowing *borrowings_of(const struct uop *uop)
{
    return uop->src[1] ? (const struct borrowing *)((const uint8_t *)uop->data + uop->src[1]) : NULL;
}

/* Where one factor of like terms lies in this run: at a wave's origin, plus a part's start, plus the term's offset. */
struct source {
    const uint8_t *origins[WAVES_AT_ONCE];
    intptr_t starts[VREG_PARTS];
    bool is_lent, is_one_word;
};

ALWAYS_INLINE struct source source_of(const struct sums *sums, const struct survey *lender, bool is_scalar)
{
    struct source source;
    source.is_lent = lender && lender->is_lent;
    if (source.is_lent) {
        source.is_one_word = lender->pattern.part_stride == 0;
        UNROLLED
        for (int wave = 0; wave < WAVES_AT_ONCE; wave++)
            source.origins[wave] = lender->origins[sums->numbers[wave]] + lender->pattern.part_starts[0];
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            source.starts[part] = (intptr_t)lender->pattern.part_starts[part] - lender->pattern.part_starts[0];
    } else {
        source.is_one_word = is_scalar;
        UNROLLED
        for (int wave = 0; wave < WAVES_AT_ONCE; wave++)
            source.origins[wave] = is_scalar ? sums->slots[wave] : sums->waves[wave];
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            source.starts[part] = is_scalar ? 0 : part * VEC_BYTES;
    }
    return source;
}

ALWAYS_INLINE vec read_source(const struct source *source, int wave, int part, intptr_t offset, bool is_one_word)
{
    const uint8_t *from = source->origins[wave] + (source->starts[part] + offset);
    return is_one_word ? splat_i32(load_element(from, sizeof(uint32_t))) : load_vec(from);
}

ALWAYS_INLINE void add_like_products(struct sums *sums, const struct factors *term, const struct borrowing *borrowing,
                                     const struct source *a, const struct source *b, bool a_is_word, bool b_is_word)
{
    const struct borrowing *end = borrowing + borrowing->alike;
    do {
        const intptr_t first = a->is_lent ? borrowing->factors[0].offset : term->first,
                       second = b->is_lent ? borrowing->factors[1].offset : term->second;
        UNROLLED
        for (int i = 0; i < SUMS_AT_ONCE; i++) {
            int wave = i / VREG_PARTS, part = i % VREG_PARTS;
            sums->values[wave][part] =
                strict_fma_f32(read_source(a, wave, part, first, a_is_word),
                               read_source(b, wave, part, second, b_is_word), sums->values[wave][part]);
        }
        term++;
    } while (++borrowing < end);
}

ALWAYS_INLINE void add_borrowing_terms(struct sums *sums, const struct uop *uop)
{
    const struct factors *term = uop->data, *end = term + uop->immediate;
    for (const struct borrowing *borrowing = borrowings_of(uop); term < end;
         term += borrowing->alike, borrowing += borrowing->alike) {
        const struct source a = source_of(sums, borrowing->factors[0].survey, term->scalar == FIRST),
                            b = source_of(sums, borrowing->factors[1].survey, term->scalar == SECOND);
        if (a.is_one_word && b.is_one_word)
            add_like_products(sums, term, borrowing, &a, &b, true, true);
        else if (a.is_one_word)
            add_like_products(sums, term, borrowing, &a, &b, true, false);
        else if (b.is_one_word)
            add_like_products(sums, term, borrowing, &a, &b, false, true);
        else
            add_like_products(sums, term, borrowing, &a, &b, false, false);
    }
}

ALWAYS_INLINE void add_terms(struct sums *sums, const struct uop *uop)
{
    const struct factors *terms = uop->data, *end = terms + uop->immediate;
    for (const struct factors *term = terms; term < end; term++) {
        if (term->scalar == NEITHER)
            add_product(sums, term, NEITHER);
        else if (term->scalar == FIRST)
            add_product(sums, term, FIRST);
        else
            add_product(sums, term, SECOND);
    }
}

ALWAYS_INLINE vec read_any_factor(const struct sums *one, const struct uop *uop, size_t index, int factor, int part)
{
    const struct factors *term = (const struct factors *)uop->data + index;
    const struct borrowed borrowed =
        borrowings_of(uop) ? borrowings_of(uop)[index].factors[factor] : (struct borrowed){0};
    const struct source source = source_of(one, borrowed.survey, term->scalar == (factor ? SECOND : FIRST));
    return read_source(&source, 0, part,
                       source.is_lent ? borrowed.offset
                       : factor       ? term->second
                                      : term->first,
                       source.is_one_word);
}

TOUCHES_GUEST_MEMORY __attribute__((noinline)) vec HOST_NAME(careful_sum)(const struct uop *uop, uint8_t *wave,
                                                                          uint8_t *slot, unsigned number, int part)
{
    const struct sums one = {.waves = {wave}, .slots = {slot}, .numbers = {number}};
    vec sum = read_factor(&one, 0, part, uop->src[0], false);
    for (size_t i = 0; i < uop->immediate; i++)
        sum = vec_fma_f32(read_any_factor(&one, uop, i, 0, part), read_any_factor(&one, uop, i, 1, part), sum);
    return sum;
}

ALWAYS_INLINE void settle_nans(struct sums *sums, const struct uop *uop, bool borrows)
{
    mask32 nans = mask32_of_bits(0);
    UNROLLED
    for (int i = 0; i < SUMS_AT_ONCE; i += 2)
        nans |= unordered_f32(sums->values[i / VREG_PARTS][i % VREG_PARTS],
                              sums->values[i / VREG_PARTS][i % VREG_PARTS + 1]);
    if (LIKELY(!any_mask32(nans)))
        return;
    UNROLLED
    for (int i = 0; i < SUMS_AT_ONCE; i++) {
        int wave = i / VREG_PARTS, part = i % VREG_PARTS;
        sums->values[wave][part] =
            HOST_NAME(careful_sum)(uop, sums->waves[wave], sums->slots[wave], borrows ? sums->numbers[wave] : 0, part);
    }
}

/* Any borrowings lie src[1] bytes after the terms. */
ALWAYS_INLINE void sum_products(struct gang *gang, const struct uop *uop, bool borrows)
{
    bool masked = !gang->full_exec;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, uop);
    for (slot_set rest = gang->active; rest;) {
        struct sums sums;
        unsigned slot = 0;
        UNROLLED
        for (int i = 0; i < WAVES_AT_ONCE; i++) {
            slot = rest ? take_slot(&rest) : slot; /* the last wave may fill several places */
            enter_wave(at, slot, false);
            sums.numbers[i] = slot;
            sums.waves[i] = at->wave;
            sums.slots[i] = at->slot;
            FOR_EACH_PART(UNROLLED, sums.values[i][part] = vgpr32(at, 0))
        }
        if (borrows)
            add_borrowing_terms(&sums, uop);
        else
            add_terms(&sums, uop);
        settle_nans(&sums, uop, borrows);
        UNROLLED
        for (int i = 0; i < WAVES_AT_ONCE; i++) {
            at->wave = sums.waves[i];
            at->masked = masked;
            at->lanes = *(const uint32_t *)(sums.slots[i] + row_offset(SGPR_EXEC_LO));
            FOR_EACH_PART(UNROLLED, put32(at, sums.values[i][part]))
        }
    }
}

static const struct uop *add_products(struct gang *gang, const struct uop *uop)
{
    sum_products(gang, uop, false);
    NEXT(gang, uop);
}

TOUCHES_GUEST_MEMORY static const struct uop *add_borrowed_products(struct gang *gang, const struct uop *uop)
{
    sum_products(gang, uop, true);
    NEXT(gang, uop);
}

struct term {
    struct amdgpu_operand factors[2];
    struct borrowed borrowed[2];
    uint16_t sum, addend; /* these differ only in a sum's first term */
    bool emitted;
};

struct run_of_terms {
    struct term terms[MAX_TERMS];
    size_t count, sum_count;
    bool is_sum[MAX_VGPRS];
};

static enum scalar_factor scalar_factor_of(const struct term *term)
{
    return term->factors[0].kind != OPERAND_VGPR ? FIRST : term->factors[1].kind != OPERAND_VGPR ? SECOND : NEITHER;
}

/* Sums are emitted in the order of their first terms, so a term may read a register that only later becomes a sum.
 * False unless it is a plain multiply-add that reads no sum, other than its own as the addend. */
static bool add_term(struct run_of_terms *run, const struct amdgpu_operation *operation)
{
    const struct amdgpu_operand *sources = operation->src;
    uint16_t sum = operation->dst.index, addend = sources[2].index;
    if (!is_fma_f32(operation->meaning) || operation->clamp || operation->omod || operation->dpp.kind != DPP_NONE ||
        sources[2].kind != OPERAND_VGPR || (sources[0].kind != OPERAND_VGPR && sources[1].kind != OPERAND_VGPR) ||
        (addend != sum && (run->is_sum[sum] || run->is_sum[addend])))
        return false;
    for (unsigned i = 0; i < 3; i++)
        if (sources[i].neg || sources[i].abs ||
            (i < 2 && sources[i].kind == OPERAND_VGPR && run->is_sum[sources[i].index]))
            return false;
    run->terms[run->count++] = (struct term){.factors = {sources[0], sources[1]}, .sum = sum, .addend = addend};
    run->sum_count += !run->is_sum[sum];
    run->is_sum[sum] = true;
    return true;
}

static int32_t factor_offset(struct predecoder *predecoder, const struct amdgpu_operand *factor)
{
    return factor->kind == OPERAND_VGPR ? operand_offset(factor) : predecoder_scalar_source(predecoder, factor, 0);
}

static void count_alike(struct borrowing *borrowings, const struct factors *factors, uint32_t count)
{
    for (uint32_t i = count; i--;) {
        const struct borrowing *next = &borrowings[i + 1];
        bool is_like_next = i + 1 < count && factors[i].scalar == factors[i + 1].scalar &&
                            borrowings[i].factors[0].survey == next->factors[0].survey &&
                            borrowings[i].factors[1].survey == next->factors[1].survey;
        borrowings[i].alike = is_like_next ? next->alike + 1 : 1;
    }
}

/* The micro-op for the term at `first`, and all that follow with the same sum. */
static struct uop gather_sum(struct predecoder *predecoder, struct term *first, const struct term *end)
{
    uint32_t count = 0;
    bool borrows = false;
    for (const struct term *term = first; term < end; term++) {
        count += term->sum == first->sum;
        borrows |= term->sum == first->sum && (term->borrowed[0].survey || term->borrowed[1].survey);
    }
    const size_t size = align_up(count * sizeof(struct factors), _Alignof(struct borrowing));
    struct factors *factors = predecoder_allocate(predecoder, size + (borrows ? count * sizeof(struct borrowing) : 0));
    struct borrowing *borrowings = (struct borrowing *)((uint8_t *)factors + size);
    uint32_t next = 0;
    for (struct term *term = first; term < end; term++) {
        if (term->sum != first->sum)
            continue;
        if (borrows)
            borrowings[next] = (struct borrowing){{term->borrowed[0], term->borrowed[1]}};
        factors[next].scalar = scalar_factor_of(term);
        factors[next].first = factor_offset(predecoder, &term->factors[0]);
        factors[next++].second = factor_offset(predecoder, &term->factors[1]);
        term->emitted = true;
    }
    if (borrows)
        count_alike(borrowings, factors, count);
    return (struct uop){.run = borrows ? add_borrowed_products : add_products,
                        .dst = vgpr_offset(first->sum),
                        .src = {vgpr_offset(first->addend), borrows ? (int32_t)size : 0},
                        .data = factors,
                        .immediate = count,
                        .exec = row_offset(SGPR_EXEC_LO)};
}

/* Whether any factor of the run, whose terms are those of `sites`, has a loan. */
static bool borrow_factors(struct predecoder *predecoder, struct run_of_terms *run, const struct site *sites)
{
    bool borrows = false;
    for (size_t i = 0; i < run->count; i++) {
        for (unsigned factor = 0; factor < 2; factor++) {
            run->terms[i].borrowed[factor] = HOST_NAME(find_loan)(predecoder, &sites[i], factor);
            borrows |= run->terms[i].borrowed[factor].survey != NULL;
        }
    }
    return borrows;
}

/* Whether some term reads a register that becomes another's sum later. */
static bool depends_on_order(const struct run_of_terms *run)
{
    bool depends = false;
    for (const struct term *term = run->terms; term < run->terms + run->count; term++) {
        depends |= term->addend != term->sum && run->is_sum[term->addend];
        for (unsigned i = 0; i < 2; i++)
            depends |= term->factors[i].kind == OPERAND_VGPR && run->is_sum[term->factors[i].index];
    }
    return depends;
}

static __attribute__((noinline)) void emit_sums(struct predecoder *predecoder, struct run_of_terms *run, bool borrows)
{
    struct uop sums[MAX_TERMS];
    size_t count = 0;
    for (struct term *term = run->terms; term < run->terms + run->count; term++)
        if (!term->emitted)
            sums[count++] = gather_sum(predecoder, term, run->terms + run->count);
    if (!borrows && !depends_on_order(run)) {
        HOST_NAME(emit_in_grids)(predecoder, sums, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        *predecoder_emit(predecoder, NULL) = sums[i];
}

static void claim_loans(const struct run_of_terms *run)
{
    for (const struct term *term = run->terms; term < run->terms + run->count; term++)
        for (unsigned factor = 0; factor < 2; factor++)
            if (term->borrowed[factor].survey)
                term->borrowed[factor].survey->unclaimed_reads--;
}

size_t HOST_NAME(predecode_products)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    struct alu_mode mode = predecoder_mode(predecoder);
    if (!is_fma_f32(sites->instruction.operations->meaning) || mode.rounding32 != ALU_NEAREST_EVEN ||
        mode.denormals32 != ALU_KEEP_DENORMALS || !mode.ieee)
        return 0;
    struct run_of_terms run;
    run.count = run.sum_count = 0;
    memset(run.is_sum, false, sizeof run.is_sum);

    while (run.count < count && run.count < MAX_TERMS && sites[run.count].instruction.count == 1 &&
           add_term(&run, sites[run.count].instruction.operations))
        continue;
    const bool borrows = borrow_factors(predecoder, &run, sites);
    if (!borrows && 2 * run.count <= 3 * run.sum_count)
        return 0;
    emit_sums(predecoder, &run, borrows);
    if (!predecoder_has_given_up(predecoder))
        claim_loans(&run);
    return run.count;
}
