#include "emu/amdgpu/system/loader/image.h"

#include "emu/amdgpu/system/loader/layout.h"
#include "emu/support/error.h"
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

static bool read_section_headers(struct layout *layout, size_t file_size, hexwave_error *error)
{
    if (elf_getshdrnum(layout->elf, &layout->section_count) != 0 || layout->section_count == 0)
        return fail_corrupt(error, "it has no section headers");
    layout->sections = calloc(layout->section_count, sizeof *layout->sections);
    layout->constructors = calloc(layout->section_count, sizeof *layout->constructors);
    if (!layout->sections || !layout->constructors)
        return fail_no_memory(error);

    uint64_t stored = 0;
    for (size_t i = 1; i < layout->section_count; i++) {
        GElf_Shdr *header = &layout->sections[i].header;
        if (!gelf_getshdr(elf_getscn(layout->elf, i), header))
            return fail_corrupt(error, "a section header cannot be read");
        if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL) {
            if (header->sh_offset > file_size || header->sh_size > file_size - header->sh_offset)
                return fail_corrupt(error, "a section runs past the end of the file");
            stored += header->sh_size;
        }
        layout->sections[i].loaded = header->sh_flags & SHF_ALLOC && header->sh_size && header->sh_type != SHT_NULL;
        if (!layout->sections[i].loaded)
            continue;
        if (header->sh_type == SHT_INIT_ARRAY)
            layout->constructors[layout->constructor_count++] = i;
        if (header->sh_size > MAX_IMAGE_BYTES || header->sh_addr > MAX_IMAGE_BYTES ||
            header->sh_addralign > MAX_ALIGNMENT || header->sh_addralign & (header->sh_addralign - 1))
            return fail_corrupt(error, "a section has an impossible size, address or alignment");
        if (header->sh_flags & SHF_EXECINSTR && header->sh_type == SHT_NOBITS)
            return fail_corrupt(error, "a code section has no contents");
    }
    return stored <= file_size || fail_corrupt(error, "sections overlap in the file");
}

/* ".init_array.101" runs before ".init_array.200", and both before ".init_array". */
static unsigned long priority_of(const struct layout *layout, size_t index)
{
    static const char prefix[] = ".init_array.";
    size_t names;
    const char *name = elf_getshdrstrndx(layout->elf, &names) == 0
                           ? elf_strptr(layout->elf, names, layout->sections[index].header.sh_name)
                           : NULL;
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? strtoul(name + strlen(prefix), NULL, 10) : ULONG_MAX;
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
        struct placed_section *section = &layout->sections[layout->constructors[i]];
        section->offset = layout->constructors_end;
        layout->constructors_end += section->header.sh_size;
    }
    return layout->constructors_end;
}

/* Code comes first, so that addresses in a lone .text agree with a listing. Returns the image's size. */
static uint64_t place_relocatable(struct layout *layout)
{
    static const unsigned order[] = {ACCESS_READ | ACCESS_EXECUTE, ACCESS_READ | ACCESS_WRITE, ACCESS_READ};
    uint64_t end = 0;
    for (size_t group = 0; group < ARRAY_LEN(order); group++) {
        for (size_t i = 1; i < layout->section_count; i++) {
            struct placed_section *section = &layout->sections[i];
            if (section->loaded && access_of(&section->header) == order[group] &&
                section->header.sh_type != SHT_INIT_ARRAY) {
                section->offset = align_up(end, section->header.sh_addralign ? section->header.sh_addralign : 1);
                end = section->offset + section->header.sh_size;
            }
        }
        if (order[group] & ACCESS_WRITE)
            end = place_constructors(layout, end);
        end = align_up(end, READ_AHEAD);
    }
    for (size_t i = 1; i < layout->section_count; i++)
        if (layout->sections[i].header.sh_type == SHT_SYMTAB)
            layout->got_size = layout->sections[i].header.sh_size / sizeof(Elf64_Sym) * GOT_SLOT_BYTES;
    layout->got_offset = end;
    return end + layout->got_size;
}

