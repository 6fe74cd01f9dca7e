/* The memory that `hexwave exec` shares with the stand-in runtime in every process of the program. It is mapped, so it
 * outlasts a process's descriptors, is kept by a fork, and needs no exit handler. */
#pragma once

#include <hexwave/hexwave.h>

#include <pthread.h>

/* The name of the command's memfd, and the variable that holds a path to it. Each process that uses the ledger holds a
 * shared flock on it. */
#define LEDGER_NAME "hexwave-ledger"
#define LEDGER_VARIABLE "HEXWAVE_LEDGER"

#define RUNTIME_SONAME "libamdhip64.so.7"

enum { LEDGER_NAME_SIZE = 72, LEDGER_OPCODE_SLOTS = 8192 };

struct exec_settings {
    char target[LEDGER_NAME_SIZE], host[LEDGER_NAME_SIZE]; /* empty for the default */
    unsigned threads;
    uint64_t max_instructions;
    double timeout_seconds;
    bool count_opcodes, check;
};

/* Both mutexes are robust. */
struct ledger {
    struct exec_settings settings;
    pthread_mutex_t command_lives; /* the command holds it until it ends */
    pthread_mutex_t lock;          /* for all that follows */

    uint64_t omissions; /* calls and launches that hexwave did not carry out */
    hexwave_error first_omission;
    uint64_t launches_with_findings;

    char target[LEDGER_NAME_SIZE];
    uint64_t instructions;
    double seconds;
    struct ledger_opcode {
        char name[LEDGER_NAME_SIZE];
        uint64_t count;
    } opcodes[LEDGER_OPCODE_SLOTS]; /* a hash table */
};
