#include "emu/api/code_objects.h"

#include "emu/api/bundle.h"
#include "emu/api/guests.h"
#include "emu/api/kernels.h"
#include "emu/runtime/debug/debug_info.h"
#include "emu/support/elf_file.h"
#include "emu/support/error.h"

#include <string.h>

/* The field lies at the same offset in either class, so even a file that libelf refuses goes to its guest. */
static bool read_elf_machine(struct file file, unsigned *machine, hexwave_error *error)
{
    if (file.size == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "the file is empty");
    if (file.size < SELFMAG || memcmp(file.bytes, ELFMAG, SELFMAG) != 0)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "not an ELF file or an offload bundle, nor named as source (.cl, .hip, .c, .ll, .s)");
    Elf32_Ehdr header;
    if (file.size < sizeof header)
        return fail(error, HEXWAVE_BAD_INPUT, "the ELF header is truncated");
    memcpy(&header, file.bytes, sizeof header);
    *machine = header.e_machine;
    return true;
}

static hexwave_module *load_for_guest(hexwave_device *device, enum guest guest, const struct elf_file *file,
                                      const hexwave_module_options *options, hexwave_error *error)
{
    const struct guest_interface *interface = interface_of(guest);
    hexwave_module *module = interface->load(device, file, options, error);
    if (!module)
        return NULL;
    const struct target *built = module->target;
    module->guest = interface;
    module->device = device;
    module->name = strdup(options->name);
    module->target = options->target ? target_named(options->target) : built;
    if (!module->name)
        fail_no_memory(error);
    else if (!target_runs(module->target, built))
        fail(error, HEXWAVE_BAD_INPUT, "built for %s, not for the target %s", built->name, module->target->name);
    else if (guest == GUEST_AMDGPU && options->hvx_length)
        fail(error, HEXWAVE_BAD_INPUT, "an HVX length is only for Hexagon code, and this is for %s", built->name);
    else if (debug_info_keep(module, file, error))
        return module;
    hexwave_module_destroy(module);
    return NULL;
}

/* A host binary has a bundle for each source file. One code object of each is loaded, all for one target. */
struct choice {
    hexwave_device *device;
    const hexwave_module_options *options;
    const struct target *target; /* the one asked for, or else that of the first code object that is kept */
    hexwave_module *first, **end;
    bool has_kernel; /* if no code object has the one asked for, all are kept: a launch then lists what there is */
    bool lacks_bundle;
    struct text passed_over;
};

static const struct target *target_of(struct file code_object)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, code_object.bytes, code_object.size < sizeof header ? code_object.size : sizeof header);
    return header.e_machine == EM_AMDGPU ? target_of_elf(GUEST_AMDGPU, header.e_flags) : NULL;
}

/* Code for the very processor wins over generic code. Without a target, the first that is supported wins. */
static const struct bundle_entry *best_entry(const struct bundle_entry *entries, size_t count,
                                             const struct target *target)
{
    const struct bundle_entry *generic = NULL;
    for (const struct bundle_entry *entry = entries; entry < entries + count; entry++) {
        const struct target *built = target_of(entry->code_object);
        if (built && (!target || built == target))
            return entry;
        if (built && !generic && target_runs(target, built))
            generic = entry;
    }
    return generic;
}

static bool has_kernel(const hexwave_module *module, const char *name)
{
    for (size_t i = 0; name && i < module->kernel_count; i++)
        if (kernel_is_named(&module->kernels[i], name))
            return true;
    return false;
}

static void keep(struct choice *choice, hexwave_module *module)
{
    bool is_wanted = has_kernel(module, choice->options->kernel);
    if (is_wanted && !choice->has_kernel) {
        hexwave_module_destroy(choice->first);
        choice->first = NULL;
        choice->end = &choice->first;
        choice->has_kernel = true;
    }
    if (is_wanted != choice->has_kernel || (choice->first && module->target != choice->target)) {
        hexwave_module_destroy(module);
        return;
    }
    choice->target = module->target;
    *choice->end = module;
    choice->end = &module->next;
}

