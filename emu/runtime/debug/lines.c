#include "emu/runtime/debug/lines.h"

#include "emu/runtime/debug/debug_info.h"
#include "emu/runtime/module.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_SCOPE_DEPTH = 256 };

static struct source_place place_in(Dwarf_Die *unit, const char *path, uint64_t line)
{
    if (!path || line == 0 || line > INT32_MAX)
        return (struct source_place){0};
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    size_t length = folder ? strlen(folder) : 0;
    bool is_within = length > 0 && strncmp(path, folder, length) == 0 && path[length] == '/';
    return (struct source_place){path, is_within ? path + length + 1 : path, (unsigned)line};
}

static struct source_place call_place(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_place){0};
    return place_in(unit, dwarf_filesrc(files, file, NULL, NULL), line);
}

/* Moves to the scope within `scope` that holds the address. A namespace has no addresses, but its members may. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address, unsigned depth)
{
    Dwarf_Die child;
    for (int ended = dwarf_child(scope, &child); !ended; ended = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_namespace ? depth < MAX_SCOPE_DEPTH && enter_scope(&child, address, depth + 1)
                                                  : dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    return false;
}

static struct source_place innermost_call_in_own_file(Dwarf_Die *unit, uint64_t address)
{
    struct source_place found = {0};
    Dwarf_Die scope = *unit;
    for (unsigned depth = 0; depth < MAX_SCOPE_DEPTH && enter_scope(&scope, address, 0); depth++) {
        struct source_place call = call_place(unit, &scope);
        if (call.line && (!found.line || strcmp(call.path, found.path) == 0))
            found = call;
    }
    return found;
}

static struct source_line line_in_unit(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int number;
    if (dwarf_lineno(row, &number) != 0)
        return (struct source_line){0};
    struct source_place at = place_in(unit, dwarf_linesrc(row, NULL, NULL), (uint64_t)number);
    struct source_place call = innermost_call_in_own_file(unit, address);
    if (!at.line) /* the compiler merged several lines of the inlined function */
        return (struct source_line){.at = call};
    return call.line && strcmp(call.path, at.path) != 0 ? (struct source_line){at, call} : (struct source_line){at};
}

/* clang writes no .debug_aranges, so each unit is asked in turn. */
static struct source_line line_at(Dwarf *dwarf, uint64_t address)
{
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;)
        if (unit.addr && dwarf_haspc(&unit, address) > 0)
            return line_in_unit(&unit, address);
    return (struct source_line){0};
}

struct source_line module_source_line(const hexwave_module *module, uint64_t pc)
{
    Dwarf *dwarf = debug_info_lock(module);
    if (!dwarf)
        return (struct source_line){0};
    struct source_line line =
        debug_info_read_lines(module) ? line_at(dwarf, pc - module->load_bias) : (struct source_line){0};
    debug_info_unlock(module);
    return line;
}

static bool places_equal(struct source_place a, struct source_place b)
{
    return a.line == b.line && (a.line == 0 || strcmp(a.path, b.path) == 0);
}

bool source_lines_equal(const struct source_line *a, const struct source_line *b)
{
    return places_equal(a->at, b->at) && places_equal(a->call, b->call);
}

const char *format_source_line(const struct source_line *line, char buffer[MAX_SOURCE_LINE])
{
    struct text text = text_in(buffer, MAX_SOURCE_LINE);
    if (line->at.line)
        text_add(&text, "%.500s:%u", line->at.name, line->at.line);
    if (line->call.line)
        text_add(&text, ", inlined at %.500s:%u", line->call.name, line->call.line);
    return buffer;
}
