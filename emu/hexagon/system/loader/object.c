/* Linking one relocatable object. Its sections are gathered into a few regions with unmapped pages between them. */
#include "emu/hexagon/system/builtins.h"
#include "emu/hexagon/system/loader/file.h"
#include "emu/hexagon/system/loader/relocation.h"
#include "emu/support/array.h"
#include "emu/support/error.h"
#include "emu/support/text.h"
#include "semantics/bits.h"
#include "semantics/vreg.h"

#include <stdlib.h>

enum { SECTION_GP_RELATIVE = 0x10000000, SMALL_COMMON_FIRST = 0xff00, SMALL_COMMON_LAST = 0xff04 };
enum { MAX_SYMBOLS = 1 << 20, LARGEST_SCALAR = 8, NOT_IMPORTED = -1 };

enum group { GROUP_CODE, GROUP_CONSTANTS, GROUP_THREAD, GROUP_DATA, GROUP_SMALL, GROUP_COUNT, GROUP_NONE };

static const struct {
    const char *name;
    unsigned allowed;
} groups[GROUP_COUNT] = {
    {"the object's code", ACCESS_READ | ACCESS_EXECUTE},
    {"the object's read-only data", ACCESS_READ},
    {"the object's thread-local data", ACCESS_READ | ACCESS_WRITE},
    {"the object's data", ACCESS_READ | ACCESS_WRITE},
    {"the object's small data", ACCESS_READ | ACCESS_WRITE},
};

struct resolution {
    uint32_t address;
    int32_t import; /* or NOT_IMPORTED */
};

struct linker {
    struct hexagon_module *module;
    struct hexagon_file *file;
    struct resolution *resolutions; /* by symbol */
    uint64_t next_address;
    uint64_t bytes_read; /* more than the file has only if sections overlap, to make endless work */
    hexwave_error *error;
};

/* Pools of literals are reached through GP too, though only their names say so. */
static bool is_small_data(const struct elf_section *section)
{
    static const char *const prefixes[] = {".sdata", ".sbss", ".lit", ".gnu.linkonce.l"};
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
        if (has_prefix(section->name, prefixes[i]))
            return true;
    return section->header.sh_flags & SECTION_GP_RELATIVE;
}

static enum group group_of_section(const struct elf_section *section)
{
    if (!(section->header.sh_flags & SHF_ALLOC))
        return GROUP_NONE;
    return section->header.sh_flags & SHF_EXECINSTR ? GROUP_CODE
           : section->header.sh_flags & SHF_TLS     ? GROUP_THREAD
           : is_small_data(section)                 ? GROUP_SMALL
           : section->header.sh_flags & SHF_WRITE   ? GROUP_DATA
                                                    : GROUP_CONSTANTS;
}

static enum group group_of_common(const GElf_Sym *symbol)
{
    if (symbol->st_shndx >= SMALL_COMMON_FIRST && symbol->st_shndx <= SMALL_COMMON_LAST)
        return GROUP_SMALL;
    if (symbol->st_shndx != SHN_COMMON)
        return GROUP_NONE;
    return symbol->st_size <= LARGEST_SCALAR ? GROUP_SMALL : GROUP_DATA; /* LLVM may reach it through GP unannounced */
}

static bool reserve(struct linker *linker, uint64_t size, uint32_t alignment, uint32_t *address)
{
    if (alignment & (alignment - 1))
        return hexagon_fail_corrupt(linker->error, "alignment");
    uint64_t start = align_up(linker->next_address, alignment ? alignment : 1);
    linker->next_address = start + size;
    *address = (uint32_t)start;
    return linker->next_address <= MAPPING_LIMIT ||
           fail(linker->error, HEXWAVE_BAD_INPUT, "the object is too large: it would end past %#x", MAPPING_LIMIT);
}

static bool may_read(struct linker *linker, const struct elf_section *section)
{
    linker->bytes_read += section->header.sh_size;
    return linker->bytes_read <= linker->file->elf->content.size && section->bytes;
}

static bool place_sections(struct linker *linker, enum group group)
{
    struct hexagon_file *file = linker->file;
    for (size_t i = 1; i < file->elf->section_count; i++) {
        const struct elf_section *section = &file->elf->sections[i];
        if (group_of_section(section) != group)
            continue;
        if (!reserve(linker, section->header.sh_size, section->header.sh_addralign, &file->section_addresses[i]))
            return false;
        if (section->header.sh_type == SHT_NOBITS)
            continue;
        if (!may_read(linker, section))
            return hexagon_fail_corrupt(linker->error, "section size");
        memcpy(linker->module->arena.bytes + file->section_addresses[i], section->bytes, section->header.sh_size);
    }
    return true;
}

