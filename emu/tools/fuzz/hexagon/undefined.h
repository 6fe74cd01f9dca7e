/* Undefined bits: those that a known fault of another implementation strikes, and all that is computed from them. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/tools/fuzz/hexagon/locations.h"

/* One instruction, about to run. */
struct dynamic_instruction {
    const struct thread *t;
    const struct hex_packet *packet;
    const struct hex_instruction *instruction;
    const struct hex_opcode_info *info;
    enum hex_opcode opcode;
};

struct dynamic_instruction dynamic_instruction_at(const struct thread *t, const struct hex_packet *packet, int index);

/* Some bytes of the location `memory`. */
struct byte_range {
    uint32_t start, end;
};

/* All of them where the addressing mode does not say plainly. */
struct byte_range bytes_accessed(const struct dynamic_instruction *now);

struct undefined {
    uint32_t registers[LOCATION_MEMORY]; /* the undefined bits of each dword of a location */
    bool bytes[CASE_MEMORY_BYTES];
    bool ending;     /* the case may stop instead */
    bool everything; /* a branch or an address is undefined */
};

void undefine_registers(struct undefined *undefined, struct hex_span span, uint32_t bits);
void undefine_bytes(struct undefined *undefined, struct byte_range range);
/* All that the instruction writes, and the store that takes it as a new value. */
void undefine_results(struct undefined *undefined, const struct dynamic_instruction *now);

/* Adds the results of those instructions of the packet that read anything undefined. Only new values show
 * what has been added since `before`. */
void undefined_propagate(struct undefined *undefined, const struct undefined *before, const struct thread *t,
                         const struct hex_packet *packet);

/* Whether the answers differ in nothing else. */
bool undefined_covers(const struct undefined *undefined, const struct fuzz_case *wanted, const struct fuzz_case *given);
