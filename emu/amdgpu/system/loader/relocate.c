/* The relocations of LLVM's AMDGPU guide, at load time and, for undefined symbols, at each launch. */
#include "emu/amdgpu/system/loader/layout.h"
#include "emu/support/array.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

enum relocation_type {
    RELOCATE_NONE = 0,
    RELOCATE_ABS32_LO = 1,
    RELOCATE_ABS32_HI = 2,
    RELOCATE_ABS64 = 3,
    RELOCATE_REL32 = 4,
    RELOCATE_REL64 = 5,
    RELOCATE_ABS32 = 6,
    RELOCATE_GOTPCREL = 7,
    RELOCATE_GOTPCREL32_LO = 8,
    RELOCATE_GOTPCREL32_HI = 9,
    RELOCATE_REL32_LO = 10,
    RELOCATE_REL32_HI = 11,
    RELOCATE_RELATIVE64 = 13,
    RELOCATE_REL16 = 14,
};

static const struct relocation_rule {
    uint8_t bytes, shift;
    bool from_place, through_got;
} rules[] = {
    [RELOCATE_ABS32_LO] = {4},
    [RELOCATE_ABS32_HI] = {4, 32},
    [RELOCATE_ABS64] = {8},
    [RELOCATE_REL32] = {4, 0, true},
    [RELOCATE_REL64] = {8, 0, true},
    [RELOCATE_ABS32] = {4},
    [RELOCATE_GOTPCREL] = {4, 0, true, true},
    [RELOCATE_GOTPCREL32_LO] = {4, 0, true, true},
    [RELOCATE_GOTPCREL32_HI] = {4, 32, true, true},
    [RELOCATE_REL32_LO] = {4, 0, true},
    [RELOCATE_REL32_HI] = {4, 32, true},
    [RELOCATE_RELATIVE64] = {8},
    [RELOCATE_REL16] = {2, 2, true},
};

/* Returns whether the field changed. */
static bool apply(struct loaded_object *object, struct relocation relocation, uint64_t address)
{
    const struct relocation_rule *rule = &rules[relocation.type];
    uint64_t value = address + (uint64_t)relocation.addend - (rule->from_place ? object->base + relocation.offset : 0);
    if (relocation.type == RELOCATE_REL16)
        value -= 4; /* a branch counts from the instruction after it */
    value >>= rule->shift;
    bool changed = memcmp(object->memory + relocation.offset, &value, rule->bytes) != 0;
    memcpy(object->memory + relocation.offset, &value, rule->bytes);
    return changed;
}

static bool add_import(struct loaded_object *object, const char *name, bool weak, struct relocation relocation,
                       hexwave_error *error)
{
    char *copy =
        ARRAY_RESERVE(object->imports, object->import_capacity, object->import_count + 1) ? strdup(name) : NULL;
    if (!copy)
        return fail_no_memory(error);
    object->imports[object->import_count++] = (struct import){copy, weak, relocation};
    return true;
}

/* The symbols that a linker would define. An object's destructors do not run, so their array is empty. */
static bool array_bound_offset(const struct layout *layout, const char *name, uint64_t *offset)
{
    bool is_start = strcmp(name, "__init_array_start") == 0;
    *offset = is_start ? layout->constructors_start : layout->constructors_end;
    return layout->relocatable && (is_start || strcmp(name, "__init_array_end") == 0 ||
                                   strcmp(name, "__fini_array_start") == 0 || strcmp(name, "__fini_array_end") == 0);
}

static bool apply_symbol(struct loaded_object *object, const struct layout *layout, size_t table_index,
                         uint32_t symbol_index, struct relocation relocation, hexwave_error *error)
{
    if (symbol_index >= elf_symbol_count(layout->file, table_index))
        return fail_corrupt(error, "a relocation names no symbol");
    struct elf_symbol symbol = elf_symbol_at(layout->file, table_index, symbol_index);
    uint64_t offset;
    if (symbol_index == STN_UNDEF || symbol.entry.st_shndx == SHN_ABS)
        apply(object, relocation, symbol.entry.st_value);
    else if (layout_symbol_offset(layout, &symbol, &offset) || array_bound_offset(layout, symbol.name, &offset))
        apply(object, relocation, object->base + offset);
    else if (*symbol.name && (symbol.entry.st_shndx == SHN_UNDEF || symbol.entry.st_shndx == SHN_COMMON))
        return add_import(object, symbol.name, GELF_ST_BIND(symbol.entry.st_info) == STB_WEAK, relocation, error);
    else
        return fail_corrupt(error, "a relocation's symbol lies outside the loaded sections");
    return true;
}

