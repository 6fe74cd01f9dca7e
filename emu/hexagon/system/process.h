/* A running program: what Linux and the simulator's semihosting keep for it. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/hexagon/system/loader/module.h"

enum { MAX_FILES = 1024, STANDARD_FILES = 3, NO_FILE = -1 };
enum { SIGNAL_COUNT = 64, GUEST_SIG_IGN = 1, STATUS_OF_SIGNAL = 128 };

struct signal_action {
    uint32_t handler, flags, mask[2];
};

struct process {
    struct hexagon_module *module;
    struct thread *thread;
    struct run *run;
    hexwave_error *error;
    enum outcome outcome; /* of the call being served */

    int files[MAX_FILES]; /* the host's descriptors, of which the standard ones are only borrowed */
    int directory;        /* the working directory, kept apart from the host's */
    uint32_t heap_end;
    unsigned umask; /* applied as well as the host's */
    struct mapped_file *mapped_files;

    /* Signals are never delivered, but a program reads back what it has set. */
    struct signal_action signal_actions[SIGNAL_COUNT + 1];
    uint64_t blocked_signals; /* signal 1 is bit 0 */
    uint32_t signal_stack[3];

    int last_error; /* for semihosting */
    double start_time;
};

/* The module's thread has been reset, and the stack mapped. */
bool hexagon_run_program(struct hexagon_module *module, struct run *run, hexwave_error *error);

/* Puts the launch's command line and environment on the stack as Linux does, and sets SP. */
bool hexagon_build_stack(const struct hexagon_module *module, const hexwave_launch *launch, hexwave_error *error);

void hexagon_serve_linux(struct process *process);
void hexagon_serve_semihosting(struct process *process);

static inline bool process_ignores(const struct process *process, uint32_t signal)
{
    return process->signal_actions[signal].handler == GUEST_SIG_IGN;
}

/* From here on, a result below zero is a negated errno. */

int32_t process_exit(struct process *process, uint32_t status);
/* Ends the run once the error has been filled in. */
int32_t process_fail(struct process *process);
/* -1 and errno become a negated errno. */
int32_t process_result(long host_result);

/* NULL if the guest could not make the access itself. */
void *process_bytes(struct process *process, uint32_t address, uint32_t size, enum access access);
const char *process_string(struct process *process, uint32_t address);
int32_t process_get(struct process *process, uint32_t address, void *bytes, uint32_t size);
int32_t process_put(struct process *process, uint32_t address, const void *bytes, uint32_t size);

/* Waits until a host file is ready or, with NO_FILE, until `deadline`. False if a limit has ended the run. */
bool process_await(struct process *process, int host_file, short events, double deadline);
