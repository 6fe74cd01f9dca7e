/* Where each section of an ELF file goes within a loaded object. Used only while loading. */
#pragma once

#include "emu/amdgpu/system/loader/object.h"

struct layout {
    const struct elf_file *file;
    bool relocatable;
    uint64_t size;
    uint64_t *offsets;                       /* of each section, within the object */
    uint64_t got_offset, got_size;           /* a relocatable object gets one entry for each symbol */
    size_t *constructors, constructor_count; /* the indices of the .init_array sections */
    uint64_t constructors_start, constructors_end;
};

enum { GOT_ENTRY_BYTES = 8 };

/* Compilers widen a scalar load of constants as far as its alignment allows, so a section may be read to this boundary.
 */
enum { READ_AHEAD = 64, MAX_ALIGNMENT = 1 << 16 };

/* Free it even if this fails. */
bool layout_init(struct layout *layout, const struct elf_file *file, hexwave_error *error);
void layout_free(struct layout *layout);

static inline unsigned access_of(const GElf_Shdr *header)
{
    if (header->sh_flags & SHF_EXECINSTR)
        return ACCESS_READ | ACCESS_EXECUTE;
    return header->sh_flags & SHF_WRITE ? ACCESS_READ | ACCESS_WRITE : ACCESS_READ;
}

static inline bool section_is_loaded(const GElf_Shdr *header)
{
    return header->sh_flags & SHF_ALLOC && header->sh_size && header->sh_type != SHT_NULL;
}

/* False if the symbol is undefined or lies outside the object. */
bool layout_symbol_offset(const struct layout *layout, const struct elf_symbol *symbol, uint64_t *offset);

bool object_relocate(struct loaded_object *object, const struct layout *layout, hexwave_error *error);
