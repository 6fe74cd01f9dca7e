#include "emu/api/arguments.h"

#include "emu/amdgpu/reference/memory/image_resource.h"
#include "emu/runtime/debug/declarations.h"
#include "emu/runtime/types.h"
#include "emu/support/error.h"

#include <string.h>

static void add_parameter(hexwave_error *error, const hexwave_parameter *parameter)
{
    static const char *const kinds[] = {
        [HEXWAVE_PARAMETER_POINTER] = "a pointer",
        [HEXWAVE_PARAMETER_LOCAL] = "a local pointer",
        [HEXWAVE_PARAMETER_IMAGE] = "an image",
    };
    char words[MAX_TYPE_WORDS];
    bool is_number = type_is_number(parameter->element);
    if (parameter->kind != HEXWAVE_PARAMETER_VALUE)
        error_add(error, "%s%s%s", kinds[parameter->kind], is_number ? " to " : "",
                  is_number ? type_words(parameter->element, words) : "");
    else if (is_number && parameter->size == parameter->element.size)
        error_add(error, "a value of type %s", type_words(parameter->element, words));
    else
        error_add(error, "a value of %u byte%s%s%s", parameter->size, plural(parameter->size), is_number ? " of " : "",
                  is_number ? type_words(parameter->element, words) : "");
    if (parameter->type || parameter->name)
        error_add(error, " (%s%s%s)", parameter->type ? parameter->type : "",
                  parameter->type && parameter->name ? " " : "", parameter->name ? parameter->name : "");
}

static void add_argument(hexwave_error *error, const hexwave_argument *argument)
{
    char words[MAX_TYPE_WORDS];
    if (argument->kind == HEXWAVE_ARGUMENT_VALUE)
        add_parameter(error, &(hexwave_parameter){.size = (uint32_t)argument->size, .element = argument->type});
    else if (argument->kind == HEXWAVE_ARGUMENT_BUFFER && argument->type.kind != HEXWAVE_TYPE_NONE)
        error_add(error, "an array of %s", type_words(argument->type, words));
    else
        error_add(error, argument->kind == HEXWAVE_ARGUMENT_BUFFER  ? "a buffer"
                         : argument->kind == HEXWAVE_ARGUMENT_LOCAL ? "a local pointer"
                                                                    : "an image");
}

static void add_array_remedy(hexwave_error *error)
{
    error_add(error,
              "\n  convert the array (NumPy's astype); if its bytes are already right, give them that type (view)");
}

/* clang defines __hip_cuid_HASH in the device code of each source file. */
static bool is_hip(const hexwave_module *module, const hexwave_kernel *kernel)
{
    static const char prefix[] = "__hip_cuid_";
    bool found = strncmp(kernel->name, "_Z", 2) == 0;
    for (size_t i = 0; !found && i < module->symbols.count; i++)
        found = strncmp(module->symbols.all[i].name, prefix, strlen(prefix)) == 0;
    return found;
}

/* Triton's own kernels carry no source types, which tells them from OpenCL's when the JSON is not at hand. */
static bool omits_triton_pointers(const hexwave_module *module, const hexwave_kernel *kernel, size_t given)
{
    if (module->target->guest != GUEST_AMDGPU || given + TRITON_POINTERS != kernel->parameter_count)
        return false;
    for (size_t i = given; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].kind != HEXWAVE_PARAMETER_POINTER ||
            (!module->triton && (kernel->parameters[i].type || kernel->parameters[i].name)))
            return false;
    return module->triton || !is_hip(module, kernel);
}

static bool check_count(const hexwave_module *module, const hexwave_kernel *kernel, size_t given, hexwave_error *error)
{
    if (given == kernel->parameter_count || omits_triton_pointers(module, kernel, given))
        return true;
    if (given > kernel->parameter_count && kernel_signature(module, kernel).is_variadic)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s is variadic, and only its named parameters can be given; call it from a function of your own",
                    kernel->name);
    fail(error, HEXWAVE_BAD_INPUT, "%s takes %zu argument%s, not %zu", kernel->name, kernel->parameter_count,
         plural(kernel->parameter_count), given);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        error_add(error, "\n  argument %zu: ", i + 1);
        add_parameter(error, &kernel->parameters[i]);
    }
    if (kernel->parameter_count == 0 && module->target->guest == GUEST_HEXAGON)
        error_add(error, "\n  DWARF leaves out the parameters of a naked function: compile that with -g0");
    return false;
}

/* Languages differ in what they declare. An integer may stand for a pointer; a buffer for a value of unknown type, or
 * if it has no type itself, for the `ulong` that OpenCL has in place of uintptr_t. */
