/* Running the jobs of one target and setting. A job is the unit of seeding and sharding: some cases of one opcode,
 * which depend on nothing outside it. */
#pragma once

#include "emu/tools/fuzz/triage.h"

struct fuzz_job {
    uint32_t opcode, case_count;
    uint64_t seed;
};

/* Compiling takes far longer than running, so each code then gets many states, and a job is a small part of a batch. */
enum { COMPILED_STATES = 16, COMPILED_BLOCK_STATES = 8, COMPILED_JOB_CASES = 64 };

struct fuzz_session;

/* Adds to `summary`, and to `seen`, which is indexed by opcode. */
struct fuzz_session *fuzz_session_create(struct fuzz_shape shape, const hexwave_fuzz_options *options,
                                         hexwave_fuzz_summary *summary, uint8_t *seen, hexwave_error *error);
void fuzz_session_destroy(struct fuzz_session *session);

bool fuzz_session_run(struct fuzz_session *session, struct fuzz_job job, hexwave_error *error);
/* Cases for a peer, a file or a compiler wait until there is a batch of them; this deals with the rest. */
bool fuzz_session_flush(struct fuzz_session *session, hexwave_error *error);

bool fuzz_is_excluded(const hexwave_fuzz_options *options, const char *opcode);
/* Whether the run has found as many differences as it was asked for. */
bool fuzz_has_enough(const hexwave_fuzz_options *options, const hexwave_fuzz_summary *summary);
