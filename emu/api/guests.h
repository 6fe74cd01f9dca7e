/* From a target's name to its guest. */
#pragma once

#include "emu/runtime/guest.h"

/* Fails with the list of supported targets. */
const struct target *find_target(const char *name, hexwave_error *error);
const struct guest_interface *interface_of(enum guest guest);
