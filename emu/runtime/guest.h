/* What the public API needs from each guest. */
#pragma once

#include "emu/runtime/device.h"
#include "emu/runtime/limits.h"
#include "emu/runtime/symbols.h"
#include "emu/support/words.h"
#include "isa/target.h"

struct code_section {
    uint64_t address, size;
    const uint8_t *bytes;
    size_t elf_index; /* 0 for a segment of a file that has no sections */
};

/* The first member of each guest's own module structure. The guest's `load` fills in all but the last group. */
struct hexwave_module {
    const struct target *target;
    const struct space *space; /* where the module lies */
    uint64_t load_bias;        /* reports and listings take this from an address, to agree with llvm-objdump */
    struct symbols symbols;    /* sorted */
    const struct code_section *sections;
    size_t section_count;
    hexwave_kernel *kernels;
    size_t kernel_count;
    size_t constructor_count; /* kernels that follow those, and run once before any of them */
    size_t destructor_count;  /* kernels that follow the constructors */
    bool is_program;

    const struct guest_interface *guest;
    hexwave_device *device;
    char *name;
    struct words files;                /* that it was made from */
    hexwave_module *next;              /* a host binary's next code object, which this one owns */
    struct debug_info *debug_info;     /* NULL without DWARF */
    struct declarations *declarations; /* NULL until they are needed */
    bool lacks_declarations;           /* for want of memory */
    struct triton *triton;             /* NULL without Triton's JSON */
    enum { UNCONSTRUCTED, CONSTRUCTED, HALF_CONSTRUCTED } construction;
    uint64_t *opcode_counts; /* by opcode number */
    hexwave_opcode_count *counted_opcodes;
};

/* One launch. The core has found the kernel, checked the arguments, and copied in the defined globals. */
struct run {
    const hexwave_launch *launch;
    const hexwave_kernel *kernel;  /* one of the module's, or NULL to run a program */
    struct limits limits;          /* every instruction is charged here by the end */
    uint64_t *opcode_counts;       /* zeroed, to be added to; NULL unless asked for */
    hexwave_result *result;        /* the core fills in `instructions`, `seconds` and `opcodes` */
    struct inspection *inspection; /* NULL unless the launch has one */
    struct findings *findings;     /* NULL unless the launch is checked */
};

enum { MAX_OPCODES_DECODED = 8, MAX_DISASSEMBLY = 512 };

/* One AMDGPU instruction or Hexagon packet. */
struct decoded {
    size_t size;
    uint32_t opcodes[MAX_OPCODES_DECODED];
    unsigned opcode_count;
};

struct guest_interface {
    /* `bytes` is an ELF file for this guest; it belongs to the caller. The core puts the file's name before errors. */
    hexwave_module *(*load)(hexwave_device *device, const uint8_t *bytes, size_t size,
                            const hexwave_module_options *options, hexwave_error *error);
    /* Frees what `load` made. */
    void (*destroy)(hexwave_module *module);
    /* Binds those of the launch's globals that the module leaves undefined, refuses unknown ones, and runs. */
    bool (*run)(hexwave_module *module, struct run *run, hexwave_error *error);

    /* False if the bytes do not decode. `text` may be NULL. */
    bool (*decode)(const struct target *target, const uint8_t *code, size_t size, uint64_t address,
                   struct decoded *decoded, struct text *text);
    /* Opcodes are numbered from 0 to below this. */
    uint32_t (*opcode_count)(const struct target *target);
    /* False if the target lacks the opcode. `vectorised` is what a vector host would have. */
    bool (*describe_opcode)(const struct target *target, uint32_t opcode, hexwave_opcode *description);
};

extern const struct guest_interface amdgpu_guest, hexagon_guest;

/* As the guest's `decode`, at a guest address. Also false where there is no code. */
bool module_decode(const hexwave_module *module, uint64_t pc, struct decoded *decoded, struct text *text);

/* Adds the line "pc 0x1a4c (saxpy+0x4c): INSTRUCTION" to a fault report, and "at saxpy.cl:5" if that is known. */
void module_add_place(const hexwave_module *module, uint64_t pc, hexwave_error *error);
/* Adds the line "workgroup (32,0,0), wave 0, lane 3", leaving out a lane that is negative. */
void error_add_wave(hexwave_error *error, const uint32_t workgroup[3], uint32_t wave, int lane);
