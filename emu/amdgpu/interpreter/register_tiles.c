/* A tile of a matrix product is a grid of sums: those of a row share one factor of every term, and those of a column
 * the other. Making them together loads each factor once. A grid's micro-op stands before those of its sums, which it
 * reads and then skips; they run only when some lanes are off. */
#include "emu/amdgpu/interpreter/fma_chains.h"
#include "emu/amdgpu/interpreter/lanewise.h"

enum { ROWS = 4, MAX_COLUMNS = 2, MAX_CELLS = ROWS * MAX_COLUMNS, SUMS_IN_REGISTERS = VEC_BYTES == 32 ? 8 : 16 };

/* The factors of one term of every sum. Only a row's may be scalar. */
struct grid_term {
    int32_t rows[ROWS], columns[MAX_COLUMNS];
};

static __attribute__((noinline)) void redo_carefully(const struct uop *cells, int count, uint8_t *wave, uint8_t *slot,
                                                     int first_part, int parts)
{
    for (const struct uop *cell = cells; cell < cells + count; cell++)
        for (int part = first_part; part < first_part + parts; part++)
            store_part((vreg *)(wave + cell->dst), part, HOST_NAME(careful_sum)(cell, wave, slot, 0, part));
}

/* Some parts of one wave's sums, which are numbered by column, then row, then part. */
ALWAYS_INLINE void sum_parts(const struct uop *uop, uint8_t *wave, uint8_t *slot, int first_part, int parts,
                             int columns, bool has_scalar_rows)
{
    const struct uop *cells = uop + 1;
    const int count = columns * ROWS * parts;
    vec *base = (vec *)wave + first_part, sums[SUMS_IN_REGISTERS];
    UNROLLED
    for (int i = 0; i < count; i++)
        sums[i] = load_part((const vreg *)((uint8_t *)base + cells[i / parts].src[0]), i % parts);

    const struct grid_term *term = uop->data, *end = term + uop->immediate;
    do {
        UNROLLED
        for (int i = 0; i < count; i++) {
            const int part = i % parts;
            const intptr_t row = term->rows[i / parts % ROWS], column = term->columns[i / parts / ROWS];
            sums[i] = strict_fma_f32(has_scalar_rows ? splat_i32(*(const uint32_t *)(slot + row))
                                                     : ((const vec *)((uint8_t *)base + row))[part],
                                     ((const vec *)((uint8_t *)base + column))[part], sums[i]);
        }
    } while (++term < end);

    mask32 nans = mask32_of_bits(0);
    UNROLLED
    for (int i = 0; i < count; i += 2)
        nans |= unordered_f32(sums[i], sums[i + 1]);
    if (UNLIKELY(any_mask32(nans))) {
        redo_carefully(cells, columns * ROWS, wave, slot, first_part, parts);
        return;
    }
    UNROLLED
    for (int i = 0; i < count; i += parts) {
        vec *to = (vec *)((uint8_t *)base + cells[i / parts].dst);
        UNROLLED
        for (int part = 0; part < parts; part++)
            to[part] = sums[i + part];
    }
}

ALWAYS_INLINE const struct uop *sum_grid(struct gang *gang, const struct uop *uop, int columns, bool has_scalar_rows)
{
    const int fitting = SUMS_IN_REGISTERS / (ROWS * columns), parts = fitting < VREG_PARTS ? fitting : VREG_PARTS;
    if (!gang->full_exec)
        NEXT(gang, uop);
    for (slot_set rest = gang->active; rest;) {
        const unsigned slot = take_slot(&rest);
        for (int part = 0; part < VREG_PARTS; part += parts)
            sum_parts(uop, (uint8_t *)gang_vgpr(gang, slot, 0), (uint8_t *)&gang->rows[0][slot], part, parts, columns,
                      has_scalar_rows);
    }
    NEXT(gang, uop + ROWS * columns);
}

static const struct uop *sum_column(struct gang *gang, const struct uop *uop) { return sum_grid(gang, uop, 1, false); }
static const struct uop *sum_columns(struct gang *gang, const struct uop *uop)
{
    return sum_grid(gang, uop, MAX_COLUMNS, false);
}
static const struct uop *sum_scaled_column(struct gang *gang, const struct uop *uop)
{
    return sum_grid(gang, uop, 1, true);
}
static const struct uop *sum_scaled_columns(struct gang *gang, const struct uop *uop)
{
    return sum_grid(gang, uop, MAX_COLUMNS, true);
}

