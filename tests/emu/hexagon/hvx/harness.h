/* Runs one HVX opcode's handler on a bare thread. */
#pragma once

#include "emu/hexagon/interpreter/handlers.h"

/* Outputs go to v0 and up, or to r0. Input N is v(FIRST_INPUT + N) or r(FIRST_INPUT + N), whichever suits its
 * operand, predicates and immediates included. */
enum { FIRST_INPUT = 8 };

struct thread *harness_create(enum host host, unsigned length);
void harness_destroy(struct thread *t);

/* With `in_place`, the vector outputs overwrite the first inputs instead. */
void harness_run(struct thread *t, enum hex_opcode opcode, bool in_place);

/* The class of the operand behind an input, or HEX_CLASS_IMM past the last one. */
enum hex_class harness_input_class(enum hex_opcode opcode, unsigned input);
