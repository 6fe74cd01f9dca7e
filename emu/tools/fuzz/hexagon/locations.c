#include "emu/tools/fuzz/hexagon/locations.h"

#include "isa/hexagon/print.h"

#include <string.h>

const uint8_t case_controls[CASE_CONTROLS] = {
    CONTROL_SA0, CONTROL_LC0, CONTROL_SA1, CONTROL_LC1, CONTROL_M0,         CONTROL_M1,       CONTROL_USR,
    CONTROL_UGP, CONTROL_GP,  CONTROL_CS0, CONTROL_CS1, CONTROL_FRAMELIMIT, CONTROL_FRAMEKEY,
};

unsigned hexagon_location_of(enum hex_file file, unsigned number)
{
    static const uint8_t firsts[HEX_FILE_COUNT] = {
        [HEX_FILE_R] = LOCATION_R, [HEX_FILE_P] = LOCATION_P, [HEX_FILE_V] = LOCATION_V, [HEX_FILE_Q] = LOCATION_Q};
    if (file != HEX_FILE_C)
        return firsts[file] + number;
    const uint8_t *found = memchr(case_controls, (int)number, CASE_CONTROLS);
    return found ? LOCATION_CONTROL + (found - case_controls) : NO_LOCATION;
}

static void describe_register(struct fuzz_location *location, enum hex_class kind, unsigned number, const char *suffix,
                              uint32_t size)
{
    struct text name = text_in(location->name, sizeof location->name);
    hex_print_register(kind, number, &name);
    text_add(&name, "%s", suffix);
    location->size = size;
    location->is_lane_mask = kind == HEX_CLASS_Q;
}

uint32_t hexagon_describe_locations(const struct fuzz_layout *layout, struct fuzz_location *locations)
{
    unsigned vector_bytes = layout->setting;
    uint32_t count = layout->target->version >= FIRST_WITH_HIDDEN_BITS ? LOCATION_LIMIT : LOCATION_HIDDEN;
    if (!locations)
        return count;
    for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
        describe_register(&locations[LOCATION_R + i], HEX_CLASS_R, i, "", sizeof(uint32_t));
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        describe_register(&locations[LOCATION_P + i], HEX_CLASS_P, i, "", sizeof(uint32_t));
    for (unsigned i = 0; i < CASE_CONTROLS; i++)
        describe_register(&locations[LOCATION_CONTROL + i], HEX_CLASS_C, case_controls[i], "", sizeof(uint32_t));
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        describe_register(&locations[LOCATION_V + i], HEX_CLASS_V, i, "", vector_bytes);
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++)
        describe_register(&locations[LOCATION_Q + i], HEX_CLASS_Q, i, "", vector_bytes / 8);
    for (unsigned i = 0; LOCATION_HIDDEN + i < count; i++) {
        describe_register(&locations[LOCATION_HIDDEN + i], HEX_CLASS_V, i, ".hidden", vector_bytes / sizeof(uint32_t));
        locations[LOCATION_HIDDEN + i].is_internal = true;
    }
    locations[LOCATION_EXIT] = (struct fuzz_location){"exit", sizeof(uint32_t), .survives_faults = true};
    locations[LOCATION_MEMORY] = (struct fuzz_location){"memory", CASE_MEMORY_BYTES, .survives_faults = true};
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
