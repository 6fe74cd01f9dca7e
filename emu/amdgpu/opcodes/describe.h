/* The decoder as guest_interface wants it. */
#pragma once

#include "emu/runtime/guest.h"
#include "isa/text.h"

bool amdgpu_describe_code(const struct target *target, unsigned wave_size, const uint8_t *code, size_t size,
                          uint64_t address, struct decoded *decoded, struct text *text);
uint32_t amdgpu_opcode_count(const struct target *target);
bool amdgpu_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description);
bool amdgpu_is_in_wave_size(const struct target *target, unsigned wave_size, uint32_t opcode);
