/* Device memory lies at addresses that the host cannot touch, as on a discrete GPU. The system's is at one address for
 * both. */
#pragma once

#include "bindings/hsa/runtime.h"

enum { COPY_ENGINES = 2 };

struct pool {
    const struct agent *owner;
    uint32_t segment, flags;
};

bool is_pool(const struct pool *pool);
size_t free_device_bytes(void);
