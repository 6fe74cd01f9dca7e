/* Giving units the code of an object, and keeping copies for whoever works on a back end. */
#pragma once

#include "emu/compiler/state.h"

/* What LOCAL puts before the names of a file's unit, by its number. */
#define UNIT_PREFIX "u%zu_"

/* Sets the image and the exports of each unit that the object was built from. Needs no lock. */
bool load_units(const struct compiler *compiler, struct file object, struct unit *const *units, size_t count,
                hexwave_error *error);
/* Does nothing without HEXWAVE_COMPILE_DUMP. The files have the name that load_units gives the object. */
void dump_sources(const struct toolchain *toolchain, struct file object, const char *source, struct file messages);
