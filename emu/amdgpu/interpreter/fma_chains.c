/* The handlers of FMA chains. */
#include "emu/amdgpu/interpreter/fma_chains.h"

#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/memory/access.h"
#include "semantics/host/flushing.h"
#include "semantics/vector/amdgpu/arithmetic.h"

/* Enough independent sums to cover the latency of a fused multiply-add. */
enum { SUMS_AT_ONCE = 8, WAVES_AT_ONCE = SUMS_AT_ONCE / VREG_PARTS };

/* While its guard `is_folding`, a factor is at this offset from the guard's origins. Otherwise it is in its register.
 */
struct folded_factor {
    const struct address_guard *guard; /* NULL if it is not folded */
    int32_t offset;
};

struct folded_term {
    struct folded_factor factors[2];
    uint32_t alike; /* how many terms, from this one on, have their factors from the same places */
};

/* The waves whose sums are in host registers. */
struct sums {
    uint8_t *waves[WAVES_AT_ONCE], *sgprs[WAVES_AT_ONCE];
    vec values[WAVES_AT_ONCE][VREG_PARTS];
    unsigned slots[WAVES_AT_ONCE];
};

ALWAYS_INLINE vec read_factor(const struct sums *sums, int wave, int part, intptr_t offset, bool is_scalar)
{
    return is_scalar ? splat_i32(*(const uint32_t *)(sums->sgprs[wave] + offset))
                     : ((const vec *)(sums->waves[wave] + offset))[part];
}

ALWAYS_INLINE void add_product(struct sums *sums, const struct factors *term, enum scalar_factor scalar,
                               bool is_subtracted)
{
    UNROLLED
    for (int i = 0; i < SUMS_AT_ONCE; i++) {
        int wave = i / VREG_PARTS, part = i % VREG_PARTS;
        sums->values[wave][part] =
            add_term(sums->values[wave][part], read_factor(sums, wave, part, term->first, scalar == FIRST),
                     read_factor(sums, wave, part, term->second, scalar == SECOND), is_subtracted);
    }
}

/* Where one factor of like terms lies in this run: at a wave's origin, plus a part's start, plus the term's offset. */
struct source {
    const uint8_t *origins[WAVES_AT_ONCE];
    intptr_t starts[VREG_PARTS];
    bool is_in_memory, is_one_word;
};

