#pragma once

#include "emu/runtime/addresses.h"
#include "emu/runtime/pool.h"
#include "semantics/host/kind.h"

#include <stdatomic.h>

struct hexwave_device {
    enum host host;
    unsigned threads;
    bool private_memory;
    struct pool *pool;
    struct compiler *compiler;
    struct space space; /* the AMDGPU address space; each Hexagon module has its own */
    struct addresses addresses;
    atomic_bool interrupted;
    hexwave_module *raw_module; /* what hexwave_run_raw keeps between launches; NULL before the first */
};

struct hexwave_buffer {
    hexwave_device *device;
    struct region region; /* as the device's space holds it */
    enum { DATA_BORROWED, DATA_ON_HEAP, DATA_IN_PAGES } storage;
    char name[];
};
