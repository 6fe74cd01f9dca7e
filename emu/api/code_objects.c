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

static bool check_wave_size(const hexwave_module *module, const hexwave_module_options *options, hexwave_error *error)
{
    if (options->wave_size && module->target->guest != GUEST_AMDGPU)
        return fail(error, HEXWAVE_BAD_INPUT, "a wave size is only for AMDGPU code, and this is for %s",
                    module->target->name);
    for (size_t i = 0; options->wave_size && i < module->kernel_count; i++) {
        const hexwave_kernel *kernel = &module->kernels[i];
        if (kernel->wave_size != options->wave_size && (!options->kernel || kernel_is_named(kernel, options->kernel)))
            return fail(error, HEXWAVE_BAD_INPUT, "%s is built for wave%u, not wave%u", kernel->name, kernel->wave_size,
                        options->wave_size);
    }
    return true;
}

static bool settle_target(hexwave_module *module, struct target_id built, const char *asked, hexwave_error *error)
{
    struct target_id device = asked ? target_id_named(asked) : built;
    if (!target_id_runs(device, built))
        return fail(error, HEXWAVE_BAD_INPUT, "built for %s, not for the target %s", target_id_name(built).text, asked);
    module->target = device.target;
    module->id = target_id_adopt(device, built);
    module->id_name = target_id_name(module->id);
    return true;
}

static hexwave_module *load_for_guest(hexwave_device *device, enum guest guest, const struct elf_file *file,
                                      const hexwave_module_options *options, hexwave_error *error)
{
    const struct guest_interface *interface = interface_of(guest);
    hexwave_module *module = interface->load(device, file, options, error);
    if (!module)
        return NULL;
    struct target_id built =
        guest == GUEST_AMDGPU ? target_id_of_amdgpu_elf(file->header.e_flags) : (struct target_id){module->target};
    module->guest = interface;
    module->device = device;
    module->name = strdup(options->name);
    if (!module->name || !index_kernels(module))
        fail_no_memory(error);
    else if (guest == GUEST_AMDGPU && options->hvx_length)
        fail(error, HEXWAVE_BAD_INPUT, "an HVX length is only for Hexagon code, and this is for %s",
             built.target->name);
    else if (settle_target(module, built, options->target, error) && check_wave_size(module, options, error) &&
             debug_info_keep(module, file, error))
        return module;
    hexwave_module_destroy(module);
    return NULL;
}

/* A host binary has a bundle for each source file. One code object of each is loaded, all for one target. */
struct choice {
    hexwave_device *device;
    const hexwave_module_options *options;
    struct target_id id; /* the one asked for, or else that of the first code object that is kept */
    hexwave_module *first, **end;
    bool has_kernel; /* if no code object has the one asked for, all are kept: a launch then lists what there is */
    bool lacks_bundle;
    struct text passed_over;
};

static struct target_id target_of(struct file code_object)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, code_object.bytes, code_object.size < sizeof header ? code_object.size : sizeof header);
    return header.e_machine == EM_AMDGPU ? target_id_of_amdgpu_elf(header.e_flags) : (struct target_id){0};
}

/* 0 if the device cannot run the code. Code for the very processor wins over generic code, and then code that also runs
 * with the usual settings, where the device leaves them open. */
static unsigned fitness(struct target_id device, struct target_id built)
{
    if (!built.target || !target_id_runs(device, built))
        return 0;
    return 1 + 2 * (device.target == built.target) + target_id_runs(target_id_complete(device), built);
}

/* Without a device, it is the first processor that is supported. */
static const struct bundle_entry *best_entry(const struct bundle_entry *entries, size_t count, struct target_id device)
{
    const struct bundle_entry *best = NULL;
    unsigned best_fitness = 0;
    for (const struct bundle_entry *entry = entries; entry < entries + count; entry++) {
        struct target_id built = target_of(entry->code_object);
        if (!device.target)
            device = (struct target_id){built.target};
        if (fitness(device, built) > best_fitness) {
            best = entry;
            best_fitness = fitness(device, built);
        }
    }
    return best;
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
    if (is_wanted != choice->has_kernel || (choice->first && module->target != choice->id.target)) {
        hexwave_module_destroy(module);
        return;
    }
    if (!choice->options->target)
        choice->id = (struct target_id){module->target};
    *choice->end = module;
    choice->end = &module->next;
}

static bool consider_bundle(void *context, const struct bundle_entry *entries, size_t count, hexwave_error *error)
{
    struct choice *choice = context;
    hexwave_module_options options = *choice->options;
    const struct bundle_entry *entry = best_entry(entries, count, choice->id);
    if (entry && !options.target && choice->id.target)
        options.target = choice->id.target->name;
    if (!entry && !options.target && options.kernel)
        entry = best_entry(entries, count, (struct target_id){0});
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
                choice->id.target->name, choice->id.target->name, passed_over);
}

static hexwave_module *load_from_bundles(hexwave_device *device, struct file bundles,
                                         const hexwave_module_options *options, hexwave_error *error)
{
    char entries[2048];
    struct choice choice = {device, options, target_id_named(options->target ? options->target : ""),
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
static size_t size_from_headers(const uint8_t *bytes)
{
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return stated_bundle_size(bytes);
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    return header.e_machine == EM_AMDGPU ? header.e_shoff + (size_t)header.e_shnum * header.e_shentsize : 0;
}

struct file image_of(const void *bytes, size_t size)
{
    return (struct file){bytes, size == HEXWAVE_SIZE_FROM_HEADERS ? size_from_headers(bytes) : size};
}

struct target_walk {
    gpu_target_visitor *visit;
    void *context;
};

static bool visit_entries(void *context, const struct bundle_entry *entries, size_t count, hexwave_error *error)
{
    (void)error;
    const struct target_walk *walk = context;
    for (size_t i = 0; i < count; i++) {
        struct target_id built = target_of(entries[i].code_object);
        if (built.target)
            walk->visit(walk->context, built);
    }
    return true;
}

void visit_gpu_targets(struct file image, gpu_target_visitor *visit, void *context)
{
    struct target_walk walk = {visit, context};
    hexwave_error ignored;
    if (is_bundle(image))
        walk_bundles(image, visit_entries, &walk, &ignored);
    else if (image.size >= SELFMAG && memcmp(image.bytes, ELFMAG, SELFMAG) == 0)
        visit_entries(&walk, &(struct bundle_entry){.code_object = image}, 1, &ignored);
}
