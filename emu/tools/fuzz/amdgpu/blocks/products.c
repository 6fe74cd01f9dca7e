/* Sums of products, as in dense kernels: what becomes FMA chains, folded loads and register tiles. */
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_SUMS = 4, USUAL_DWORDS = 16, MAX_DWORDS_LOADED = 72, MAX_ROWS = 8, MAX_COLUMNS = 3, MAX_DEPTH_OF_TILE = 3 };

/* sum = a * b + addend, in operand codes. */
struct term {
    unsigned sum, a, b, addend;
    unsigned negated; /* a bit for `a`, and one for `b` */
};

struct terms {
    struct term terms[2 * MAX_DWORDS_LOADED];
    unsigned count;
    unsigned first_code, code_count; /* the VGPRs in use */
    bool wander;
};

/* Whether two terms are the halves of one packed instruction. */
static bool is_packed(const struct term *low, const struct term *high)
{
    const unsigned lows[] = {low->sum, low->a, low->b, low->addend},
                   highs[] = {high->sum, high->a, high->b, high->addend};
    for (size_t i = 0; i < ARRAY_LEN(lows); i++)
        if (lows[i] < CODE_VGPR || lows[i] % 2 || highs[i] != lows[i] + 1)
            return false;
    return true;
}

static void write_signed(struct program *program, uint32_t opcode, const struct term *term)
{
    struct encoder encoder = encode(&program->as, opcode, OPERANDS(term->sum, term->a, term->b, term->addend));
    for (unsigned factor = 0; factor < 2; factor++)
        if (term->negated >> factor & 1)
            encoder_negate(&encoder, 1 + factor);
    assemble(&program->as, encoder);
}

static bool write_two_terms(struct program *program, const struct term *x, const struct term *y)
{
    struct assembler *as = &program->as;
    if (opcode_pool_has(as->pool, OP_V_PK_FMA_F32) && is_packed(x, y)) {
        write_signed(program, OP_V_PK_FMA_F32, x);
        return true;
    }
    return !x->negated && !y->negated && x->addend == x->sum && y->addend == y->sum &&
           try_to_assemble_pair(as, OP_V_DUAL_FMAC_F32, OPERANDS(x->sum, x->a, x->b), OPERANDS(y->sum, y->a, y->b));
}

static void write_term(struct program *program, const struct term *term)
{
    struct assembler *as = &program->as;
    const bool rounds = program->rounds_products;
    const uint32_t by_literal = rounds ? OP_V_MADMK_F32 : OP_V_FMAMK_F32,
                   in_place = rounds ? OP_V_MAC_F32 : OP_V_FMAC_F32;
    if (term->negated)
        write_signed(program, OP_V_FMA_F32, term);
    else if (term->b == CODE_LITERAL && opcode_pool_has(as->pool, by_literal))
        EMIT(as, by_literal, term->sum, term->a, term->b, term->addend);
    else if (term->addend == term->sum && opcode_pool_has(as->pool, in_place) && !one_in(program, 4))
        EMIT(as, in_place, term->sum, term->a, term->b);
    else
        EMIT(as, rounds ? OP_V_MAD_F32 : OP_V_FMA_F32, term->sum, term->a, term->b, term->addend);
}

/* A fusion takes few of these. */
static void write_modified_term(struct program *program, const struct term *term)
{
    struct encoder encoder = encode(&program->as, OP_V_FMA_F32, OPERANDS(term->sum, term->a, term->b, term->addend));
    if (term->b != CODE_LITERAL && one_in(program, 3))
        encoder_draw_dpp(&encoder, term->a, program->as.draw);
    else
        encoder_draw_modifier(&encoder, program->as.draw);
    assemble(&program->as, encoder);
}

/* Makes one term read or write a register that another has a use for, or drops one. */
static void entangle(struct program *program, struct terms *terms)
{
    unsigned index = below(program, one_in(program, 2) ? terms->count : terms->count / 3 + 1);
    struct term *term = &terms->terms[index];
    const struct term *other = &terms->terms[below(program, terms->count)];
    switch (below(program, 9)) {
    case 0: term->a = other->sum; break;
    case 1: term->b = other->sum; break;
    case 2: term->addend = other->sum; break;
    case 3: term->addend = other->a >= CODE_VGPR ? other->a : term->addend; break;
    case 4: term->sum = term->addend = other->a >= CODE_VGPR ? other->a : term->sum; break;
    case 5: *term = terms->terms[--terms->count]; break;
    case 6: term->a = other->a; break;
    case 7: term->negated ^= 1 + below(program, 2); break;
    default: term->a = any_scalar_input(program); break;
    }
}

