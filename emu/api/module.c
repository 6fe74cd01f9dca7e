/* Loading: tells the kinds of file apart and hands ELF to its guest. */
#include "emu/api/bundle.h"
#include "emu/api/compiler.h"
#include "emu/api/guests.h"
#include "emu/api/triton.h"
#include "emu/core/environment.h"
#include "emu/core/error.h"
#include "emu/core/lines.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* The field lies at the same offset in 32-bit and 64-bit files. */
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

static hexwave_module *load_elf(hexwave_device *device, enum guest guest, struct file file,
                                const hexwave_module_options *options, hexwave_error *error)
{
    const struct guest_interface *interface = interface_of(guest);
    hexwave_module *module = interface->load(device, file.bytes, file.size, options, error);
    if (!module)
        return NULL;
    module->guest = interface;
    module->device = device;
    module->name = strdup(options->name);
    const struct target *asked = options->target ? target_named(options->target) : module->target;
    if (!module->name)
        fail_no_memory(error);
    else if (asked != module->target)
        fail(error, HEXWAVE_BAD_INPUT, "built for %s, not for the target %s", module->target->name, asked->name);
    else if (module_keep_lines(module, file, error))
        return module;
    hexwave_module_destroy(module);
    return NULL;
}

/* The search of bundles for the first code object that has the target and the kernel. */
struct choice {
    hexwave_device *device;
    const hexwave_module_options *options;
    hexwave_module *module; /* if none has the kernel, the first that has the target: launching it lists its kernels */
    bool failed;
    hexwave_error *error;
    struct text passed_over;
};

static bool has_kernel(const hexwave_module *module, const char *name)
{
    for (size_t i = 0; i < module->kernel_count; i++)
        if (!name || strcmp(module->kernels[i].name, name) == 0)
            return true;
    return false;
}

static bool consider_code_object(void *context, struct file id, struct file code_object)
{
    struct choice *choice = context;
    Elf64_Ehdr header = {0};
    memcpy(&header, code_object.bytes, code_object.size < sizeof header ? code_object.size : sizeof header);
    const struct target *target = header.e_machine == EM_AMDGPU ? target_of_elf(GUEST_AMDGPU, header.e_flags) : NULL;
    if (!target || (choice->options->target && strcmp(choice->options->target, target->name) != 0)) {
        text_add(&choice->passed_over, "\n  %.*s", id.size < 200 ? (int)id.size : 200, (const char *)id.bytes);
        return false;
    }
    hexwave_module *module = load_elf(choice->device, GUEST_AMDGPU, code_object, choice->options, choice->error);
    bool wanted = module && has_kernel(module, choice->options->kernel);
    if (wanted || !choice->module) {
        hexwave_module_destroy(choice->module);
        choice->module = module;
    } else {
        hexwave_module_destroy(module);
    }
    choice->failed = !module;
    return wanted || choice->failed;
}

static hexwave_module *load_from_bundles(hexwave_device *device, struct file bundles,
                                         const hexwave_module_options *options, hexwave_error *error)
{
    char entries[2048];
    struct choice choice = {device, options, .error = error, .passed_over = text_in(entries, sizeof entries)};
    if (!walk_bundles(bundles, consider_code_object, &choice, error) || choice.failed) {
        hexwave_module_destroy(choice.module);
        return NULL;
    }
    if (!choice.module)
        fail(error, HEXWAVE_BAD_INPUT, "the offload bundle has no code object for %s%s%s",
             options->target ? options->target : "a supported target", *entries ? "; it holds" : "", entries);
    return choice.module;
}

static hexwave_module *load(hexwave_device *device, struct file file, const hexwave_module_options *options,
                            hexwave_error *error)
{
    if (is_bundle(file))
        return load_from_bundles(device, file, options, error);
    unsigned machine = EM_NONE;
    if (!read_elf_machine(file, &machine, error))
        return NULL;
    if (machine == EM_AMDGPU || machine == EM_QDSP6)
        return load_elf(device, machine == EM_AMDGPU ? GUEST_AMDGPU : GUEST_HEXAGON, file, options, error);
    struct file bundles;
    if (find_embedded_bundles(file, &bundles))
        return load_from_bundles(device, bundles, options, error);
    fail(error, HEXWAVE_BAD_INPUT, "built for ELF machine %u, not AMDGPU or Hexagon, and holds no offload bundle",
         machine);
    return NULL;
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

static bool settle_options(const hexwave_module_options *given, const char *name, hexwave_module_options *options,
                           hexwave_error *error)
{
    *options = given ? *given : (hexwave_module_options){0};
    if (!options->name)
        options->name = name;
    if (options->hvx_length != 0 && options->hvx_length != 64 && options->hvx_length != 128)
        return fail(error, HEXWAVE_BAD_INPUT, "the HVX length is 64 or 128 bytes, not %u", options->hvx_length);
    return !options->target || hexwave_check_target(options->target, error);
}

hexwave_module *hexwave_module_load(hexwave_device *device, const void *bytes, size_t size,
                                    const hexwave_module_options *options, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_module_options settled;
    if (!settle_options(options, "the module", &settled, error))
        return NULL;
    if (size == HEXWAVE_SIZE_FROM_HEADERS)
        size = size_from_headers(bytes);
    hexwave_module *module = load(device, (struct file){bytes, size}, &settled, error);
    if (!module)
        fail_within(error, settled.name);
    return module;
}

hexwave_module *hexwave_module_open(hexwave_device *device, const char *path, const hexwave_module_options *options,
                                    hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_module_options settled;
    if (!settle_options(options, path, &settled, error))
        return NULL;
    struct compilation built = {.options = settled};
    if (!(is_source(path) ? compile(path, &settled, &built, error) : file_open(path, &built.object, error)))
        return NULL;
    hexwave_module *module = hexwave_module_load(device, built.object.bytes, built.object.size, &built.options, error);
    compilation_free(&built);
    if (module && module->target->guest == GUEST_AMDGPU && !read_triton_json(module, path, error)) {
        hexwave_module_destroy(module);
        return NULL;
    }
    return module;
}

hexwave_module *hexwave_module_compile(hexwave_device *device, const char *source, const char *language,
                                       const hexwave_module_options *options, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_module_options settled;
    struct compilation built;
    if (!settle_options(options, "the source", &settled, error) ||
        !compile_text(source, language, &settled, &built, error))
        return NULL;
    hexwave_module *module = hexwave_module_load(device, built.object.bytes, built.object.size, &built.options, error);
    compilation_free(&built);
    return module;
}

void hexwave_module_destroy(hexwave_module *module)
{
    if (!module)
        return;
    free(module->name);
    module_free_lines(module);
    free(module->opcode_counts);
    free(module->counted_opcodes);
    module->guest->destroy(module);
}

const char *hexwave_module_target(const hexwave_module *module) { return module->target->name; }
bool hexwave_module_is_program(const hexwave_module *module) { return module->is_program; }

const hexwave_kernel *hexwave_module_kernel(const hexwave_module *module, size_t index)
{
    return index < module->kernel_count ? &module->kernels[index] : NULL;
}

bool hexwave_module_symbol(const hexwave_module *module, const char *name, hexwave_symbol *found)
{
    const struct symbol *symbol = symbols_named(&module->symbols, name);
    void *data =
        symbol && !symbol->is_code ? space_access(module->space, symbol->address, symbol->size, ACCESS_READ) : NULL;
    if (data)
        *found = (hexwave_symbol){symbol->address, data, symbol->size};
    return data != NULL;
}
