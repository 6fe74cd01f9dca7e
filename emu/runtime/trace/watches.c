#include "emu/runtime/trace/watches.h"

#include "emu/support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A variable that the module defines is written in the module, and copied to its buffer afterwards. */
static const void *memory_behind(const hexwave_buffer *buffer, const hexwave_module *module,
                                 const hexwave_launch *launch)
{
    hexwave_symbol symbol;
    for (size_t i = 0; i < launch->global_count; i++)
        if (launch->globals[i].buffer == buffer && hexwave_module_symbol(module, launch->globals[i].name, &symbol))
            return symbol.data;
    return buffer->region.data;
}

bool watches_start(struct watches *watches, const hexwave_module *module, const hexwave_launch *launch,
                   hexwave_error *error)
{
    const hexwave_inspection *wanted = launch->inspection;
    watches->all = calloc(wanted->watch_count + 1, sizeof *watches->all);
    if (!watches->all)
        return fail_no_memory(error);
    for (; watches->count < wanted->watch_count; watches->count++) {
        hexwave_watch *watch = &wanted->watches[watches->count];
        const struct region *region = watch->buffer ? &watch->buffer->region : NULL;
        if (!region || watch->size == 0 || !region_holds(region, region->base + watch->offset, watch->size))
            return fail(error, HEXWAVE_BAD_INPUT, "watch %zu is empty or lies outside its buffer", watches->count + 1);
        *watch = (hexwave_watch){watch->buffer, watch->offset, watch->size};
        uintptr_t start = (uintptr_t)memory_behind(watch->buffer, module, launch) + watch->offset;
        watches->all[watches->count] = (struct watched){watch, start, start + watch->size};
    }
    return true;
}

void watches_note(struct watches *watches, const void *host, uint64_t size, struct writer writer)
{
    for (struct watched *watched = watches->all; watched < watches->all + watches->count; watched++) {
        if ((uintptr_t)host >= watched->end || (uintptr_t)host + size <= watched->start)
            continue;
        hexwave_watch *watch = watched->watch;
        watch->written = true;
        watch->pc = writer.pc;
        watch->wave = writer.who.wave;
        watch->lane = writer.lane;
        watched->is_by_routine = writer.is_routine;
        watched->has_workgroup = writer.who.workgroup;
        if (writer.who.workgroup)
            memcpy(watch->workgroup, writer.who.workgroup, sizeof watch->workgroup);
    }
}

static void describe(const struct watched *watched, const hexwave_module *module)
{
    hexwave_watch *watch = watched->watch;
    hexwave_error place = {0};
    if (watched->is_by_routine)
        error_add(&place, "\n  a built-in routine, which returns to");
    module_add_place(module, watch->pc, &place);
    if (watched->has_workgroup)
        error_add_wave(&place, watch->workgroup, watch->wave, watch->lane);
    snprintf(watch->place, sizeof watch->place, "%.*s", (int)sizeof watch->place - 1, place.message);
    watch->pc -= module->load_bias;
}

void watches_finish(struct watches *watches, const hexwave_module *module)
{
    for (size_t i = 0; i < watches->count; i++)
        if (watches->all[i].watch->written)
            describe(&watches->all[i], module);
    free(watches->all);
}
