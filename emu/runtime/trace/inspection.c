#include "emu/runtime/trace/inspection.h"

#include "emu/runtime/trace/annotate.h"
#include "emu/runtime/trace/callgrind.h"
#include "emu/support/error.h"

#include <stdlib.h>

static bool prepare(struct inspection *inspection, const hexwave_module *module, const hexwave_launch *launch,
                    hexwave_error *error)
{
    const hexwave_inspection *wanted = launch->inspection;
    if (wanted->trace.sink.write) {
        inspection->tracer = tracer_create(module, &wanted->trace, error);
        if (!inspection->tracer)
            return false;
    }
    if (wanted->profile.write || wanted->callgrind.write) {
        inspection->counters = calloc(module->device->threads, sizeof *inspection->counters);
        if (!inspection->counters)
            return fail_no_memory(error);
    }
    return watches_start(&inspection->watches, module, launch, error);
}

static bool write_profile(const struct block_counters *counters, const hexwave_module *module,
                          const hexwave_inspection *wanted)
{
    struct cost_table table = {0};
    bool has_memory = cost_table_fill(&table, module, counters, module->device->threads) &&
                      (!wanted->profile.write || write_annotated_profile(&table, wanted->profile));
    if (has_memory && wanted->callgrind.write)
        write_callgrind(&table, wanted->callgrind);
    free(table.all);
    return has_memory;
}

bool run_inspected(hexwave_module *module, struct run *run,
                   bool (*start)(hexwave_module *, struct run *, hexwave_error *), hexwave_error *error)
{
    struct inspection inspection = {0};
    run->inspection = &inspection;
    bool finished = prepare(&inspection, module, run->launch, error) && start(module, run, error);
    run->inspection = NULL;

    /* After a fault the counts would take in the rest of the block that it was in. */
    if (inspection.counters && (finished || error->status == HEXWAVE_STOPPED) &&
        !write_profile(inspection.counters, module, run->launch->inspection))
        finished = fail_no_memory(error);
    watches_finish(&inspection.watches, module);
    for (unsigned thread = 0; inspection.counters && thread < module->device->threads; thread++)
        block_counters_free(&inspection.counters[thread]);
    free(inspection.counters);
    free(inspection.tracer);
    return finished;
}
