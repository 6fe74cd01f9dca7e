#pragma once

#include "emu/tools/fuzz/machine.h"

/* Finds whether the reference answers otherwise once the case's waves are put in the opposite order. Such a case has no
 * one right answer. Fails only for want of memory. */
bool fuzz_find_race(struct fuzz_machine *reference, const struct fuzz_case *test, bool *races, hexwave_error *error);
