/* Instructions that move values between lanes, or between registers chosen at run time. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/state/wave.h"

reference_handler execute_read_lane, execute_read_first_lane, execute_write_lane;
reference_handler execute_permute_rows, execute_permute_groups, execute_swap_rows, execute_swap_halves;
reference_handler execute_swizzle, execute_gather_lanes, execute_scatter_lanes;
reference_handler execute_swap, execute_move_relative, execute_scalar_move_relative;

/* Whether a v_permlane16 takes its selects from a VGPR. */
bool selects_by_lane(uint32_t opcode);
/* Of v_permlane16_swap and v_permlane32_swap. */
unsigned swapped_row_lanes(uint32_t opcode);

/* Moves the operands by M0. As on the hardware, a source past the last register reads register 0, and a destination
 * there is not written: then this returns false. */
bool displace_operands(const struct wave *wave, struct amdgpu_operation *operation, uint32_t register_count);
