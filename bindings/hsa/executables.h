/* Loaded code. These need the device's lock. */
#pragma once

#include "bindings/hsa/runtime.h"

#include <hexwave/aql.h>

struct symbol {
    uint64_t address; /* the key of a tree */
    hexwave_export export;
    hexwave_module *module;
    struct executable *executable;
};

/* The kernel that a packet names, or NULL. Its code stays loaded until it is released, whatever the program does. */
const struct symbol *hold_kernel(uint64_t kernel_object);
void release_kernel(const struct symbol *kernel);
