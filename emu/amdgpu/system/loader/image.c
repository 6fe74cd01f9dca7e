#include "emu/amdgpu/system/loader/image.h"

#include "emu/amdgpu/system/loader/layout.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <limits.h>
#include <stdlib.h>

#define MAX_IMAGE_BYTES (UINT64_C(1) << 36)

/* Compilers widen a scalar load of constants as far as its alignment allows, so a section may be read to this boundary.
 */
enum { READ_AHEAD = 64, MAX_ALIGNMENT = 1 << 16 };

bool fail_corrupt(hexwave_error *error, const char *what)
{
    return fail(error, HEXWAVE_BAD_INPUT, "truncated or corrupt code object: %s", what);
}

static unsigned access_of(const GElf_Shdr *header)
{
    if (header->sh_flags & SHF_EXECINSTR)
        return ACCESS_READ | ACCESS_EXECUTE;
    return header->sh_flags & SHF_WRITE ? ACCESS_READ | ACCESS_WRITE : ACCESS_READ;
}

static bool check_sections(struct layout *layout, hexwave_error *error)
{
    const struct elf_file *file = layout->file;
    if (file->section_count == 0)
        return fail_corrupt(error, "it has no section headers");
    layout->offsets = calloc(file->section_count, sizeof *layout->offsets);
    layout->constructors = calloc(file->section_count, sizeof *layout->constructors);
    if (!layout->offsets || !layout->constructors)
        return fail_no_memory(error);

    uint64_t stored = 0;
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *header = &file->sections[i].header;
        if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL) {
            if (!file->sections[i].bytes)
                return fail_corrupt(error, "a section runs past the end of the file");
            stored += header->sh_size;
        }
        if (!section_is_loaded(header))
            continue;
        if (header->sh_type == SHT_INIT_ARRAY)
            layout->constructors[layout->constructor_count++] = i;
        if (header->sh_size > MAX_IMAGE_BYTES || header->sh_addr > MAX_IMAGE_BYTES ||
            header->sh_addralign > MAX_ALIGNMENT || header->sh_addralign & (header->sh_addralign - 1))
            return fail_corrupt(error, "a section has an impossible size, address or alignment");
        if (header->sh_flags & SHF_EXECINSTR && header->sh_type == SHT_NOBITS)
            return fail_corrupt(error, "a code section has no contents");
    }
    return stored <= file->content.size || fail_corrupt(error, "sections overlap in the file");
}

/* ".init_array.101" runs before ".init_array.200", and both before ".init_array". */
static unsigned long priority_of(const struct layout *layout, size_t index)
{
    const char *number = after_prefix(layout->file->sections[index].name, ".init_array.");
    return number ? strtoul(number, NULL, 10) : ULONG_MAX;
}

static int by_priority(const void *left, const void *right, void *layout)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    unsigned long first = priority_of(layout, a), second = priority_of(layout, b);
    return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

/* The constructors' addresses must form one array, as a linker would make it. Returns its end. */
static uint64_t place_constructors(struct layout *layout, uint64_t start)
{
    qsort_r(layout->constructors, layout->constructor_count, sizeof *layout->constructors, by_priority, layout);
    layout->constructors_start = layout->constructors_end = align_up(start, sizeof(uint64_t));
    for (size_t i = 0; i < layout->constructor_count; i++) {
        layout->offsets[layout->constructors[i]] = layout->constructors_end;
        layout->constructors_end += layout->file->sections[layout->constructors[i]].header.sh_size;
    }
    return layout->constructors_end;
}

/* Code comes first, so that addresses in a lone .text agree with a listing. Returns the image's size. */
static uint64_t place_relocatable(struct layout *layout)
{
    static const unsigned order[] = {ACCESS_READ | ACCESS_EXECUTE, ACCESS_READ | ACCESS_WRITE, ACCESS_READ};
    uint64_t end = 0;
    for (size_t group = 0; group < ARRAY_LEN(order); group++) {
        for (size_t i = 1; i < layout->file->section_count; i++) {
            const GElf_Shdr *header = &layout->file->sections[i].header;
            if (section_is_loaded(header) && access_of(header) == order[group] && header->sh_type != SHT_INIT_ARRAY) {
                layout->offsets[i] = align_up(end, header->sh_addralign ? header->sh_addralign : 1);
                end = layout->offsets[i] + header->sh_size;
            }
        }
        if (order[group] & ACCESS_WRITE)
            end = place_constructors(layout, end);
        end = align_up(end, READ_AHEAD);
    }
    layout->got_size = elf_symbol_count(layout->file, elf_section_of_type(layout->file, SHT_SYMTAB)) * GOT_SLOT_BYTES;
    layout->got_offset = end;
    return end + layout->got_size;
}

