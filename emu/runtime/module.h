/* A loaded file, as both guests have it. */
#pragma once

#include "emu/runtime/device.h"
#include "emu/runtime/symbols.h"
#include "emu/support/string_list.h"
#include "isa/target_id.h"
#include "isa/text.h"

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
    struct target_id id; /* `target`, with the settings that the options or the code state */
    struct target_id_name id_name;
    char *name;
    struct name_index kernels_by_name, kernels_by_plain_name;
    struct string_list files;          /* that it was made from */
    hexwave_module *next;              /* a host binary's next code object, which this one owns */
    struct debug_info *debug_info;     /* NULL without DWARF */
    struct declarations *declarations; /* NULL until they are needed */
    bool lacks_declarations;           /* for want of memory */
    struct triton *triton;             /* NULL without Triton's JSON */
    enum { UNCONSTRUCTED, CONSTRUCTED, HALF_CONSTRUCTED } construction;
    hexwave_opcode_count *counted_opcodes;
};

enum { MAX_OPCODES_DECODED = 8, MAX_DISASSEMBLY = 512 };

/* One AMDGPU instruction or Hexagon packet. */
struct decoded {
    size_t size;
    uint32_t opcodes[MAX_OPCODES_DECODED];
    unsigned opcode_count;
};

/* That of the kernel which holds the code, or else of the first kernel. 0 if there is none. */
unsigned module_wave_size_at(const hexwave_module *module, uint64_t pc);
/* As the guest's `decode`, at a guest address. Also false where there is no code. */
bool module_decode(const hexwave_module *module, uint64_t pc, struct decoded *decoded, struct text *text);

/* Adds the line "pc 0x1a4c (saxpy+0x4c): INSTRUCTION" to a fault report, and "at saxpy.cl:5" if that is known. */
void module_add_place(const hexwave_module *module, uint64_t pc, hexwave_error *error);
/* Adds the line "workgroup (32,0,0), wave 0, lane 3", leaving out a lane that is negative. */
void error_add_wave(hexwave_error *error, const uint32_t workgroup[3], uint32_t wave, int lane);
