/* A module's DWARF. Nothing is parsed until the first use, which any thread may make. */
#pragma once

#include "emu/support/elf_file.h"

#include <elfutils/libdw.h>

/* Keeps a copy of the module's ELF file, if that has a line table. */
bool debug_info_keep(hexwave_module *module, const struct elf_file *file, hexwave_error *error);
void debug_info_free(hexwave_module *module);

/* NULL, with no lock taken, if the module's DWARF is absent or corrupt. Its texts last as long as the module. */
Dwarf *debug_info_lock(const hexwave_module *module);
void debug_info_unlock(const hexwave_module *module);
/* Must come, under the lock, before libdw is asked for a line or a file name. False if the tables cannot be read. */
bool debug_info_read_lines(const hexwave_module *module);
