/* One host running cases. Between cases, every location that they do not list has its initial value. */
#pragma once

#include "emu/tools/fuzz/guest.h"

struct fuzz_machine {
    const struct fuzz_layout *layout;
    enum host host;
    void *inner;
    uint32_t **places;
    hexwave_status status; /* of the last run */
    hexwave_error error;   /* of the last run that did not end well */
};

bool fuzz_machine_init(struct fuzz_machine *machine, const struct fuzz_layout *layout, enum host host,
                       hexwave_error *error);
/* Accepts {0}. */
void fuzz_machine_free(struct fuzz_machine *machine);
/* `name` is as for a device. */
bool fuzz_host_named(const char *name, enum host *host, hexwave_error *error);

void fuzz_machine_write(struct fuzz_machine *machine, uint32_t location, const void *bytes);
void fuzz_machine_read(const struct fuzz_machine *machine, uint32_t location, void *bytes);
void fuzz_machine_load(struct fuzz_machine *machine, const struct fuzz_case *test);
/* Loads the listed locations and runs, leaving the results in the machine. */
hexwave_status fuzz_machine_run(struct fuzz_machine *machine, const struct fuzz_case *test);
bool fuzz_machines_agree_on_listed(const struct fuzz_machine *a, const struct fuzz_machine *b,
                                   const struct fuzz_case *test);
bool fuzz_machines_agree(const struct fuzz_machine *a, const struct fuzz_machine *b);
uint64_t fuzz_machine_hash(const struct fuzz_machine *machine, const struct fuzz_case *test);
void fuzz_machine_reset_listed(struct fuzz_machine *machine, const struct fuzz_case *test);
void fuzz_machine_reset(struct fuzz_machine *machine);

/* The slow and thorough way, after a run: the answer lists every location that changed too, and the machine is left
 * reset.
 */
void fuzz_machine_collect(struct fuzz_machine *machine, const struct fuzz_case *test, struct fuzz_case *answer);
/* Runs and collects. */
void fuzz_machine_answer(struct fuzz_machine *machine, const struct fuzz_case *test, struct fuzz_case *answer);
