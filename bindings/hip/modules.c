#include "bindings/hip/modules.h"

#include "bindings/hip/properties.h"
#include "emu/support/array.h"
#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/support/target_name.h"
#include "emu/support/text.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One of the two is set. */
struct image {
    const char *path;
    const void *bytes;
};

static hexwave_module *load(const struct runtime *runtime, struct image image, const char *target, hexwave_error *error)
{
    hexwave_module_options options = {.name = image.path ? image.path : program_invocation_short_name,
                                      .target = target};
    hexwave_module *module =
        image.path ? hexwave_module_open(runtime->device, image.path, &options, error)
                   : hexwave_module_load(runtime->device, image.bytes, HEXWAVE_SIZE_FROM_HEADERS, &options, error);
    if (module && !is_gpu_target(hexwave_module_target(module))) {
        fail(error, HEXWAVE_BAD_INPUT, "%s is built for %s, not for a GPU", options.name,
             hexwave_module_target(module));
        hexwave_module_destroy(module);
        return NULL;
    }
    return module;
}

static void adopt_target(struct runtime *runtime, const char *built)
{
    runtime->gpu = gpu_that_runs(built);
    runtime->target = runtime->gpu.target;
    runtime->target_is_guessed = strcmp(runtime->target, built) != 0;
}

static bool choose_gpu(struct image image, hexwave_gpu *gpu)
{
    if (!image.path)
        return hexwave_choose_gpu(&image.bytes, NULL, 1, gpu);
    struct file file = {0};
    bool chosen = file_open(image.path, &file, &(hexwave_error){0}) &&
                  hexwave_choose_gpu((const void *[]){file.bytes}, &file.size, 1, gpu);
    file_close(&file);
    return chosen;
}

static bool list_kernels(struct code *code)
{
    size_t capacity = 0;
    for (const hexwave_kernel *kernel; (kernel = hexwave_module_kernel(code->module, code->kernel_count));)
        if (!ARRAY_APPEND(code->kernels, code->kernel_count, capacity, (struct code_kernel){kernel}))
            return false;
    if (!name_index_create(&code->kernels_by_name, code->kernel_count))
        return false;
    for (size_t i = code->kernel_count; i-- > 0;)
        name_index_add(&code->kernels_by_name, i, code->kernels[i].kernel->name, strlen(code->kernels[i].kernel->name));
    return true;
}

static bool load_into(struct runtime *runtime, struct code *code, struct image image, hexwave_error *error)
{
    hexwave_gpu newest;
    code->module = load(runtime, image, runtime->target ?: choose_gpu(image, &newest) ? newest.target : NULL, error);
    if (!code->module)
        return false;
    if (!list_kernels(code))
        exit_with(&(hexwave_error){HEXWAVE_BAD_INPUT, "out of memory while listing a module's kernels"});
    if (!runtime->target)
        adopt_target(runtime, hexwave_module_target_id(code->module));
    if (!hexwave_module_construct(code->module, session_settings(), error))
        exit_with(error);
    return true;
}

static bool try_fat_binary(struct runtime *runtime, struct code *code, hexwave_error *error)
{
    if (!load_into(runtime, code, (struct image){.bytes = code->bundle}, error))
        return false;
    for (const struct variable *variable = code->variables; variable; variable = variable->next) {
        hexwave_symbol symbol;
        if (variable->managed && hexwave_module_symbol(code->module, variable->name, &symbol) &&
            symbol.size == sizeof(void *))
            memcpy(symbol.data, (const void *)&variable->managed, symbol.size);
    }
    return true;
}

/* The executable or library that holds it. */
static const void *owner_of(const struct code *code)
{
    Dl_info info;
    return dladdr(code->bundle, &info) ? info.dli_fbase : NULL;
}

