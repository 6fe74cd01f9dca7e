#include "emu/amdgpu/system/loader/layout.h"

#include "emu/support/error.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <limits.h>
#include <stdlib.h>

#define MAX_OBJECT_BYTES (UINT64_C(1) << 36)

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
        if (header->sh_size > MAX_OBJECT_BYTES || header->sh_addr > MAX_OBJECT_BYTES ||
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

/* Code comes first, so that addresses in a lone .text agree with a listing. Returns the object's size. */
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
    layout->got_size = elf_symbol_count(layout->file, elf_section_of_type(layout->file, SHT_SYMTAB)) * GOT_ENTRY_BYTES;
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

bool layout_init(struct layout *layout, const struct elf_file *file, hexwave_error *error)
{
    *layout = (struct layout){file, .relocatable = file->header.e_type == ET_REL};
    if (!check_sections(layout, error))
        return false;
    uint64_t end = layout->relocatable ? place_relocatable(layout) : place_linked(layout);
    layout->size = align_up(end, READ_AHEAD);
    return (end > 0 && end <= MAX_OBJECT_BYTES) ||
           fail_corrupt(error, "its sections are empty, or take more than 64 GiB");
}

void layout_free(struct layout *layout)
{
    free(layout->offsets);
    free(layout->constructors);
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
