#pragma once

#include "emu/tools/fuzz/machine.h"

/* For struct fuzz_guest. */
void amdgpu_forgive_last_bits(struct fuzz_machine *reference, const struct fuzz_case *test,
                              const struct fuzz_case *wanted, struct fuzz_case *given);
void amdgpu_forgive_nan_payloads(const struct fuzz_case *test, const struct fuzz_case *wanted, struct fuzz_case *given);
