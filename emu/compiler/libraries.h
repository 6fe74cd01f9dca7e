#pragma once

#include "emu/compiler/compiler.h"
#include "semantics/host/built.h"

/* What emitted code commonly needs of other libraries, which dlsym would not find in a static program. */
#define DECLARE_LIBRARY_IMPORTS(host) extern const struct unit_import library_imports_##host[];
BUILT_HOSTS(DECLARE_LIBRARY_IMPORTS)
