/* A code object's sections, placed in the device's address space and relocated. */
#pragma once

#include "emu/runtime/module.h"
#include "emu/support/elf_file.h"

/* A field that holds the address of a symbol, or the distance to it. */
struct relocation {
    uint32_t type;   /* R_AMDGPU_* */
    uint64_t offset; /* within the object */
    int64_t addend;
};

/* A use of an undefined symbol, which each launch resolves afresh. */
struct import {
    char *name;
    bool weak;
    struct relocation relocation;
};

/* Start from {0}. */
struct loaded_object {
    uint8_t *memory;
    uint64_t base, size;
    uint64_t *region_bases;
    size_t region_count;
    struct code_section *code;
    size_t code_count;
    struct import *imports;
    size_t import_count, import_capacity;
};

bool object_load(struct loaded_object *object, const struct elf_file *file, hexwave_device *device,
                 struct symbols *symbols, hexwave_error *error);
void object_free(struct loaded_object *object, hexwave_device *device);

/* Points every import at the global of its name. Sets `code_changed` if that alters an instruction. */
bool object_resolve_imports(struct loaded_object *object, const hexwave_global *globals, size_t global_count,
                            bool *code_changed, hexwave_error *error);
bool object_imports(const struct loaded_object *object, const char *name);

bool fail_corrupt(hexwave_error *error, const char *what);
