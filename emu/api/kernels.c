#include "emu/api/kernels.h"

#include "emu/runtime/debug/declarations.h"
#include "emu/support/error.h"
#include "emu/support/text.h"

#include <string.h>

enum { MAX_KERNELS_LISTED = 40 };

bool index_kernels(hexwave_module *module)
{
    if (!name_index_create(&module->kernels_by_name, module->kernel_count) ||
        !name_index_create(&module->kernels_by_plain_name, module->kernel_count))
        return false;
    for (size_t i = module->kernel_count, length; i-- > 0;) {
        const char *name = module->kernels[i].name, *plain = plain_name_in(name, &length);
        name_index_add(&module->kernels_by_name, i, name, strlen(name));
        if (plain)
            name_index_add(&module->kernels_by_plain_name, i, plain, length);
    }
    return true;
}

bool kernel_is_named(const hexwave_kernel *kernel, const char *name)
{
    return strcmp(kernel->name, name) == 0 || is_mangled_form(kernel->name, name);
}

/* A template's instances are the same in every code object, but static functions of one name are not. */
static bool may_differ(const hexwave_module *module, const char *name)
{
    return module->target->guest == GUEST_HEXAGON || has_prefix(name, "_ZL") || strstr(name, "_GLOBAL__N_");
}

struct match {
    hexwave_module *module;
    const hexwave_kernel *kernel;
    size_t count;
};

static void note_match(struct match *match, hexwave_module *module, const hexwave_kernel *kernel)
{
    if (!match->kernel)
        *match = (struct match){module, kernel, 1};
    else if (strcmp(kernel->name, match->kernel->name) != 0 || may_differ(module, kernel->name))
        match->count++;
}

static void note_named(struct match *match, hexwave_module *module, const struct name_index *index, const char *name)
{
    for (size_t i = name_index_first(index, name); i != NO_ITEM; i = name_index_next(index, i)) {
        const char *symbol = module->kernels[i].name;
        if (index == &module->kernels_by_name ? strcmp(symbol, name) == 0 : is_mangled_form(symbol, name))
            note_match(match, module, &module->kernels[i]);
    }
}

static void fail_listing(const hexwave_module *module, const char *name, size_t matches, hexwave_error *error)
{
    const char *kind = module->target->guest == GUEST_AMDGPU ? "kernel" : "function";
    size_t count = 0;
    if (matches == 0)
        fail(error, HEXWAVE_BAD_INPUT, "%s has no %s '%s'; it has", module->name, kind, name ? name : "");
    else
        fail(error, HEXWAVE_BAD_INPUT, "%s has several %ss; name one with --kernel:", module->name, kind);
    for (const hexwave_module *part = module; part; part = part->next)
        for (size_t i = 0; i < part->kernel_count; i++)
            if (count++ < MAX_KERNELS_LISTED)
                error_add(error, "\n  %s", part->kernels[i].name);
    if (count > MAX_KERNELS_LISTED)
        error_add(error, "\n  and %zu more", count - MAX_KERNELS_LISTED);
    if (count == 0)
        fail(error, HEXWAVE_BAD_INPUT, "%s has no %s", module->name, kind);
}

const hexwave_kernel *find_kernel(hexwave_module **module, const char *name, hexwave_error *error)
{
    struct match exact = {0}, plain = {0};
    bool is_unique = name && !may_differ(*module, name);
    for (hexwave_module *part = *module; part && !(is_unique && exact.kernel); part = part->next) {
        for (size_t i = 0; !name && i < part->kernel_count; i++)
            note_match(&plain, part, &part->kernels[i]);
        if (name)
            note_named(&exact, part, &part->kernels_by_name, name);
        if (name && !exact.kernel)
            note_named(&plain, part, &part->kernels_by_plain_name, name);
    }

    struct match match = exact.kernel ? exact : plain;
    if (match.count == 1) {
        *module = match.module;
        return declarations_read(match.module, error) ? match.kernel : NULL;
    }
    if (exact.kernel)
        fail(error, HEXWAVE_BAD_INPUT, "%s has %zu definitions of '%s'; rename the one to run, or load its own object",
             (*module)->name, exact.count, name);
    else
        fail_listing(*module, name, match.count, error);
    return NULL;
}

/* Reading DWARF is put off until it is needed, which changes nothing that a caller has seen. */
const hexwave_kernel *hexwave_module_find_kernel(const hexwave_module *module, const char *name, hexwave_error *error)
{
    hexwave_module *part = (hexwave_module *)module;
    return find_kernel(&part, name, error);
}

const hexwave_kernel *hexwave_module_kernel(const hexwave_module *module, size_t index)
{
    for (; module && index >= module->kernel_count; module = module->next)
        index -= module->kernel_count;
    if (!module)
        return NULL;
    hexwave_error ignored; /* a launch reports it */
    declarations_read((hexwave_module *)module, &ignored);
    return &module->kernels[index];
}
