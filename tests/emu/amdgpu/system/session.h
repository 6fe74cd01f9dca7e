/* A device with one module, compiled from a test's own source. */
#pragma once

#include <hexwave/hexwave.h>

enum { RESULT_WORDS = 1024 };

struct session {
    hexwave_device *device;
    hexwave_module *module;
    hexwave_buffer *results; /* RESULT_WORDS of them, at `words` */
    uint32_t *words;
    char printed[2][4096]; /* standard output and error */
    hexwave_error error;
};

/* Each test is a process of its own. */
extern struct session session;

/* For a suite's `init` and `fini`. */
void session_start(void);
void session_end(void);

/* Builds `source`, whose language the file's name gives, into the file "built" with clang and any flags. */
void build_source(const char *target, const char *file, const char *source, const char *const *flags);
/* Replaces the module with that file. */
bool load_built(void);

#define BUILD(target, file, source, ...)                                              \
    do {                                                                              \
        build_source(target, file, source, (const char *const[]){__VA_ARGS__, NULL}); \
        cr_assert(load_built(), "%s", session.error.message);                         \
    } while (0)

hexwave_status launch_with(hexwave_launch launch, const hexwave_argument *arguments, size_t count);

#define ARGUMENTS(...) \
    (hexwave_argument[]){__VA_ARGS__}, sizeof((hexwave_argument[]){__VA_ARGS__}) / sizeof(hexwave_argument)
#define RESULTS {.kind = HEXWAVE_ARGUMENT_BUFFER, .buffer = session.results}
#define VALUE(type, number) {.value = &(type){number}, .size = sizeof(type)}

void expect_words(const uint32_t *wanted, size_t count);
#define EXPECT_WORDS(...) expect_words((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

void expect_success(hexwave_status status);
void expect_failure(hexwave_status status, hexwave_status wanted, const char *words);
