/* What a file says of its symbols and its target. */
#include "emu/hexagon/system/loader/file.h"

#include "emu/support/error.h"
#include "emu/support/text.h"

#include <limits.h>
#include <stdio.h>

enum { SECTION_ATTRIBUTES = 0x70000003, MACHINE_MASK = 0xffff, MACHINE_V5 = 4, MACHINE_V55 = 5 };
enum { ATTRIBUTE_ARCH = 4, ATTRIBUTE_HVX_ARCH = 5 };

bool hexagon_fail_corrupt(hexwave_error *error, const char *what)
{
    return fail(error, HEXWAVE_BAD_INPUT, "truncated or corrupt ELF file: bad %s", what);
}

bool hexagon_publish_symbol(struct hexagon_module *module, const struct hexagon_file *file,
                            const struct elf_symbol *symbol, uint32_t address, hexwave_error *error)
{
    unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
    if (type == STT_SECTION || type == STT_FILE || !symbol->name[0] || has_prefix(symbol->name, ".L"))
        return true;
    return symbols_add(&module->base.symbols, symbol->name, address, symbol->entry.st_size,
                       elf_symbol_is_code(file->elf, symbol), error);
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
    for (size_t i = 1; i < file->elf->section_count; i++) {
        const struct elf_section *section = &file->elf->sections[i];
        if (section->header.sh_type != SECTION_ATTRIBUTES || !section->bytes)
            continue;
        unsigned version = version_in_attributes(section->bytes, section->header.sh_size, tag);
        newest = version > newest ? version : newest;
    }
    return newest;
}

const struct target *hexagon_file_target(const struct hexagon_file *file, hexwave_error *error)
{
    unsigned machine = file->elf->header.e_flags & MACHINE_MASK;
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
