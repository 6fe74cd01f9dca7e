/* The steps of loading, which share the open file. */
#pragma once

#include "emu/hexagon/system/loader/module.h"
#include "emu/support/elf_file.h"

struct hexagon_file {
    const struct elf_file *elf;
    uint32_t *section_addresses; /* 0 for one that is not loaded */
    size_t symbol_table, symbol_count;
};

bool hexagon_fail_corrupt(hexwave_error *error, const char *what);

static inline struct elf_symbol hexagon_symbol(const struct hexagon_file *file, size_t index)
{
    return elf_symbol_at(file->elf, file->symbol_table, index);
}

/* Makes a defined symbol known by name, unless it is only the assembler's or linker's business. */
bool hexagon_publish_symbol(struct hexagon_module *module, const struct hexagon_file *file,
                            const struct elf_symbol *symbol, uint32_t address, hexwave_error *error);

/* The newest version that the flags and build attributes name. */
const struct target *hexagon_file_target(const struct hexagon_file *file, hexwave_error *error);

/* The version of HVX that the build attributes name, or else the file's own. */
unsigned hexagon_file_hvx_version(const struct hexagon_file *file);

/* Both fill in `section_addresses`. */
bool hexagon_load_executable(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error);
bool hexagon_load_object(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error);
/* After either. */
bool hexagon_find_tables(struct hexagon_module *module, const struct hexagon_file *file, hexwave_error *error);
