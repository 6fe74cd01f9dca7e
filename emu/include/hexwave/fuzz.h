/* Comparing implementations of instructions on generated cases. docs/fuzzing.md describes cases and the protocol. */
#ifndef HEXWAVE_FUZZ_H
#define HEXWAVE_FUZZ_H

#include <hexwave/hexwave.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The texts last until the callback returns. */
typedef struct hexwave_fuzz_difference {
    const char *target, *opcode; /* the opcode is "block" for a block case */
    const char *report;          /* the code, its inputs and both outputs, in lines */
    const char *saved;           /* one line of JSON, for hexwave_fuzz_replay and hexwave_step */
} hexwave_fuzz_difference;

typedef struct hexwave_fuzz_summary {
    uint64_t cases, planned_cases;
    uint64_t stopped_cases; /* those that ended in a fault or trap, where only the status is compared */
    uint64_t opcodes, differences, known_differences;
    uint64_t digest; /* of all results: the same on every host, and the sum of its shards' */
    double seconds;
    char compared[256];                           /* with what the reference was compared, such as "avx2, avx512" */
    uint64_t block_cases;                         /* of `cases` */
    uint64_t unimplemented_cases;                 /* of `cases`: those that the peer said it does not implement */
    uint64_t instructions, compiled_instructions; /* on the vector hosts, with `compiles` */
} hexwave_fuzz_summary;

typedef struct hexwave_fuzz_options {
    const char *target; /* default: one of each family */
    const char *only;   /* a glob on the names of opcodes */
    uint64_t seed;
    uint64_t cases;              /* in all, spread over the opcodes; default: a fixed number for each */
    uint32_t shard, shard_count; /* runs the share numbered `shard`, from 0 */
    uint32_t max_differences;    /* stops after so many; default 20. An opcode gives at most one for each target */

    /* The reference is compared with every vector host that this CPU has, unless one of these is set. */
    const char *host;
    const char
        *against;     /* "qemu-hexagon", or a command that serves the protocol, split into words but run by no shell */
    const char *emit; /* compares nothing, and writes self-checking programs to this folder */
    double timeout_seconds; /* for each answer of `against`, and refused without it; default 60, and 5 for QEMU */

    /* Each of these may be NULL. */
    void (*on_difference)(void *context, const hexwave_fuzz_difference *difference);
    /* Once for each target and opcode that differs from `against` for a known reason. */
    void (*on_known)(void *context, const char *target, const char *opcode, const char *reason);
    /* For an opcode that got cases, none of which ran to its end. */
    void (*on_never_finished)(void *context, const char *target, const char *opcode);
    void (*on_progress)(void *context, const hexwave_fuzz_summary *so_far);
    void *context;

    bool blocks; /* runs block cases alone. By default they follow the opcodes', if the hosts are compared on all */
    const char *const *exclude; /* globs on the names of opcodes that no case may hold; ends in NULL */

    /* For a peer that models only part of AMDGPU. The first three narrow the cases, and the last needs `against`. */
    bool no_dpp, no_modifiers, no_odd_modes;
    bool no_nan_payloads; /* a result that is another NaN is a known difference */
    /* Once for each target and opcode of which the peer does not implement some case. May be NULL. */
    void (*on_unimplemented)(void *context, const char *target, const char *opcode);

    /* 32 or 64. Without `target`, it chooses the default targets that have such waves. With it, the default is 32 if
     * the target has wave32. */
    uint32_t wave_size;

    /* The vector hosts compile each case's code, even if it runs once. Cases are then drawn 16 at a time. The run fails
     * if some code does not compile, or if none runs compiled. */
    bool compiles;
    bool no_shrinking; /* reports a case as it was found */
} hexwave_fuzz_options;

/* A difference is no failure: it is counted in the summary. A run that gets no case fails. */
bool hexwave_fuzz(const hexwave_fuzz_options *options, hexwave_fuzz_summary *summary, hexwave_error *error);
/* Runs one saved case. Of the options, only `host`, `against`, `timeout_seconds`, `no_nan_payloads`, `compiles` and
 * the callbacks apply. */
bool hexwave_fuzz_replay(const char *saved, size_t size, const hexwave_fuzz_options *options,
                         hexwave_fuzz_summary *summary, hexwave_error *error);

enum { HEXWAVE_MAX_CASE_BYTES = 16 << 20 }; /* of a saved case, a request or an answer */

/* Serves the protocol: runs given bytes on a given state. */
typedef struct hexwave_stepper hexwave_stepper;

/* `host` is as for a device, but defaults to "scalar". `target` serves requests that name none, and may be NULL. */
hexwave_stepper *hexwave_stepper_create(const char *host, const char *target, hexwave_error *error);
void hexwave_stepper_destroy(hexwave_stepper *stepper);
/* For AMDGPU requests that give none: 32, 64, or 0 for the target's usual one, as at first. */
bool hexwave_stepper_set_wave_size(hexwave_stepper *stepper, unsigned wave_size, hexwave_error *error);
/* Writes one line in answer to a request. Guest faults are answers. A bad request is answered too, and then fails. */
bool hexwave_step(hexwave_stepper *stepper, const char *request, size_t size, hexwave_sink answer,
                  hexwave_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
