#include "emu/tools/fuzz/hexagon/cells.h"

#include "isa/hexagon/print.h"

#include <string.h>

const uint8_t case_controls[CASE_CONTROLS] = {
    CONTROL_SA0, CONTROL_LC0, CONTROL_SA1, CONTROL_LC1, CONTROL_M0,         CONTROL_M1,       CONTROL_USR,
    CONTROL_UGP, CONTROL_GP,  CONTROL_CS0, CONTROL_CS1, CONTROL_FRAMELIMIT, CONTROL_FRAMEKEY,
};

unsigned hexagon_cell_of(enum hex_file file, unsigned number)
{
    static const uint8_t firsts[HEX_FILE_COUNT] = {
        [HEX_FILE_R] = CELL_R, [HEX_FILE_P] = CELL_P, [HEX_FILE_V] = CELL_V, [HEX_FILE_Q] = CELL_Q};
    if (file != HEX_FILE_C)
        return firsts[file] + number;
    const uint8_t *found = memchr(case_controls, (int)number, CASE_CONTROLS);
    return found ? CELL_CONTROL + (found - case_controls) : NO_CELL;
}

static void describe_register(struct fuzz_cell *cell, enum hex_class kind, unsigned number, const char *suffix,
                              uint32_t size)
{
    struct text name = text_in(cell->name, sizeof cell->name);
    hex_print_register(kind, number, &name);
    text_add(&name, "%s", suffix);
    cell->size = size;
    cell->is_lane_mask = kind == HEX_CLASS_Q;
}

uint32_t hexagon_describe_cells(const struct target *target, unsigned vector_bytes, struct fuzz_cell *cells)
{
    uint32_t count = target->version >= FIRST_WITH_HIDDEN_BITS ? CELL_LIMIT : CELL_HIDDEN;
    if (!cells)
        return count;
    for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
        describe_register(&cells[CELL_R + i], HEX_CLASS_R, i, "", sizeof(uint32_t));
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        describe_register(&cells[CELL_P + i], HEX_CLASS_P, i, "", sizeof(uint32_t));
    for (unsigned i = 0; i < CASE_CONTROLS; i++)
        describe_register(&cells[CELL_CONTROL + i], HEX_CLASS_C, case_controls[i], "", sizeof(uint32_t));
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        describe_register(&cells[CELL_V + i], HEX_CLASS_V, i, "", vector_bytes);
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++)
        describe_register(&cells[CELL_Q + i], HEX_CLASS_Q, i, "", vector_bytes / 8);
    for (unsigned i = 0; CELL_HIDDEN + i < count; i++) {
        describe_register(&cells[CELL_HIDDEN + i], HEX_CLASS_V, i, ".hidden", vector_bytes / sizeof(uint32_t));
        cells[CELL_HIDDEN + i].is_internal = true;
    }
    cells[CELL_EXIT] = (struct fuzz_cell){"exit", sizeof(uint32_t)};
    cells[CELL_MEMORY] = (struct fuzz_cell){"memory", CASE_MEMORY_BYTES};
    return count;
}

void hexagon_spread_predicate(uint8_t *mask, const uint32_t *bits, unsigned vector_bytes)
{
    for (unsigned word = 0; word < vector_bytes / 32; word++) {
        uint32_t set = bits[word];
#pragma GCC unroll 32
        for (unsigned i = 0; i < 32; i++)
            *mask++ = -(set >> i & 1);
    }
}

void hexagon_pack_predicate(uint32_t *bits, const uint8_t *mask, unsigned vector_bytes)
{
    for (unsigned word = 0; word < vector_bytes / 32; word++) {
        uint32_t set = 0;
#pragma GCC unroll 32
        for (unsigned i = 0; i < 32; i++)
            set |= (uint32_t)(*mask++ != 0) << i;
        bits[word] = set;
    }
}
