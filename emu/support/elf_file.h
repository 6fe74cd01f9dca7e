/* An ELF file of either class, which may be corrupt. What cannot be read is zero, and its user judges that. */
#pragma once

#include "emu/support/file.h"

#include <gelf.h>

enum { ELFOSABI_AMDGPU_HSA = 64, ELFABIVERSION_AMDGPU_HSA_V4 = 2, ELFABIVERSION_AMDGPU_HSA_V6 = 4 };

struct elf_section {
    GElf_Shdr header;
    const char *name;        /* empty if it has none */
    const uint8_t *bytes;    /* NULL unless the file holds all of it */
    size_t extended_indices; /* a symbol table's SHT_SYMTAB_SHNDX section */
};

struct elf_file {
    struct file content;
    Elf *elf;
    GElf_Ehdr header;
    struct elf_section *sections; /* by index; the first is always there, and empty */
    size_t section_count;
};

/* Borrows the content. Fails only for want of memory; the file is to be closed either way. */
bool elf_file_open(struct elf_file *file, struct file content, hexwave_error *error);
void elf_file_close(struct elf_file *file);

/* The index of the first such section, or 0. */
size_t elf_section_named(const struct elf_file *file, const char *name);
size_t elf_section_of_type(const struct elf_file *file, uint32_t type);
/* In any format. A loader must refuse those that it does not apply, or the code would run with holes in it. */
bool elf_holds_relocations(const GElf_Shdr *section);
bool fail_packed_relocations(hexwave_error *error, const struct elf_section *section);
/* For libelf's gelf_get functions. NULL unless the section can be read as entries of that type. */
Elf_Data *elf_table(const struct elf_file *file, size_t section, Elf_Type type);

struct elf_symbol {
    GElf_Sym entry;
    const char *name; /* empty if it has none */
    size_t section;   /* 0 unless it is defined in one */
};

size_t elf_symbol_count(const struct elf_file *file, size_t table);
struct elf_symbol elf_symbol_at(const struct elf_file *file, size_t table, size_t index);
bool elf_symbol_is_code(const struct elf_file *file, const struct elf_symbol *symbol);
