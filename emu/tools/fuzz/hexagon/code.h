/* Editing the encoded packets of a case. */
#pragma once

#include "emu/tools/fuzz/case.h"
#include "isa/hexagon/packet.h"

/* False if no packet starts at `offset`. */
bool hexagon_packet_at(const struct fuzz_case *test, size_t offset, struct hex_packet *packet);

/* The operand that holds an address in the code, or HEX_NO_OPERAND: a target, or the constant that is moved to a
 * register for an indirect branch. */
int hexagon_code_address(const struct hex_instruction *instruction);

/* For struct fuzz_guest. The second drops one instruction or loop mark. */
void hexagon_remove_code(struct fuzz_case *test, size_t offset, size_t size);
bool hexagon_simplify_case(struct fuzz_case *test, unsigned attempt);
