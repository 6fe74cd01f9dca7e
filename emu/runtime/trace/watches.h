/* The last store to each of a few places. They are known by host address, which is the same for either guest. */
#pragma once

#include "emu/runtime/module.h"
#include "emu/runtime/trace/store.h"

#include <hexwave/inspect.h>

struct watched {
    hexwave_watch *watch;
    uintptr_t start, end;
    bool has_workgroup, is_by_routine;
};

/* Start from {0}. */
struct watches {
    struct watched *all;
    size_t count;
};

/* What made a store. For a built-in routine, `pc` is where it returns to. */
struct writer {
    struct wave_id who;
    uint64_t pc;
    int lane;
    bool is_routine;
};

/* Call watches_finish whether or not this succeeds. */
bool watches_start(struct watches *watches, const hexwave_module *module, const hexwave_launch *launch,
                   hexwave_error *error);
void watches_note(struct watches *watches, const void *host, uint64_t size, struct writer writer);
/* Puts the places into words. */
void watches_finish(struct watches *watches, const hexwave_module *module);
