#include "emu/api/triton.h"

#include "emu/api/triton_ir.h"
#include "emu/runtime/debug/declarations.h"
#include "emu/support/element_type.h"
#include "emu/support/environment.h"
#include "emu/support/error.h"
#include "emu/support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WARPS = 32, MAX_CTAS = 16 };

/* Triton appends these to every kernel's parameters: global scratch, then the profiler's. */
enum { TRITON_POINTERS = 2 };

struct triton {
    hexwave_kernel *kernel; /* NULL where the JSON names none: it then holds for each */
    uint32_t shared, ctas;
    uint32_t scratch_bytes, profile_bytes; /* for each workgroup */
    hexwave_parameter *parameters;         /* the kernel's, with the signature's types */
    uint32_t *multiples;                   /* by parameter: what the code takes its value to be a multiple of */
    struct string_list types;
};

/* The JSON */

struct fields {
    const char *name, *arch;
    json_int_t warps, warp_size, ctas, shared, scratch, profile;
};

static bool unpack(json_t *root, struct fields *f, hexwave_error *error)
{
    json_t *scratch = NULL, *profile = NULL; /* null in some releases */
    json_error_t problem;
    *f = (struct fields){.ctas = 1};
    if (json_unpack_ex(root, &problem, 0, "{s:I, s:I, s?I, s?I, s?s, s?s, s?o, s?o}", "num_warps", &f->warps, "shared",
                       &f->shared, "num_ctas", &f->ctas, "warp_size", &f->warp_size, "name", &f->name, "arch", &f->arch,
                       "global_scratch_size", &scratch, "profile_scratch_size", &profile) != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "not usable as Triton's JSON: %s", problem.text);
    f->scratch = json_integer_value(scratch);
    f->profile = json_integer_value(profile);
    if (f->warps < 1 || f->warps > MAX_WARPS || f->ctas < 1 || f->ctas > MAX_CTAS ||
        (uint64_t)(f->shared | f->scratch | f->profile) > UINT32_MAX)
        return fail(error, HEXWAVE_BAD_INPUT, "num_warps, num_ctas, shared or a scratch size is out of range");
    return true;
}

static bool disagree(const char *field, hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT, "%s disagrees with the code object: they are of different builds", field);
}

static bool require(uint32_t required[3], uint32_t size, const char *field, hexwave_error *error)
{
    const uint32_t sizes[3] = {size, 1, 1};
    if (required[0] && memcmp(required, sizes, sizeof sizes) != 0)
        return disagree(field, error);
    memcpy(required, sizes, sizeof sizes);
    return true;
}

static bool take_fields(hexwave_module *module, const struct fields *f, hexwave_error *error)
{
    if (f->arch && target_of_id(f->arch) != module->target)
        return fail(error, HEXWAVE_BAD_INPUT, "it is for %s, but the code object is for %s", f->arch,
                    module->target->name);
    const hexwave_kernel *named = f->name ? hexwave_module_find_kernel(module, f->name, error) : NULL;
    if (f->name && !named)
        return false;
    module->triton = malloc(sizeof *module->triton);
    if (!module->triton)
        return fail_no_memory(error);
    *module->triton = (struct triton){NULL, f->shared, f->ctas, f->scratch, f->profile};
    for (hexwave_kernel *kernel = module->kernels; kernel < module->kernels + module->kernel_count; kernel++) {
        if (named && kernel != named)
            continue;
        if (named || module->kernel_count == 1)
            module->triton->kernel = kernel;
        if (f->warp_size && f->warp_size != kernel->wave_size)
            return disagree("warp_size", error);
        if (!require(kernel->required_block, f->warps * kernel->wave_size, "num_warps", error) ||
            (f->ctas > 1 && !require(kernel->required_cluster, f->ctas, "num_ctas", error)))
            return false;
    }
    return true;
}

static bool take_json(hexwave_module *module, struct file text, hexwave_error *error)
{
    if (module->target->guest != GUEST_AMDGPU || module->next || module->triton)
        return fail(error, HEXWAVE_BAD_INPUT, "Triton's JSON goes with one AMDGPU code object, once");
    json_error_t problem;
    json_t *root = json_loadb((const char *)text.bytes, text.size, 0, &problem);
    if (!root)
        return fail(error, HEXWAVE_BAD_INPUT, "not usable as Triton's JSON: %s", problem.text);
    struct fields fields;
    bool taken =
        unpack(root, &fields, error) && declarations_read(module, error) && take_fields(module, &fields, error);
    json_decref(root);
    return taken;
}

