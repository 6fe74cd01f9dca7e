/* The state that HIP's calls share. HIP has one runtime for each process, so it is global here, behind one lock. */
#pragma once

#include "bindings/hip/abi.h"

#include <hexwave/hexwave.h>

struct runtime {
    hexwave_device *device;
    hexwave_launch launch;                               /* the settings that every launch starts from */
    const char *target;                                  /* NULL until it is named, or a module settles it */
    hexwave_gpu gpu;                                     /* of that target, or until then of the default */
    bool target_is_guessed;                              /* from generic code */
    struct exec_shm *shm;                                /* NULL outside `hexwave exec` */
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

/* For what AMD's runtime would not do either. Prints the cause, which HIP's codes cannot carry, and returns `result`.
 */
hipError_t explain(hipError_t result, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For work that a device would have done. Like `explain`, and the status of `hexwave exec` cannot then be 0. Outside
 * the command nobody could see to that, so the process ends. */
hipError_t refuse(const struct runtime *runtime, hipError_t result, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For a fault on the device, after which the real runtime ends the process too. */
_Noreturn void exit_with(const struct runtime *runtime, const hexwave_error *error);
