/* Memory instructions have no rows in the binding tables: that family classifies its own opcodes. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"

/* Sets `executed`, `vectorised`, `exact` and `out_of_scope`. False if the opcode is no memory instruction. */
bool memory_describe(uint32_t opcode, hexwave_opcode *description);

/* Gets every instruction with a memory encoding that has no binding, and refuses those it does not implement. */
wave_step memory_execute;

/* Each vector host also defines `site_predecoder HOST_NAME(memory_predecode)`. */
#ifdef HOST_NAME
site_predecoder HOST_NAME(memory_predecode);
#endif