static void write_terms(struct program *program, struct terms *terms)
{
    bool likes_pairs = one_in(program, 2);
    unsigned modified = below(program, 4 * terms->count),
             interrupted = below(program, (terms->wander ? 2 : 4) * terms->count);
    const unsigned toggled = terms->wander ? below(program, 8 * terms->count) : UINT32_MAX;
    if (one_in(program, terms->wander ? 3 : 2))
        entangle(program, terms);
    for (unsigned i = 0; i < terms->count; i++) {
        const struct term *term = &terms->terms[i];
        if (i == interrupted)
            interfere(program, terms->first_code, terms->code_count);
        if (i == toggled)
            toggle_lanes(program);
        if (i == modified)
            write_modified_term(program, term);
        else if (likes_pairs && i + 1 < terms->count && write_two_terms(program, term, term + 1))
            i++;
        else
            write_term(program, term);
    }
}

/* Most sums start from an input, since a work register may well hold a NaN. */
static void add_term(struct program *program, struct terms *terms, struct term term, bool is_first)
{
    term.addend = is_first && !one_in(program, 8) ? vgpr_code(INPUT_VGPR + term.sum % INPUT_VGPRS) : term.sum;
    terms->terms[terms->count++] = term;
}

/* Two bits for each depth, as in `negated`. */
static uint32_t draw_negations(struct program *program) { return one_in(program, 3) ? fuzz_bits(program->as.draw) : 0; }

/* Where a dot product's second factors come from. */
enum partner { LOADED_SGPRS, INPUT_SCALARS, INPUT_VECTORS, LITERALS, OTHER_LOADS };

static unsigned partner_code(enum partner partner, unsigned term, unsigned other_loaded)
{
    switch (partner) {
    case LOADED_SGPRS: return term % WORK_SGPRS;
    case INPUT_SCALARS: return INPUT_SGPR + term % INPUT_SGPRS;
    case INPUT_VECTORS: return vgpr_code(INPUT_VGPR + term % INPUT_VGPRS);
    case LITERALS: return CODE_LITERAL;
    default: return other_loaded;
    }
}

/* Two pointers feed half the registers each, and every loaded value is a factor once or twice. */
void write_dot_product(struct program *program)
{
    unsigned half = one_in(program, 24) ? MAX_DWORDS_LOADED / 2 : 2 + 2 * below(program, USUAL_DWORDS / 4);
    unsigned sums = 1 + below(program, MAX_SUMS), first = work_range(program, 2 * half + sums);
    enum partner partner = one_in(program, 2) ? OTHER_LOADS : below(program, OTHER_LOADS);
    unsigned first_sum = first + 2 * half, count = partner == OTHER_LOADS && !one_in(program, 4) ? half : 2 * half;
    struct terms terms = {.first_code = first, .code_count = 2 * half + sums};
    if (one_in(program, 8)) /* in a loop, this reads the last trip's */
        observe(program, first + below(program, 2 * half));
    load_vgprs(program, any_readable_pointer(program), first, half);
    if (one_in(program, 8))
        interfere(program, first, half);
    load_vgprs(program, any_readable_pointer(program), first + half, half);
    if (partner == LOADED_SGPRS)
        load_sgprs(program, 0, WORK_SGPRS);
    if (one_in(program, 3))
        interfere(program, first, 2 * half);

    const uint32_t negations = draw_negations(program);
    for (unsigned i = 0; i < count; i++) {
        unsigned loaded = first + i, other = partner_code(partner, i, first + (i + half) % (2 * half));
        bool is_swapped = one_in(program, 4);
        add_term(program, &terms,
                 (struct term){first_sum + i % sums, is_swapped ? other : loaded, is_swapped ? loaded : other,
                               .negated = negations >> i / sums % 16 * 2 & 3},
                 i < sums);
    }
    write_terms(program, &terms);
    for (unsigned i = 0; i < sums; i++)
        observe(program, first_sum + i);
    retire(program, first, 2 * half);
}

/* Puts the terms of each sum together. Sometimes one more sum follows the first, and is a factor of later ones; or the
 * second starts from the first. */
