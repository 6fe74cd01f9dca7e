#pragma once

#include "emu/compiler/compiler.h"

/* The host's vector intrinsics take a compiler longer to read than most scalar units do to compile. */
extern const struct prelude hexagon_scalar_prelude, hexagon_vector_prelude;
