/* The memory that `hexwave exec` shares with the stand-in runtime in every process of the program. It is mapped, so it
 * outlasts a process's descriptors, is kept by a fork, and needs no exit handler. */
#pragma once

#include <hexwave/hexwave.h>

#include <pthread.h>

/* The name of the command's memfd, and the variable that holds a path to it. Each process that uses it holds a
 * shared flock on it. */
#define SHM_NAME "hexwave-exec"
#define SHM_VARIABLE "HEXWAVE_EXEC_SHM"

#define HIP_SONAME "libamdhip64.so.7"
#define HSA_SONAME "libhsa-runtime64.so.1"

/* Which library is stood in for. */
enum runtime_kind { RUNTIME_HIP, RUNTIME_HSA };

enum { SHM_TEXT_SIZE = 72, SHM_OPCODE_SLOTS = 8192 };

struct exec_settings {
    char target[SHM_TEXT_SIZE], host[SHM_TEXT_SIZE], compile[SHM_TEXT_SIZE]; /* empty for the default */
    enum runtime_kind runtime;
    unsigned threads;
    uint64_t max_instructions;
    double timeout_seconds;
    bool count_opcodes, check;
};

/* Both mutexes are robust. */
struct exec_shm {
    struct exec_settings settings;
    pthread_mutex_t command_lives; /* the command holds it until it ends */
    pthread_mutex_t lock;          /* for all that follows */

    uint64_t skipped; /* calls and launches that hexwave did not carry out */
    hexwave_error first_skipped;
    uint64_t launches_with_findings;
    char offered_gpu[SHM_TEXT_SIZE]; /* what an HSA client has been told that the GPU is */
    bool has_used_gpu;               /* and whether any has then gone on to its memory */

    char target[SHM_TEXT_SIZE];
    uint64_t instructions, compiled_instructions;
    double seconds, compile_seconds;
    char compile_problem[256]; /* the first */
    struct shm_opcode {
        char name[SHM_TEXT_SIZE];
        uint64_t count;
    } opcodes[SHM_OPCODE_SLOTS]; /* a hash table */
};
