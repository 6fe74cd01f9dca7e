/* A profile: what each instruction that ran has cost. */
#pragma once

#include "emu/runtime/debug/lines.h"
#include "emu/runtime/guest.h"
#include "emu/runtime/trace/block_counters.h"

enum cost {
    COST_INSTRUCTIONS, /* as hexwave_result counts them */
    COST_ISSUES,       /* packets; on AMDGPU the same as instructions */
    COST_VECTOR,       /* instructions that work on vector registers */
    COST_LANES,        /* AMDGPU: the active lanes of those */
    COST_VALU,         /* AMDGPU: vector ALU operations, of which a VOPD pair is two */
    COST_DUAL,         /* AMDGPU: those of them that are in pairs */
    COST_COUNT
};

struct costs {
    uint64_t of[COST_COUNT];
};

/* An instruction or a packet. */
struct cost_entry {
    uint64_t pc;
    size_t size;                 /* 0 where there is no code to show: a built-in routine, or code that is gone */
    const struct symbol *symbol; /* may be NULL */
    struct source_line line;
    struct costs costs;
};

/* Start from {0}, and free `all`. */
struct cost_table {
    const hexwave_module *module;
    struct cost_entry *all; /* by address */
    size_t count, capacity;
    struct costs total;
    unsigned wave_size; /* AMDGPU */
};

/* Gathers each thread's counters. False if there is no memory, or was none for a counter. */
bool cost_table_fill(struct cost_table *table, const hexwave_module *module, const struct block_counters *counters,
                     size_t threads);

typedef int cost_order(const void *left, const void *right);

/* Sorts, and sums into one those that the order holds equal. Returns how many are left. */
size_t cost_entries_merge(struct cost_entry *all, size_t count, cost_order *order);

const char *cost_entry_function(const struct cost_entry *entry);
