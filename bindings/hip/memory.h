/* Device memory lies at addresses that the host cannot touch, as on a discrete GPU. Host and managed memory is at one
 * address for both. */
#pragma once

#include "bindings/hip/runtime.h"

struct allocation {
    void *address;
    size_t size;
    int type;           /* a hipMemoryType */
    unsigned flags;     /* those of the call that made it */
    bool is_registered; /* the program's own memory, which `address` gives beforehand */
    bool is_variable;   /* a __managed__ one, which the program cannot free */
    hipMemPool_t pool;
    unsigned number;
    hexwave_buffer *buffer;
};

/* `wanted` gives all but the last two members. */
hipError_t allocate(struct runtime *runtime, struct allocation wanted, void **address);
/* The allocation that holds the address, or NULL. */
const struct allocation *allocation_at(const struct runtime *runtime, const void *address);
void free_device_memory(struct runtime *runtime);

EXPORT hipError_t hipFree(void *address);
EXPORT hipError_t hipMemcpy(void *to, const void *from, size_t size, unsigned kind);