/* A sum's row and column are each named by the first sum that has the same factors there. */
struct cell {
    const struct uop *sum;
    uint16_t row, column;
    bool is_free; /* it could join a grid, and has not */
};

static int32_t factor_of(const struct uop *sum, uint32_t index, bool of_row)
{
    const struct factors *term = (const struct factors *)sum->data + index;
    return (term->scalar == SECOND) == of_row ? term->second : term->first;
}

static bool is_scaled(const struct uop *sum, uint32_t index)
{
    return ((const struct factors *)sum->data)[index].scalar != NEITHER;
}

static bool share_factors(const struct uop *a, const struct uop *b, bool of_row)
{
    bool same = a->immediate == b->immediate && is_scaled(a, 0) == is_scaled(b, 0);
    for (uint32_t i = 0; same && i < a->immediate; i++)
        same = factor_of(a, i, of_row) == factor_of(b, i, of_row);
    return same;
}

static uint16_t first_sharer(const struct uop *sums, const struct uop *sum, bool of_row)
{
    uint16_t first = 0;
    while (!share_factors(&sums[first], sum, of_row))
        first++;
    return first;
}

static struct cell cell_of(const struct uop *sums, const struct uop *sum)
{
    struct cell cell = {sum, first_sharer(sums, sum, true), first_sharer(sums, sum, false), true};
    for (uint32_t i = 1; i < sum->immediate; i++)
        cell.is_free &= is_scaled(sum, i) == is_scaled(sum, 0);
    return cell;
}

/* Takes free cells of the column of `first`, from there on: any, or else those in the rows of `beside`. */
static bool take_column(struct cell *taken[ROWS], struct cell *first, const struct cell *end,
                        struct cell *const *beside)
{
    int found = 0;
    for (struct cell *cell = first; cell < end && found < ROWS; cell++)
        if (cell->is_free && cell->column == first->column && (!beside || cell->row == beside[found]->row))
            taken[found++] = cell;
    for (int row = 0; row < ROWS && found == ROWS; row++)
        taken[row]->is_free = false;
    return found == ROWS;
}

static void emit_sum(struct predecoder *predecoder, struct cell *cell)
{
    *predecoder_emit(predecoder, NULL) = *cell->sum;
    cell->sum = NULL;
    cell->is_free = false;
}

static void emit_grid(struct predecoder *predecoder, struct cell *const *cells, int columns)
{
    static uop_handler *const handlers[2][MAX_COLUMNS] = {{sum_column, sum_columns},
                                                          {sum_scaled_column, sum_scaled_columns}};
    const uint32_t count = cells[0]->sum->immediate;
    struct grid_term *terms = predecoder_allocate(predecoder, count * sizeof *terms);
    for (uint32_t i = 0; i < count; i++) {
        for (int row = 0; row < ROWS; row++)
            terms[i].rows[row] = factor_of(cells[row]->sum, i, true);
        for (int column = 0; column < columns; column++)
            terms[i].columns[column] = factor_of(cells[column * ROWS]->sum, i, false);
    }
    struct uop *uop = predecoder_emit(predecoder, handlers[is_scaled(cells[0]->sum, 0)][columns - 1]);
    uop->data = terms;
    uop->immediate = count;
    for (int i = 0; i < columns * ROWS; i++)
        emit_sum(predecoder, cells[i]);
}

void HOST_NAME(emit_in_grids)(struct predecoder *predecoder, const struct uop *sums, size_t count)
{
    struct cell cells[MAX_TERMS], *end = cells + count;
    for (size_t i = 0; i < count; i++)
        cells[i] = cell_of(sums, &sums[i]);
    for (struct cell *cell = cells; cell < end; cell++) {
        struct cell *grid[MAX_CELLS];
        if (cell->is_free && take_column(grid, cell, end, NULL)) {
            struct cell *next = cell + 1;
            while (next < end && !(next->row == cell->row && take_column(grid + ROWS, next, end, grid)))
                next++;
            emit_grid(predecoder, grid, next < end ? MAX_COLUMNS : 1);
        } else if (cell->sum) {
            emit_sum(predecoder, cell);
        }
    }
}
