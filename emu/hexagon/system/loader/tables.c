/* Finding the tables that start-up works through: an executable's relocations, then the constructors. */
#include "emu/hexagon/system/loader/file.h"
#include "emu/support/error.h"
#include "emu/support/text.h"

#include <stdlib.h>

enum { RANK_RELOCATIONS = -2, RANK_PREINIT = -1, LAST_PRIORITY = 65535, RANK_UNNUMBERED };

/* What follows `stem` in a name that is the stem alone or with a suffix; else NULL. */
static const char *suffix_of(const char *name, const char *stem)
{
    const char *suffix = after_prefix(name, stem);
    return suffix && (!*suffix || *suffix == '.') ? suffix : NULL;
}

/* The numbers of .ctors sections count down from the last priority. */
static int32_t rank_of(const char *suffix, bool counts_down)
{
    if (!suffix || !*suffix)
        return RANK_UNNUMBERED;
    char *end;
    unsigned long number = strtoul(suffix + 1, &end, 10);
    if (*end || number > LAST_PRIORITY)
        return RANK_UNNUMBERED;
    return (int32_t)(counts_down ? LAST_PRIORITY - number : number);
}

static bool describe(const struct hexagon_file *file, size_t index, struct startup_table *table)
{
    const GElf_Shdr *section = &file->elf->sections[index].header;
    const char *name = file->elf->sections[index].name, *ctors = suffix_of(name, ".ctors");
    *table = (struct startup_table){.address = file->section_addresses[index], .size = section->sh_size};
    if (!(section->sh_flags & SHF_ALLOC) || section->sh_size == 0 || !file->elf->sections[index].bytes)
        return false;
    if (ctors || section->sh_type == SHT_INIT_ARRAY || section->sh_type == SHT_PREINIT_ARRAY) {
        table->kind = ctors ? TABLE_CONSTRUCTORS_BACKWARDS : TABLE_CONSTRUCTORS;
        table->rank = section->sh_type == SHT_PREINIT_ARRAY ? RANK_PREINIT
                                                            : rank_of(ctors ?: suffix_of(name, ".init_array"), ctors);
        return true;
    }
    table->rank = RANK_RELOCATIONS;
    table->symbols = section->sh_link < file->elf->section_count ? file->section_addresses[section->sh_link] : 0;
    table->kind = section->sh_type == SHT_RELA ? TABLE_RELA : section->sh_type == SHT_RELR ? TABLE_RELR : TABLE_UNKNOWN;
    return file->elf->header.e_type != ET_REL && elf_holds_relocations(section);
}

static int in_running_order(const void *left, const void *right)
{
    const struct startup_table *a = left, *b = right;
    if (a->rank != b->rank || a->kind != b->kind)
        return a->rank != b->rank ? a->rank - b->rank : (int)b->kind - (int)a->kind;
    int order = (a->address > b->address) - (a->address < b->address);
    return a->kind == TABLE_CONSTRUCTORS_BACKWARDS ? -order : order;
}

bool hexagon_find_tables(struct hexagon_module *module, const struct hexagon_file *file, hexwave_error *error)
{
    module->tables = calloc(file->elf->section_count + 1, sizeof *module->tables);
    if (!module->tables)
        return fail_no_memory(error);
    for (size_t i = 1; i < file->elf->section_count; i++)
        module->table_count += describe(file, i, &module->tables[module->table_count]);
    qsort(module->tables, module->table_count, sizeof *module->tables, in_running_order);
    return true;
}
