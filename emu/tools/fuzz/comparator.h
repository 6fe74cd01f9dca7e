/* The reference, and whatever it is compared with: some vector hosts, or one peer. */
#pragma once

#include "emu/tools/fuzz/machine.h"

#include <hexwave/fuzz.h>

struct fuzz_comparator {
    const hexwave_fuzz_options *options;
    struct fuzz_layout layout;
    struct fuzz_machine machines[HOST_COUNT]; /* the reference first */
    unsigned machine_count;
    struct fuzz_peer *peer;
    struct compiler *compilers[HOST_COUNT]; /* for each machine that compiles; they outlast a restart */
    struct fuzz_tally tally;

    /* What fuzz_comparator_run last saw: the reference's answer, and the first that differs from it. */
    struct fuzz_case wanted, given;
    const char *other_name;
    const char *known_reason; /* for the last VERDICT_KNOWN */
    struct fuzz_case spare;
};

enum fuzz_verdict { VERDICT_SAME, VERDICT_DIFFERENT, VERDICT_KNOWN, VERDICT_UNIMPLEMENTED, VERDICT_FAILED };

/* Refuses options that name more than one other side, or that the side has no use for. */
bool fuzz_check_sides(const hexwave_fuzz_options *options, hexwave_error *error);
enum fuzz_purpose fuzz_purpose_of(const hexwave_fuzz_options *options);
/* Whether `against` names the peer of a guest other than this one. */
bool fuzz_is_other_guests_peer(const hexwave_fuzz_options *options, enum guest guest);

/* Start from {0}, and free it even if this fails. */
bool fuzz_comparator_init(struct fuzz_comparator *comparator, struct fuzz_shape shape,
                          const hexwave_fuzz_options *options, hexwave_error *error);
void fuzz_comparator_free(struct fuzz_comparator *comparator);
/* Makes the machines and the peer anew, so that they remember no case. */
bool fuzz_comparator_restart(struct fuzz_comparator *comparator, hexwave_error *error);
/* Fails if some code could not be compiled. Otherwise moves the tally to the summary. */
bool fuzz_comparator_account(struct fuzz_comparator *comparator, hexwave_fuzz_summary *summary, hexwave_error *error);
/* Names the others, as in "avx2, avx512". */
void fuzz_comparator_describe(const struct fuzz_comparator *comparator, char *text, size_t capacity);

/* Runs up to FUZZ_BATCH_CASES cases in turn, each from reset locations, and compares all state after the last.
 * VERDICT_FAILED means that the peer broke down. */
enum fuzz_verdict fuzz_comparator_run(struct fuzz_comparator *comparator, const struct fuzz_case *cases, size_t count,
                                      hexwave_error *error);
/* The same for a case that the hosts have just run. */
enum fuzz_verdict fuzz_comparator_collect(struct fuzz_comparator *comparator, const struct fuzz_case *test);
/* The verdict on an answer that the peer gave, where the reference gave `wanted`. */
enum fuzz_verdict fuzz_comparator_verdict(struct fuzz_comparator *comparator, const struct fuzz_case *test,
                                          const struct fuzz_case *wanted, const struct fuzz_case *given);
/* Why the peer is no judge of the last case, or NULL. */
const char *fuzz_comparator_limitation(const struct fuzz_comparator *comparator);
/* Whether this comparator compares the location, and the two answers differ in this dword of it. */
bool fuzz_comparator_sees_difference(const struct fuzz_comparator *comparator, uint32_t location, uint32_t index);
