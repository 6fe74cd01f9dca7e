/* Loads that leave their values in memory, for the sums of products to read there (see lending.c). */
#pragma once

#include "emu/amdgpu/interpreter/memory/access.h"

/* While `survey->is_lent`, a factor is at this offset from the survey's origins. Otherwise it is in its register. */
struct borrowed {
    struct survey *survey; /* NULL if nothing is borrowed */
    int32_t offset;
};

/* For a factor of a multiply-add. Whoever emits a read from there must count it off the survey's `unclaimed_reads`. */
struct borrowed HOST_NAME(find_loan)(struct predecoder *predecoder, const struct site *site, unsigned factor);
