/* Making the last of some cases as small as will still show a difference after the others. Both fail only if a peer or
 * memory does. */
#pragma once

#include "emu/tools/fuzz/comparator.h"

/* To one instruction where that is enough, or else to as few as are needed. */
bool fuzz_shrink_code(struct fuzz_comparator *comparator, struct fuzz_case *cases, size_t count, hexwave_error *error);
/* To the fewest lanes, locations and elements that are not zero. */
bool fuzz_shrink_state(struct fuzz_comparator *comparator, struct fuzz_case *cases, size_t count, hexwave_error *error);
