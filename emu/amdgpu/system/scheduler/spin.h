/* Finding out for certain that a batch spins: that its waves come back to a state they were in, having changed no
 * memory but their own scratch. They then go round for as long as nothing else changes memory. */
#pragma once

#include "emu/amdgpu/system/scheduler/batch.h"

enum spin_verdict { SPIN_FAILED, SPIN_UNPROVEN, SPIN_PROVEN };

/* Runs a live batch by the reference, for about `budget` instructions at most. SPIN_FAILED is a wave's failure. */
enum spin_verdict probe_for_spin(const struct batch *batch, int64_t budget);

/* A cheaper test, which proves nothing and also holds for a loop that counts its tries: whether the waves keep polling
 * the same addresses and change no memory. False if the run fails. */
bool probe_for_waiting(const struct batch *batch, bool *is_waiting);
