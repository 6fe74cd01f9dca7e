/* The state that a known fault of another implementation can reach: where it strikes, and what is computed from that.
 */
#pragma once

#include "emu/hexagon/system/run.h"
#include "emu/tools/fuzz/hexagon/cells.h"

/* One instruction, about to run. */
struct moment {
    const struct thread *t;
    const struct hex_packet *packet;
    const struct hex_instruction *instruction;
    const struct hex_opcode_info *info;
    enum hex_opcode opcode;
};

struct moment moment_of(const struct thread *t, const struct hex_packet *packet, int index);

/* Some bytes of the location `memory`. */
struct byte_range {
    uint32_t start, end;
};

/* All of them where the addressing mode does not say plainly. */
struct byte_range bytes_accessed(const struct moment *now);

struct doubt {
    uint32_t registers[LOCATION_MEMORY]; /* the doubtful bits of each dword of a location */
    bool bytes[CASE_MEMORY_BYTES];
    bool ending;     /* the case may stop instead */
    bool everything; /* a branch or an address is in doubt */
};

void doubt_registers(struct doubt *doubt, struct hex_span span, uint32_t bits);
void doubt_bytes(struct doubt *doubt, struct byte_range range);
/* All that the instruction writes, and the store that takes it as a new value. */
void doubt_results(struct doubt *doubt, const struct moment *now);

/* Adds the results of those instructions of the packet that read anything doubtful. Only new values show
 * what has been added since `before`. */
void doubt_spread(struct doubt *doubt, const struct doubt *before, const struct thread *t,
                  const struct hex_packet *packet);

/* Whether the answers differ in nothing else. */
bool doubt_covers(const struct doubt *doubt, const struct fuzz_case *wanted, const struct fuzz_case *given);