static bool place_commons(struct linker *linker, enum group group)
{
    for (size_t i = 1; i < linker->file->symbol_count; i++) {
        GElf_Sym symbol = hexagon_symbol(linker->file, i).entry;
        if (group_of_common(&symbol) == group &&
            !reserve(linker, symbol.st_size, symbol.st_value, &linker->resolutions[i].address))
            return false;
    }
    return true;
}

static bool place_group(struct linker *linker, enum group group)
{
    struct hexagon_module *module = linker->module;
    uint32_t start = (uint32_t)linker->next_address, end;
    if (!place_sections(linker, group) || !place_commons(linker, group))
        return false;
    /* The offset table has an entry for every symbol, though only those in use are filled. */
    if (group == GROUP_CONSTANTS &&
        !reserve(linker, linker->file->symbol_count * sizeof(uint32_t), sizeof(uint32_t), &module->offset_table))
        return false;
    /* Compilers read the last few elements of an aligned array as a whole vector. */
    if (!reserve(linker, 0, VREG_BYTES, &end))
        return false;

    if (group == GROUP_THREAD)
        module->thread_pointer = end;
    if (group == GROUP_SMALL) {
        module->global_pointer = start;
        module->small_imports = end + VREG_BYTES;
    }
    linker->next_address = module->image_end = align_up(end, GUEST_PAGE) + GUEST_PAGE;
    return arena_map(&module->arena, start, end - start, groups[group].allowed, groups[group].name, linker->error);
}

static bool resolve_undefined(struct linker *linker, const struct elf_symbol *symbol, struct resolution *resolution)
{
    struct hexagon_module *module = linker->module;
    int builtin = hexagon_find_builtin(symbol->name);
    if (builtin >= 0) {
        resolution->address = module->builtin_base + builtin * BUILTIN_BYTES;
    } else if (strcmp(symbol->name, "_GLOBAL_OFFSET_TABLE_") == 0 || strcmp(symbol->name, "__stack_chk_guard") == 0) {
        resolution->address = module->offset_table; /* whose first entry is constant */
    } else if (strcmp(symbol->name, "_SDA_BASE_") == 0) {
        resolution->address = module->global_pointer;
    } else {
        char *name = strdup(symbol->name);
        if (!name)
            return fail_no_memory(linker->error);
        resolution->import = (int32_t)module->import_count;
        module->imports[module->import_count++] =
            (struct import){.name = name, .is_weak = GELF_ST_BIND(symbol->entry.st_info) == STB_WEAK};
    }
    return true;
}

static bool resolve_symbol(struct linker *linker, size_t index)
{
    struct elf_symbol symbol = hexagon_symbol(linker->file, index);
    struct resolution *resolution = &linker->resolutions[index];
    resolution->import = NOT_IMPORTED;
    if (symbol.entry.st_shndx == SHN_UNDEF)
        return index == 0 || resolve_undefined(linker, &symbol, resolution);

    if (group_of_common(&symbol.entry) == GROUP_NONE) {
        uint32_t section_address = linker->file->section_addresses[symbol.section];
        resolution->address = section_address + symbol.entry.st_value;
        if (section_address == 0)
            return true;
    }
    return hexagon_publish_symbol(linker->module, linker->file, &symbol, resolution->address, linker->error);
}

static bool add_use(struct linker *linker, struct import_use use)
{
    struct hexagon_module *module = linker->module;
    module->imports[use.import].is_small |= hexagon_relocation_kind(use.type).origin == FROM_GP;
    return ARRAY_APPEND(module->uses, module->use_count, module->use_capacity, use) || fail_no_memory(linker->error);
}

/* Fills in a field with a symbol's address now or, for an import, whenever that changes. */
static bool refer_to_symbol(struct linker *linker, uint32_t type, uint32_t place, size_t index, int32_t addend)
{
    const struct resolution *resolution = &linker->resolutions[index];
    if (resolution->import != NOT_IMPORTED)
        return add_use(linker, (struct import_use){resolution->import, type, place, addend});

    struct elf_symbol symbol = hexagon_symbol(linker->file, index);
    struct relocation_kind kind = hexagon_relocation_kind(type);
    /* LLVM 22 drops the TPREL marker from some references into thread-local arrays. */
    if (kind.origin == FROM_ZERO && GELF_ST_TYPE(symbol.entry.st_info) == STT_TLS)
        kind.origin = FROM_THREAD_POINTER;
    return hexagon_relocate(linker->module, kind, place, resolution->address + addend, symbol.name, linker->error);
}

