/* Runs a few lines of assembly on one wave, on every host, and compares registers with known answers. A target's
 * name may end in -w64, for wave64. */
#pragma once

#include "emu/amdgpu/state/wave.h"

#include <criterion/criterion.h>

/* The wave starts with a full EXEC, each lane's number in v0, and zero elsewhere. It has every VGPR of its target. */
struct answer {
    enum { NO_ANSWER, IN_ROW, IN_LANE } place;
    unsigned number, lane;
    uint32_t value;
};

#define S(number, value) {IN_ROW, number, 0, value}
#define SCC(value) S(ROW_SCC, value)
#define VCC(value) S(SGPR_VCC_LO, value)
#define EXEC(value) S(SGPR_EXEC_LO, value)
#define V(number, lane, value) {IN_LANE, number, lane, value}

enum { MAX_ANSWERS = 8 };

struct snippet {
    const char *why;
    const char *code; /* a | also ends a line */
    struct answer answers[MAX_ANSWERS];
};

void check_snippets(const char *target, const struct snippet *snippets, size_t count);

#define CHECK_SNIPPETS(target, ...)                             \
    do {                                                        \
        static const struct snippet snippets[] = {__VA_ARGS__}; \
        check_snippets(target, snippets, ARRAY_LEN(snippets));  \
    } while (0)

/* Runs the code on `waves` waves of one workgroup, with some LDS, where it must fail with that status and message. */
void check_failure(const char *target, const char *text, unsigned waves, hexwave_status status, const char *message);
/* The same where it must succeed, with s0 of each wave as given. */
void check_waves(const char *target, const char *text, unsigned waves, const uint32_t *s0);

/* Runs each snippet on a gang with varied registers and EXEC, and holds every vector host to the reference. */
void check_hosts_agree(const char *target, const struct snippet *snippets, size_t count);

/* Runs one block in which no register outlives s_endpgm, and holds the opcodes of its rewritten IR, less the exit, to a
 * list that ends with IR_NOTHING. */
void check_rewritten(const char *target, const char *text, const uint16_t *opcodes);

static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}
