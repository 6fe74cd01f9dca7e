#pragma once

#include "emu/tools/fuzz/guest.h"

/* For struct fuzz_guest. program.h describes the cases. */
void *amdgpu_create_block_generator(const struct fuzz_layout *layout, enum fuzz_purpose purpose, hexwave_error *error);
bool amdgpu_draw_block_code(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test);
void amdgpu_draw_block_state(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test);
