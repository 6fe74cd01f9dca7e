/* Branches, calls, messages, traps and the hardware registers. */
#pragma once

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/state/wave.h"

reference_handler execute_branch, execute_call, execute_jump, execute_add_pc, execute_get_pc, execute_end, execute_kill,
    execute_trap, execute_halt;
reference_handler execute_message, execute_query, execute_read_clock, execute_wave_number, execute_allocate_vgprs;
reference_handler execute_fork, execute_join, execute_begin_halves, execute_end_halves;
reference_handler execute_set_index, execute_set_skipping, execute_set_mode, execute_get_register, execute_set_register;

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

/* An s_set_gpr_idx instruction makes M0 (M0 & kept) | set | (source & M0_INDEX). */
struct index_setting {
    uint32_t kept, set;
    const struct amdgpu_operand *source;
};
struct index_setting index_setting_of(const struct amdgpu_operation *operation);

/* Each read is later than the wave's last, whatever the host: there is no model of time. */
uint64_t wave_read_clock(struct wave *wave);