static bool fits(const hexwave_argument *argument, const hexwave_parameter *parameter, enum guest guest)
{
    hexwave_type address = {HEXWAVE_TYPE_UNSIGNED, guest == GUEST_HEXAGON ? sizeof(uint32_t) : sizeof(uint64_t)};
    bool is_value = parameter->kind == HEXWAVE_PARAMETER_VALUE, is_local = parameter->kind == HEXWAVE_PARAMETER_LOCAL;
    bool is_ulong = parameter->element.kind == HEXWAVE_TYPE_UNSIGNED && parameter->element.size == sizeof(uint64_t);
    bool wants_number =
        is_value && type_is_number(parameter->element) && !(is_ulong && argument->type.kind == HEXWAVE_TYPE_NONE);
    bool holds_address = parameter->size == address.size && !is_local && !wants_number;
    switch (argument->kind) {
    case HEXWAVE_ARGUMENT_VALUE:
        return argument->size == parameter->size && !is_local &&
               value_takes(is_value ? parameter->element : address, argument->type);
    case HEXWAVE_ARGUMENT_BUFFER: return holds_address && pointer_takes(parameter->element, argument->type);
    case HEXWAVE_ARGUMENT_LOCAL: return is_local && parameter->size <= address.size;
    case HEXWAVE_ARGUMENT_IMAGE: return holds_address || parameter->size == IMAGE_RESOURCE_BYTES;
    }
    return false;
}

static bool fail_mismatch(const hexwave_kernel *kernel, size_t index, const hexwave_argument *argument,
                          hexwave_error *error)
{
    const hexwave_parameter *parameter = &kernel->parameters[index];
    fail(error, HEXWAVE_BAD_INPUT, "argument %zu of %s: it takes ", index + 1, kernel->name);
    add_parameter(error, parameter);
    error_add(error, ", not ");
    add_argument(error, argument);
    if (argument->kind == HEXWAVE_ARGUMENT_BUFFER && parameter->kind == HEXWAVE_PARAMETER_POINTER)
        add_array_remedy(error);
    else if (argument->kind == HEXWAVE_ARGUMENT_BUFFER && type_is_integer(parameter->element))
        error_add(error, "\n  give a number. An address goes in a pointer or a uintptr_t, or from raw bytes in a u64");
    return false;
}

static bool check_buffer(const hexwave_module *module, size_t index, const hexwave_argument *argument,
                         hexwave_error *error)
{
    if (argument->kind != HEXWAVE_ARGUMENT_BUFFER && argument->kind != HEXWAVE_ARGUMENT_IMAGE)
        return true;
    if (!argument->buffer || argument->buffer->device != module->device)
        return fail(error, HEXWAVE_BAD_INPUT, "argument %zu has no buffer, or one of another device", index + 1);
    return argument->offset <= argument->buffer->region.size ||
           fail(error, HEXWAVE_BAD_INPUT, "argument %zu: offset %zu lies outside a buffer of %zu bytes", index + 1,
                argument->offset, (size_t)argument->buffer->region.size);
}

bool check_arguments(const hexwave_module *module, const hexwave_kernel *kernel, const hexwave_launch *launch,
                     hexwave_error *error)
{
    if (kernel_signature(module, kernel).is_uncallable)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "the compiler has changed how %s takes its arguments or gives its result; do not make it static",
                    kernel->name);
    if (kernel->parameters && !check_count(module, kernel, launch->argument_count, error))
        return false;
    for (size_t i = 0; i < launch->argument_count; i++) {
        const hexwave_argument *argument = &launch->arguments[i];
        if (kernel->parameters && !fits(argument, &kernel->parameters[i], module->target->guest))
            return fail_mismatch(kernel, i, argument, error);
        if (!check_buffer(module, i, argument, error))
            return false;
    }
    return true;
}

bool check_globals(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const hexwave_global *global = &launch->globals[i];
        if (!global->buffer || global->buffer->device != module->device)
            return fail(error, HEXWAVE_BAD_INPUT, "the global %s has no buffer, or one of another device",
                        global->name);
        const struct symbol *symbol = symbols_named(&module->symbols, global->name);
        if (symbol && symbol->is_code)
            return fail(error, HEXWAVE_BAD_INPUT, "%s is a function; only a variable can be bound", global->name);
        hexwave_type element = variable_element(module, global->name);
        if (pointer_takes(element, global->type))
            continue;
        char wanted[MAX_TYPE_WORDS], given[MAX_TYPE_WORDS];
        fail(error, HEXWAVE_BAD_INPUT, "the variable %s holds %s, not %s", global->name, type_words(element, wanted),
             type_words(global->type, given));
        add_array_remedy(error);
        return false;
    }
    return true;
}
