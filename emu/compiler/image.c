#include "emu/compiler/image.h"

#include "emu/compiler/libraries.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#ifdef __x86_64__
enum { MACHINE = EM_X86_64, RELATIVE = R_X86_64_RELATIVE, ABSOLUTE = R_X86_64_64 };
enum { GLOBAL_DATA = R_X86_64_GLOB_DAT, JUMP_SLOT = R_X86_64_JUMP_SLOT };
#else
enum { MACHINE = EM_AARCH64, RELATIVE = R_AARCH64_RELATIVE, ABSOLUTE = R_AARCH64_ABS64 };
enum { GLOBAL_DATA = R_AARCH64_GLOB_DAT, JUMP_SLOT = R_AARCH64_JUMP_SLOT };
#endif

enum { MAX_IMAGE_SIZE = 1 << 30 };

struct image {
    uint8_t *base;
    size_t size;
    atomic_uint references;
};

/* The tables of an object, all of which lie within it. */
struct tables {
    const Elf64_Phdr *segments;
    const Elf64_Shdr *sections;
    const Elf64_Sym *symbols;
    const char *names;
    size_t segment_count, section_count, symbol_count, names_size;
};

static const void *part_of(struct file object, uint64_t offset, uint64_t size, size_t alignment)
{
    return offset <= object.size && size <= object.size - offset && offset % alignment == 0 ? object.bytes + offset
                                                                                            : NULL;
}

static bool find_tables(struct file object, struct tables *tables)
{
    const Elf64_Ehdr *header = part_of(object, 0, sizeof *header, 1);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_type != ET_DYN || header->e_machine != MACHINE)
        return false;
    *tables = (struct tables){.segments = part_of(object, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), 8),
                              .sections = part_of(object, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8),
                              .segment_count = header->e_phnum,
                              .section_count = header->e_shnum};
    for (size_t i = 0; tables->sections && i < tables->section_count; i++) {
        const Elf64_Shdr *section = &tables->sections[i];
        if (section->sh_type != SHT_DYNSYM || section->sh_link >= tables->section_count)
            continue;
        const Elf64_Shdr *names = &tables->sections[section->sh_link];
        tables->symbols = part_of(object, section->sh_offset, section->sh_size, 8);
        tables->symbol_count = section->sh_size / sizeof(Elf64_Sym);
        tables->names = part_of(object, names->sh_offset, names->sh_size, 1);
        tables->names_size = names->sh_size;
    }
    return tables->segments && tables->symbols && tables->names && tables->names_size > 0 &&
           tables->names[tables->names_size - 1] == '\0';
}

static const char *name_of(const struct tables *tables, const Elf64_Sym *symbol)
{
    return symbol->st_name < tables->names_size ? tables->names + symbol->st_name : "";
}

static bool fail_malformed(hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT, "the compiler's output is not a plain shared object for this host");
}

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static bool copy_segments(struct image *image, struct file object, const struct tables *tables, hexwave_error *error)
{
    for (size_t i = 0; i < tables->segment_count; i++) {
        const Elf64_Phdr *segment = &tables->segments[i];
        if (segment->p_type == PT_TLS)
            return fail_malformed(error);
        if (segment->p_type != PT_LOAD)
            continue;
        /* Segments are in order, and share no page. */
        if (!part_of(object, segment->p_offset, segment->p_filesz, 1) || segment->p_filesz > segment->p_memsz ||
            segment->p_vaddr > MAX_IMAGE_SIZE || segment->p_memsz > MAX_IMAGE_SIZE || segment->p_vaddr < image->size)
            return fail_malformed(error);
        image->size = roundup(segment->p_vaddr + segment->p_memsz, page_size());
    }
    image->base = image->size ? pages_allocate(image->size) : NULL;
    if (!image->base)
        return fail_no_memory(error);
    for (size_t i = 0; i < tables->segment_count; i++) {
        const Elf64_Phdr *segment = &tables->segments[i];
        if (segment->p_type == PT_LOAD)
            memcpy(image->base + segment->p_vaddr, object.bytes + segment->p_offset, segment->p_filesz);
    }
    return true;
}

static const void *find_import(const struct unit_import *imports, const char *name)
{
    for (; imports && imports->name; imports++)
        if (strcmp(imports->name, name) == 0)
            return imports->address;
    return NULL;
}

static const void *resolve(enum host host, const struct unit_import *imports, const char *name)
{
#define LIBRARY_IMPORTS(host) [HOST_##host] = library_imports_##host,
    static const struct unit_import *const libraries[HOST_COUNT] = {[HOST_scalar] = NULL, BUILT_HOSTS(LIBRARY_IMPORTS)};
    return find_import(imports, name) ?: find_import(libraries[host], name) ?: dlsym(RTLD_DEFAULT, name);
}

