/* The float WMMA of gfx11 and gfx12. */
#pragma once

#include "emu/amdgpu/interpreter/matrix/lines.h"

/* False, with nothing written, if the reference must do it. */
bool HOST_NAME(multiply_in_dot_unit)(const struct multiply *multiply);
