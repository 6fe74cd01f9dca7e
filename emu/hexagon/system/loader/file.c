/* Reading an ELF file that may be corrupt. Entries are copied out, since nothing keeps a table aligned. */
#include "emu/hexagon/system/loader/file.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <gelf.h>
#include <limits.h>
#include <stdio.h>

enum { SECTION_ATTRIBUTES = 0x70000003, MACHINE_MASK = 0xffff, MACHINE_V5 = 4, MACHINE_V55 = 5 };
enum { ATTRIBUTE_ARCH = 4, ATTRIBUTE_HVX_ARCH = 5 };

bool hexagon_fail_corrupt(hexwave_error *error, const char *what)
{
    return fail(error, HEXWAVE_BAD_INPUT, "truncated or corrupt ELF file: bad %s", what);
}

Elf32_Shdr hexagon_section(const struct hexagon_file *file, size_t index)
{
    GElf_Shdr wide;
    if (!gelf_getshdr(elf_getscn(file->elf, index), &wide))
        return (Elf32_Shdr){0};
    return (Elf32_Shdr){wide.sh_name, wide.sh_type, wide.sh_flags, wide.sh_addr,      wide.sh_offset,
                        wide.sh_size, wide.sh_link, wide.sh_info,  wide.sh_addralign, wide.sh_entsize};
}

const char *hexagon_section_name(const struct hexagon_file *file, const Elf32_Shdr *section)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(file->elf, &names) == 0 ? elf_strptr(file->elf, names, section->sh_name) : NULL;
    return name ? name : "";
}

const uint8_t *hexagon_section_bytes(const struct hexagon_file *file, const Elf32_Shdr *section)
{
    bool is_inside = (uint64_t)section->sh_offset + section->sh_size <= file->size;
    return is_inside && section->sh_type != SHT_NOBITS ? file->bytes + section->sh_offset : NULL;
}

struct file_symbol hexagon_symbol(const struct hexagon_file *file, size_t index)
{
    struct file_symbol symbol = {0};
    memcpy(&symbol.entry, file->symbol_table + index * sizeof symbol.entry, sizeof symbol.entry);
    const char *name = elf_strptr(file->elf, file->symbol_names, symbol.entry.st_name);
    symbol.name = name ? name : "";

    uint32_t section = symbol.entry.st_shndx < SHN_LORESERVE ? symbol.entry.st_shndx : 0;
    if (symbol.entry.st_shndx == SHN_XINDEX && file->extended_indices)
        memcpy(&section, file->extended_indices + index * sizeof section, sizeof section);
    symbol.section = section < file->section_count ? section : 0;
    return symbol;
}

bool hexagon_publish_symbol(struct hexagon_module *module, const struct hexagon_file *file,
                            const struct file_symbol *symbol, uint32_t address, hexwave_error *error)
{
    unsigned type = ELF32_ST_TYPE(symbol->entry.st_info);
    if (type == STT_SECTION || type == STT_FILE || !symbol->name[0] || strncmp(symbol->name, ".L", 2) == 0)
        return true;
    bool is_code = type != STT_OBJECT && hexagon_section(file, symbol->section).sh_flags & SHF_EXECINSTR;
    return symbols_add(&module->base.symbols, symbol->name, address, symbol->entry.st_size, is_code, error);
}

/* LLVM writes one group of attributes for the file, as pairs of a tag and a number that each fit a byte. */
static unsigned version_in_attributes(const uint8_t *bytes, size_t size, unsigned wanted)
{
    enum { VENDOR_AT = 5, GROUP_SIZE_AT = 14, PAIRS_AT = 18, GROUP_AT = GROUP_SIZE_AT - 1, CONTINUES = 0x80 };
    static const char vendor[] = "hexagon";
    if (size < PAIRS_AT || memcmp(bytes + VENDOR_AT, vendor, sizeof vendor) != 0)
        return 0;
    uint32_t group_size;
    memcpy(&group_size, bytes + GROUP_SIZE_AT, sizeof group_size);

    unsigned version = 0;
    for (size_t at = PAIRS_AT; at + 1 < size && at + 1 - GROUP_AT < group_size; at += 2) {
        unsigned tag = bytes[at], value = bytes[at + 1];
        if ((tag | value) & CONTINUES)
            break;
        if (tag == wanted && value > version)
            version = value;
    }
    return version;
}

static unsigned stated_version(const struct hexagon_file *file, unsigned tag)
{
    unsigned newest = 0;
    for (size_t i = 1; i < file->section_count; i++) {
        Elf32_Shdr section = hexagon_section(file, i);
        const uint8_t *bytes = section.sh_type == SECTION_ATTRIBUTES ? hexagon_section_bytes(file, &section) : NULL;
        unsigned version = bytes ? version_in_attributes(bytes, section.sh_size, tag) : 0;
        newest = version > newest ? version : newest;
    }
    return newest;
}

const struct target *hexagon_file_target(const struct hexagon_file *file, hexwave_error *error)
{
    unsigned machine = file->header.e_flags & MACHINE_MASK;
    bool is_subset_of_v60 = machine == MACHINE_V5 || machine == MACHINE_V55;
    const struct target *target = is_subset_of_v60 ? target_named("hexagonv60") : target_of_elf(GUEST_HEXAGON, machine);
    char name[32];
    snprintf(name, sizeof name, "hexagonv%x", machine);

    unsigned core = stated_version(file, ATTRIBUTE_ARCH), hvx = stated_version(file, ATTRIBUTE_HVX_ARCH);
    unsigned version = core > hvx ? core : hvx;
    if (target && version > target->version) {
        snprintf(name, sizeof name, "hexagonv%u", version);
        target = target_named(name);
    }
    if (!target)
        fail(error, HEXWAVE_BAD_INPUT, "unsupported target %s; --target runs the file as another", name);
    return target;
}

unsigned hexagon_file_hvx_version(const struct hexagon_file *file)
{
    unsigned stated = stated_version(file, ATTRIBUTE_HVX_ARCH);
    const struct target *target = hexagon_file_target(file, &(hexwave_error){0});
    return stated ?: target ? target->version : UINT_MAX;
}
