/* Runs snippets of Hexagon code on bare threads. */
#pragma once

#include "emu/hexagon/system/run.h"
#include "semantics/bits.h"
#include "tests/emu/hexagon/core/assemble.h"

enum { DATA = 0x80000, DATA_BYTES = 1024, SNIPPET_BYTES = 256 };

/* A snippet starts with r0 to r7 holding 0x11111111 to 0x88888888, r16 at DATA, whose byte N is N, and SP at its end.
 * It ends by running past its last packet. */
struct harness {
    struct space space;
    struct thread *t;
    uint8_t data[DATA_BYTES];
};

struct harness *harness_create(struct code code, unsigned code_access, enum host host);
void harness_destroy(struct harness *harness);
/* Sets the registers and the data as described above. */
void harness_reset(struct harness *harness, uint32_t pc);
/* Checks words such as "r0=5 p1=0xff usr=1 m8=0x0b0a0908 v2=7": mN is the word at DATA + N, and vN a vector's first. */
void harness_expect(const struct harness *harness, const char *wanted, const char *why);

/* Gives each host that can run here in turn, starting from HOST_scalar, and then HOST_COUNT. */
enum host next_host(enum host host);

struct snippet {
    const char *why;
    const char *code; /* with | between lines */
    const char *wanted;
    hexwave_status status;
};

/* On every host. After a fault, memory is checked on all of them, and registers on the reference. */
void check_snippets(const struct snippet *snippets, size_t count);
