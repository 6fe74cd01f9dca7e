/* What the public API needs from each guest. */
#pragma once

#include "emu/runtime/limits.h"
#include "emu/runtime/module.h"

#include <hexwave/aql.h>

/* One launch. The API has found the kernel, checked the arguments, and copied in the defined globals. */
struct run {
    const hexwave_launch *launch;
    const hexwave_kernel *kernel;        /* one of the module's, or NULL to run a program */
    struct limits limits;                /* every instruction is charged here by the end */
    uint64_t *opcode_counts;             /* zeroed, to be added to; NULL unless asked for */
    hexwave_result *result;              /* the API fills in `instructions`, `seconds` and `opcodes` */
    struct inspection *inspection;       /* NULL unless the launch has one */
    struct findings *findings;           /* NULL unless the launch is checked */
    struct compiler *compiler;           /* NULL if the launch must be interpreted */
    const hexwave_packet_launch *packet; /* NULL unless that describes the launch */
    double paused_seconds;

    _Atomic uint64_t compiled_instructions; /* those of `limits` that ran as compiled code */
};

struct elf_file;

struct guest_interface {
    /* The file is for this guest, and belongs to the caller, who puts the file's name before errors. */
    hexwave_module *(*load)(hexwave_device *device, const struct elf_file *file, const hexwave_module_options *options,
                            hexwave_error *error);
    /* Frees what `load` made. */
    void (*destroy)(hexwave_module *module);
    /* Binds those of the launch's globals that the module leaves undefined, refuses unknown ones, and runs. */
    bool (*run)(hexwave_module *module, struct run *run, hexwave_error *error);

    /* False if the bytes do not decode. `text` may be NULL, and `wave_size` 0 for the target's usual one. */
    bool (*decode)(const struct target *target, unsigned wave_size, const uint8_t *code, size_t size, uint64_t address,
                   struct decoded *decoded, struct text *text);
    /* Opcodes are numbered from 0 to below this. */
    uint32_t (*opcode_count)(const struct target *target);
    /* False if the target lacks the opcode. `vectorised` is what a vector host would have. */
    bool (*describe_opcode)(const struct target *target, uint32_t opcode, hexwave_opcode *description);
    /* Whether waves of that size have an opcode of the target. NULL for a guest without waves. */
    bool (*is_in_wave_size)(const struct target *target, unsigned wave_size, uint32_t opcode);
};

extern const struct guest_interface amdgpu_guest, hexagon_guest;
