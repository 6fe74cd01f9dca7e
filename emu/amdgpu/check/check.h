/* Checking a kernel as it runs. The interpreters call these only where `dispatch->check` is set. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/reference/memory/place.h"

struct batch;

/* As executor_run, with what it finds going to `run->findings`. */
bool check_run(const struct dispatch *dispatch, struct run *run, hexwave_error *error);

/* For a batch whose waves have just been started. False if there is no memory. */
bool check_start(struct batch *batch);

/* Emits a micro-op that looks at the state before an instruction. Returns whether the reference must run that. */
bool check_predecode(struct predecoder *predecoder, const struct gang *gang, uint32_t mode, const struct site *site);
/* The same look, for the reference interpreter. */
void check_step(struct wave *wave, const struct amdgpu_instruction *instruction);

/* Sees each access that the reference makes, and gives the place to use: LDS that is out of range is clipped, as on the
 * hardware. `from` is what a plain write stores. An atomic both reads and writes. */
struct place check_place(struct wave *wave, struct place place, uint64_t size, unsigned access, const void *from);
