/* What a target's name says, for clients, which have no more of it. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool is_gpu_target(const char *name) { return strncmp(name, "gfx", strlen("gfx")) == 0; }
