/* From a pc to a block of micro-ops: decode, translate, optimise, rewrite, select handlers. */
#pragma once

#include "emu/amdgpu/interpreter/code_cache.h"

/* The block for the gang's active waves at `pc`. All other blocks may be gone afterwards. */
struct block *predecode_block(struct gang *gang, uint64_t pc);