static bool relocate(const struct image *image, const struct tables *tables, const Elf64_Rela *relocation,
                     enum host host, const struct unit_import *imports, hexwave_error *error)
{
    const uint64_t type = ELF64_R_TYPE(relocation->r_info), index = ELF64_R_SYM(relocation->r_info);
    if (type == 0)
        return true;
    if ((type != RELATIVE && type != ABSOLUTE && type != GLOBAL_DATA && type != JUMP_SLOT) ||
        index >= tables->symbol_count || relocation->r_offset > image->size - sizeof(uint64_t))
        return fail_malformed(error);
    const Elf64_Sym *symbol = &tables->symbols[index];
    uint64_t value = (uintptr_t)image->base;
    if (type != RELATIVE)
        value = symbol->st_shndx != SHN_UNDEF ? value + symbol->st_value
                                              : (uintptr_t)resolve(host, imports, name_of(tables, symbol));
    if (!value)
        return fail(error, HEXWAVE_BAD_INPUT, "compiled code needs %s, which is not imported", name_of(tables, symbol));
    value += (uint64_t)relocation->r_addend;
    memcpy(image->base + relocation->r_offset, &value, sizeof value);
    return true;
}

static bool relocate_all(const struct image *image, struct file object, const struct tables *tables, enum host host,
                         const struct unit_import *imports, hexwave_error *error)
{
    enum { PACKED_RELOCATIONS = 19 }; /* SHT_RELR */
    for (size_t i = 0; i < tables->section_count; i++) {
        const Elf64_Shdr *section = &tables->sections[i];
        if (section->sh_type == SHT_REL || section->sh_type == PACKED_RELOCATIONS || section->sh_type == SHT_INIT_ARRAY)
            return fail_malformed(error);
        if (section->sh_type != SHT_RELA)
            continue;
        const Elf64_Rela *relocations = part_of(object, section->sh_offset, section->sh_size, 8);
        if (!relocations)
            return fail_malformed(error);
        for (size_t k = 0; k < section->sh_size / sizeof *relocations; k++)
            if (!relocate(image, tables, &relocations[k], host, imports, error))
                return false;
    }
    return true;
}

static bool map_from_file(void *start, size_t size, const char *path, uint64_t offset)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool mapped = mmap(start, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, (off_t)offset) != MAP_FAILED;
    close(file);
    return mapped;
}

static bool protect(const struct image *image, const struct tables *tables, const char *path, hexwave_error *error)
{
    for (size_t i = 0; i < tables->segment_count; i++) {
        const Elf64_Phdr *segment = &tables->segments[i];
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
            continue;
        const size_t before = segment->p_vaddr % page_size(), size = before + segment->p_memsz;
        char *start = (char *)image->base + segment->p_vaddr - before;
        const bool is_code = segment->p_flags & PF_X;
        if (is_code && path && map_from_file(start, size, path, segment->p_offset - before))
            continue;
        if (is_code)
            __builtin___clear_cache(start, start + size);
        if (mprotect(start, size, is_code ? PROT_READ | PROT_EXEC : PROT_READ) != 0)
            return fail(error, HEXWAVE_BAD_INPUT, "cannot make compiled code executable: %s", strerror(errno));
    }
    return true;
}

struct image *image_load(struct file object, const char *path, enum host host, const struct unit_import *imports,
                         hexwave_error *error)
{
    struct image *image = calloc(1, sizeof *image);
    if (!image) {
        fail_no_memory(error);
        return NULL;
    }
    image->references = 1;
    struct tables tables;
    if (!find_tables(object, &tables))
        fail_malformed(error);
    else if (copy_segments(image, object, &tables, error) &&
             relocate_all(image, object, &tables, host, imports, error) && protect(image, &tables, path, error))
        return image;
    image_release(image);
    return NULL;
}

const void *image_symbol(const struct image *image, struct file object, const char *name)
{
    struct tables tables;
    if (!find_tables(object, &tables))
        return NULL;
    for (size_t i = 0; i < tables.symbol_count; i++) {
        const Elf64_Sym *symbol = &tables.symbols[i];
        if (symbol->st_shndx != SHN_UNDEF && strcmp(name_of(&tables, symbol), name) == 0)
            return image->base + symbol->st_value;
    }
    return NULL;
}

void image_retain(struct image *image) { image->references++; }

void image_release(struct image *image)
{
    if (!image || --image->references > 0)
        return;
    if (image->base)
        pages_free(image->base, image->size);
    free(image);
}
