/* Passing results from one vector micro-op to the next in host registers.
 *
 * Reading a vector that has just been stored takes the host several times as long as most kernels do. So a forwarding
 * handler, besides storing its result, holds it in the registers of its call to the next handler, and passes on what it
 * was given. It comes in forms that differ in which inputs they take from there. Any other handler ignores what is
 * held, and holds nothing afterwards. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "isa/hexagon/opcode.h"
#include "semantics/host/extensions.h"

/* Where a form finds an input. Only hosts with enough argument registers hold an accumulator. */
enum source { FROM_CELL, FROM_LATEST, FROM_ACCUMULATOR, FROM_ACCUMULATOR_HIGH, SOURCE_COUNT };
enum { SOURCE_BITS = 2 };

ALWAYS_INLINE enum source source_of(unsigned sources, int input)
{
    return (enum source)bit_field(sources, input * SOURCE_BITS, SOURCE_BITS);
}

/* Where a handler leaves its result. */
enum holding { HOLDS_NOTHING, HOLDS_LATEST, HOLDS_LATEST_AND_ACCUMULATOR, HOLDS_PAIR };

/* A kernel's form finds its cells side by side from out[0] on: its outputs, then the inputs that are not held. Those of
 * an access stay in their places. A list of forms starts with the one that reads only cells, and ends with a null
 * handler. */
struct form {
    uop_handler *run;
    unsigned sources;
};

struct forwarding {
    const struct form *forms; /* NULL if the handler does not forward */
    enum holding holding;
};

/* Tests for optional instructions would take a good part of a form's time, so those of AVX-512 are taken for granted.
 */
ALWAYS_INLINE bool host_can_run_forms(enum host host)
{
    return host != HOST_avx512 || (host_extensions.vnni && host_extensions.vbmi);
}

/* An opcode that has forms depends on nothing but its operands. */
struct forwarding hvx_forwarding(const struct machine *machine, enum hex_opcode opcode);