static bool consider_bundle(void *context, const struct bundle_entry *entries, size_t count, hexwave_error *error)
{
    struct choice *choice = context;
    hexwave_module_options options = *choice->options;
    const struct bundle_entry *entry = best_entry(entries, count, choice->target);
    if (entry && choice->target)
        options.target = choice->target->name;
    if (!entry && !options.target && options.kernel)
        entry = best_entry(entries, count, NULL);
    if (!entry) {
        for (size_t i = 0; i < count; i++)
            text_add(&choice->passed_over, "\n  %.*s", entries[i].id.size < 200 ? (int)entries[i].id.size : 200,
                     (const char *)entries[i].id.bytes);
        choice->lacks_bundle |= count > 0;
        return true;
    }
    struct elf_file file;
    hexwave_module *module = elf_file_open(&file, entry->code_object, error)
                                 ? load_for_guest(choice->device, GUEST_AMDGPU, &file, &options, error)
                                 : NULL;
    elf_file_close(&file);
    if (module)
        keep(choice, module);
    return module != NULL;
}

static bool check_choice(const struct choice *choice, const char *passed_over, hexwave_error *error)
{
    const hexwave_module_options *options = choice->options;
    if (!choice->first)
        return fail(error, HEXWAVE_BAD_INPUT, "the offload bundle has no code object for %s%s%s",
                    options->target ? options->target : "a supported target", *passed_over ? "; it holds" : "",
                    passed_over);
    return !choice->lacks_bundle || options->target || options->kernel ||
           fail(error, HEXWAVE_BAD_INPUT,
                "only some of its offload bundles have code for %s; pick those with --target %s. The others hold%s",
                choice->target->name, choice->target->name, passed_over);
}

static hexwave_module *load_from_bundles(hexwave_device *device, struct file bundles,
                                         const hexwave_module_options *options, hexwave_error *error)
{
    char entries[2048];
    struct choice choice = {device, options, options->target ? target_named(options->target) : NULL,
                            .end = &choice.first, .passed_over = text_in(entries, sizeof entries)};
    if (walk_bundles(bundles, consider_bundle, &choice, error) && check_choice(&choice, entries, error))
        return choice.first;
    hexwave_module_destroy(choice.first);
    return NULL;
}

static hexwave_module *load_elf(hexwave_device *device, unsigned machine, const struct elf_file *file,
                                const hexwave_module_options *options, hexwave_error *error)
{
    if (machine == EM_AMDGPU || machine == EM_QDSP6)
        return load_for_guest(device, machine == EM_AMDGPU ? GUEST_AMDGPU : GUEST_HEXAGON, file, options, error);
    const struct elf_section *bundles = &file->sections[elf_section_named(file, ".hip_fatbin")];
    if (bundles->bytes)
        return load_from_bundles(device, (struct file){bundles->bytes, bundles->header.sh_size}, options, error);
    fail(error, HEXWAVE_BAD_INPUT, "built for ELF machine %u, not AMDGPU or Hexagon, and holds no offload bundle",
         machine);
    return NULL;
}

hexwave_module *load_binary(hexwave_device *device, struct file content, const hexwave_module_options *options,
                            hexwave_error *error)
{
    if (is_bundle(content))
        return load_from_bundles(device, content, options, error);
    unsigned machine = EM_NONE;
    struct elf_file file = {0};
    bool is_open = read_elf_machine(content, &machine, error) && elf_file_open(&file, content, error);
    hexwave_module *module = is_open ? load_elf(device, machine, &file, options, error) : NULL;
    elf_file_close(&file);
    return module;
}

/* Linkers put the section headers last. */
size_t size_from_headers(const uint8_t *bytes)
{
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return stated_bundle_size(bytes);
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    return header.e_machine == EM_AMDGPU ? header.e_shoff + (size_t)header.e_shnum * header.e_shentsize : 0;
}
