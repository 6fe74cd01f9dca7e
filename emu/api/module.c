/* The life of a module, from a file, bytes or source. */
#include "emu/api/code_objects.h"
#include "emu/api/guests.h"
#include "emu/api/source/compile.h"
#include "emu/api/triton.h"
#include "emu/runtime/debug/debug_info.h"
#include "emu/runtime/debug/declarations.h"
#include "emu/support/environment.h"
#include "emu/support/error.h"

#include <stdlib.h>

static bool settle_options(const hexwave_module_options *given, const char *name, hexwave_module_options *options,
                           hexwave_error *error)
{
    *options = given ? *given : (hexwave_module_options){0};
    if (!options->name)
        options->name = name;
    if (options->hvx_length != 0 && options->hvx_length != 64 && options->hvx_length != 128)
        return fail(error, HEXWAVE_BAD_INPUT, "the HVX length is 64 or 128 bytes, not %u", options->hvx_length);
    return is_wave_size(options->wave_size, error) &&
           (!options->target || hexwave_check_target(options->target, error));
}

static hexwave_module *load(hexwave_device *device, struct file file, const hexwave_module_options *options,
                            hexwave_error *error)
{
    hexwave_module *module = load_binary(device, file, options, error);
    if (!module)
        fail_within(error, options->name);
    return module;
}

static bool check_no_flags(const hexwave_module_options *options, hexwave_error *error)
{
    return !options->compiler_flags || !options->compiler_flags[0] ||
           fail(error, HEXWAVE_BAD_INPUT, "%s is not source, so the compiler flag %s can have no effect", options->name,
                options->compiler_flags[0]);
}

hexwave_module *hexwave_module_load(hexwave_device *device, const void *bytes, size_t size,
                                    const hexwave_module_options *options, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_module_options settled;
    if (!settle_options(options, "the module", &settled, error) || !check_no_flags(&settled, error))
        return NULL;
    return load(device, image_of(bytes, size), &settled, error);
}

static bool read_or_compile(const char *path, const hexwave_module_options *options, struct compilation *built,
                            hexwave_error *error)
{
    *built = (struct compilation){.options = *options};
    if (hexwave_is_source(path))
        return compile(path, options, built, error);
    if (!check_no_flags(options, error) || !file_open(path, &built->object, error))
        return false;
    STRING_LIST_ADD(&built->inputs, path);
    return true;
}

hexwave_module *hexwave_module_open(hexwave_device *device, const char *path, const hexwave_module_options *options,
                                    hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_module_options settled;
    struct compilation built;
    if (!settle_options(options, path, &settled, error) || !read_or_compile(path, &settled, &built, error))
        return NULL;
    hexwave_module *module = load(device, built.object, &built.options, error);
    if (module && (module->target->guest != GUEST_AMDGPU || triton_read_files(module, path, &built.inputs, error)) &&
        (!built.inputs.out_of_memory || fail_no_memory(error))) {
        module->files = built.inputs;
        built.inputs = (struct string_list){0};
    } else {
        hexwave_module_destroy(module);
        module = NULL;
    }
    compilation_free(&built);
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
    hexwave_module *module = load(device, built.object, &built.options, error);
    compilation_free(&built);
    return module;
}

void hexwave_module_destroy(hexwave_module *module)
{
    for (hexwave_module *next; module; module = next) {
        next = module->next;
        free(module->name);
        name_index_free(&module->kernels_by_name);
        name_index_free(&module->kernels_by_plain_name);
        string_list_free(&module->files);
        triton_free(module);
        declarations_free(module);
        debug_info_free(module);
        free(module->counted_opcodes);
        module->guest->destroy(module);
    }
}

const char *hexwave_module_target(const hexwave_module *module) { return module->target->name; }
const char *hexwave_module_target_id(const hexwave_module *module) { return module->id_name.text; }
bool hexwave_module_is_program(const hexwave_module *module) { return module->is_program; }

const char *hexwave_module_file(const hexwave_module *module, size_t index)
{
    return index < module->files.count ? module->files.items[index] : NULL;
}
