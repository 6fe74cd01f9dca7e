#include "bindings/hsa/executables.h"

#include "bindings/hsa/device_lock.h"
#include "bindings/rocm/tree.h"
#include "emu/support/array.h"
#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/support/name_index.h"

#include <errno.h>
#include <stdlib.h>

enum { KERNARG_ALIGNMENT = 16 };

struct reader {
    struct file content;
    bool owns_content;
};

/* A symbol's handle is its address, so they are given out only once the executable is frozen. */
struct executable {
    hexwave_module **modules;
    size_t module_count, module_capacity;
    struct symbol *symbols;
    size_t symbol_count, symbol_capacity;
    struct name_index symbols_by_name;
    bool is_frozen, lacks_memory;
    unsigned holders; /* the program, and the launches that have not ended */
};

static void *kernels; /* of the frozen executables */

/* Readers */

static hsa_status_t create_reader(struct reader wanted, struct reader **reader)
{
    *reader = malloc(sizeof **reader);
    return *reader ? answer_bytes(*reader, &wanted, sizeof wanted) : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

EXPORT hsa_status_t hsa_code_object_reader_create_from_memory(const void *bytes, size_t size, struct reader **reader)
{
    return bytes && size && reader ? create_reader((struct reader){{bytes, size}}, reader)
                                   : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

EXPORT hsa_status_t hsa_code_object_reader_create_from_file(int descriptor, struct reader **reader)
{
    struct file content;
    hexwave_error error;
    if (!reader)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (!file_read(descriptor, "the code object", &content, &error))
        return explain(HSA_STATUS_ERROR_INVALID_FILE, "%s", error.message);
    hsa_status_t status = create_reader((struct reader){content, true}, reader);
    if (status != HSA_STATUS_SUCCESS)
        file_close(&content);
    return status;
}

EXPORT hsa_status_t hsa_code_object_reader_destroy(struct reader *reader)
{
    if (!reader)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (reader->owns_content)
        file_close(&reader->content);
    free(reader);
    return HSA_STATUS_SUCCESS;
}

/* Executables */

EXPORT hsa_status_t hsa_executable_create_alt(int profile, int rounding, const char *options,
                                              struct executable **executable)
{
    (void)profile, (void)rounding, (void)options;
    if (!is_initialised() || !executable)
        return executable ? HSA_STATUS_ERROR_NOT_INITIALIZED : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *executable = calloc(1, sizeof **executable);
    if (!*executable)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    (*executable)->holders = 1;
    return HSA_STATUS_SUCCESS;
}

static void add_symbol(void *context, const hexwave_export *export)
{
    struct executable *executable = context;
    const struct symbol symbol = {export->address, *export, executable->modules[executable->module_count - 1],
                                  executable};
    executable->lacks_memory |=
        !ARRAY_APPEND(executable->symbols, executable->symbol_count, executable->symbol_capacity, symbol);
}

static bool load(struct executable *executable, struct file content, hexwave_error *error)
{
    if (!ARRAY_RESERVE(executable->modules, executable->module_capacity, executable->module_count + 1))
        return fail_no_memory(error);
    hexwave_module_options options = {.name = program_invocation_short_name, .target = runtime.gpu.complete_target};
    hexwave_module *module = hexwave_module_load(runtime.device, content.bytes, content.size, &options, error);
    if (!module)
        return false;
    executable->modules[executable->module_count++] = module;
    return hexwave_module_exports(module, add_symbol, executable, error) &&
           (!executable->lacks_memory || fail_no_memory(error));
}

/* HIP has checked the code's target, so the cause of a failure may well be hexwave's. */
EXPORT hsa_status_t hsa_executable_load_agent_code_object(struct executable *executable, const struct agent *agent,
                                                          const struct reader *reader, const char *options,
                                                          const void **loaded)
{
    (void)options;
    if (!executable || !reader)
        return executable ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (agent != &gpu_agent)
        return HSA_STATUS_ERROR_INVALID_AGENT;
    if (executable->is_frozen)
        return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
    hexwave_error error;
    lock_device(USER_CALL);
    const bool is_loaded = load(executable, reader->content, &error);
    unlock_device();
    if (!is_loaded)
        return refuse(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "%s", error.message);
    if (loaded)
        *loaded = executable->modules[executable->module_count - 1];
    return HSA_STATUS_SUCCESS;
}

EXPORT hsa_status_t hsa_executable_freeze(struct executable *executable)
{
    if (!executable || executable->is_frozen)
        return executable ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    bool has_memory = name_index_create(&executable->symbols_by_name, executable->symbol_count);
    lock_device(USER_CALL);
    for (size_t i = executable->symbol_count; has_memory && i-- > 0;) {
        struct symbol *symbol = &executable->symbols[i];
        name_index_add(&executable->symbols_by_name, i, symbol->export.name, strlen(symbol->export.name));
        has_memory = !symbol->export.kernel || tree_add(&kernels, symbol);
    }
    unlock_device();
    executable->is_frozen = has_memory;
    return has_memory ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

static void release(struct executable *executable)
{
    if (--executable->holders > 0)
        return;
    for (size_t i = 0; i < executable->module_count; i++)
        hexwave_module_destroy(executable->modules[i]);
    name_index_free(&executable->symbols_by_name);
    free((void *)executable->modules);
    free(executable->symbols);
    free(executable);
}

EXPORT hsa_status_t hsa_executable_destroy(struct executable *executable)
{
    if (!executable)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    lock_device(USER_CALL);
    for (size_t i = 0; i < executable->symbol_count; i++)
        if (executable->symbols[i].export.kernel)
            tree_remove(&kernels, (void *)executable->symbols[i].address);
    release(executable);
    unlock_device();
    return HSA_STATUS_SUCCESS;
}

const struct symbol *hold_kernel(uint64_t kernel_object)
{
    const struct symbol *kernel = tree_find(&kernels, (void *)kernel_object);
    if (kernel)
        kernel->executable->holders++;
    return kernel;
}

void release_kernel(const struct symbol *kernel) { release(kernel->executable); }

/* Symbols */

static hsa_status_t check_frozen(const struct executable *executable)
{
    if (!executable)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    return executable->is_frozen ? HSA_STATUS_SUCCESS
                                 : refuse(HSA_STATUS_ERROR, "an executable has symbols here only once it is frozen");
}

EXPORT hsa_status_t hsa_executable_get_symbol_by_name(const struct executable *executable, const char *name,
                                                      const void *agent, const struct symbol **symbol)
{
    (void)agent;
    const hsa_status_t status = name ? check_frozen(executable) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (status != HSA_STATUS_SUCCESS)
        return status;
    const struct name_index *index = &executable->symbols_by_name;
    for (size_t i = name_index_first(index, name); i != NO_ITEM; i = name_index_next(index, i))
        if (strcmp(executable->symbols[i].export.name, name) == 0)
            return ANSWER((void *)symbol, const struct symbol *, &executable->symbols[i]);
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

typedef hsa_status_t symbol_visitor(const struct executable *executable, const struct symbol *symbol, void *data);

EXPORT hsa_status_t hsa_executable_iterate_symbols(const struct executable *executable, symbol_visitor *visit,
                                                   void *data)
{
    hsa_status_t status = visit ? check_frozen(executable) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (size_t i = 0; status == HSA_STATUS_SUCCESS && i < executable->symbol_count; i++)
        status = visit(executable, &executable->symbols[i], data);
    return status;
}

EXPORT hsa_status_t hsa_executable_symbol_get_info(const struct symbol *symbol, unsigned attribute, void *value)
{
    if (!symbol)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    const hexwave_export *export = &symbol->export;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(value, uint32_t, export->kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH: return ANSWER(value, uint32_t, (uint32_t)strlen(export->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME: return answer_bytes(value, export->name, strlen(export->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return ANSWER(value, uint32_t, (uint32_t)export->size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: return ANSWER(value, bool, export->read_only && !export->kernel);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE: return ANSWER(value, uint32_t, export->kernarg_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT: return ANSWER(value, uint32_t, KERNARG_ALIGNMENT);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE: return ANSWER(value, uint32_t, export->lds_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE: return ANSWER(value, uint32_t, export->scratch_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: return ANSWER(value, bool, export->has_dynamic_stack);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: return ANSWER(value, uint64_t, export->address);
    default: return unknown_attribute(__func__, attribute);
    }
}