/* The signature */

/* `type` is "*fp32", "i32" or "i32:16", and loses its suffix. */
static bool take_type(hexwave_parameter *parameter, uint32_t *multiple, char *type)
{
    char *colon = strchr(type, ':');
    *multiple = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 1;
    if (colon)
        *colon = '\0';
    parameter->type = type;
    parameter->element = type_named(type);
    if (*type == '*')
        return parameter->kind == HEXWAVE_PARAMETER_POINTER;
    return parameter->kind == HEXWAVE_PARAMETER_VALUE && parameter->size == parameter->element.size;
}

static bool take_signature(struct triton *triton, hexwave_error *error)
{
    hexwave_kernel *kernel = triton->kernel;
    size_t count = triton->types.count;
    if (triton->types.out_of_memory)
        return fail_no_memory(error);
    if (!kernel || count > kernel->parameter_count || count + TRITON_POINTERS < kernel->parameter_count)
        return fail(error, HEXWAVE_BAD_INPUT, "a signature of %zu types is not that of the code object's kernel",
                    count);
    triton->parameters = calloc(kernel->parameter_count + 1, sizeof *triton->parameters);
    triton->multiples = calloc(kernel->parameter_count + 1, sizeof *triton->multiples);
    if (!triton->parameters || !triton->multiples)
        return fail_no_memory(error);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        triton->parameters[i] = kernel->parameters[i];
        if (i < count && !take_type(&triton->parameters[i], &triton->multiples[i], triton->types.items[i]))
            return fail(error, HEXWAVE_BAD_INPUT, "parameter %zu of %s cannot be of the type %s", i + 1, kernel->name,
                        triton->types.items[i]);
    }
    kernel->parameters = triton->parameters;
    return true;
}

bool hexwave_module_set_triton(hexwave_module *module, const char *json, const char *const *signature,
                               hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    if (!take_json(module, file_of_string(json), error))
        return false;
    string_list_extend(&module->triton->types, signature);
    return !signature || take_signature(module->triton, error);
}

void triton_free(hexwave_module *module)
{
    if (!module->triton)
        return;
    string_list_free(&module->triton->types);
    free(module->triton->parameters);
    free(module->triton->multiples);
    free(module->triton);
}

/* The files */

/* Any other JSON of that name, such as the statistics of an earlier run, is none of our business. */
static bool read_json(hexwave_module *module, struct file text, bool *is_tritons, hexwave_error *error)
{
    *is_tritons = text.size && memmem(text.bytes, text.size, "num_warps", strlen("num_warps"));
    if (!*is_tritons && text.size && memmem(text.bytes, text.size, "n\0u\0m\0_\0w\0a\0r\0p\0s", 17))
        return fail(error, HEXWAVE_BAD_INPUT, "it is in UTF-16; save it as UTF-8");
    return !*is_tritons || take_json(module, text, error);
}

/* A tensor descriptor becomes several parameters, so a kernel that takes one goes without types. */
static bool read_ir(hexwave_module *module, struct file text, bool *is_tritons, hexwave_error *error)
{
    *is_tritons = true;
    return !triton_ir_signature(text, &module->triton->types) || take_signature(module->triton, error);
}

static bool read_beside(hexwave_module *module, const char *code_object_path, const char *suffix,
                        typeof(read_json) *read, struct string_list *files, hexwave_error *error)
{
    char *path;
    int stem = (int)(strlen(code_object_path) - strlen(path_suffix(code_object_path)));
    if (asprintf(&path, "%.*s%s", stem, code_object_path, suffix) < 0)
        return fail_no_memory(error);
    struct file file = {0};
    bool is_tritons = false;
    bool done =
        access(path, F_OK) != 0 || (file_open(path, &file, error) &&
                                    (read(module, file_as_text(file), &is_tritons, error) || fail_within(error, path)));
    if (is_tritons)
        STRING_LIST_ADD(files, path);
    file_close(&file);
    free(path);
    return done;
}

bool triton_read_files(hexwave_module *module, const char *code_object_path, struct string_list *files,
                       hexwave_error *error)
{
    return read_beside(module, code_object_path, ".json", read_json, files, error) &&
           (!module->triton || read_beside(module, code_object_path, ".ttgir", read_ir, files, error));
}

/* Launches */

