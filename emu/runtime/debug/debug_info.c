#include "emu/runtime/debug/debug_info.h"

#include "emu/runtime/module.h"
#include "emu/support/error.h"
#include "emu/support/process.h"
#include "emu/support/text.h"

#include <stdlib.h>
#include <string.h>

struct debug_info {
    pthread_mutex_t lock; /* libdw fills caches as it goes */
    bool is_opened, has_lines;
    struct elf_file file;
    Dwarf *dwarf; /* NULL if it cannot be read */
    size_t size;
    uint8_t bytes[];
};

bool debug_info_keep(hexwave_module *module, const struct elf_file *file, hexwave_error *error)
{
    if (!elf_section_named(file, ".debug_line"))
        return true;
    module->debug_info = malloc(sizeof *module->debug_info + file->content.size);
    if (!module->debug_info)
        return fail_no_memory(error);
    *module->debug_info = (struct debug_info){.lock = PTHREAD_MUTEX_INITIALIZER, .size = file->content.size};
    memcpy(module->debug_info->bytes, file->content.bytes, file->content.size);
    return true;
}

void debug_info_free(hexwave_module *module)
{
    if (!module->debug_info)
        return;
    dwarf_end(module->debug_info->dwarf);
    elf_file_close(&module->debug_info->file);
    free(module->debug_info);
}

/* Relocatable objects */

/* DWARF needs only plain addresses and offsets. R_AMDGPU_ABS32 and R_HEX_32 have the same number. */
static size_t relocated_bytes(const hexwave_module *module, uint32_t type)
{
    enum { ABSOLUTE_32 = 6, AMDGPU_ABSOLUTE_64 = 3 };
    if (type == AMDGPU_ABSOLUTE_64 && module->target->guest == GUEST_AMDGPU)
        return sizeof(uint64_t);
    return type == ABSOLUTE_32 ? sizeof(uint32_t) : 0;
}

/* Code gets the address that listings show. Any other section counts from zero, which is right for DWARF's own. */
static uint64_t symbol_value(const hexwave_module *module, const struct elf_symbol *symbol)
{
    for (size_t i = 0; i < module->section_count; i++)
        if (module->sections[i].elf_index == symbol->section)
            return module->sections[i].address - module->load_bias + symbol->entry.st_value;
    return symbol->entry.st_value;
}

static Elf_Data *debug_section_data(const struct elf_file *file, size_t index)
{
    Elf_Scn *section = elf_getscn(file->elf, index);
    GElf_Shdr header; /* as it is now: a section is decompressed once */
    if (!gelf_getshdr(section, &header) || !has_prefix(file->sections[index].name, ".debug_") ||
        (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return NULL;
    return elf_getdata(section, NULL);
}

static void relocate(const hexwave_module *module, const struct elf_file *file, size_t table)
{
    const GElf_Shdr *header = &file->sections[table].header;
    Elf_Data *target = debug_section_data(file, header->sh_info), *records = elf_table(file, table, ELF_T_RELA);
    GElf_Rela record;
    for (int i = 0; target && target->d_buf && gelf_getrela(records, i, &record); i++) {
        size_t size = relocated_bytes(module, GELF_R_TYPE(record.r_info));
        if (record.r_offset > target->d_size || size > target->d_size - record.r_offset)
            continue;
        struct elf_symbol symbol = elf_symbol_at(file, header->sh_link, GELF_R_SYM(record.r_info));
        uint64_t value = symbol_value(module, &symbol) + (uint64_t)record.r_addend;
        memcpy((char *)target->d_buf + record.r_offset, &value, size);
    }
}

static void open_dwarf(const hexwave_module *module, struct debug_info *info)
{
    struct elf_file *file = &info->file;
    info->is_opened = true;
    if (!elf_file_open(file, (struct file){info->bytes, info->size}, &(hexwave_error){0}))
        return;
    for (size_t i = 1; file->header.e_type == ET_REL && i < file->section_count; i++)
        if (file->sections[i].header.sh_type == SHT_RELA)
            relocate(module, file, i);
    info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

Dwarf *debug_info_lock(const hexwave_module *module)
{
    struct debug_info *info = module->debug_info;
    if (!info)
        return NULL;
    pthread_mutex_lock(&info->lock);
    if (!info->is_opened)
        open_dwarf(module, info);
    if (!info->dwarf)
        pthread_mutex_unlock(&info->lock);
    return info->dwarf;
}

void debug_info_unlock(const hexwave_module *module) { pthread_mutex_unlock(&module->debug_info->lock); }

static void *read_line_tables(void *dwarf)
{
    Dwarf_Die unit;
    Dwarf_Lines *lines;
    size_t count;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;)
        if (unit.addr)
            dwarf_getsrclines(&unit, &lines, &count);
    return NULL;
}

/* libdw takes 150 KB of stack to read a table, which the caller may not have, and then keeps what it has read. */
bool debug_info_read_lines(const hexwave_module *module)
{
    enum { READER_STACK_BYTES = 1 << 20 };
    struct debug_info *info = module->debug_info;
    if (info->has_lines)
        return true;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, READER_STACK_BYTES);
    pthread_t reader;
    info->has_lines = thread_spawn(&reader, &attributes, read_line_tables, info->dwarf) == 0;
    pthread_attr_destroy(&attributes);
    if (info->has_lines)
        pthread_join(reader, NULL);
    return info->has_lines;
}
