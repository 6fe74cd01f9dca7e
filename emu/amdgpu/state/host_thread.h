/* What all the gangs on one host thread share. */
#pragma once

#include "emu/amdgpu/state/wave.h"

struct place;

/* Where a checker or a tracer attaches to the reference. All are NULL in a plain run. */
struct reference_hooks {
    /* A step calls these two, the second in place of wave_execute. The interpreter calls neither. */
    void (*before_step)(struct wave *wave, const struct amdgpu_instruction *instruction);
    reference_handler *execute;
    /* Gives the place to use instead. `from` is what a plain write stores. An atomic both reads and writes. */
    struct place (*before_access)(struct wave *wave, struct place place, uint64_t size, unsigned access,
                                  const void *from);
    void (*on_write)(const struct wave *wave, struct place place, const void *bytes, uint64_t size);
};

struct host_thread {
    /* Each belongs to a layer above, and is NULL where that is not at work. */
    struct decode_cache *decoded;
    struct code_cache *code;
    struct inspector *inspector;
    struct reference_hooks hooks;

    uint32_t vgprs_touched;  /* no code fetched so far names a higher VGPR, so the rest are zero or stale */
    uint64_t instructions;   /* run since the launch's limits were last charged */
    uint64_t compiled;       /* of those, in compiled code */
    uint64_t polls;          /* those with EFFECT_POLLS, in this round */
    uint64_t *opcode_counts; /* NULL unless they are wanted */
    /* While the first is set, the reference sets the second if it changes global memory or LDS. */
    bool notes_changes, has_changed_memory;
    uint64_t address_sum;                      /* of the accesses in one round of a probe for waiting */
    bool has_reached_host;                     /* such a probe sets it for a buffer at its host address */
    const struct reference_hooks *outer_hooks; /* those that it has set aside */
    hexwave_error error;
};

/* The VGPRs that may hold anything but zero, once none is stale. */
static inline uint32_t gang_vgprs_in_use(const struct gang *gang)
{
    const uint32_t touched = gang->thread->vgprs_touched, allocated = gang->dispatch->vgpr_count;
    return touched < allocated ? touched : allocated;
}
