/* What the fuzzer needs from each guest: machines to run cases on, and a generator to make them. */
#pragma once

#include "emu/tools/fuzz/case.h"
#include "emu/tools/fuzz/draw.h"
#include "semantics/host/kind.h"

/* Who sees the cases. Beyond FOR_HOSTS, they must be legal on hardware and have one right answer. */
enum fuzz_purpose { FOR_HOSTS, FOR_COMMAND, FOR_PEER, FOR_EMITTING };

enum { FUZZ_FULL_WEIGHT = 64, FUZZ_MAX_SETTINGS = 6, FUZZ_BATCH_CASES = 512 };

struct compiler;
struct fuzz_machine;

struct fuzz_tally {
    uint64_t instructions, compiled_instructions;
};

/* Another implementation. */
struct fuzz_peer {
    /* Runs up to FUZZ_BATCH_CASES cases. Each answer arrives as a copy of its case, to be given the status and the
     * locations that changed. Fails only if the peer itself does. */
    bool (*run)(struct fuzz_peer *peer, const struct fuzz_case *cases, struct fuzz_case *answers, size_t count,
                hexwave_error *error);
    /* The known fault that accounts for all that differs between two answers, or NULL. */
    const char *(*known_fault)(const struct fuzz_case *test, const struct fuzz_case *wanted,
                               const struct fuzz_case *given);
    /* Why the peer is no judge of a case that the reference answers so, or NULL. No generated case is such. Both these
     * members may be NULL, and their texts are static. */
    const char *(*limitation)(const struct fuzz_case *wanted);
    void (*close)(struct fuzz_peer *peer);
};

/* What a generator keeps must not reach from one draw_code to the next: a case depends on the draw alone. */
struct fuzz_generator {
    void *(*create)(const struct fuzz_layout *layout, enum fuzz_purpose purpose, hexwave_error *error);
    void (*destroy)(void *generator);
    /* Gives a cleared case code that holds `test->opcode`. False if this try failed; it is then called again. */
    bool (*draw_code)(void *generator, struct fuzz_draw *draw, struct fuzz_case *test);
    /* Called several times after each draw_code. Lists and fills every location that the code reads or writes; what it
     * listed the time before is still there. The other locations are compared less often. */
    void (*draw_state)(void *generator, struct fuzz_draw *draw, struct fuzz_case *test);
};

struct fuzz_setting {
    unsigned value, share, cost;
    unsigned workgroups; /* a setting that has some serves block cases alone */
};

/* A target that has much in common with others. By default it gets a quarter as many block cases and cases of an opcode
 * that an earlier target has, or `thinning` times fewer still. */
struct fuzz_further_target {
    const char *name;
    unsigned wave_size, thinning;
};

struct fuzz_guest {
    /* Between them they have every opcode. Each list ends with no name, and the second may be NULL. */
    const char *const *default_targets;
    const struct fuzz_further_target *further_targets;

    /* One number that shapes a machine, such as "waves" or "hvx_length". Peers and emitted programs get only the first
     * setting, which is also the protocol's default. The others each get `share` sixteenths of an opcode's cases.
     * In a long run, one that is `cost` times as slow gets so much of the time instead. */
    const char *setting_name;
    struct fuzz_setting settings[FUZZ_MAX_SETTINGS], wave64_settings[FUZZ_MAX_SETTINGS];
    bool (*allows_setting)(unsigned setting); /* a wave64 counts twice */

    /* Gives the number of locations, and fills in those of `locations` if that is not NULL. They arrive zeroed. */
    uint32_t (*describe_locations)(const struct fuzz_layout *layout, struct fuzz_location *locations);

    /* Sets places[N] to where the machine keeps location N, and for a split one places[location_count + N] to its
     * second half. The framework reads and writes the locations there between runs. */
    void *(*create_machine)(const struct fuzz_layout *layout, enum host host, uint32_t **places, hexwave_error *error);
    void (*destroy_machine)(void *machine);
    /* Has a new machine of a vector host run its cases with this compiler, and add to the tally. May be NULL. */
    void (*use_compiler)(void *machine, struct compiler *compiler, struct fuzz_tally *tally);
    /* Runs the code to its end, with a small limit on instructions. The same code often comes several times in a row.
     * It may come from a user, as may the locations. With any status but HEXWAVE_OK, `error` tells why. */
    hexwave_status (*run)(void *machine, const uint8_t *code, size_t size, hexwave_error *error);
    /* Copies a case or an answer, with its waves in the opposite order. NULL where the setting is no count of waves. */
    void (*reverse_waves)(struct fuzz_case *to, const struct fuzz_case *from);

    /* An executed opcode's share of the cases: FUZZ_FULL_WEIGHT, less if it is slow, or 0 if it does not suit. */
    unsigned (*weight)(const struct target *target, uint32_t opcode, enum fuzz_purpose purpose);
    struct fuzz_generator opcodes;
    /* The same for block cases, whose opcode is FUZZ_BLOCK. By default a target gets eight for each unit of weight. A
     * peer gets them only if they are asked for. */
    unsigned (*block_weight)(const struct target *target, enum fuzz_purpose purpose);
    struct fuzz_generator blocks;

    /* Removes whole instructions or packets, and keeps the branches around them on their targets. */
    void (*remove_code)(struct fuzz_case *test, size_t offset, size_t size);
    /* Makes the case simpler in its way number `attempt`, as by dropping part of a packet. False once there are no more
     * ways. May be NULL: the framework itself drops whole instructions or packets, locations, elements and lanes. */
    bool (*simplify)(struct fuzz_case *test, unsigned attempt);

    /* For a case of one approximate instruction, and two answers that ran well: copies from `wanted` to `given` each
     * element of the instruction's result that is within its bound. */
    void (*forgive_last_bits)(struct fuzz_machine *reference, const struct fuzz_case *test,
                              const struct fuzz_case *wanted, struct fuzz_case *given);

    /* The same for each result of one instruction that is a NaN in both answers. May be NULL. */
    void (*forgive_nan_payloads)(const struct fuzz_case *test, const struct fuzz_case *wanted, struct fuzz_case *given);

    /* The name that --against knows this guest's own peer by, and how to start it. Both may be NULL. */
    const char *peer_name;
    struct fuzz_peer *(*open_peer)(const struct fuzz_layout *layout, double timeout_seconds, hexwave_error *error);

    /* Writes a program that checks up to FUZZ_BATCH_CASES cases, all of which ran well, to files named `stem` and a
     * suffix. An answer lists its case's locations, and all that changed. */
    bool (*emit)(const char *stem, const struct fuzz_case *cases, const struct fuzz_case *answers, size_t count,
                 hexwave_error *error);
};

extern const struct fuzz_guest amdgpu_fuzz_guest, hexagon_fuzz_guest;
const struct fuzz_guest *fuzz_guest_of(enum guest guest);

/* For `emit`. Gives the file mode 0755 if `is_program`. */
bool fuzz_write_file(const char *stem, const char *suffix, const void *bytes, size_t size, bool is_program,
                     hexwave_error *error);