ALWAYS_INLINE struct source source_of(const struct sums *sums, const struct address_guard *guard, bool is_scalar)
{
    struct source source;
    source.is_in_memory = guard && guard->is_folding;
    if (source.is_in_memory) {
        source.is_one_word = guard->pattern.part_stride == 0;
        UNROLLED
        for (int wave = 0; wave < WAVES_AT_ONCE; wave++)
            source.origins[wave] = guard->origins[sums->slots[wave]] + guard->pattern.part_starts[0];
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            source.starts[part] = (intptr_t)guard->pattern.part_starts[part] - guard->pattern.part_starts[0];
    } else {
        source.is_one_word = is_scalar;
        UNROLLED
        for (int wave = 0; wave < WAVES_AT_ONCE; wave++)
            source.origins[wave] = is_scalar ? sums->sgprs[wave] : sums->waves[wave];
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

ALWAYS_INLINE void add_like_products(struct sums *sums, const struct factors *term, const struct folded_term *folded,
                                     const struct source *a, const struct source *b, bool a_is_word, bool b_is_word,
                                     bool is_subtracted)
{
    const struct folded_term *end = folded + folded->alike;
    do {
        const intptr_t first = a->is_in_memory ? folded->factors[0].offset : term->first,
                       second = b->is_in_memory ? folded->factors[1].offset : term->second;
        UNROLLED
        for (int i = 0; i < SUMS_AT_ONCE; i++) {
            int wave = i / VREG_PARTS, part = i % VREG_PARTS;
            sums->values[wave][part] = add_term(sums->values[wave][part], read_source(a, wave, part, first, a_is_word),
                                                read_source(b, wave, part, second, b_is_word), is_subtracted);
        }
        term++;
    } while (++folded < end);
}

ALWAYS_INLINE void add_like_terms(struct sums *sums, const struct factors *term, const struct folded_term *folded,
                                  bool is_subtracted)
{
    const struct source a = source_of(sums, folded->factors[0].guard, term->scalar == FIRST),
                        b = source_of(sums, folded->factors[1].guard, term->scalar == SECOND);
    if (a.is_one_word && b.is_one_word)
        add_like_products(sums, term, folded, &a, &b, true, true, is_subtracted);
    else if (a.is_one_word)
        add_like_products(sums, term, folded, &a, &b, true, false, is_subtracted);
    else if (b.is_one_word)
        add_like_products(sums, term, folded, &a, &b, false, true, is_subtracted);
    else
        add_like_products(sums, term, folded, &a, &b, false, false, is_subtracted);
}

ALWAYS_INLINE void add_folded_terms(struct sums *sums, const struct fma_chain *chain, bool subtracts)
{
    const struct factors *term = chain->terms, *end = term + chain->length;
    for (const struct folded_term *folded = chain->folded; term < end; term += folded->alike, folded += folded->alike)
        if (subtracts && term->is_subtracted)
            add_like_terms(sums, term, folded, true);
        else
            add_like_terms(sums, term, folded, false);
}

ALWAYS_INLINE void add_any_product(struct sums *sums, const struct factors *term, bool is_subtracted)
{
    if (term->scalar == NEITHER)
        add_product(sums, term, NEITHER, is_subtracted);
    else if (term->scalar == FIRST)
        add_product(sums, term, FIRST, is_subtracted);
    else
        add_product(sums, term, SECOND, is_subtracted);
}

ALWAYS_INLINE void add_terms(struct sums *sums, const struct fma_chain *chain, bool subtracts)
{
    for (const struct factors *term = chain->terms, *end = term + chain->length; term < end; term++)
        if (subtracts && term->is_subtracted)
            add_any_product(sums, term, true);
        else
            add_any_product(sums, term, false);
}

ALWAYS_INLINE vec read_any_factor(const struct sums *one, const struct fma_chain *chain, size_t index, int factor,
                                  int part)
{
    const struct factors *term = &chain->terms[index];
    const struct folded_factor folded =
        chain->folded ? chain->folded[index].factors[factor] : (struct folded_factor){0};
    const struct source source = source_of(one, folded.guard, term->scalar == (factor ? SECOND : FIRST));
    const int32_t in_registers = factor ? term->second : term->first;
    return read_source(&source, 0, part, source.is_in_memory ? folded.offset : in_registers, source.is_one_word) ^
           (uint32_t)(term->negated >> factor) << 31;
}

TOUCHES_GUEST_MEMORY __attribute__((noinline)) vec HOST_NAME(careful_sum)(const struct fma_chain *chain,
                                                                          struct gang *gang, unsigned slot, int part)
{
    const struct sums one = {
        .waves = {(uint8_t *)gang_vgpr(gang, slot, 0)}, .sgprs = {(uint8_t *)&gang->rows[0][slot]}, .slots = {slot}};
    vec sum = read_factor(&one, 0, part, chain->addend, false);
    for (size_t i = 0; i < chain->length; i++)
        sum = vec_fma_f32(read_any_factor(&one, chain, i, 0, part), read_any_factor(&one, chain, i, 1, part), sum);
    return sum;
}

ALWAYS_INLINE void settle_nans(struct sums *sums, const struct fma_chain *chain, struct gang *gang)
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
        const unsigned slot = (unsigned)((const uint32_t *)sums->sgprs[wave] - gang->rows[0]);
        sums->values[wave][part] = HOST_NAME(careful_sum)(chain, gang, slot, part);
    }
}

ALWAYS_INLINE void sum_chain(struct gang *gang, const struct fma_chain *chain, bool has_folded, bool subtracts)
{
    const bool masked = !gang->full_exec;
    struct cursor cursor, *at = &cursor;
    open_cursor(at, gang, &(struct uop){.dst = chain->dst, .src = {chain->addend}});
    for (slot_set rest = gang->active; rest;) {
        struct sums sums;
        unsigned slot = 0;
        UNROLLED
        for (int i = 0; i < WAVES_AT_ONCE; i++) {
            slot = rest ? take_lowest(&rest) : slot; /* the last wave may fill several places */
            enter_wave(at, slot, false);
            sums.slots[i] = slot;
            sums.waves[i] = at->wave;
            sums.sgprs[i] = at->sgprs;
            FOR_EACH_PART(UNROLLED, sums.values[i][part] = vgpr32(at, 0))
        }
        if (has_folded)
            add_folded_terms(&sums, chain, subtracts);
        else
            add_terms(&sums, chain, subtracts);
        settle_nans(&sums, chain, gang);
        UNROLLED
        for (int i = 0; i < WAVES_AT_ONCE; i++) {
            at->wave = sums.waves[i];
            at->masked = masked;
            at->lanes = *(const uint32_t *)(sums.sgprs[i] + row_offset(ROW_SLOT_EXEC));
            FOR_EACH_PART(UNROLLED, put32(at, sums.values[i][part]))
        }
    }
}

void HOST_NAME(run_chain)(struct gang *gang, const struct fma_chain *chain) { sum_chain(gang, chain, false, true); }