/* Settles the target by the fat binaries from `code` on that have one owner. Returns the one after them. */
static struct code *consult_owner(struct runtime *runtime, struct code *code)
{
    const void **bundles = NULL, *owner = owner_of(code);
    size_t count = 0, capacity = 0;
    for (; code && owner_of(code) == owner; code = code->next)
        if (!ARRAY_APPEND(bundles, count, capacity, code->bundle))
            exit_with(&(hexwave_error){HEXWAVE_BAD_INPUT, "out of memory while choosing a target"});
    hexwave_gpu newest;
    if (hexwave_choose_gpu(bundles, NULL, count, &newest))
        adopt_target(runtime, newest.target);
    free((void *)bundles);
    return code;
}

/* The executable registers after its libraries, which may have code for other GPUs. */
static void choose_target(struct runtime *runtime)
{
    for (struct code *code = runtime->fat_binaries; code && !runtime->target;)
        code = consult_owner(runtime, code);
}

void load_fat_binary(struct runtime *runtime, struct code *code)
{
    hexwave_error error;
    choose_target(runtime);
    if (!code->module && !try_fat_binary(runtime, code, &error))
        exit_for_want_of_code(&runtime->gpu, &error);
}

const hexwave_gpu *settle_target(struct runtime *runtime)
{
    choose_target(runtime);
    if (!runtime->target && runtime->fat_binaries)
        load_fat_binary(runtime, runtime->fat_binaries);
    return &runtime->gpu;
}

static struct code_kernel *kernel_named(const struct code *code, const char *name)
{
    const struct name_index *index = &code->kernels_by_name;
    for (size_t i = name_index_first(index, name); i != NO_ITEM; i = name_index_next(index, i))
        if (strcmp(code->kernels[i].kernel->name, name) == 0)
            return &code->kernels[i];
    return NULL;
}

struct function *find_function(const struct runtime *runtime, const void *key)
{
    const struct stub *stub = tree_find(&runtime->functions, key);
    return stub ? stub->function : handle_find(runtime, HANDLE_FUNCTION, key);
}

hipError_t resolve_function(struct runtime *runtime, struct function *function)
{
    if (!function)
        return hipErrorInvalidDeviceFunction;
    if (function->kernel)
        return hipSuccess;
    load_fat_binary(runtime, function->code);
    const struct code_kernel *found = kernel_named(function->code, function->name);
    if (!found)
        return refuse(hipErrorInvalidDeviceFunction,
                      "the program's code for %s lacks the kernel %s; choose another --target", runtime->target,
                      function->name);
    function->kernel = found->kernel;
    function->max_dynamic_lds = (int)(gpu_of(runtime).lds_bytes - function->kernel->lds_bytes);
    return hipSuccess;
}

struct code *create_code(struct runtime *runtime) { return handle_create(runtime, HANDLE_MODULE, sizeof(struct code)); }

struct function *add_function(struct runtime *runtime, struct code *code, const void *stub, const char *name)
{
    struct function *function = handle_create(runtime, HANDLE_FUNCTION, sizeof *function);
    if (function) {
        *function = (struct function){function->handle, stub, name, code, .next = code->functions};
        code->functions = function;
    }
    return function;
}

void unload(struct runtime *runtime, struct code *code)
{
    hexwave_error error;
    if (code->module && !hexwave_module_destruct(code->module, session_settings(), &error))
        exit_with(&error);
    for (struct function *function = code->functions, *next; function; function = next) {
        next = function->next;
        if (find_function(runtime, function->stub) == function)
            free(tree_remove(&runtime->functions, function->stub));
        handle_destroy(runtime, HANDLE_FUNCTION, function->handle.value);
    }
    for (struct variable *variable = code->variables, *next; variable; variable = next) {
        next = variable->next;
        if (tree_find(&runtime->variables, variable->shadow) == variable)
            tree_remove(&runtime->variables, variable->shadow);
        free(variable);
    }
    free(code->kernels);
    name_index_free(&code->kernels_by_name);
    hexwave_module_destroy(code->module);
    handle_destroy(runtime, HANDLE_MODULE, code->handle.value);
}

/* Modules that the program loads */

/* AMD's runtime takes a code object, or a bundle that may be compressed. */
static bool looks_like_code(const char *start)
{
    return has_prefix(start, ELFMAG) || has_prefix(start, "__CL") || has_prefix(start, "CCOB");
}

