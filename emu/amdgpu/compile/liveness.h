/* Which registers are live before and after each of a function's instructions. */
#pragma once

#include "emu/amdgpu/compile/flow.h"

/* The flow has its leaders. False if there is no memory. */
bool find_liveness(struct flow *flow);