static const struct uop *fma_chain(struct gang *gang, const struct uop *uop)
{
    sum_chain(gang, uop->data, false, false);
    NEXT(gang, uop);
}

static const struct uop *signed_fma_chain(struct gang *gang, const struct uop *uop)
{
    HOST_NAME(run_chain)(gang, uop->data);
    NEXT(gang, uop);
}

TOUCHES_GUEST_MEMORY static const struct uop *folded_fma_chain(struct gang *gang, const struct uop *uop)
{
    sum_chain(gang, uop->data, true, false);
    NEXT(gang, uop);
}

TOUCHES_GUEST_MEMORY static const struct uop *signed_folded_fma_chain(struct gang *gang, const struct uop *uop)
{
    sum_chain(gang, uop->data, true, true);
    NEXT(gang, uop);
}

static const struct uop *set_flushing(struct gang *gang, const struct uop *uop)
{
    set_host_flushing(uop->constant);
    NEXT(gang, uop);
}

void HOST_NAME(emit_sums)(struct selector *selector, const struct ir_op *op, uop_handler *handler, void *data)
{
    const struct ir_op *next = op + group_size(op);
    const bool flushes = HAS_HOST_FLUSHING && is_flushing(op);
    if (flushes && !selector->is_flushing)
        code_cache_emit(selector->cache, set_flushing)->constant = true;
    code_cache_emit(selector->cache, handler)->data = data;
    selector->is_flushing =
        flushes && (next->opcode == IR_FMA_CHAIN || next->opcode == IR_FMA_TILE) && is_flushing(next);
    if (flushes && !selector->is_flushing)
        code_cache_emit(selector->cache, set_flushing)->constant = false;
}

static struct folded_factor find_folded(const struct selector *selector, struct ir_value factor)
{
    if (!(factor.type & TYPE_FOLDED))
        return (struct folded_factor){0};
    const struct vector_access *load = selector->folded_into[factor.index];
    const int byte = (offset_of(factor) - load->registers[0]) / VREG_BYTES * (int)sizeof(uint32_t);
    return (struct folded_factor){load->guard, load->offsets[byte / load->bytes] + byte % load->bytes};
}

static const struct folded_term *describe_folding(struct selector *selector, const struct ir_op *terms,
                                                  const struct factors *factors, unsigned length)
{
    struct folded_term *folded = code_cache_allocate(selector->cache, length * sizeof *folded);
    for (unsigned i = length; i--;) {
        const struct folded_term *next = &folded[i + 1];
        folded[i] =
            (struct folded_term){{find_folded(selector, terms[i].in[0]), find_folded(selector, terms[i].in[1])}};
        const bool is_like_next = i + 1 < length && factors[i].scalar == factors[i + 1].scalar &&
                                  factors[i].is_subtracted == factors[i + 1].is_subtracted &&
                                  folded[i].factors[0].guard == next->factors[0].guard &&
                                  folded[i].factors[1].guard == next->factors[1].guard;
        folded[i].alike = is_like_next ? next->alike + 1 : 1;
    }
    return folded;
}

struct fma_chain HOST_NAME(describe_chain)(struct selector *selector, const struct ir_op *terms, unsigned length)
{
    struct factors *factors = code_cache_allocate(selector->cache, length * sizeof *factors);
    bool has_folded = false, subtracts = false;
    for (unsigned i = 0; i < length; i++) {
        const struct ir_value *in = terms[i].in;
        const enum scalar_factor scalar = in[0].file != IR_VECTOR ? FIRST : in[1].file != IR_VECTOR ? SECOND : NEITHER;
        factors[i] = (struct factors){offset_of(in[0]), offset_of(in[1]), scalar, immediate_of(&terms[i]).fields.neg,
                                      is_subtracted(&terms[i])};
        subtracts |= factors[i].is_subtracted;
        has_folded |= has_folded_factor(&terms[i]);
    }
    return (struct fma_chain){offset_of(terms->out[0]),
                              offset_of(terms->in[2]),
                              length,
                              subtracts,
                              factors,
                              has_folded ? describe_folding(selector, terms, factors, length) : NULL};
}

void HOST_NAME(select_fma_chain)(struct selector *selector, const struct ir_op *op)
{
    static uop_handler *const handlers[2][2] = {{fma_chain, signed_fma_chain},
                                                {folded_fma_chain, signed_folded_fma_chain}};
    struct fma_chain *chain = code_cache_allocate(selector->cache, sizeof *chain);
    *chain = HOST_NAME(describe_chain)(selector, op, group_size(op));
    HOST_NAME(emit_sums)(selector, op, handlers[chain->folded != NULL][chain->subtracts], chain);
}
