/* The registers that a Hexagon packet wrote, for a trace. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/runtime/trace/tracer.h"
#include "isa/hexagon/registers.h"

struct hexagon_snapshot {
    uint32_t r[GENERAL_REGISTERS], p[PREDICATE_REGISTERS], c[CONTROL_REGISTERS];
    vreg v[VECTOR_REGISTERS], q[VECTOR_PREDICATES];
    struct hex_register_set certain; /* what the packet at the pc writes under no condition */
};

void hexagon_take_snapshot(const struct thread *t, struct hexagon_snapshot *snapshot);
/* Shows what was certain to be written, even where it keeps its value, and whatever else has changed. */
void hexagon_trace_registers(struct tracer *tracer, const struct thread *t, const struct hexagon_snapshot *before);
