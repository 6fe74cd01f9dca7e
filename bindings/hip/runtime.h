/* The state that HIP's calls share. HIP has one runtime for each process, so it is global here, behind one lock. */
#pragma once

#include "bindings/hip/abi.h"
#include "bindings/rocm/session.h"

#define TRY_HSA                                                                                                   \
    "`hexwave exec --runtime hsa` runs the program on AMD's runtime, which has graphs, cooperative launches and " \
    "asynchrony"

struct runtime {
    hexwave_device *device;
    const char *target;                                  /* NULL until it is named, or a module settles it */
    hexwave_gpu gpu;                                     /* of that target, or until then of the default */
    bool target_is_guessed;                              /* from generic code */
    void *allocations, *functions, *variables, *handles; /* search trees */
    struct code *fat_binaries;                           /* the last to be registered comes first */
    size_t device_bytes;                                 /* in allocations */
};

/* Takes the lock, and starts the runtime on first use. A function that takes the runtime needs the lock held, and one
 * that does not needs it free. */
struct runtime *runtime_enter(void);
/* Gives up the lock, and passes the call's result through `note`. */
hipError_t runtime_leave(hipError_t result);

/* Keeps a failure for hipGetLastError. */
hipError_t note(hipError_t result);
/* These note their failures. Checks are chained with `?:`, which gives the first that fails. */
hipError_t require(bool condition, hipError_t otherwise);
hipError_t check_value(bool condition);
hipError_t check_device(int device);
hipError_t answer(int *place, int value);
