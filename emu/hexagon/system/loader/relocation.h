/* The relocations of the Hexagon ABI. */
#pragma once

#include "emu/hexagon/system/loader/module.h"

/* What a relocation's target is measured from. */
enum relocation_origin { FROM_ZERO, FROM_PLACE, FROM_GP, FROM_OFFSET_TABLE, FROM_THREAD_POINTER };

/* What stands in for the symbol. An entry of the offset table holds the symbol's address, or for the two
 * thread-local models its distance from the thread pointer. */
enum relocation_target { TO_SYMBOL, TO_ROUTINE, TO_ENTRY, TO_THREAD_ENTRY, TO_THREAD_LOOKUP };

enum relocation_field {
    FIELD_NONE,
    FIELD_BYTE,
    FIELD_HALF,
    FIELD_WORD,
    FIELD_LOW_HALF,  /* Rx.l = #u16 */
    FIELD_HIGH_HALF, /* Rx.h = #u16 */
    FIELD_EXTENDER,  /* the upper 26 bits */
    FIELD_EXTENDED,  /* the lower 6, in the instruction after an extender */
    FIELD_IMMEDIATE, /* the whole value, scaled as the instruction requires */
};

struct relocation_kind {
    uint8_t field, origin, target;
};

enum { R_HEX_NONE = 0, R_HEX_32 = 6 };

/* FIELD_NONE for a type that is not supported. */
struct relocation_kind hexagon_relocation_kind(uint32_t type);
unsigned hexagon_relocation_size(struct relocation_kind kind);

/* Overwrites the field at `place`, so it may be applied again. `name` is for messages. */
bool hexagon_relocate(struct hexagon_module *module, struct relocation_kind kind, uint32_t place, uint32_t target,
                      const char *name, hexwave_error *error);
