/* Most reads of LDS come between two barriers with no write. They cannot race unless a write does come, and so are only
 * listed until then. */
#pragma once

#include "emu/amdgpu/check/state.h"

/* Gives the slots whose read it has not been able to put off. Their results must be defined already. */
slot_set defer_reads(struct gang_shadow *gang, slot_set lower_halves, struct checked_insn *insn);
/* Enters those that are listed in the history, as must be done before any write. */
void enter_deferred_reads(struct workgroup_shadow *group);