static bool apply_relocation(struct linker *linker, const GElf_Rela *relocation, uint32_t section_address,
                             uint32_t section_size)
{
    enum { R_HEX_TPREL_32 = 63 };
    struct hexagon_module *module = linker->module;
    uint32_t type = GELF_R_TYPE(relocation->r_info), index = GELF_R_SYM(relocation->r_info);
    struct relocation_kind kind = hexagon_relocation_kind(type);
    if (kind.field == FIELD_NONE)
        return type == R_HEX_NONE || fail(linker->error, HEXWAVE_BAD_INPUT, "unsupported relocation type %u", type);
    if (index >= linker->file->symbol_count || relocation->r_offset + hexagon_relocation_size(kind) > section_size)
        return hexagon_fail_corrupt(linker->error, "relocation");

    uint32_t place = section_address + relocation->r_offset;
    if (kind.target == TO_SYMBOL || kind.target == TO_ROUTINE)
        return refer_to_symbol(linker, type, place, index, (int32_t)relocation->r_addend);

    uint32_t target = module->builtin_base + BUILTIN_THREAD_LOOKUP * BUILTIN_BYTES;
    if (kind.target != TO_THREAD_LOOKUP) {
        target = module->offset_table + index * sizeof(uint32_t);
        if (!refer_to_symbol(linker, kind.target == TO_ENTRY ? R_HEX_32 : R_HEX_TPREL_32, target, index, 0))
            return false;
    }
    const char *name = hexagon_symbol(linker->file, index).name;
    return hexagon_relocate(module, kind, place, target + relocation->r_addend, name, linker->error);
}

static bool apply_relocations(struct linker *linker, size_t table)
{
    const struct elf_file *elf = linker->file->elf;
    const struct elf_section *section = &elf->sections[table];
    if (section->header.sh_type != SHT_RELA && section->header.sh_type != SHT_REL)
        return fail_packed_relocations(linker->error, section);
    size_t target = section->header.sh_info;
    Elf_Data *relocations = may_read(linker, section) ? elf_table(elf, table, ELF_T_RELA) : NULL;
    if (!relocations || target >= elf->section_count)
        return hexagon_fail_corrupt(linker->error, "relocation section");
    uint32_t address = linker->file->section_addresses[target];
    GElf_Rela relocation;
    for (int i = 0; address != 0 && gelf_getrela(relocations, i, &relocation); i++)
        if (!apply_relocation(linker, &relocation, address, elf->sections[target].header.sh_size))
            return false;
    return true;
}

/* Gives each import an address that faults. */
static void park_imports(struct hexagon_module *module)
{
    uint32_t next_small = module->small_imports;
    for (size_t i = 0; i < module->import_count; i++) {
        struct import *import = &module->imports[i];
        if (import->is_small) {
            import->unbound_address = next_small;
            next_small += SMALL_IMPORT_BYTES;
        } else if (!import->is_weak) {
            import->unbound_address = UNBOUND_BASE + i * (UNBOUND_SIZE / module->import_count & -VREG_BYTES);
        }
        import->address = import->unbound_address;
    }
    module->small_imports = align_up(next_small, VREG_BYTES);
}

static bool link_object(struct linker *linker)
{
    struct hexagon_module *module = linker->module;
    const struct hexagon_file *file = linker->file;
    /* Just below the code, where branches reach. */
    module->builtin_size = (hexagon_builtin_count() + file->symbol_count) * BUILTIN_BYTES;
    module->builtin_base = OBJECT_BASE - VREG_BYTES - module->builtin_size;
    module->base.load_bias = OBJECT_BASE;

    for (enum group group = 0; group < GROUP_COUNT; group++)
        if (!place_group(linker, group))
            return false;
    for (size_t i = 0; i < file->symbol_count; i++)
        if (!resolve_symbol(linker, i))
            return false;
    module->builtin_size = (hexagon_builtin_count() + module->import_count) * BUILTIN_BYTES;

    for (size_t i = 1; i < file->elf->section_count; i++)
        if (elf_holds_relocations(&file->elf->sections[i].header) && !apply_relocations(linker, i))
            return false;
    park_imports(module);
    return hexagon_link_imports(module, linker->error);
}

bool hexagon_load_object(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error)
{
    if (file->symbol_count > MAX_SYMBOLS)
        return fail(error, HEXWAVE_BAD_INPUT, "more than %d symbols are not supported", MAX_SYMBOLS);
    struct linker linker = {
        .module = module,
        .file = file,
        .resolutions = calloc(file->symbol_count + 1, sizeof *linker.resolutions),
        .next_address = OBJECT_BASE,
        .error = error,
    };
    module->imports = calloc(file->symbol_count + 1, sizeof *module->imports);
    bool linked = linker.resolutions && module->imports ? link_object(&linker) : fail_no_memory(error);
    free(linker.resolutions);
    return linked;
}
