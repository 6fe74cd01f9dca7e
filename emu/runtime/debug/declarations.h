/* What a module's DWARF declares of its kernels and variables. */
#pragma once

#include "emu/runtime/module.h"

/* What the public description of a kernel leaves out. */
struct signature {
    hexwave_parameter *parameters; /* owned, with their texts; NULL where DWARF has none */
    bool is_variadic;
    bool is_uncallable; /* the optimiser has changed how it takes its arguments */
};

/* Gives each kernel the parameters or types that DWARF has for it. It acts once, at the first need. */
bool declarations_read(hexwave_module *module, hexwave_error *error);
void declarations_free(hexwave_module *module);

/* Both need declarations_read. They give all zero where DWARF says nothing. */
struct signature kernel_signature(const hexwave_module *module, const hexwave_kernel *kernel);
hexwave_type variable_element(const hexwave_module *module, const char *name);
