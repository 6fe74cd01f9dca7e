/* What `hexwave bench` measures: its table, its JSON, and comparison with a baseline. */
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
    struct timing seconds;
    double reference_seconds;                              /* of an opcode */
    uint64_t threads, instructions, lane_operations, macs; /* of a kernel */
};

/* Start from {0}. */
struct measurements {
    struct measurement *all;
    size_t count, capacity;
};

bool measurements_add(struct measurements *list, struct measurement measurement, hexwave_error *error);
/* Both put the opcodes first, the worst at the top. */
void measurements_print_table(struct measurements *list);
void measurements_print_json(struct measurements *list);

struct json_t;
/* The results of an earlier --json, to be released with json_decref. */
struct json_t *baseline_open(const char *path, hexwave_error *error);
/* Fails with HEXWAVE_FINDING and the regressions: medians more than `percent` slower, whose samples do not overlap. */
bool baseline_compare(struct json_t *baseline, const struct measurements *list, double percent, hexwave_error *error);
