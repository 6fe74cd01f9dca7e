/* Hexagon's decoder and opcodes, as struct guest_interface wants them. */
#pragma once

#include "emu/runtime/guest.h"

bool hexagon_decode(const struct target *target, unsigned wave_size, const uint8_t *code, size_t size, uint64_t address,
                    struct decoded *decoded, struct text *text);
uint32_t hexagon_opcode_count(const struct target *target);
bool hexagon_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description);
