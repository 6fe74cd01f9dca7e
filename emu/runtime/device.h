#pragma once

#include "emu/runtime/pool.h"
#include "emu/runtime/space.h"
#include "semantics/host/kind.h"

#include <stdatomic.h>

struct hexwave_device {
    enum host host;
    unsigned threads;
    bool private_memory;
    struct pool *pool;
    struct space space; /* the AMDGPU address space; each Hexagon module has its own */
    uint64_t next_address, address_gap;
    atomic_bool interrupted;
    hexwave_module *raw_module; /* what hexwave_run_raw keeps between launches; NULL before the first */
};

struct hexwave_buffer {
    hexwave_device *device;
    struct region region; /* as the device's space holds it */
    bool owns_data;
    char name[];
};

/* Picks an unused, repeatable range of AMDGPU addresses with a wide gap on each side. They lie where Linux maps
 * nothing unasked, and below 2^47, since kernels sign-extend 48-bit addresses. */
uint64_t device_reserve(hexwave_device *device, uint64_t size);
