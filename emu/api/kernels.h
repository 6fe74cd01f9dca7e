/* Finding a kernel by the name that a user gives. */
#pragma once

#include "emu/runtime/guest.h"

/* Once, after loading. False if there is no memory. */
bool index_kernels(hexwave_module *module);

/* By its symbol, or by its plain name in C++. */
bool kernel_is_named(const hexwave_kernel *kernel, const char *name);

/* `name` may be NULL for the only kernel. Moves `module` on to the code object that has it. */
const hexwave_kernel *find_kernel(hexwave_module **module, const char *name, hexwave_error *error);
