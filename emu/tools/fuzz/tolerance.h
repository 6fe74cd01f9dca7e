/* How far another implementation's float may lie from the reference's. */
#pragma once

#include "semantics/float_format.h"

struct tolerance {
    uint64_t ulps;   /* units in the last place */
    double absolute; /* beyond those; only with this may the signs differ */
};

/* A NaN is near any other NaN, and nothing else. */
bool fuzz_is_near(struct float_format format, uint64_t wanted, uint64_t given, struct tolerance tolerance);

/* The largest finite number's for an infinity or NaN. */
double fuzz_magnitude(struct float_format format, uint64_t bits);
