/* Branches, calls, messages, traps and the hardware registers. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/state/wave.h"

wave_step step_branch, step_call, step_jump, step_add_pc, step_get_pc, step_end, step_kill, step_trap, step_halt;
wave_step step_message, step_query, step_read_clock, step_allocate_vgprs;
wave_step step_set_mode, step_get_register, step_set_register;

enum { MESSAGE_INTERRUPT = 1, MESSAGE_DEALLOCATE_VGPRS = 3, MESSAGE_BITS = 8 };

/* Applies an instruction that sets part of MODE to a constant. False, and no change, for any other instruction. */
bool change_mode(uint32_t *mode, const struct amdgpu_instruction *instruction);
/* Whether it is an s_setreg of MODE that overwrites the VGPR high bits without naming them. */
bool strays_into_vgpr_msb(const struct amdgpu_instruction *instruction);
/* Whether an s_set_vgpr_msb straight after it would be dropped. */
bool shadows_vgpr_msb_setting(const struct amdgpu_instruction *instruction);
/* The immediate of the s_set_vgpr_msb that gives the mode's high bits. */
unsigned vgpr_msb_immediate(uint32_t mode);
/* Whether an s_getreg reads just the number of the wave's cluster, which is 1 in a launch with clusters and else 0. */
bool reads_cluster_id(const struct amdgpu_operation *operation);

/* Each read is later than the wave's last, whatever the host: there is no model of time. */
uint64_t wave_read_clock(struct wave *wave);
