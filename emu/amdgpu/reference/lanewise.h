/* The reference for operations that compute one value for each lane, or one for the wave. */
#pragma once

#include "emu/amdgpu/opcodes/binding.h"

void execute_vector(struct wave *wave, const struct amdgpu_operation *operation, const struct binding *binding);
void execute_scalar(struct wave *wave, const struct amdgpu_operation *operation, const struct binding *binding);

/* The operation's omod, or 0 where the mode has it ignored. */
unsigned effective_omod(const struct amdgpu_operation *operation, const struct binding *binding, struct alu_mode mode);
/* The mode in which the operation computes: whatever MODE says, results are flushed under an omod, and the sources of
 * gfx8's minima and maxima are not. */
struct alu_mode operation_mode(const struct amdgpu_operation *operation, const struct binding *binding,
                               struct alu_mode mode);

/* What the semantic gets from an operand that holds `bits`: its part, its signs and any flushing. */
uint64_t prepare_source(uint64_t bits, const struct amdgpu_operand *operand, struct subword part, enum lane_type type,
                        const struct binding *binding, struct alu_mode mode);

/* `keep` is the bit of the denormal mode that would spare the value. */
bool is_flushed(enum lane_type type, unsigned keep, const struct binding *binding, struct alu_mode mode);
