/* The steps of loading, which share the open file. */
#pragma once

#include "emu/hexagon/system/loader/module.h"

#include <libelf.h>

struct hexagon_file {
    Elf *elf;
    const uint8_t *bytes;
    size_t size;
    Elf32_Ehdr header;
    size_t section_count;
    uint32_t *section_addresses; /* 0 for one that is not loaded */

    const uint8_t *symbol_table;
    size_t symbol_count, symbol_names; /* the latter is a section's index */
    const uint8_t *extended_indices;   /* SHT_SYMTAB_SHNDX, or NULL */
};

bool hexagon_fail_corrupt(hexwave_error *error, const char *what);

/* Zeros if there is no such section. */
Elf32_Shdr hexagon_section(const struct hexagon_file *file, size_t index);
/* Empty if it has none. */
const char *hexagon_section_name(const struct hexagon_file *file, const Elf32_Shdr *section);
/* NULL unless the file holds all of it. */
const uint8_t *hexagon_section_bytes(const struct hexagon_file *file, const Elf32_Shdr *section);

struct file_symbol {
    Elf32_Sym entry;
    const char *name;
    size_t section; /* 0 unless it is defined in one */
};

struct file_symbol hexagon_symbol(const struct hexagon_file *file, size_t index);
/* Makes a defined symbol known by name, unless it is only the assembler's or linker's business. */
bool hexagon_publish_symbol(struct hexagon_module *module, const struct hexagon_file *file,
                            const struct file_symbol *symbol, uint32_t address, hexwave_error *error);

/* The newest version that the flags and build attributes name. */
const struct target *hexagon_file_target(const struct hexagon_file *file, hexwave_error *error);

/* The version of HVX that the build attributes name, or else the file's own. */
unsigned hexagon_file_hvx_version(const struct hexagon_file *file);

/* Both fill in `section_addresses`. */
bool hexagon_load_executable(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error);
bool hexagon_load_object(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error);
/* After either. */
bool hexagon_find_tables(struct hexagon_module *module, const struct hexagon_file *file, hexwave_error *error);
