#include "emu/support/elf_file.h"

#include "emu/support/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void read_section(struct elf_file *file, size_t index, size_t names)
{
    struct elf_section *section = &file->sections[index];
    const GElf_Shdr *header = gelf_getshdr(elf_getscn(file->elf, index), &section->header);
    section->name = elf_strptr(file->elf, names, section->header.sh_name) ?: "";
    if (!header || header->sh_type == SHT_NOBITS)
        return;
    if (header->sh_offset <= file->content.size && header->sh_size <= file->content.size - header->sh_offset)
        section->bytes = file->content.bytes + header->sh_offset;
    if (header->sh_type == SHT_SYMTAB_SHNDX && header->sh_link < file->section_count)
        file->sections[header->sh_link].extended_indices = index;
}

bool elf_file_open(struct elf_file *file, struct file content, hexwave_error *error)
{
    elf_version(EV_CURRENT);
    *file = (struct elf_file){content, elf_memory((char *)content.bytes, content.size)};
    size_t count = 0, names = 0;
    gelf_getehdr(file->elf, &file->header);
    elf_getshdrnum(file->elf, &count);
    elf_getshdrstrndx(file->elf, &names);
    file->sections = calloc(count + 1, sizeof *file->sections);
    if (!file->sections)
        return fail_no_memory(error);
    file->section_count = count;
    file->sections[0].name = "";
    for (size_t i = 1; i < count; i++)
        read_section(file, i, names);
    return true;
}

void elf_file_close(struct elf_file *file)
{
    free(file->sections);
    elf_end(file->elf);
}

size_t elf_section_named(const struct elf_file *file, const char *name)
{
    for (size_t i = 1; i < file->section_count; i++)
        if (strcmp(file->sections[i].name, name) == 0)
            return i;
    return 0;
}

size_t elf_section_of_type(const struct elf_file *file, uint32_t type)
{
    for (size_t i = 1; i < file->section_count; i++)
        if (file->sections[i].header.sh_type == type)
            return i;
    return 0;
}

bool elf_holds_relocations(const GElf_Shdr *section)
{
    enum { CREL = 0x40000014, ANDROID_REL = 0x60000001, ANDROID_RELA, ANDROID_RELR = 0x6fffff00 };
    uint32_t type = section->sh_type;
    return type == SHT_RELA || type == SHT_REL || type == SHT_RELR || type == CREL || type == ANDROID_REL ||
           type == ANDROID_RELA || type == ANDROID_RELR;
}

bool fail_packed_relocations(hexwave_error *error, const struct elf_section *section)
{
    return fail(error, HEXWAVE_BAD_INPUT, "unsupported packed relocations in %.100s; build with plain ones",
                section->name);
}

Elf_Data *elf_table(const struct elf_file *file, size_t section, Elf_Type type)
{
    Elf_Data *data = section ? elf_getdata(elf_getscn(file->elf, section), NULL) : NULL;
    return data && data->d_type == type ? data : NULL;
}

size_t elf_symbol_count(const struct elf_file *file, size_t table)
{
    const Elf_Data *data = elf_table(file, table, ELF_T_SYM);
    return data ? data->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
}

struct elf_symbol elf_symbol_at(const struct elf_file *file, size_t table, size_t index)
{
    struct elf_symbol symbol = {.name = ""};
    Elf32_Word extended = 0;
    Elf_Data *entries = index <= INT_MAX ? elf_table(file, table, ELF_T_SYM) : NULL;
    if (!entries || !gelf_getsymshndx(entries, elf_table(file, file->sections[table].extended_indices, ELF_T_WORD),
                                      (int)index, &symbol.entry, &extended))
        return symbol;
    symbol.name = elf_strptr(file->elf, file->sections[table].header.sh_link, symbol.entry.st_name) ?: "";
    size_t stated = symbol.entry.st_shndx, section = stated == SHN_XINDEX     ? extended
                                                     : stated < SHN_LORESERVE ? stated
                                                                              : 0;
    symbol.section = section < file->section_count ? section : 0;
    return symbol;
}

bool elf_symbol_is_code(const struct elf_file *file, const struct elf_symbol *symbol)
{
    return GELF_ST_TYPE(symbol->entry.st_info) != STT_OBJECT &&
           file->sections[symbol->section].header.sh_flags & SHF_EXECINSTR;
}
