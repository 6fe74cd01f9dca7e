/* The functions of a module that have run, and the units that each has. */
#pragma once

#include "emu/amdgpu/state/wave.h"
#include "emu/compiler/compiler.h"

/* Each unit of a function adds what has turned hot since, and replaces segments that miss. */
enum { MAX_UNITS = 12 };

/* A unit's key is this, and then the function's bytes. */
struct key_head {
    struct amdgpu_features features;
    uint32_t code_key, size;
    uint16_t keeps_registers, unit_number;
};

struct function {
    size_t number;
    uint64_t start; /* 0 once its code may have changed */
    struct key_head *key;
    size_t key_size;

    struct unit *units[MAX_UNITS]; /* only the last may be pending, or have failed */
    unsigned unit_count;
    uint64_t heat, least_heat; /* instructions interpreted since its last unit; and how many a draft waits for */

    const struct host_thread *sampler; /* that will make the next draft */

    /* Of the review in hand. */
    uint64_t new_heat, hot_instructions;
    struct function *next_reviewed;
    bool is_reviewed;
};

/* Set the first two, and leave the rest zero. */
struct functions {
    struct compiler *compiler;
    const struct prelude *prelude;
    struct function **items;
    size_t count, capacity;
    struct function unknown; /* has no key, and stands for all that cannot be compiled */
};

void functions_free(struct functions *all);
void functions_forget_code(struct functions *all);
/* The one that holds `pc`. When it is first met, it gets the units that the cache has. */
struct function *function_at(struct functions *all, const struct gang *gang, uint64_t pc);

struct unit_key next_unit_key(struct function *function);
/* False if it has none. */
bool last_unit_is(const struct function *function, enum unit_state state);
