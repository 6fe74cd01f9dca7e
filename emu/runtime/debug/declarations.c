#include "emu/runtime/debug/declarations.h"

#include "emu/runtime/debug/debug_info.h"
#include "emu/runtime/debug/dwarf_types.h"
#include "emu/support/array.h"
#include "emu/support/element_type.h"
#include "emu/support/error.h"
#include "emu/support/text.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMESPACE_DEPTH = 64, MAX_SPELLING = 96, MAX_RESULT_IN_REGISTERS = 8 };

/* A function that has code, or a variable that has a place, under the name of its symbol. */
struct definition {
    const char *name;
    Dwarf_Die die;
};

struct declarations {
    struct definition *definitions; /* sorted by name */
    size_t count, capacity;
    struct signature signatures[]; /* in step with the kernels */
};

/* Definitions */

static const char *text_in_die(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool is_definition(Dwarf_Die *die)
{
    if (dwarf_tag(die) == DW_TAG_variable)
        return dwarf_hasattr(die, DW_AT_location);
    return dwarf_tag(die) == DW_TAG_subprogram &&
           (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges));
}

static bool add_definition(struct declarations *all, Dwarf_Die *die)
{
    const char *name = text_in_die(die, DW_AT_linkage_name);
    if (!name)
        name = text_in_die(die, DW_AT_name);
    return !name || ARRAY_APPEND(all->definitions, all->count, all->capacity, (struct definition){name, *die});
}

static bool list_definitions(struct declarations *all, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    for (int ended = dwarf_child(scope, &child); !ended; ended = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_namespace && depth < MAX_NAMESPACE_DEPTH &&
            !list_definitions(all, &child, depth + 1))
            return false;
        if (is_definition(&child) && !add_definition(all, &child))
            return false;
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct definition *)a)->name, ((const struct definition *)b)->name);
}

/* Of several with one name, as where a weak one was overridden, none is known to be the symbol's. */
static bool find_definition(const struct declarations *all, const char *name, int tag, Dwarf_Die *die)
{
    const struct definition *first = all->definitions, key = {name};
    const struct definition *found = all->count ? bsearch(&key, first, all->count, sizeof key, by_name) : NULL;
    if (!found)
        return false;
    *die = found->die;
    bool is_repeated = (found > first && by_name(found - 1, found) == 0) ||
                       (found + 1 < first + all->count && by_name(found + 1, found) == 0);
    return dwarf_tag(die) == tag && (!is_repeated || has_prefix(name, "_Z"));
}

/* Signatures */

/* A function that is also inlined lists its parameters in its abstract form. */
static Dwarf_Die declaration_of(Dwarf_Die function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    return dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &attribute), &origin) ? origin : function;
}

struct parameter_list {
    enum guest guest;
    hexwave_parameter *parameters; /* NULL while they are only counted */
    char (*spellings)[MAX_SPELLING];
    size_t count;
    bool is_variadic, is_unprototyped;
};

static void add_parameter(struct parameter_list *list, hexwave_parameter parameter, Dwarf_Die type, const char *name)
{
    if (list->is_unprototyped && parameter.kind == HEXWAVE_PARAMETER_VALUE &&
        parameter.element.kind == HEXWAVE_TYPE_FLOAT && parameter.size == sizeof(float))
        parameter.size = parameter.element.size = sizeof(double);
    if (list->parameters) {
        struct text spelling = text_in(list->spellings[list->count], MAX_SPELLING);
        dwarf_spell(type, &spelling);
        parameter.type = list->spellings[list->count];
        parameter.name = name;
        list->parameters[list->count] = parameter;
    }
    list->count++;
}

static void list_parameters(struct parameter_list *list, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child, type;
    for (int ended = dwarf_child(scope, &child); !ended; ended = dwarf_siblingof(&child, &child)) {
        list->is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack && depth == 0)
            list_parameters(list, &child, depth + 1);
        if (dwarf_tag(&child) == DW_TAG_formal_parameter && dwarf_type_of(&child, &type) &&
            !(list->guest == GUEST_HEXAGON && dwarf_is_empty(type)))
            add_parameter(list, dwarf_parameter(type, list->guest), type, text_in_die(&child, DW_AT_name));
    }
}

/* Hexagon returns what fits neither r1:0 nor HVX registers through a pointer, which comes first. */
static void list_result(struct parameter_list *list, Dwarf_Die *function)
{
    Dwarf_Die type, plain;
    if (list->guest != GUEST_HEXAGON || !dwarf_type_of(function, &type) || dwarf_peel_type(&type, &plain) != 0)
        return;
    hexwave_parameter result = dwarf_parameter(type, list->guest);
    bool is_class = dwarf_tag(&plain) == DW_TAG_class_type || dwarf_tag(&plain) == DW_TAG_structure_type;
    if (result.kind == HEXWAVE_PARAMETER_POINTER
            ? is_class
            : result.size > MAX_RESULT_IN_REGISTERS && result.element.kind != HEXWAVE_TYPE_NONE)
        add_parameter(list, (hexwave_parameter){HEXWAVE_PARAMETER_POINTER, .size = sizeof(uint32_t)}, type,
                      "for the result");
}

/* Compilers of other languages claim to compile C, and mark no prototypes. */
static bool is_from_clang(Dwarf_Die *unit)
{
    const char *producer = text_in_die(unit, DW_AT_producer);
    return producer && strcasestr(producer, "clang");
}

