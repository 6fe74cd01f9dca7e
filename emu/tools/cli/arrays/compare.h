/* Comparing an output with the array that it should equal. */
#pragma once

#include "emu/tools/cli/arrays/ndarray.h"
#include "emu/tools/cli/options.h"

/* An element passes if it is within atol + rtol * |wanted|, or within `ulps` steps. With all three zero, its bits must
 * match. In either case any NaN stands for any other. */
struct tolerance {
    double rtol, atol;
    uint64_t ulps;
};

static inline bool is_tolerant(struct tolerance tolerance)
{
    return tolerance.rtol != 0 || tolerance.atol != 0 || tolerance.ulps != 0;
}

void tolerance_add_options(struct syntax *syntax, struct tolerance *tolerance);

struct compared {
    const char *name;
    const struct ndarray_layout *layout;
    const uint8_t *data;
};

/* Whether the two have types that can be compared within the tolerance. */
bool check_comparable(struct compared got, struct compared wanted, struct tolerance tolerance, hexwave_error *error);

enum { MISMATCHES_SHOWN = 8, MAX_ELEMENT_TEXT = 64 };

struct mismatch {
    size_t offset, size;                                  /* in the bytes that were got */
    char index[256];                                      /* "[3, 17]" */
    char got[MAX_ELEMENT_TEXT], wanted[MAX_ELEMENT_TEXT]; /* "1.5 (0x3fc00000)" */
};

struct mismatches {
    size_t count, element_count, shown_count;
    struct mismatch shown[MISMATCHES_SHOWN]; /* the first */
};

/* Fails only if the two cannot be compared element by element. */
bool find_mismatches(struct compared got, struct compared wanted, struct tolerance tolerance,
                     struct mismatches *mismatches, hexwave_error *error);

/* Fails with HEXWAVE_FINDING and the first mismatches. */
bool compare_arrays(struct compared got, struct compared wanted, struct tolerance tolerance, hexwave_error *error);