static uint64_t place_linked(struct layout *layout)
{
    uint64_t end = 0;
    for (size_t i = 1; i < layout->file->section_count; i++) {
        const GElf_Shdr *header = &layout->file->sections[i].header;
        layout->offsets[i] = header->sh_addr;
        if (section_is_loaded(header) && header->sh_addr + header->sh_size > end)
            end = header->sh_addr + header->sh_size;
    }
    return end;
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    return (a->base > b->base) - (a->base < b->base);
}

static struct region region_at(const struct image *image, uint64_t offset, uint64_t size, unsigned allowed)
{
    const char *name = allowed & ACCESS_EXECUTE ? "the module's code"
                       : allowed & ACCESS_WRITE ? "the module's variables"
                                                : "the module's constants";
    return (struct region){image->base + offset, size, image->memory + offset, allowed, name};
}

/* Neighbours with the same rights become one region. */
static bool add_regions(struct image *image, struct region *parts, size_t count, struct space *space,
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
        image->region_bases[image->region_count++] = region.base;
    }
    return true;
}

static bool map_sections(struct image *image, const struct layout *layout, struct space *space, hexwave_error *error)
{
    image->code = calloc(layout->file->section_count, sizeof *image->code);
    image->region_bases = calloc(layout->file->section_count, sizeof *image->region_bases);
    struct region *parts = calloc(layout->file->section_count, sizeof *parts);
    if (!image->code || !image->region_bases || !parts) {
        free(parts);
        return fail_no_memory(error);
    }
    size_t count = 0;
    for (size_t i = 1; i < layout->file->section_count; i++) {
        const struct elf_section *section = &layout->file->sections[i];
        if (!section_is_loaded(&section->header))
            continue;
        struct region part = region_at(image, layout->offsets[i], section->header.sh_size, access_of(&section->header));
        if (section->bytes)
            memcpy(part.data, section->bytes, part.size);
        if (part.allowed & ACCESS_EXECUTE)
            image->code[image->code_count++] = (struct code_section){part.base, part.size, part.data, i};
        parts[count++] = part;
    }
    if (layout->got_size)
        parts[count++] = region_at(image, layout->got_offset, layout->got_size, ACCESS_READ);
    bool added = add_regions(image, parts, count, space, error);
    free(parts);
    return added;
}

bool layout_symbol_offset(const struct layout *layout, const struct elf_symbol *symbol, uint64_t *offset)
{
    const GElf_Shdr *section = &layout->file->sections[symbol->section].header;
    uint64_t start = layout->offsets[symbol->section],
             within = symbol->entry.st_value - (layout->relocatable ? 0 : start);
    *offset = start + within;
    return section->sh_flags & SHF_ALLOC && within <= section->sh_size &&
           symbol->entry.st_size <= section->sh_size - within;
}

/* From the full table, or the dynamic one where the file is stripped. */
static bool read_symbols(const struct image *image, const struct layout *layout, struct symbols *symbols,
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
            !symbols_add(symbols, symbol.name, image->base + offset, symbol.entry.st_size,
                         elf_symbol_is_code(file, &symbol), error))
            return false;
    }
    symbols_sort(symbols);
    return true;
}

static bool load_with_layout(struct image *image, struct layout *layout, hexwave_device *device,
                             struct symbols *symbols, hexwave_error *error)
{
    if (!check_sections(layout, error))
        return false;
    uint64_t end = layout->relocatable ? place_relocatable(layout) : place_linked(layout);
    if (end == 0 || end > MAX_IMAGE_BYTES)
        return fail_corrupt(error, "its sections are empty, or take more than 64 GiB");
    image->size = align_up(end, READ_AHEAD);
    image->memory = pages_allocate(image->size);
    if (!image->memory)
        return fail_no_memory(error);
    image->base = align_up(device_reserve(device, image->size + MAX_ALIGNMENT), MAX_ALIGNMENT);
    return map_sections(image, layout, &device->space, error) && image_relocate(image, layout, error) &&
           read_symbols(image, layout, symbols, error);
}

bool image_load(struct image *image, const struct elf_file *file, hexwave_device *device, struct symbols *symbols,
                hexwave_error *error)
{
    struct layout layout = {file, .relocatable = file->header.e_type == ET_REL};
    bool loaded = load_with_layout(image, &layout, device, symbols, error);
    free(layout.offsets);
    free(layout.constructors);
    return loaded;
}

void image_free(struct image *image, hexwave_device *device)
{
    for (size_t i = 0; i < image->region_count; i++)
        space_remove(&device->space, image->region_bases[i]);
    for (size_t i = 0; i < image->import_count; i++)
        free(image->imports[i].name);
    pages_free(image->memory, image->size);
    free(image->imports);
    free(image->region_bases);
    free(image->code);
}
