/* A compiler with a cache and a temporary folder of the test's own, and a unit to give it. */
#pragma once

#include "emu/compiler/control.h"
#include "emu/runtime/guest.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <unistd.h>

/* A fixture. The cache is cache/hexwave, and temporary files go in tmp. */
void enter_sandbox(void);
/* Makes a shell script the compiler. It can name the scratch folder as $SCRATCH, and the real compiler as $REAL. Each
 * run adds a line to the file `runs`. */
void use_script(const char *body);
size_t script_runs(void);

/* qemu-user 7.2 aborts when the fork of a process with threads starts one. */
#ifdef EMULATOR
#define FORKS_HAVE_THREADS false
#else
#define FORKS_HAVE_THREADS true
#endif

struct compiler *new_compiler(enum compile_mode mode);

/* Unit `number` exports a function that gives 1000 * number + 42, by way of an import and the C library. */
struct unit *submit(struct compiler *compiler, int number);
struct unit *find(struct compiler *compiler, int number);
/* Waits. True if it is ready, once its function has given the right value. */
bool works(struct unit *unit, int number);
/* With a compiler of its own, as another run would have. */
bool compiles(int number);
bool is_cached(int number);
const char *problem_of(struct compiler *compiler);

size_t count_files(const char *pattern);
/* The one file that matches. */
const char *only_file(const char *pattern);
/* Fails the test unless the condition comes true in good time. */
#define EVENTUALLY(condition)                           \
    for (int tries = 0; !(condition); tries++) {        \
        cr_assert_lt(tries, 6000, "never " #condition); \
        usleep(10000);                                  \
    }
