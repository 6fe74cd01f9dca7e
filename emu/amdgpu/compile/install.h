/* Putting compiled code in one thread's code cache, between turns. */
#pragma once

#include "emu/amdgpu/compile/exports.h"

/* `start` and `size` are the function's. Its blocks are predecoded afresh, so that they end where segments start. False
 * if the cache has had to be emptied. */
bool install_segments(const struct gang *gang, const struct exports *exports, uint64_t start, uint64_t size);
