/* Instructions that move values between lanes, or between registers chosen at run time. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/state/wave.h"

wave_step step_read_lane, step_read_first_lane, step_write_lane;
wave_step step_permute_rows, step_permute_groups, step_swap_rows;
wave_step step_swizzle, step_gather_lanes, step_scatter_lanes;
wave_step step_swap, step_move_relative, step_scalar_move_relative;

/* Whether a v_permlane16 takes its selects from a VGPR. */
bool selects_by_lane(uint32_t opcode);

/* Moves the operands by M0. As on the hardware, a source past the last register reads register 0, and a destination
 * there is not written: then this returns false. */
bool displace_operands(const struct wave *wave, struct amdgpu_operation *operation, uint32_t register_count);
