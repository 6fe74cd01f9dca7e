/* The handlers of register tiles. */
#include "emu/amdgpu/interpreter/fma_chains.h"
#include "emu/amdgpu/interpreter/lanewise.h"

enum { SUMS_IN_REGISTERS = VEC_BYTES == 32 ? 8 : 16 };

/* The factors of one term of every chain. Only a row's may be scalar. */
struct tile_term {
    int32_t rows[TILE_ROWS], columns[MAX_TILE_COLUMNS];
    bool is_subtracted;
};

struct register_tile {
    struct fma_chain chains[TILE_ROWS * MAX_TILE_COLUMNS]; /* column by column */
    struct tile_term terms[];
};

static __attribute__((noinline)) void redo_carefully(const struct register_tile *tile, int count, struct gang *gang,
                                                     unsigned slot, int first_part, int parts)
{
    for (const struct fma_chain *chain = tile->chains; chain < tile->chains + count; chain++)
        for (int part = first_part; part < first_part + parts; part++)
            store_part(gang_vgpr(gang, slot, chain->dst), part, HOST_NAME(careful_sum)(chain, gang, slot, part));
}

ALWAYS_INLINE void add_tile_term(vec *sums, const struct tile_term *term, const vec *base, const uint8_t *sgprs,
                                 int parts, int columns, bool has_scalar_rows, bool is_subtracted)
{
    UNROLLED
    for (int i = 0; i < columns * TILE_ROWS * parts; i++) {
        const int part = i % parts;
        const intptr_t row = term->rows[i / parts % TILE_ROWS], column = term->columns[i / parts / TILE_ROWS];
        sums[i] = add_term(sums[i],
                           has_scalar_rows ? splat_i32(*(const uint32_t *)(sgprs + row))
                                           : ((const vec *)((const uint8_t *)base + row))[part],
                           ((const vec *)((const uint8_t *)base + column))[part], is_subtracted);
    }
}

/* Some parts of one wave's sums, which are numbered by column, then row, then part. */
ALWAYS_INLINE void sum_parts(const struct register_tile *tile, struct gang *gang, unsigned slot, int first_part,
                             int parts, int columns, bool has_scalar_rows, bool subtracts)
{
    const int count = columns * TILE_ROWS * parts;
    const uint8_t *sgprs = (const uint8_t *)&gang->rows[0][slot];
    vec *base = (vec *)gang_vgpr(gang, slot, 0) + first_part, sums[SUMS_IN_REGISTERS];
    UNROLLED
    for (int i = 0; i < count; i++)
        sums[i] = load_part((const vreg *)((uint8_t *)base + tile->chains[i / parts].addend), i % parts);

    const struct tile_term *term = tile->terms, *end = term + tile->chains->length;
    do {
        if (subtracts && term->is_subtracted)
            add_tile_term(sums, term, base, sgprs, parts, columns, has_scalar_rows, true);
        else
            add_tile_term(sums, term, base, sgprs, parts, columns, has_scalar_rows, false);
    } while (++term < end);

    mask32 nans = mask32_of_bits(0);
    UNROLLED
    for (int i = 0; i < count; i += 2)
        nans |= unordered_f32(sums[i], sums[i + 1]);
    if (UNLIKELY(any_mask32(nans))) {
        redo_carefully(tile, columns * TILE_ROWS, gang, slot, first_part, parts);
        return;
    }
    UNROLLED
    for (int i = 0; i < count; i += parts) {
        vec *to = (vec *)((uint8_t *)base + tile->chains[i / parts].dst);
        UNROLLED
        for (int part = 0; part < parts; part++)
            to[part] = sums[i + part];
    }
}

/* Where some lanes are off, the chains run one by one. */
ALWAYS_INLINE void sum_tile(struct gang *gang, const struct register_tile *tile, int columns, bool has_scalar_rows,
                            bool subtracts)
{
    const int fitting = SUMS_IN_REGISTERS / (TILE_ROWS * columns), parts = fitting < VREG_PARTS ? fitting : VREG_PARTS;
    if (!gang->full_exec) {
        for (int i = 0; i < TILE_ROWS * columns; i++)
            HOST_NAME(run_chain)(gang, &tile->chains[i]);
        return;
    }
    for (slot_set rest = gang->active; rest;) {
        const unsigned slot = take_lowest(&rest);
        for (int part = 0; part < VREG_PARTS; part += parts)
            sum_parts(tile, gang, slot, part, parts, columns, has_scalar_rows, subtracts);
    }
}

#define TILE_HANDLER(name, columns, has_scalar_rows, subtracts)             \
    static const struct uop *name(struct gang *gang, const struct uop *uop) \
    {                                                                       \
        sum_tile(gang, uop->data, columns, has_scalar_rows, subtracts);     \
        NEXT(gang, uop);                                                    \
    }

TILE_HANDLER(narrow_tile, 1, false, false)
TILE_HANDLER(wide_tile, MAX_TILE_COLUMNS, false, false)
TILE_HANDLER(narrow_scaled_tile, 1, true, false)
TILE_HANDLER(wide_scaled_tile, MAX_TILE_COLUMNS, true, false)
TILE_HANDLER(signed_narrow_tile, 1, false, true)
TILE_HANDLER(signed_wide_tile, MAX_TILE_COLUMNS, false, true)
TILE_HANDLER(signed_narrow_scaled_tile, 1, true, true)
TILE_HANDLER(signed_wide_scaled_tile, MAX_TILE_COLUMNS, true, true)

void HOST_NAME(select_fma_tile)(struct selector *selector, const struct ir_op *op)
{
    static uop_handler *const handlers[2][2][MAX_TILE_COLUMNS] = {
        {{narrow_tile, wide_tile}, {narrow_scaled_tile, wide_scaled_tile}},
        {{signed_narrow_tile, signed_wide_tile}, {signed_narrow_scaled_tile, signed_wide_scaled_tile}}};
    unsigned length = 1;
    while (ir_same(op[length].out[0], op->out[0]))
        length++;
    const unsigned chains = group_size(op) / length;
    struct register_tile *tile = code_cache_allocate(selector->cache, sizeof *tile + length * sizeof *tile->terms);
    for (unsigned chain = 0; chain < chains; chain++) {
        const struct ir_op *terms = op + chain * length;
        tile->chains[chain] = HOST_NAME(describe_chain)(selector, terms, length);
        for (unsigned i = 0; i < length; i++) {
            tile->terms[i].rows[chain % TILE_ROWS] = offset_of(tile_factor(&terms[i], true));
            tile->terms[i].columns[chain / TILE_ROWS] = offset_of(tile_factor(&terms[i], false));
            tile->terms[i].is_subtracted = is_subtracted(&terms[i]);
        }
    }
    const bool has_scalar_rows = tile_factor(op, true).file != IR_VECTOR;
    HOST_NAME(emit_sums)(selector, op, handlers[tile->chains->subtracts][has_scalar_rows][chains / TILE_ROWS - 1],
                         tile);
}
