/* The state of a Hexagon case, and where its code and memory lie. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/tools/fuzz/case.h"
#include "isa/hexagon/registers.h"

enum {
    CASE_CODE = 0x100000,
    CASE_MEMORY = 0x202000,
    CASE_MEMORY_BYTES = 2048,
    CASE_CONTROLS = 13,
    WIDEST_ACCESS = 8, /* of scalars */
    GP_ALIGNMENT = 64,
    FIRST_WITH_HIDDEN_BITS = 79,
};

enum hexagon_location {
    LOCATION_R = 0,
    LOCATION_P = LOCATION_R + GENERAL_REGISTERS,
    LOCATION_CONTROL = LOCATION_P + PREDICATE_REGISTERS, /* those of `case_controls` */
    LOCATION_EXIT = LOCATION_CONTROL + CASE_CONTROLS,    /* how far past the code's end control left it */
    LOCATION_V,
    LOCATION_Q = LOCATION_V + VECTOR_REGISTERS, /* a bit for each byte of a vector */
    LOCATION_MEMORY = LOCATION_Q + VECTOR_PREDICATES,
    LOCATION_HIDDEN, /* from FIRST_WITH_HIDDEN_BITS on */
    LOCATION_LIMIT = LOCATION_HIDDEN + VECTOR_REGISTERS,
    NO_LOCATION = LOCATION_LIMIT,
};

/* The control registers that hold what was written to them. */
extern const uint8_t case_controls[CASE_CONTROLS];

uint32_t hexagon_describe_locations(const struct fuzz_layout *layout, struct fuzz_location *locations);

/* NO_LOCATION for a control register that is not part of a case. */
unsigned hexagon_location_of(enum hex_file file, unsigned number);

/* Between a Q location and a mask of 0xff and 0 bytes. */
void hexagon_spread_predicate(uint8_t *mask, const uint32_t *bits, unsigned vector_bytes);
void hexagon_pack_predicate(uint32_t *bits, const uint8_t *mask, unsigned vector_bytes);
