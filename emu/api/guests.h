/* From a target's name to its guest. */
#pragma once

#include "emu/runtime/guest.h"
#include "isa/target_id.h"

/* Its `target` is NULL on failure, which lists the supported targets. */
struct target_id find_target_id(const char *name, hexwave_error *error);
/* For tools that work on a processor as it is usually set up. Refuses a setting that would change results. */
const struct target *find_target(const char *name, hexwave_error *error);
/* Fails unless it is 32, 64 or 0. */
bool is_wave_size(unsigned wave_size, hexwave_error *error);
/* Fails unless the target has waves of that size, or the size is 0. */
bool target_has_wave_size(const struct target *target, unsigned wave_size, hexwave_error *error);
const struct guest_interface *interface_of(enum guest guest);
