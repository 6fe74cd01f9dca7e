/* What a target's name says, for clients, which have no more of it. */
#pragma once

#include "emu/support/text.h"

static inline bool is_gpu_target(const char *name) { return has_prefix(name, "gfx"); }
