#include "emu/amdgpu/system/loader/object.h"

#include "emu/amdgpu/system/loader/layout.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"
#include "semantics/bits.h"

#include <stdlib.h>

bool fail_corrupt(hexwave_error *error, const char *what)
{
    return fail(error, HEXWAVE_BAD_INPUT, "truncated or corrupt code object: %s", what);
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    return (a->base > b->base) - (a->base < b->base);
}

static struct region region_at(const struct loaded_object *object, uint64_t offset, uint64_t size, unsigned allowed)
{
    const char *name = allowed & ACCESS_EXECUTE ? "the module's code"
                       : allowed & ACCESS_WRITE ? "the module's variables"
                                                : "the module's constants";
    return (struct region){object->base + offset, size, object->memory + offset, allowed, name};
}

/* Neighbours with the same rights become one region. */
static bool add_regions(struct loaded_object *object, struct region *parts, size_t count, struct space *space,
                        hexwave_error *error)
{
    qsort(parts, count, sizeof *parts, compare_regions);
    for (size_t i = 0; i < count;) {
        struct region region = parts[i];
        for (i++; i < count; i++) {
            if (parts[i].base < region.base + region.size)
                return fail_corrupt(error, "sections overlap in memory");
            if (parts[i].allowed != region.allowed)
                break;
            region.size = parts[i].base + parts[i].size - region.base;
        }
        uint64_t padded_end = align_up(region.base + region.size, READ_AHEAD);
        if (region.allowed == ACCESS_READ)
            region.size = (i < count && parts[i].base < padded_end ? parts[i].base : padded_end) - region.base;
        if (!space_add(space, region, error))
            return false;
        object->region_bases[object->region_count++] = region.base;
    }
    return true;
}

static bool map_sections(struct loaded_object *object, const struct layout *layout, struct space *space,
                         hexwave_error *error)
{
    object->code = calloc(layout->file->section_count, sizeof *object->code);
    object->region_bases = calloc(layout->file->section_count, sizeof *object->region_bases);
    struct region *parts = calloc(layout->file->section_count, sizeof *parts);
    if (!object->code || !object->region_bases || !parts) {
        free(parts);
        return fail_no_memory(error);
    }
    size_t count = 0;
    for (size_t i = 1; i < layout->file->section_count; i++) {
        const struct elf_section *section = &layout->file->sections[i];
        if (!section_is_loaded(&section->header))
            continue;
        struct region part =
            region_at(object, layout->offsets[i], section->header.sh_size, access_of(&section->header));
        if (section->bytes)
            memcpy(part.data, section->bytes, part.size);
        if (part.allowed & ACCESS_EXECUTE)
            object->code[object->code_count++] = (struct code_section){part.base, part.size, part.data, i};
        parts[count++] = part;
    }
    if (layout->got_size)
        parts[count++] = region_at(object, layout->got_offset, layout->got_size, ACCESS_READ);
    bool added = add_regions(object, parts, count, space, error);
    free(parts);
    return added;
}

/* From the full table, or the dynamic one where the file is stripped. */
static bool read_symbols(const struct loaded_object *object, const struct layout *layout, struct symbols *symbols,
                         hexwave_error *error)
{
    const struct elf_file *file = layout->file;
    size_t table = elf_section_of_type(file, SHT_SYMTAB) ?: elf_section_of_type(file, SHT_DYNSYM);
    size_t count = elf_symbol_count(file, table);
    if (count == 0)
        return fail_corrupt(error, "it has no symbol table");
    for (size_t i = 1; i < count; i++) {
        struct elf_symbol symbol = elf_symbol_at(file, table, i);
        uint64_t offset;
        if (*symbol.name && layout_symbol_offset(layout, &symbol, &offset) &&
            !symbols_add(symbols, symbol.name, object->base + offset, symbol.entry.st_size,
                         elf_symbol_is_code(file, &symbol), error))
            return false;
    }
    return symbols_finish(symbols, error);
}

static bool load_with_layout(struct loaded_object *object, struct layout *layout, hexwave_device *device,
                             struct symbols *symbols, hexwave_error *error)
{
    object->size = layout->size;
    object->memory = pages_allocate(object->size);
    const uint64_t reserved = addresses_reserve(&device->addresses, &device->space, object->size + MAX_ALIGNMENT);
    if (!object->memory || !reserved)
        return fail_no_memory(error);
    object->base = align_up(reserved, MAX_ALIGNMENT);
    return map_sections(object, layout, &device->space, error) && object_relocate(object, layout, error) &&
           read_symbols(object, layout, symbols, error);
}

bool object_load(struct loaded_object *object, const struct elf_file *file, hexwave_device *device,
                 struct symbols *symbols, hexwave_error *error)
{
    struct layout layout;
    bool loaded = layout_init(&layout, file, error) && load_with_layout(object, &layout, device, symbols, error);
    layout_free(&layout);
    return loaded;
}

void object_free(struct loaded_object *object, hexwave_device *device)
{
    for (size_t i = 0; i < object->region_count; i++)
        space_remove(&device->space, object->region_bases[i]);
    for (size_t i = 0; i < object->import_count; i++)
        free(object->imports[i].name);
    pages_free(object->memory, object->size);
    free(object->imports);
    free(object->region_bases);
    free(object->code);
}
