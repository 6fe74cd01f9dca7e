/* Where each section of an ELF file goes within an image. Used only while loading. */
#pragma once

#include "emu/amdgpu/system/loader/image.h"

struct placed_section {
    GElf_Shdr header;
    uint64_t offset; /* within the image */
    bool loaded;
};

struct layout {
    Elf *elf;
    bool relocatable;
    struct placed_section *sections; /* by index */
    size_t section_count;
    uint64_t got_offset, got_size;           /* a relocatable object gets one slot for each symbol */
    size_t *constructors, constructor_count; /* the indices of the .init_array sections */
    uint64_t constructors_start, constructors_end;
};

enum { GOT_SLOT_BYTES = 8 };

/* False if the symbol is undefined or lies outside the image. */
bool layout_symbol_offset(const struct layout *layout, const GElf_Sym *symbol, uint64_t *offset);

bool image_relocate(struct image *image, const struct layout *layout, hexwave_error *error);
