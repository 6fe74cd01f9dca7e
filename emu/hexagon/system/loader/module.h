/* A loaded Hexagon executable or relocatable object. */
#pragma once

#include "emu/hexagon/state/layout.h"
#include "emu/hexagon/system/loader/arena.h"
#include "emu/hexagon/system/loader/hvx_length.h"
#include "emu/runtime/guest.h"

enum { MAX_SEGMENTS = 64, SMALL_IMPORT_BYTES = 16 };

struct segment {
    uint32_t address, size;
    uint32_t file_offset, file_size;
    unsigned allowed; /* a set of enum access */
};

/* What an executable's program headers say. */
struct executable {
    uint8_t *file;
    struct segment segments[MAX_SEGMENTS];
    unsigned segment_count;
    uint32_t entry, headers_address, header_count;
    struct segment thread_data;
    uint32_t thread_alignment;
    uint32_t main; /* 0 unless it has a C library */
    bool has_run;  /* its memory is no longer as loaded */
};

enum table_kind { TABLE_UNKNOWN, TABLE_RELA, TABLE_RELR, TABLE_CONSTRUCTORS, TABLE_CONSTRUCTORS_BACKWARDS };

/* A section of dynamic relocations or of constructors' addresses. */
struct startup_table {
    enum table_kind kind;
    int32_t rank; /* the lowest comes first */
    uint32_t address, size;
    uint32_t symbols; /* the address of those that the relocations name */
};

/* A symbol that an object leaves undefined. */
struct import {
    char *name;
    uint32_t address;         /* as the relocations now have it */
    uint32_t unbound_address; /* where it is while no launch binds it; 0 if it is weak */
    bool is_weak;
    bool is_small; /* reached through GP, so it must lie near the small data */
};

/* A relocation against an import, which is applied again when that moves. */
struct import_use {
    uint32_t import, type, place;
    int32_t addend;
};

struct hexagon_module {
    hexwave_module base;
    struct arena arena;
    struct hvx_clues hvx;
    unsigned vector_bytes; /* 0 until it is settled */
    struct thread *thread;

    uint32_t image_end;
    uint32_t global_pointer, thread_pointer, offset_table;
    uint32_t small_imports;              /* where bound imports that GP reaches are put */
    uint32_t builtin_base, builtin_size; /* a word for each built-in routine, then one for each import */
    struct executable executable;

    struct startup_table *tables; /* in running order */
    size_t table_count;
    uint32_t stack_top, heap_end, rounding; /* as start-up leaves them for functions; the last is part of USR */

    struct import *imports;
    struct import_use *uses;
    size_t import_count, use_count, use_capacity;
    bool needs_linking; /* an import has moved since its uses were last filled in */

    struct code_section *sections;
    hexwave_kernel *kernels;
    uint32_t *kernel_addresses;
};

hexwave_module *hexagon_module_load(hexwave_device *device, const struct elf_file *elf,
                                    const hexwave_module_options *options, hexwave_error *error);
void hexagon_module_destroy(hexwave_module *base);

/* Puts an executable's memory back as it was loaded, and unmaps everything else. */
bool hexagon_map_segments(struct hexagon_module *module, hexwave_error *error);
/* Applies every relocation against an import, with the imports' present addresses. */
bool hexagon_link_imports(struct hexagon_module *module, hexwave_error *error);
