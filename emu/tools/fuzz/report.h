#pragma once

#include "emu/tools/fuzz/panel.h"

/* The last of the cases differs, once the others have run. */
struct fuzz_finding {
    const struct fuzz_case *cases;
    size_t count;
    bool repeats; /* on a restarted panel */
};

/* Tells the caller of the difference between the answers that the panel holds. */
bool fuzz_report(struct fuzz_panel *panel, struct fuzz_finding finding, hexwave_error *error);
/* Tells the caller of the panel's last excuse. */
void fuzz_report_known(const struct fuzz_panel *panel, uint32_t opcode);
