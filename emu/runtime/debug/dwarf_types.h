/* What DWARF says of a type, in the terms of a launch. */
#pragma once

#include "isa/target.h"
#include "isa/text.h"

#include <elfutils/libdw.h>
#include <hexwave/hexwave.h>

/* The type of a parameter, a variable or a function's result. False for `void`. */
bool dwarf_type_of(Dwarf_Die *owner, Dwarf_Die *type);

/* Gives the kind, size, element and alignment of a parameter of that type. */
hexwave_parameter dwarf_parameter(Dwarf_Die type, enum guest guest);
/* The numbers that an object of that type consists of; a record for a struct, and none for an HVX vector. */
hexwave_type dwarf_element(Dwarf_Die type, enum guest guest);
/* Whether it is a C++ class that holds nothing, which the ABI may leave out. */
bool dwarf_is_empty(Dwarf_Die type);
/* As the source has it, without qualifiers: "float*". */
void dwarf_spell(Dwarf_Die type, struct text *text);
