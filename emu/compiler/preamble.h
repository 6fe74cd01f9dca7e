/* What comes before every prelude. */
#pragma once

#include "semantics/host/extensions.h"

/* The code is for this CPU alone, so the primitives' tests fold away. */
static const struct host_extensions known_extensions = {KNOWN_EXTENSIONS};
#define host_extensions known_extensions
