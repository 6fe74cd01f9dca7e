/* Runs one HVX opcode's handler on a bare thread. */
#pragma once

#include "emu/hexagon/opcodes/binding.h"

/* Outputs go to v0 and up, or to r0. Input cell N is v(FIRST_INPUT + N) or r(FIRST_INPUT + N), whichever suits its
 * operand, predicates and immediates included. */
enum { FIRST_INPUT = 8 };

struct thread *rig_create(enum host host, unsigned length);
void rig_destroy(struct thread *t);

/* With `in_place`, the vector outputs overwrite the first inputs instead. */
void rig_run(struct thread *t, enum hex_opcode opcode, bool in_place);

/* The class of the operand behind an input cell, or HEX_CLASS_IMM past the last one. */
enum hex_class rig_input_class(enum hex_opcode opcode, unsigned input);
