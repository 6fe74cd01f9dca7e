/* What loading an executable and loading an object have in common. */
#include "emu/hexagon/system/loader/file.h"
#include "emu/hexagon/system/run.h"
#include "emu/support/error.h"

#include <stdlib.h>
#include <string.h>

/* Names may share their tails, so a small file could otherwise ask for any amount of memory. */
static bool check_symbol_names(const struct hexagon_file *file, hexwave_error *error)
{
    enum { MAX_NAME_BYTES = 256 << 20 };
    size_t total = 0;
    for (size_t i = 0; i < file->symbol_count && total <= MAX_NAME_BYTES; i++)
        total += strlen(hexagon_symbol(file, i).name);
    return total <= MAX_NAME_BYTES || fail(error, HEXWAVE_BAD_INPUT, "the symbols' names are larger than 256 MiB");
}

static bool check_file(struct hexagon_file *file, hexwave_error *error)
{
    const struct elf_file *elf = file->elf;
    if (elf->header.e_ident[EI_CLASS] == ELFCLASSNONE)
        return hexagon_fail_corrupt(error, "header");
    if (elf->header.e_ident[EI_CLASS] != ELFCLASS32 || elf->header.e_ident[EI_DATA] != ELFDATA2LSB)
        return hexagon_fail_corrupt(error, "class or byte order");
    if (elf->section_count == 0 && (elf->header.e_shnum != 0 || elf->header.e_type == ET_REL))
        return hexagon_fail_corrupt(error, "section table");
    file->symbol_table = elf_section_of_type(elf, SHT_SYMTAB);
    file->symbol_count = elf_symbol_count(elf, file->symbol_table);
    if (file->symbol_count == 0 && elf->sections[file->symbol_table].header.sh_size != 0)
        return hexagon_fail_corrupt(error, "symbol table");
    file->section_addresses = calloc(elf->section_count + 1, sizeof *file->section_addresses);
    return file->section_addresses || fail_no_memory(error);
}

static bool choose_machine(struct hexagon_module *module, const struct hexagon_file *file,
                           const hexwave_module_options *options, hexwave_error *error)
{
    module->hvx.given = options->hvx_length;
    module->vector_bytes = options->forces_hvx_length ? options->hvx_length : 0;
    if (!options->target)
        return (module->base.target = hexagon_file_target(file, error));
    module->base.target = target_named(options->target);
    if (!module->base.target || module->base.target->guest != GUEST_HEXAGON)
        return fail(error, HEXWAVE_BAD_INPUT, "a Hexagon file cannot run on the target %s", options->target);
    return true;
}

static void add_code_section(struct hexagon_module *module, uint32_t address, uint32_t size, size_t elf_index)
{
    if (size != 0 && space_access(&module->arena.space, address, size, ACCESS_EXECUTE))
        module->sections[module->base.section_count++] =
            (struct code_section){address, size, module->arena.bytes + address, elf_index};
}

static bool list_code(struct hexagon_module *module, const struct hexagon_file *file, hexwave_error *error)
{
    hexwave_module *base = &module->base;
    base->sections = module->sections = calloc(file->elf->section_count + MAX_SEGMENTS, sizeof *module->sections);
    base->kernels = module->kernels = calloc(base->symbols.count + 1, sizeof *module->kernels);
    module->kernel_addresses = calloc(base->symbols.count + 1, sizeof *module->kernel_addresses);
    if (!module->sections || !module->kernels || !module->kernel_addresses)
        return fail_no_memory(error);

    for (size_t i = 1; i < file->elf->section_count; i++) {
        const struct elf_section *section = &file->elf->sections[i];
        if (section->header.sh_flags & SHF_EXECINSTR && section->bytes)
            add_code_section(module, file->section_addresses[i], section->header.sh_size, i);
    }
    for (unsigned i = 0; file->elf->section_count == 0 && i < module->executable.segment_count; i++)
        add_code_section(module, module->executable.segments[i].address, module->executable.segments[i].file_size, 0);

    if (!symbols_finish(&base->symbols, error))
        return false;
    for (size_t i = 0; i < base->symbols.count; i++) {
        const struct symbol *symbol = &base->symbols.all[i];
        if (!symbol->is_code)
            continue;
        module->kernel_addresses[base->kernel_count] = symbol->address;
        module->kernels[base->kernel_count++].name = symbol->name;
    }
    /* To the API, all of start-up is one constructor. */
    base->constructor_count = base->is_program || module->table_count > 0;
    module->kernels[base->kernel_count].name = "start-up";
    return true;
}

static bool load_image(struct hexagon_module *module, struct hexagon_file *file, hexwave_error *error)
{
    switch (file->elf->header.e_type) {
    case ET_REL: return hexagon_load_object(module, file, error);
    case ET_EXEC:
    case ET_DYN: return hexagon_load_executable(module, file, error);
    default: return fail(error, HEXWAVE_BAD_INPUT, "not an executable or a relocatable object");
    }
}

hexwave_module *hexagon_module_load(hexwave_device *device, const struct elf_file *elf,
                                    const hexwave_module_options *options, hexwave_error *error)
{
    struct hexagon_module *module = calloc(1, sizeof *module);
    if (!module) {
        fail_no_memory(error);
        return NULL;
    }
    module->base.device = device;
    module->base.space = &module->arena.space;
    module->stack_top = STACK_TOP;

    struct hexagon_file file = {elf};
    bool loaded = check_file(&file, error) && check_symbol_names(&file, error) &&
                  choose_machine(module, &file, options, error) && arena_create(&module->arena, error) &&
                  load_image(module, &file, error) && hexagon_find_tables(module, &file, error) &&
                  list_code(module, &file, error);
    if (loaded && !module->vector_bytes)
        hexagon_find_hvx_clues(module, &file);
    free(file.section_addresses);
    if (loaded)
        return &module->base;
    hexagon_module_destroy(&module->base);
    return NULL;
}

void hexagon_module_destroy(hexwave_module *base)
{
    struct hexagon_module *module = (struct hexagon_module *)base;
    if (module->thread)
        hexagon_thread_destroy(module->thread);
    for (size_t i = 0; i < module->import_count; i++)
        free(module->imports[i].name);
    free(module->imports);
    free(module->uses);
    free(module->tables);
    free(module->sections);
    free(module->kernels);
    free(module->kernel_addresses);
    free(module->executable.file);
    symbols_free(&base->symbols);
    arena_destroy(&module->arena);
    free(module);
}
