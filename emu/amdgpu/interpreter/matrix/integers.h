#pragma once

#include "emu/amdgpu/interpreter/matrix/lines.h"

/* Whether multiply_integers takes the plan: a dense one, whose lanes stay where they are. */
bool HOST_NAME(is_plain_integer_product)(const struct matrix_plan *plan);
/* False, with nothing written, if a sum might be clamped. */
bool HOST_NAME(multiply_integers)(const struct multiply *multiply);
