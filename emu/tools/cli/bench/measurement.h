/* What `hexwave bench` measures, and its table. */
#pragma once

#include <hexwave/hexwave.h>

enum { MAX_SAMPLES = 1000 };

struct timing {
    double median, fastest, slowest;
};

/* Sorts the samples. */
struct timing timing_of(double *samples, size_t count);

/* The texts belong to the caller. */
struct measurement {
    bool is_opcode;
    const char *name, *target, *host;
    bool is_wave64;
    struct timing seconds;
    double reference_seconds;                              /* of an opcode */
    uint64_t threads, instructions, lane_operations, macs; /* of a kernel */
    uint64_t compiled_instructions;                        /* in its last sample */
};

/* Of an opcode, over the reference. */
double speedup(const struct measurement *opcode);

/* Start from {0}. */
struct measurements {
    struct measurement *all;
    size_t count, capacity;
};

bool measurements_add(struct measurements *list, struct measurement measurement, hexwave_error *error);
/* The opcodes first, the worst at the top. */
void measurements_sort(struct measurements *list);
/* They must be sorted. */
void measurements_print_table(const struct measurements *list);
