/* The text of a trace, and which instructions belong in it. Each guest says what an instruction wrote. */
#pragma once

#include "emu/runtime/module.h"
#include "emu/runtime/trace/store.h"

#include <hexwave/inspect.h>

struct tracer;

/* Free it with `free`. */
struct tracer *tracer_create(const hexwave_module *module, const hexwave_trace *options, hexwave_error *error);

/* Each of these is false once the trace has its count of instructions. */
bool tracer_follows(const struct tracer *tracer, struct wave_id who);
bool tracer_covers(const struct tracer *tracer, uint64_t pc);
/* The lanes whose values are shown. */
uint64_t tracer_lanes(const struct tracer *tracer);

/* Prints the instruction that is about to run and returns true, unless the options leave it out. `routine` names what
 * stands in for guest code there, or is NULL. What it writes is then added, up to tracer_end. */
bool tracer_begin(struct tracer *tracer, struct wave_id who, uint64_t pc, const char *routine);
void tracer_end(struct tracer *tracer);

/* Does nothing outside an instruction that is shown. */
void tracer_add_store(struct tracer *tracer, struct store store);
void tracer_add_register(struct tracer *tracer, const char *name, uint32_t value);
void tracer_add_pair(struct tracer *tracer, const char *name, uint64_t value);

/* Up to 64 words: the lanes of a vector register, or neighbours in a register file. */
struct traced_words {
    const char *name;
    const uint32_t *values;
    uint64_t shown;       /* a bit for each */
    unsigned first_index; /* what values[0] is called */
    bool are_floats;
};

void tracer_add_words(struct tracer *tracer, struct traced_words words);

/* A bit for each of up to 32 words that differs. */
uint32_t changed_words(const uint32_t *before, const uint32_t *after, unsigned count);
