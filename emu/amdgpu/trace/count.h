#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "semantics/host/kind.h"

/* Adds the active waves, and their active lanes, to the counter in `data`. */
uop_handler HOST_NAME(count_run);
