/* The types in a C++ symbol, which are all that a HIP binary without DWARF says of them. */
#pragma once

#include <hexwave/hexwave.h>

/* Gives each parameter the element that the symbol states. It changes nothing unless it understands the whole symbol,
 * and that agrees with the parameters in number. */
void take_mangled_types(const char *symbol, hexwave_parameter *parameters, size_t count);