/* clang defines __hip_cuid_HASH in the device code of each source file. */
static bool is_hip(const hexwave_module *module, const hexwave_kernel *kernel)
{
    bool found = has_prefix(kernel->name, "_Z");
    for (size_t i = 0; !found && i < module->symbols.count; i++)
        found = has_prefix(module->symbols.all[i].name, "__hip_cuid_");
    return found;
}

/* Triton's own kernels carry no source types, which tells them from OpenCL's when the JSON is not at hand. */
bool triton_pointers_are_omitted(const hexwave_module *module, const hexwave_kernel *kernel, size_t given)
{
    if (module->target->guest != GUEST_AMDGPU || given + TRITON_POINTERS != kernel->parameter_count)
        return false;
    for (size_t i = given; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].kind != HEXWAVE_PARAMETER_POINTER ||
            (!module->triton && (kernel->parameters[i].type || kernel->parameters[i].name)))
            return false;
    return module->triton || !is_hip(module, kernel);
}

static bool check_multiples(const struct triton *triton, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; triton->multiples && i < launch->argument_count; i++) {
        const hexwave_argument *argument = &launch->arguments[i];
        uint64_t value = 0;
        if (argument->kind == HEXWAVE_ARGUMENT_BUFFER)
            value = argument->buffer->region.base + argument->offset;
        else if (argument->kind == HEXWAVE_ARGUMENT_VALUE && argument->size <= sizeof value)
            memcpy(&value, argument->value, argument->size);
        if (triton->multiples[i] > 1 && value % triton->multiples[i] != 0)
            return fail(error, HEXWAVE_BAD_INPUT,
                        "argument %zu of %s: Triton compiled it as a multiple of %" PRIu32
                        ", which it is not; compile again without that tt.divisibility",
                        i + 1, triton->kernel->name, triton->multiples[i]);
    }
    return true;
}

static bool add_scratch(struct triton_launch *added, const hexwave_module *module, const hexwave_kernel *kernel,
                        hexwave_launch *launch, hexwave_error *error)
{
    hexwave_buffer_options options = {module->triton->scratch_bytes, .name = "Triton's global scratch"};
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t most = launch->grid[axis] | launch->global_size[axis];
        if (most && __builtin_mul_overflow(options.size, most, &options.size))
            return fail_no_memory(error);
    }
    added->arguments = calloc(kernel->parameter_count, sizeof *added->arguments);
    if (!added->arguments)
        return fail_no_memory(error);
    for (size_t i = 0; i < launch->argument_count; i++)
        added->arguments[i] = launch->arguments[i];
    added->scratch = hexwave_buffer_create(module->device, &options, error);
    added->arguments[launch->argument_count++] = (hexwave_argument){HEXWAVE_ARGUMENT_BUFFER, .buffer = added->scratch};
    launch->arguments = added->arguments;
    return added->scratch != NULL;
}

bool triton_prepare(struct triton_launch *added, const hexwave_module *module, const hexwave_kernel *kernel,
                    hexwave_launch *launch, hexwave_error *error)
{
    const struct triton *triton = module->triton;
    if (!triton || (triton->kernel && triton->kernel != kernel))
        return true;
    /* Triton's own grid counts programs, and ours counts workgroups: either could be meant. */
    if (triton->ctas > 1 && !launch->cluster[0])
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s has num_ctas=%" PRIu32 ", so each of its programs is a cluster of that many workgroups\n"
                    "  give --cluster %" PRIu32 ", and multiply the x of Triton's grid by %" PRIu32,
                    kernel->name, triton->ctas, triton->ctas, triton->ctas);
    if (launch->lds_bytes && launch->lds_bytes < triton->shared)
        return fail(error, HEXWAVE_BAD_INPUT, "Triton compiled %s for %" PRIu32 " bytes of shared memory, not %" PRIu32,
                    kernel->name, triton->shared, launch->lds_bytes);
    if (!launch->lds_bytes)
        launch->lds_bytes = triton->shared;
    if (!check_multiples(triton, launch, error))
        return false;
    if (launch->argument_count >= kernel->parameter_count)
        return true;
    if (triton->profile_bytes)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s is instrumented: give its two trailing pointers, the last to %" PRIu32 " bytes a workgroup",
                    kernel->name, triton->profile_bytes);
    return !triton->scratch_bytes || add_scratch(added, module, kernel, launch, error);
}

void triton_launch_free(struct triton_launch *added)
{
    hexwave_buffer_destroy(added->scratch);
    free(added->arguments);
}