static bool relocate_one(struct loaded_object *object, const struct layout *layout, const GElf_Shdr *table,
                         const GElf_Rela *record, hexwave_error *error)
{
    uint32_t type = GELF_R_TYPE(record->r_info), symbol_index = GELF_R_SYM(record->r_info);
    if (type == RELOCATE_NONE)
        return true;
    if (type >= ARRAY_LEN(rules) || !rules[type].bytes)
        return fail(error, HEXWAVE_BAD_INPUT, "unsupported relocation type %u", type);

    uint64_t room = layout->relocatable ? layout->file->sections[table->sh_info].header.sh_size : object->size;
    if (record->r_offset > room || rules[type].bytes > room - record->r_offset)
        return fail_corrupt(error, "a relocation lies outside its section");
    struct relocation relocation = {
        type, record->r_offset + (layout->relocatable ? layout->offsets[table->sh_info] : 0), record->r_addend};

    if (type == RELOCATE_RELATIVE64) {
        apply(object, relocation, object->base);
        return true;
    }
    if (rules[type].through_got) {
        if (symbol_index >= layout->got_size / GOT_ENTRY_BYTES)
            return fail_corrupt(error, "a relocation names no symbol");
        uint64_t entry = layout->got_offset + (uint64_t)symbol_index * GOT_ENTRY_BYTES;
        apply(object, relocation, object->base + entry);
        relocation = (struct relocation){RELOCATE_ABS64, entry, 0};
    }
    return apply_symbol(object, layout, table->sh_link, symbol_index, relocation, error);
}

/* Those for debugging information, and those that a linker has already applied, are passed over. */
static bool applies_to_object(const struct layout *layout, const GElf_Shdr *table)
{
    if (!layout->relocatable)
        return table->sh_flags & SHF_ALLOC;
    return table->sh_info < layout->file->section_count &&
           section_is_loaded(&layout->file->sections[table->sh_info].header);
}

bool object_relocate(struct loaded_object *object, const struct layout *layout, hexwave_error *error)
{
    for (size_t i = 1; i < layout->file->section_count; i++) {
        const GElf_Shdr *table = &layout->file->sections[i].header;
        if (!elf_holds_relocations(table) || !applies_to_object(layout, table))
            continue;
        if (table->sh_type == SHT_REL)
            return fail(error, HEXWAVE_BAD_INPUT, "unsupported relocations without addends; build for amdhsa");
        if (table->sh_type != SHT_RELA)
            return fail_packed_relocations(error, &layout->file->sections[i]);
        Elf_Data *records = elf_table(layout->file, i, ELF_T_RELA);
        if (!records)
            return fail_corrupt(error, "a relocation table cannot be read");
        GElf_Rela record;
        for (int n = 0; gelf_getrela(records, n, &record); n++)
            if (!relocate_one(object, layout, table, &record, error))
                return false;
    }
    return true;
}

static bool is_in_code(const struct loaded_object *object, uint64_t offset)
{
    for (size_t i = 0; i < object->code_count; i++)
        if (object->base + offset - object->code[i].address < object->code[i].size)
            return true;
    return false;
}

bool object_resolve_imports(struct loaded_object *object, const hexwave_global *globals, size_t global_count,
                            bool *code_changed, hexwave_error *error)
{
    for (size_t i = 0; i < object->import_count; i++) {
        const struct import *import = &object->imports[i];
        const hexwave_buffer *buffer = NULL;
        for (size_t n = 0; n < global_count; n++)
            if (strcmp(globals[n].name, import->name) == 0)
                buffer = globals[n].buffer;
        if (!buffer && !import->weak)
            return fail(error, HEXWAVE_BAD_INPUT,
                        "undefined symbol %s: link in its definition or, if it is data, bind it as a global",
                        import->name);
        if (apply(object, import->relocation, buffer ? buffer->region.base : 0) &&
            is_in_code(object, import->relocation.offset))
            *code_changed = true;
    }
    return true;
}

bool object_imports(const struct loaded_object *object, const char *name)
{
    for (size_t i = 0; i < object->import_count; i++)
        if (strcmp(object->imports[i].name, name) == 0)
            return true;
    return false;
}
