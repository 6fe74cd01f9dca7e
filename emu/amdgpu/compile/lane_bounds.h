/* Which lanes a mask can have after an instruction, in terms of the masks before it. */
#pragma once

#include "emu/amdgpu/compile/flow.h"

/* At most those of these SGPRs, among which EXEC may be. */
struct lane_bound {
    bool is_known;
    uint8_t count;
    uint16_t sgprs[2];
};

/* `sgpr` is the first register of a mask. One that the step leaves alone is its own bound. */
struct lane_bound lane_bound_after(const struct flow_step *step, unsigned sgpr);

/* Whether the step may turn off a lane that is on. */
bool may_turn_lanes_off(const struct flow_step *step);
