/* Static executables, mapped by whole pages as Linux maps them. */
#include "emu/hexagon/system/builtins.h"
#include "emu/hexagon/system/loader/file.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <stdlib.h>

static const char *segment_name(unsigned allowed)
{
    return allowed & ACCESS_WRITE     ? "the program's data"
           : allowed & ACCESS_EXECUTE ? "the program's code"
                                      : "the program's read-only data";
}

static bool map_segment(struct arena *arena, const struct segment *segment, uint32_t granule, hexwave_error *error)
{
    uint32_t start = segment->address & -granule;
    uint64_t end = align_up((uint64_t)segment->address + segment->size, granule);
    return arena_map(arena, start, end - start, segment->allowed, segment_name(segment->allowed), error);
}

bool hexagon_map_segments(struct hexagon_module *module, hexwave_error *error)
{
    struct executable *executable = &module->executable;
    if (executable->has_run && !arena_unmap(&module->arena, 0, ADDRESS_SPACE, error))
        return false;
    executable->has_run = false;

    for (unsigned i = 0; i < executable->segment_count; i++)
        if (!map_segment(&module->arena, &executable->segments[i], GUEST_PAGE, error))
            return false;
    /* Segments that share a page each keep their own rights. */
    for (unsigned i = 0; i < executable->segment_count; i++) {
        const struct segment *segment = &executable->segments[i];
        if (!map_segment(&module->arena, segment, 1, error))
            return false;
        memcpy(module->arena.bytes + segment->address, executable->file + segment->file_offset, segment->file_size);
    }
    return true;
}

static bool add_segment(struct hexagon_module *module, const struct hexagon_file *file, const GElf_Phdr *header,
                        hexwave_error *error)
{
    struct executable *executable = &module->executable;
    uint64_t address = header->p_vaddr + module->base.load_bias, end = address + header->p_memsz;
    if (header->p_filesz > header->p_memsz ||
        (header->p_filesz && header->p_offset + header->p_filesz > file->elf->content.size))
        return hexagon_fail_corrupt(error, "segment size");
    bool is_in_vtcm = address >= VTCM_BASE && end <= VTCM_BASE + VTCM_SIZE;
    if (end > MAPPING_LIMIT && !is_in_vtcm)
        return fail(error, HEXWAVE_BAD_INPUT, "a segment ends past the limit of %#x", MAPPING_LIMIT);
    if (executable->segment_count == MAX_SEGMENTS)
        return fail(error, HEXWAVE_BAD_INPUT, "more than %d segments are not supported", MAX_SEGMENTS);

    unsigned allowed = (header->p_flags & (PF_R | PF_W | PF_X) ? ACCESS_READ : 0) |
                       (header->p_flags & PF_W ? ACCESS_WRITE : 0) | (header->p_flags & PF_X ? ACCESS_EXECUTE : 0);
    executable->segments[executable->segment_count++] =
        (struct segment){address, header->p_memsz, header->p_filesz ? header->p_offset : 0, header->p_filesz, allowed};
    if (file->elf->header.e_phoff - header->p_offset < header->p_filesz)
        executable->headers_address = address + (file->elf->header.e_phoff - header->p_offset);
    if (!is_in_vtcm && end > module->image_end)
        module->image_end = align_up(end, GUEST_PAGE);
    return true;
}

static bool read_program_headers(struct hexagon_module *module, const struct hexagon_file *file, hexwave_error *error)
{
    for (int i = 0; i < file->elf->header.e_phnum; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(file->elf->elf, i, &header))
            return hexagon_fail_corrupt(error, "program header");
        if (header.p_type == PT_INTERP)
            return fail(error, HEXWAVE_BAD_INPUT, "dynamically linked programs are not supported; link with -static");
        if (header.p_type == PT_TLS) {
            module->executable.thread_data = (struct segment){header.p_vaddr + module->base.load_bias, header.p_memsz,
                                                              header.p_offset, header.p_filesz};
            module->executable.thread_alignment = header.p_align;
        }
        if (header.p_type == PT_LOAD && header.p_memsz != 0 && !add_segment(module, file, &header, error))
            return false;
    }
    return module->executable.segment_count != 0 || hexagon_fail_corrupt(error, "program headers: nothing to load");
}

static bool read_symbols(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error)
{
    for (size_t i = 1; i < file->elf->section_count; i++)
        file->section_addresses[i] = file->elf->sections[i].header.sh_addr + module->base.load_bias;
    uint32_t main = 0;
    bool has_library = false;
    for (size_t i = 1; i < file->symbol_count; i++) {
        struct elf_symbol symbol = hexagon_symbol(file, i);
        uint32_t address = symbol.entry.st_value + module->base.load_bias;
        if (strcmp(symbol.name, "_SDA_BASE_") == 0)
            module->global_pointer = address;
        if (symbol.section && strcmp(symbol.name, "main") == 0)
            main = address;
        has_library |= symbol.section && strcmp(symbol.name, "__libc_start_main") == 0;
        if (symbol.section && GELF_ST_TYPE(symbol.entry.st_info) != STT_TLS &&
            !hexagon_publish_symbol(module, file, &symbol, address, error))
            return false;
    }
    module->executable.main = has_library ? main : 0;
    return true;
}

bool hexagon_load_executable(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error)
{
    struct executable *executable = &module->executable;
    if (file->elf->header.e_type == ET_DYN) {
        if (file->elf->header.e_entry == 0)
            return fail(error, HEXWAVE_BAD_INPUT, "shared libraries are not supported; give the object (clang -c)");
        module->base.load_bias = OBJECT_BASE;
    }
    module->base.is_program = true;
    executable->entry = file->elf->header.e_entry + module->base.load_bias;
    executable->header_count = file->elf->header.e_phnum;
    /* A called function still needs somewhere to return to. */
    module->builtin_base = STACK_TOP + GUEST_PAGE;
    module->builtin_size = (BUILTIN_RETURN + 1) * BUILTIN_BYTES;

    executable->file = malloc(file->elf->content.size);
    if (!executable->file)
        return fail_no_memory(error);
    memcpy(executable->file, file->elf->content.bytes, file->elf->content.size);
    return read_program_headers(module, file, error) && hexagon_map_segments(module, error) &&
           read_symbols(module, file, error);
}
