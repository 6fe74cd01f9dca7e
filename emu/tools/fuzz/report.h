#pragma once

#include "emu/tools/fuzz/comparator.h"

/* The last of the cases differs, once the others have run. */
struct fuzz_finding {
    const struct fuzz_case *cases;
    size_t count;
    bool repeats; /* on a restarted comparator */
};

/* Tells the caller of the difference between the answers that the comparator holds. */
bool fuzz_report(struct fuzz_comparator *comparator, struct fuzz_finding finding, hexwave_error *error);
/* Tells the caller of the comparator's last verdict, if that was VERDICT_KNOWN or VERDICT_UNIMPLEMENTED. */
void fuzz_report_verdict(const struct fuzz_comparator *comparator, enum fuzz_verdict verdict, uint32_t opcode);