static uint64_t place_linked(struct layout *layout)
{
    uint64_t end = 0;
    for (size_t i = 1; i < layout->section_count; i++) {
        struct placed_section *section = &layout->sections[i];
        section->offset = section->header.sh_addr;
        if (section->loaded && section->offset + section->header.sh_size > end)
            end = section->offset + section->header.sh_size;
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

static bool map_sections(struct image *image, const struct layout *layout, const char *file, struct space *space,
                         hexwave_error *error)
{
    image->code = calloc(layout->section_count, sizeof *image->code);
    image->region_bases = calloc(layout->section_count, sizeof *image->region_bases);
    struct region *parts = calloc(layout->section_count, sizeof *parts);
    if (!image->code || !image->region_bases || !parts) {
        free(parts);
        return fail_no_memory(error);
    }
    size_t count = 0;
    for (size_t i = 1; i < layout->section_count; i++) {
        const struct placed_section *section = &layout->sections[i];
        if (!section->loaded)
            continue;
        struct region part = region_at(image, section->offset, section->header.sh_size, access_of(&section->header));
        if (section->header.sh_type != SHT_NOBITS)
            memcpy(part.data, file + section->header.sh_offset, part.size);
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

bool layout_symbol_offset(const struct layout *layout, const GElf_Sym *symbol, uint64_t *offset)
{
    if (symbol->st_shndx >= layout->section_count || symbol->st_shndx >= SHN_LORESERVE)
        return false;
    const struct placed_section *section = &layout->sections[symbol->st_shndx];
    uint64_t within = layout->relocatable ? symbol->st_value : symbol->st_value - section->offset;
    *offset = section->offset + within;
    return section->header.sh_flags & SHF_ALLOC && within <= section->header.sh_size &&
           symbol->st_size <= section->header.sh_size - within;
}

/* The full table, or the dynamic one where the file is stripped. 0 if there is neither. */
static size_t symbol_table_index(const struct layout *layout)
{
    size_t found = 0;
    for (size_t i = 1; i < layout->section_count; i++) {
        if (layout->sections[i].header.sh_type == SHT_SYMTAB)
            return i;
        if (layout->sections[i].header.sh_type == SHT_DYNSYM)
            found = i;
    }
    return found;
}

static bool read_symbols(const struct image *image, const struct layout *layout, struct symbols *symbols,
                         hexwave_error *error)
{
    size_t index = symbol_table_index(layout);
    Elf_Data *table = index ? elf_getdata(elf_getscn(layout->elf, index), NULL) : NULL;
    if (!table)
        return fail_corrupt(error, "it has no symbol table");
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(layout->elf, layout->sections[index].header.sh_link, symbol.st_name);
        uint64_t offset;
        if (!name || !*name || !layout_symbol_offset(layout, &symbol, &offset))
            continue;
        bool is_code = layout->sections[symbol.st_shndx].header.sh_flags & SHF_EXECINSTR &&
                       GELF_ST_TYPE(symbol.st_info) != STT_OBJECT;
        if (!symbols_add(symbols, name, image->base + offset, symbol.st_size, is_code, error))
            return false;
    }
    symbols_sort(symbols);
    return true;
}

static bool load_with_layout(struct image *image, struct layout *layout, hexwave_device *device,
                             struct symbols *symbols, hexwave_error *error)
{
    size_t file_size;
    const char *file = elf_rawfile(layout->elf, &file_size);
    if (!read_section_headers(layout, file_size, error))
        return false;
    uint64_t end = layout->relocatable ? place_relocatable(layout) : place_linked(layout);
    if (end == 0 || end > MAX_IMAGE_BYTES)
        return fail_corrupt(error, "its sections are empty, or take more than 64 GiB");
    image->size = align_up(end, READ_AHEAD);
    image->memory = pages_allocate(image->size);
    if (!image->memory)
        return fail_no_memory(error);
    image->base = align_up(device_reserve(device, image->size + MAX_ALIGNMENT), MAX_ALIGNMENT);
    return map_sections(image, layout, file, &device->space, error) && image_relocate(image, layout, error) &&
           read_symbols(image, layout, symbols, error);
}

bool image_load(struct image *image, Elf *elf, hexwave_device *device, struct symbols *symbols, hexwave_error *error)
{
    GElf_Ehdr header;
    struct layout layout = {.elf = elf, .relocatable = gelf_getehdr(elf, &header) && header.e_type == ET_REL};
    bool loaded = load_with_layout(image, &layout, device, symbols, error);
    free(layout.sections);
    free(layout.constructors);
    return loaded;
}

void image_free(struct image *image, hexwave_device *device)
{
    for (size_t i = 0; i < image->region_count; i++)
        space_remove(&device->space, image->region_bases[i]);
    for (size_t i = 0; i < image->import_count; i++)
        free(image->imports[i].name);
    if (image->memory)
        pages_free(image->memory, image->size);
    free(image->imports);
    free(image->region_bases);
    free(image->code);
}
