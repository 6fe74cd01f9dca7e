/* Runs one HVX floating-point handler on registers of a bare thread. */
#pragma once

#include "emu/hexagon/interpreter/handlers.h"
#include "semantics/hvx_float.h"

/* Inputs are v0 to v3, or r0 where the instruction takes a scalar; results go to v4 and v5. */
enum { INPUT_VECTORS = 4, RESULT = 4, RESULT_VECTORS = 2 };

struct thread *bare_thread(const char *target, enum host host);
void run_opcode(struct thread *t, enum hex_opcode opcode);

/* Sets every lane, with the hidden bits that a load would leave. */
void fill_vector(struct thread *t, int number, uint32_t lane);
/* Moves a result to an input, with its hidden bits. */
void feed_back(struct thread *t, int from, int to);

/* A 32-bit or two 16-bit values, often at the ends of the ranges of both IEEE and qfloat fields. */
uint32_t random_lane(void);
