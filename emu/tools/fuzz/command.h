/* A peer that is a child process serving the protocol. */
#pragma once

#include "emu/tools/fuzz/guest.h"

/* `command` must outlive the peer. A timeout of 0 is the default. */
struct fuzz_peer *fuzz_open_command(const char *command, double timeout_seconds, hexwave_error *error);
