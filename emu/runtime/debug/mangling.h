/* The types in a C++ symbol, which are all that a HIP binary without DWARF says of them. */
#pragma once

#include <hexwave/hexwave.h>

/* Gives each parameter the element that the symbol states, up to the first that it does not understand. It changes
 * nothing if the two disagree in number. */
void take_mangled_types(const char *symbol, hexwave_parameter *parameters, size_t count);