/* Programs try images until one loads, so a failure counts as skipped work only where the cause may be hexwave's. */
static hipError_t judge_failed_load(const struct runtime *runtime, struct image image, const hexwave_error *error)
{
    char start[SELFMAG] = "";
    if (image.path) {
        int file = open(image.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (file < 0)
            return explain(hipErrorFileNotFound, "%s", error->message);
        bool is_read = read(file, start, sizeof start) == sizeof start;
        close(file);
        image.bytes = is_read ? start : "";
    }
    if (!looks_like_code(image.bytes))
        return explain(hipErrorInvalidImage, "%s", error->message);
    bool is_target_certain = runtime->target && !runtime->target_is_guessed;
    hexwave_module *for_another_gpu = is_target_certain ? load(runtime, image, NULL, &(hexwave_error){0}) : NULL;
    if (!for_another_gpu)
        return refuse(hipErrorInvalidImage, "%s", error->message);
    hexwave_module_destroy(for_another_gpu);
    return explain(hipErrorNoBinaryForGpu, "%s", error->message);
}

static hipError_t load_module(hipModule_t *module, struct image image)
{
    if (!module || (!image.path && !image.bytes))
        return note(hipErrorInvalidValue);
    struct runtime *runtime = runtime_enter();
    struct code *code = create_code(runtime);
    hexwave_error error;
    if (!code)
        return runtime_leave(hipErrorOutOfMemory);
    if (!load_into(runtime, code, image, &error)) {
        unload(runtime, code);
        return runtime_leave(judge_failed_load(runtime, image, &error));
    }
    *module = code->handle.value;
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipModuleLoad(hipModule_t *module, const char *path)
{
    return load_module(module, (struct image){.path = path});
}

EXPORT hipError_t hipModuleLoadData(hipModule_t *module, const void *bytes)
{
    return load_module(module, (struct image){.bytes = bytes});
}
SAME_AS(hipModuleLoadData, hipModuleLoadDataEx);
SAME_AS(hipModuleLoadData, hipModuleLoadFatBinary);

EXPORT hipError_t hipModuleUnload(hipModule_t module)
{
    struct runtime *runtime = runtime_enter();
    struct code *code = handle_find(runtime, HANDLE_MODULE, module);
    if (!code)
        return runtime_leave(module ? hipErrorNotFound : hipErrorInvalidHandle);
    unload(runtime, code);
    return runtime_leave(hipSuccess);
}

static hipError_t get_function(struct runtime *runtime, hipFunction_t *handle, hipModule_t module, const char *name)
{
    struct code *code = handle_find(runtime, HANDLE_MODULE, module);
    if (!code)
        return hipErrorInvalidHandle;
    struct code_kernel *found = kernel_named(code, name);
    if (!found)
        return hipErrorNotFound;
    if (!found->function)
        found->function = add_function(runtime, code, NULL, found->kernel->name);
    if (!found->function)
        return hipErrorOutOfMemory;
    *handle = found->function->handle.value;
    return resolve_function(runtime, found->function);
}

EXPORT hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    return check_value(function && name && *name)
               ?: runtime_leave(get_function(runtime_enter(), function, module, name));
}

EXPORT hipError_t hipModuleGetFunctionCount(int *count, hipModule_t module)
{
    const struct code *code = handle_find(runtime_enter(), HANDLE_MODULE, module);
    return runtime_leave(code ? answer(count, (int)code->kernel_count) : hipErrorInvalidHandle);
}

EXPORT hipError_t hipModuleGetGlobal(void **address, size_t *size, hipModule_t module, const char *name)
{
    if ((!address && !size) || !name || !*name)
        return note(hipErrorInvalidValue);
    const struct code *code = handle_find(runtime_enter(), HANDLE_MODULE, module);
    hexwave_symbol symbol;
    if (!code || !hexwave_module_symbol(code->module, name, &symbol))
        return runtime_leave(code ? hipErrorNotFound : hipErrorInvalidHandle);
    if (address)
        *address = (void *)symbol.address;
    if (size)
        *size = symbol.size;
    return runtime_leave(hipSuccess);
}
