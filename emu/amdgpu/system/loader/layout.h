/* Where each section of an ELF file goes within an image. Used only while loading. */
#pragma once

#include "emu/amdgpu/system/loader/image.h"

struct layout {
    const struct elf_file *file;
    bool relocatable;
    uint64_t *offsets;                       /* of each section, within the image */
    uint64_t got_offset, got_size;           /* a relocatable object gets one slot for each symbol */
    size_t *constructors, constructor_count; /* the indices of the .init_array sections */
    uint64_t constructors_start, constructors_end;
};

enum { GOT_SLOT_BYTES = 8 };

static inline bool section_is_loaded(const GElf_Shdr *header)
{
    return header->sh_flags & SHF_ALLOC && header->sh_size && header->sh_type != SHT_NULL;
}

/* False if the symbol is undefined or lies outside the image. */
bool layout_symbol_offset(const struct layout *layout, const struct elf_symbol *symbol, uint64_t *offset);

bool image_relocate(struct image *image, const struct layout *layout, hexwave_error *error);
