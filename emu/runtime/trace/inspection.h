/* A launch that is traced, profiled or watched: what the guests report to. */
#pragma once

#include "emu/runtime/guest.h"
#include "emu/runtime/trace/block_counters.h"
#include "emu/runtime/trace/tracer.h"
#include "emu/runtime/trace/watches.h"

struct inspection {
    struct tracer *tracer;           /* NULL without a trace */
    struct block_counters *counters; /* one for each of the device's threads; NULL without a profile */
    struct watches watches;
};

static inline bool inspection_needs_one_thread(const struct inspection *inspection)
{
    return inspection->tracer || inspection->watches.count > 0;
}

/* Runs the guest with `run->inspection` set, and then writes the profile. */
bool run_inspected(hexwave_module *module, struct run *run,
                   bool (*start)(hexwave_module *, struct run *, hexwave_error *), hexwave_error *error);
