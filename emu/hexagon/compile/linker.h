/* Joins a thread's compiled units to each other and to its interpreter. */
#pragma once

#include "emu/compiler/compiler.h"
#include "emu/hexagon/compile/unit.h"
#include "emu/hexagon/interpreter/code_cache.h"

enum { MAX_UNITS = 256 };

struct linked_unit {
    struct unit *unit;
    struct unit_data *data;
};

/* Start from {0}. */
struct linker {
    struct gates gates;
    struct linked_unit units[MAX_UNITS];
    unsigned unit_count, entry_count;
    struct entry_slot *slots;
    struct parked_chain *parked;
    uint64_t compiled_instructions;
    uint64_t slice_end;        /* compiled code may run until the thread has executed so many */
    bool stops_at_interpreter; /* a chain ends where it leaves compiled code */
};

/* Takes over a unit that is ready. It is of no use until the next linker_attach. */
void linker_add(struct linker *linker, struct unit *unit);
/* Flushes the code cache, and gives it the entries of each unit whose guest code is in place. */
void linker_attach(struct linker *linker, struct thread *t);
bool linker_has_entry(const struct linker *linker, uint32_t address);
/* Points at this region each window whose miss would leave the rest of a block to the interpreter. */
void linker_aim_inner_windows(struct linker *linker, struct thread *t, const struct region *region);
/* Moves what the units have counted to `counts`. */
void linker_collect_counts(struct linker *linker, uint64_t *counts);
/* Releases the units. The code cache must not run again without a flush. */
void linker_clear(struct linker *linker);