static void order_by_sums(struct program *program, struct terms *terms, unsigned sums)
{
    const struct terms by_depth = *terms;
    const unsigned depth = terms->count / sums, factor = by_depth.terms[1 + below(program, sums - 1)].a;
    const bool feeds_factor = factor >= CODE_VGPR && one_in(program, 2);
    terms->count = 0;
    for (unsigned sum = 0; sum < sums; sum++) {
        for (unsigned k = 0; k < depth; k++)
            terms->terms[terms->count++] = by_depth.terms[k * sums + sum];
        for (unsigned k = 0; k < depth && sum == 0 && feeds_factor; k++)
            add_term(program, terms, (struct term){factor, any_input(program), vgpr_code(INPUT_VGPR)}, k == 0);
    }
    if (!feeds_factor && one_in(program, 2))
        terms->terms[depth].addend = terms->terms[0].sum;
}

/* Each sum starts in its own register and ends there. On the way it lies in a spare one, and then in the next sum's. */
static void let_sums_wander(struct terms *terms, unsigned sums, unsigned first_spare)
{
    for (unsigned i = 0; i < terms->count; i++) {
        struct term *term = &terms->terms[i];
        term->addend = i < sums ? term->sum : terms->terms[i - sums].sum;
        if (i + sums < terms->count)
            term->sum = i < sums ? first_spare + i : term->sum + 1;
    }
}

/* The sums of a row share one factor of each term, and those of a column the other. */
void write_tile(struct program *program)
{
    unsigned rows = one_in(program, 4) ? 3 + below(program, MAX_ROWS - 2) : 4,
             columns = 1 + below(program, MAX_COLUMNS);
    unsigned depth = 2 + below(program, MAX_DEPTH_OF_TILE - 1), sums = rows * columns;
    const bool wanders = one_in(program, 3);
    unsigned factors = (rows + columns) * depth, spares = wanders ? sums : 0;
    unsigned first_factor = work_range(program, factors + 1 + sums + spares);
    unsigned first_sum = (first_factor + factors + 1) & ~1u;
    bool has_scalar_rows = one_in(program, 2), is_swapped = one_in(program, 4), is_by_rows = one_in(program, 4);
    struct terms terms = {.first_code = first_factor, .code_count = factors + sums + spares, .wander = wanders};
    load_vgprs(program, any_readable_pointer(program), first_factor, factors);
    if (wanders)
        load_vgprs(program, any_readable_pointer(program), first_sum, sums);
    if (has_scalar_rows)
        load_sgprs(program, 0, WORK_SGPRS);
    if (!one_in(program, 4)) /* so that the loads are not folded */
        end_basic_block(program);

    const uint32_t negations = draw_negations(program);
    const unsigned depth_with_vector_rows = below(program, 8 * depth);
    for (unsigned k = 0; k < depth; k++) {
        for (unsigned i = 0; i < sums; i++) {
            unsigned row = is_by_rows ? i / columns : i % rows, column = is_by_rows ? i % columns : i / rows;
            unsigned a = has_scalar_rows && k != depth_with_vector_rows ? (k * rows + row) % WORK_SGPRS
                                                                        : first_factor + k * rows + row;
            unsigned b = first_factor + depth * rows + k * columns + column;
            add_term(
                program, &terms,
                (struct term){first_sum + i, is_swapped ? b : a, is_swapped ? a : b, .negated = negations >> 2 * k & 3},
                k == 0);
        }
    }
    if (wanders)
        let_sums_wander(&terms, sums, first_sum + sums);
    else if (one_in(program, 3))
        order_by_sums(program, &terms, sums);
    if (wanders && one_in(program, 8)) {
        struct term *late = &terms.terms[terms.count - 1 - below(program, sums)];
        late->a = first_sum + sums + below(program, sums);
    }
    const bool reuses_spare = wanders && one_in(program, 6);
    if (reuses_spare)
        add_term(program, &terms, (struct term){first_sum + sums, any_input(program), vgpr_code(INPUT_VGPR)}, false);
    if (one_in(program, 8))
        toggle_lanes(program);
    write_terms(program, &terms);
    if (program->is_narrowed)
        toggle_lanes(program);
    for (unsigned i = 0; i < sums + reuses_spare; i++)
        observe(program, first_sum + i);
    if (wanders && one_in(program, 3))
        retire(program, first_sum + sums, spares);
    else
        for (unsigned i = 0; i < spares; i++)
            overwrite(program, first_sum + sums + i);
}
