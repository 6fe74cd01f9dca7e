/* Launching AMDGPU kernels from HSA's dispatch packets, for a runtime that prepares launches itself.
 *
 * Such a runtime fills in the hidden arguments, serves hostcalls and launches the constructors. hexwave does only what
 * the command processor and the compute units do. Every access is checked as in any other launch. */
#ifndef HEXWAVE_AQL_H
#define HEXWAVE_AQL_H

#include <hexwave/hexwave.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The high words of the flat addresses that reach LDS and scratch. Kernels read them from their queue, or from hidden
 * arguments. */
enum { HEXWAVE_SHARED_APERTURE_HIGH = 1 << 16, HEXWAVE_PRIVATE_APERTURE_HIGH = 1 << 29 };

/* HSA's kernel dispatch packet. The grid counts work-items, and `scratch_bytes` is for each of them. */
typedef struct hexwave_dispatch_packet {
    uint16_t header, dimensions, block[3], reserved0;
    uint32_t grid_items[3], scratch_bytes, lds_bytes;
    uint64_t kernel_object, kernarg_address, reserved1, completion_signal;
} hexwave_dispatch_packet;

/* A variable, or a kernel's descriptor. The pointers last as long as the module. */
typedef struct hexwave_export {
    const char *name;
    uint64_t address, size;
    bool read_only;
    const hexwave_kernel *kernel; /* NULL for a variable; the rest is from the descriptor */
    uint32_t kernarg_bytes, lds_bytes, scratch_bytes;
    bool has_dynamic_stack;
    bool makes_hostcalls; /* by its metadata */
} hexwave_export;

/* Visits what one AMDGPU code object defines, constructors and destructors included, and runs nothing. */
bool hexwave_module_exports(const hexwave_module *module, void (*visit)(void *context, const hexwave_export *symbol),
                            void *context, hexwave_error *error);

typedef struct hexwave_packet_launch {
    const hexwave_kernel *kernel; /* of the export whose address is the packet's kernel object */
    uint64_t packet_address;      /* in a buffer, as are the arguments that it points to */
    uint64_t queue_address, dispatch_id;
    /* For a kernel that makes hostcalls, whose buffer has a packet for each wave. Default: more than a device holds. */
    uint32_t max_resident_waves;
    bool is_cooperative; /* for `check`: a workgroup that has waited for others then sees what they wrote */

    /* Each of the rest may be NULL. This one and the next are called on any of the launch's threads. */
    void (*interrupt)(void *context); /* a wave has sent MSG_INTERRUPT, as it does after it sets a signal */
    /* Asked about as often as the limits are tested, and while the waves wait. After a true, the waves stand still and
     * `pause` is called on the launching thread. Until that returns, any one thread may use the device: to create and
     * destroy buffers and other modules, and to launch from packets. That time does not count as the launch's. */
    bool (*wants_pause)(void *context);
    void (*pause)(void *context);
    void *context;
} hexwave_packet_launch;

/* As hexwave_run. The packet's header and completion signal are left to the caller. Of `settings`, only the limits,
 * `count_opcodes`, `check` and `poll` count. */
bool hexwave_run_packet(hexwave_module *module, const hexwave_packet_launch *packet, const hexwave_launch *settings,
                        hexwave_result *result, hexwave_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
