/* qemu-hexagon as the fuzzer's peer. */
#pragma once

#include "emu/tools/fuzz/guest.h"
#include "isa/hexagon/opcode.h"

struct fuzz_peer *qemu_open(const struct fuzz_layout *layout, double timeout_seconds, hexwave_error *error);

/* Whether every release from 7.2 on has the opcode. */
bool qemu_executes(enum hex_opcode opcode);

/* For struct fuzz_peer. */
const char *qemu_known_fault(const struct fuzz_case *test, const struct fuzz_case *wanted,
                             const struct fuzz_case *given);
const char *qemu_limitation(const struct fuzz_case *wanted);
