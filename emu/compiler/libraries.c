#include "emu/compiler/libraries.h"

#include "semantics/host/kind.h"
#include "semantics/host/sleef.h"

#include <fenv.h>
#include <string.h>

#define SPELLED(name) #name
#define LIBRARY_IMPORT(name) {SPELLED(name), (const void *)(name)},
#define SLEEF_IMPORT(function, accuracy) LIBRARY_IMPORT(SLEEF_NAME(function, accuracy))
#define C_FUNCTIONS(X) X(memcmp) X(memcpy) X(memmove) X(memset) X(fegetround) X(fesetround)

const struct unit_import HOST_NAME(library_imports)[] = {C_FUNCTIONS(LIBRARY_IMPORT)
                                                             SLEEF_FUNCTIONS(SLEEF_IMPORT){NULL}};
