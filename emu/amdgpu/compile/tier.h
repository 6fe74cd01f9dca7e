/* The compiled tier of one module: which of its functions are hot, and the units that they have. */
#pragma once

#include "emu/amdgpu/state/wave.h"
#include "emu/compiler/compiler.h"

struct amdgpu_tier;

/* NULL if there is no memory. The host is a vector one. */
struct amdgpu_tier *amdgpu_tier_create(struct compiler *compiler, enum host host);
/* Both need every thread's code cache to be emptied or destroyed before it next runs. */
void amdgpu_tier_destroy(struct amdgpu_tier *tier);
void amdgpu_tier_forget_code(struct amdgpu_tier *tier);

/* One thread's part. Start from {0}. */
struct tier_view {
    uint64_t unreviewed, interval; /* instructions */
    uint64_t epoch;                /* of the code cache */
    uint8_t *installed;            /* how many units, for each function */
    size_t capacity;
};

void amdgpu_tier_view_free(struct tier_view *view);

/* What is known of the launch. */
struct outlook {
    struct limits *limits;
    double coming_instructions;
    unsigned threads;
    bool only_finds; /* it compiles nothing */
};

/* Ask before each turn, and add to `unreviewed` after it. */
bool amdgpu_tier_is_due(const struct amdgpu_tier *tier, struct tier_view *view, const struct gang *gang);
/* Looks at what the gang's thread has interpreted: finds or compiles units, and installs those that are ready. False if
 * the launch is stopped while it waits; the thread has the error. */
bool amdgpu_tier_review(struct amdgpu_tier *tier, struct tier_view *view, const struct gang *gang,
                        const struct outlook *outlook);
