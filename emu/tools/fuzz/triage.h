/* From a difference that was seen once to a report, whose saved case shows it again in a new process. */
#pragma once

#include "emu/tools/fuzz/comparator.h"

/* What has been seen of an opcode, for each target. */
enum { SEEN_RUN = 1, SEEN_FINISHED = 2, SEEN_DIFFERENT = 4, SEEN_KNOWN = 8, SEEN_UNIMPLEMENTED = 16 };

/* The cases ran in this order, and the comparator holds two answers to the last. Counts and reports that difference,
 * unless `seen`, which is indexed by opcode, shows that it is one already reported. Restarts the comparator. */
bool fuzz_triage(struct fuzz_comparator *comparator, const struct fuzz_case *cases, size_t count, uint8_t *seen,
                 hexwave_fuzz_summary *summary, hexwave_error *error);
