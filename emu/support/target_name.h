/* What a target's name says, for clients, which have no more of it. */
#pragma once

#include "emu/support/text.h"

/* Where nothing names a GPU for a ROCm runtime or compiler. Every ROCm from 6.0 on knows this one. */
#define ROCM_DEFAULT_TARGET "gfx1100"

static inline bool is_gpu_target(const char *name) { return has_prefix(name, "gfx"); }
