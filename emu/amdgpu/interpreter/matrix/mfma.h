/* MFMA and SMFMAC on floats. Both functions return false, with no register changed, if the reference must do it. */
#pragma once

#include "emu/amdgpu/interpreter/matrix/lines.h"

bool HOST_NAME(multiply_in_matrix_core)(const struct multiply *multiply);
bool HOST_NAME(multiply_f64)(const struct multiply *multiply);
