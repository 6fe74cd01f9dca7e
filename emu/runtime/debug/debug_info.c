#include "emu/runtime/debug/debug_info.h"

#include "emu/runtime/guest.h"
#include "emu/support/error.h"

#include <gelf.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct debug_info {
    pthread_mutex_t lock; /* libdw fills caches as it goes */
    bool is_opened, has_lines;
    Elf *elf;
    Dwarf *dwarf; /* NULL if it cannot be read */
    size_t size;
    char bytes[];
};

static bool section_name_starts(Elf *elf, const GElf_Shdr *header, const char *prefix)
{
    size_t names;
    const char *name = elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool has_line_table(struct file file)
{
    Elf *elf = elf_memory((char *)file.bytes, file.size);
    bool found = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
        found = gelf_getshdr(section, &header) && section_name_starts(elf, &header, ".debug_line");
    elf_end(elf);
    return found;
}

bool debug_info_keep(hexwave_module *module, struct file elf, hexwave_error *error)
{
    if (!has_line_table(elf))
        return true;
    module->debug_info = malloc(sizeof *module->debug_info + elf.size);
    if (!module->debug_info)
        return fail_no_memory(error);
    *module->debug_info = (struct debug_info){.lock = PTHREAD_MUTEX_INITIALIZER, .size = elf.size};
    memcpy(module->debug_info->bytes, elf.bytes, elf.size);
    return true;
}

void debug_info_free(hexwave_module *module)
{
    if (!module->debug_info)
        return;
    dwarf_end(module->debug_info->dwarf);
    elf_end(module->debug_info->elf);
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
static uint64_t symbol_value(const hexwave_module *module, const GElf_Sym *symbol)
{
    for (size_t i = 0; i < module->section_count; i++)
        if (module->sections[i].elf_index == symbol->st_shndx)
            return module->sections[i].address - module->load_bias + symbol->st_value;
    return symbol->st_value;
}

static Elf_Data *debug_section_data(Elf *elf, size_t index)
{
    Elf_Scn *section = elf_getscn(elf, index);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || !section_name_starts(elf, &header, ".debug_") ||
        (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return NULL;
    return elf_getdata(section, NULL);
}

static void relocate(const hexwave_module *module, Elf *elf, Elf_Scn *table, const GElf_Shdr *header)
{
    Elf_Data *target = debug_section_data(elf, header->sh_info), *records = elf_getdata(table, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    GElf_Rela record;
    for (int i = 0; target && target->d_buf && gelf_getrela(records, i, &record); i++) {
        size_t size = relocated_bytes(module, GELF_R_TYPE(record.r_info));
        GElf_Sym symbol;
        if (record.r_offset > target->d_size || size > target->d_size - record.r_offset ||
            GELF_R_SYM(record.r_info) > INT32_MAX || !gelf_getsym(symbols, (int)GELF_R_SYM(record.r_info), &symbol))
            continue;
        uint64_t value = symbol_value(module, &symbol) + (uint64_t)record.r_addend;
        memcpy((char *)target->d_buf + record.r_offset, &value, size);
    }
}

static void open_dwarf(const hexwave_module *module, struct debug_info *info)
{
    info->is_opened = true;
    info->elf = elf_memory(info->bytes, info->size);
    GElf_Ehdr file;
    if (!gelf_getehdr(info->elf, &file))
        return;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; file.e_type == ET_REL && (section = elf_nextscn(info->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            relocate(module, info->elf, section, &header);
    info->dwarf = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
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
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t reader;
    info->has_lines = pthread_create(&reader, &attributes, read_line_tables, info->dwarf) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (info->has_lines)
        pthread_join(reader, NULL);
    return info->has_lines;
}
