/* A tile of a matrix product is FMA chains in rows and columns: those of a row share one factor of every term, and
 * those of a column the other, and all subtract the same terms. Running them together loads each factor once. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"

/* Its row and its column are each named by the first chain that has the same factors there. */
struct chain {
    const struct ir_op *terms; /* NULL once it has been put back */
    uint16_t length, row, column;
    bool is_free; /* it could join a tile, and has not */
};

static bool is_scaled(const struct ir_op *term) { return tile_factor(term, true).file != IR_VECTOR; }

static bool share_factors(const struct chain *a, const struct chain *b, bool of_row)
{
    bool same = a->length == b->length && is_scaled(a->terms) == is_scaled(b->terms) &&
                is_flushing(a->terms) == is_flushing(b->terms);
    for (unsigned i = 0; same && i < a->length; i++)
        same = ir_same(tile_factor(&a->terms[i], of_row), tile_factor(&b->terms[i], of_row)) &&
               is_subtracted(&a->terms[i]) == is_subtracted(&b->terms[i]);
    return same;
}

static uint16_t first_sharer(const struct chain *chains, const struct chain *chain, bool of_row)
{
    uint16_t first = 0;
    while (!share_factors(&chains[first], chain, of_row))
        first++;
    return first;
}

static void describe_chain(struct chain *chain, const struct chain *chains, const struct ir_op *terms)
{
    *chain = (struct chain){terms, (uint16_t)group_size(terms), .is_free = true};
    chain->row = first_sharer(chains, chain, true);
    chain->column = first_sharer(chains, chain, false);
    for (unsigned i = 1; i < chain->length; i++)
        chain->is_free &= is_scaled(&terms[i]) == is_scaled(terms);
}

/* Takes free chains of the column of `first`, from there on: any, or else those in the rows of `beside`. */
static bool take_column(struct chain *taken[TILE_ROWS], struct chain *first, const struct chain *end,
                        struct chain *const *beside)
{
    int found = 0;
    for (struct chain *chain = first; chain < end && found < TILE_ROWS; chain++)
        if (chain->is_free && chain->column == first->column && (!beside || chain->row == beside[found]->row))
            taken[found++] = chain;
    for (int row = 0; row < TILE_ROWS && found == TILE_ROWS; row++)
        taken[row]->is_free = false;
    return found == TILE_ROWS;
}

static struct ir_op *put_back(struct ir_op *to, struct chain *chain, unsigned opcode)
{
    memcpy(to, chain->terms, chain->length * sizeof *to);
    to->opcode = (uint16_t)opcode;
    chain->terms = NULL;
    chain->is_free = false;
    return to + chain->length;
}

/* For chains that may run in any order. */
static void arrange_in_tiles(struct ir_op *run, unsigned count)
{
    struct ir_op terms[MAX_TERMS + 1];
    struct chain chains[MAX_TERMS], *end = chains;
    memcpy(terms, run, (count + 1) * sizeof *run); /* what follows ends the last group */
    for (const struct ir_op *first = terms; first < terms + count; first += end++->length)
        describe_chain(end, chains, first);
    for (struct chain *chain = chains; chain < end; chain++) {
        struct chain *tile[TILE_ROWS * MAX_TILE_COLUMNS];
        if (chain->is_free && take_column(tile, chain, end, NULL)) {
            struct chain *next = chain + 1;
            while (next < end && !(next->row == chain->row && take_column(tile + TILE_ROWS, next, end, tile)))
                next++;
            for (unsigned i = 0; i < (next < end ? ARRAY_LEN(tile) : TILE_ROWS); i++)
                run = put_back(run, tile[i], i ? IR_MEMBER : IR_FMA_TILE);
        } else if (chain->terms) {
            run = put_back(run, chain, IR_FMA_CHAIN);
        }
    }
}

/* Whether a chain has all its factors in registers, and can run in any order with those so far. If so, adds it. */
static bool is_independent(const struct ir_op *first, struct ir_registers *read, struct ir_registers *written)
{
    if (ir_registers_count(read, first->out[0]) || ir_registers_count(written, first->out[0]) ||
        ir_registers_count(written, first->in[2]))
        return false;
    ir_registers_add(written, first->out[0]);
    ir_registers_add(read, first->in[2]);
    for (const struct ir_op *term = first; term == first || term->opcode == IR_MEMBER; term++) {
        if (has_folded_factor(term) || ir_registers_count(written, term->in[0]) ||
            ir_registers_count(written, term->in[1]))
            return false;
        ir_registers_add(read, term->in[0]);
        ir_registers_add(read, term->in[1]);
    }
    return true;
}

/* Returns how many operations it has dealt with. */
static unsigned tile_run(struct ir_op *run)
{
    struct ir_registers read = {0}, written = {0};
    unsigned count = 0, chains = 0;
    for (; run[count].opcode == IR_FMA_CHAIN && count + group_size(&run[count]) <= MAX_TERMS &&
           is_independent(&run[count], &read, &written);
         chains++)
        count += group_size(&run[count]);
    if (chains >= TILE_ROWS)
        arrange_in_tiles(run, count);
    return count ? count : 1;
}

void tile_chains(const struct rewriter *rewriter)
{
    for (struct ir_op *op = rewriter->block->ops, *end = op + rewriter->block->count; op < end;)
        op += op->opcode == IR_FMA_CHAIN ? tile_run(op) : 1;
}
