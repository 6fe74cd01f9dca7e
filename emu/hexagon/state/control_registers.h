/* Control registers and the ends of hardware loops. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "semantics/reference/hexagon/status.h"

/* True unless the register is plain storage: it mirrors other state, or has bits that cannot be written. */
bool control_is_view(unsigned number);
uint32_t control_writable_bits(unsigned number);
uint32_t control_read(const struct thread *t, unsigned number);
void control_write(struct thread *t, unsigned number, uint32_t value);

/* At each end of loop 0: counts down the stages of a software pipeline, and sets P3 once it is full. */
ALWAYS_INLINE void control_fill_pipeline(struct thread *t)
{
    uint32_t stages = (t->c[CONTROL_USR] & USR_PIPELINE) >> USR_PIPELINE_SHIFT;
    if (stages == 1)
        t->p[3] = PREDICATE_TRUE;
    if (stages > 0)
        t->c[CONTROL_USR] -= 1 << USR_PIPELINE_SHIFT;
}

static inline uint64_t instructions_executed(const struct thread *t) { return t->granted - (uint64_t)t->budget; }

/* Lets `count` more instructions run, without changing how many have. */
static inline void grant_instructions(struct thread *t, uint32_t count)
{
    t->granted = instructions_executed(t) + count;
    t->budget = count;
}