/* A definition in C's old style, which gets its floats as doubles. */
static bool is_unprototyped(Dwarf_Die *function)
{
    Dwarf_Die unit;
    int language = dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL));
    return (language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11) &&
           !dwarf_hasattr_integrate(function, DW_AT_prototyped) && is_from_clang(&unit);
}

static void list_all(struct parameter_list *list, Dwarf_Die function)
{
    Dwarf_Die declaration = declaration_of(function);
    list->count = 0;
    list_result(list, &function);
    list_parameters(list, &declaration, 0);
}

/* The metadata has the last word on where and how large each parameter is. DWARF alone sees through a typedef. */
static void keep_metadata(hexwave_parameter *parameter, const hexwave_parameter *stated)
{
    hexwave_parameter declared = *parameter;
    *parameter = *stated;
    if (declared.size != stated->size)
        return;
    if (declared.kind == HEXWAVE_PARAMETER_POINTER && stated->kind == HEXWAVE_PARAMETER_VALUE)
        parameter->kind = HEXWAVE_PARAMETER_POINTER;
    parameter->name = stated->name ? stated->name : declared.name;
    parameter->type = stated->type ? stated->type : declared.type;
    parameter->element =
        type_is_number(declared.element) || !type_is_number(stated->element) ? declared.element : stated->element;
    parameter->alignment = declared.alignment;
}

static bool is_uncallable(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word convention;
    return dwarf_formudata(dwarf_attr_integrate(function, DW_AT_calling_convention, &attribute), &convention) == 0 &&
           convention == DW_CC_nocall;
}

static bool read_signature(struct signature *signature, hexwave_kernel *kernel, Dwarf_Die function, enum guest guest)
{
    struct parameter_list list = {guest, .is_unprototyped = is_unprototyped(&function)};
    list_all(&list, function);
    /* Where there are only line tables, a function seems to have no parameters, and has no frame either. */
    if (guest == GUEST_HEXAGON ? !dwarf_hasattr(&function, DW_AT_frame_base)
                               : !kernel->parameters || list.count != kernel->parameter_count)
        return true;
    list.parameters = calloc(list.count + 1, sizeof *list.parameters + MAX_SPELLING);
    if (!list.parameters)
        return false;
    list.spellings = (void *)&list.parameters[list.count];
    list_all(&list, function);
    for (size_t i = 0; guest == GUEST_AMDGPU && i < list.count; i++)
        keep_metadata(&list.parameters[i], &kernel->parameters[i]);
    *signature = (struct signature){list.parameters, list.is_variadic, is_uncallable(&function)};
    kernel->parameters = list.parameters;
    kernel->parameter_count = list.count;
    return true;
}

/* Triton's code is right for exactly the largest block that it allows, which only its JSON says outright. */
static void notice_triton(hexwave_module *module, Dwarf_Die *unit)
{
    const char *producer = text_in_die(unit, DW_AT_producer);
    hexwave_kernel *kernel = module->kernels;
    if (producer && strcmp(producer, "triton") == 0 && module->kernel_count == 1 && !kernel->required_block[0])
        memcpy(kernel->required_block, (uint32_t[]){kernel->max_block, 1, 1}, sizeof kernel->required_block);
}

static bool read_all(hexwave_module *module, Dwarf *dwarf)
{
    struct declarations *all = module->declarations;
    Dwarf_Die die;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr)
            continue;
        notice_triton(module, &die);
        if (!list_definitions(all, &die, 0))
            return false;
    }
    if (all->count > 0)
        qsort(all->definitions, all->count, sizeof *all->definitions, by_name);
    for (size_t i = 0; i < module->kernel_count; i++)
        if (find_definition(all, module->kernels[i].name, DW_TAG_subprogram, &die) &&
            !read_signature(&all->signatures[i], &module->kernels[i], die, module->target->guest))
            return false;
    return true;
}

bool declarations_read(hexwave_module *module, hexwave_error *error)
{
    Dwarf *dwarf = module->declarations ? NULL : debug_info_lock(module);
    if (dwarf) {
        module->declarations =
            calloc(1, sizeof *module->declarations + module->kernel_count * sizeof(struct signature));
        module->lacks_declarations = !module->declarations || !read_all(module, dwarf);
        debug_info_unlock(module);
    }
    return !module->lacks_declarations || fail_no_memory(error);
}

void declarations_free(hexwave_module *module)
{
    if (!module->declarations)
        return;
    for (size_t i = 0; i < module->kernel_count; i++)
        free(module->declarations->signatures[i].parameters);
    free(module->declarations->definitions);
    free(module->declarations);
}

struct signature kernel_signature(const hexwave_module *module, const hexwave_kernel *kernel)
{
    return module->declarations ? module->declarations->signatures[kernel - module->kernels] : (struct signature){0};
}

hexwave_type variable_element(const hexwave_module *module, const char *name)
{
    hexwave_type element = {0};
    Dwarf_Die variable, type;
    if (!module->declarations || !debug_info_lock(module))
        return element;
    if (find_definition(module->declarations, name, DW_TAG_variable, &variable) && dwarf_type_of(&variable, &type))
        element = dwarf_element(type, module->target->guest);
    debug_info_unlock(module);
    return element;
}
